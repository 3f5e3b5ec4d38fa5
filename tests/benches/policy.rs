//! Propagates templated Policies to a large fleet, and hands a hub from the Go propagator to strew
//! and back. See docs/performance.md and docs/testing.md.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use clap::Parser;
use serde_json::{Value, json};
use strew_test_support::hub::*;
use strew_test_support::*;

const POLICIES: usize = 10;

#[derive(Parser)]
struct Arguments {
    /// The size of the fleet; 0 leaves that part out
    #[arg(long, default_value_t = 3500)]
    clusters: usize,
    /// governance-policy-propagator, for the takeover
    #[arg(long)]
    peer: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let Arguments { clusters, peer, .. } = Arguments::parse();
    if let Some(peer) = peer {
        takeover(&peer);
    }
    if clusters > 0 {
        fleet(clusters);
    }
}

fn fleet(count: usize) {
    let plane = ControlPlane::start(Crds::Own);
    let hub = Hub::on(&plane);
    let clusters: Vec<_> =
        (0..count).map(|number| Namespace::create(&plane, format!("c{number:04}"))).collect();
    clusters.iter().for_each(|cluster| hub.home.apply(&[managed_cluster(&cluster.name, "dev")]));
    decide(
        &hub.home,
        "all",
        &clusters.iter().map(|cluster| cluster.name.as_str()).collect::<Vec<_>>(),
    );
    hub.home.apply(&[config_map("sizes", json!({"dev": "s", "prod": "l"}))]);
    let template = r#"{{hub .ManagedClusterName hub}}-{{hub fromConfigMap "" "sizes" .ManagedClusterLabels.env hub}}"#;
    let roots: Vec<_> = (0..POLICIES).map(|number| format!("p{number}")).collect();
    for root in &roots {
        hub.home.apply(&[
            policy(root, template),
            with(binding(root, "Policy", root), "placementRef: {name: all}"),
        ]);
    }
    let replicas = (count * POLICIES) as f64;
    let has = |cluster: &Namespace, size: &str| {
        let values: Vec<_> = cluster.list("Policy").iter().map(value_of).collect();
        values == vec![json!(format!("{}-{size}", cluster.name)); POLICIES]
    };
    let evaluations = |controller: &Controller| {
        controller.metric("strew_module_calls_total", r#"module="template""#)
    };
    let settle = |what: &str| {
        let started = Instant::now();
        let controller = hub.start(&["--client-qps=0", "--disable-report-metrics"]);
        // It takes longer than a test would wait.
        while evaluations(&controller) < replicas {
            sleep(Duration::from_secs(1));
        }
        controller.await_idle(1);
        let writes = controller.metric("strew_writes_total", "") as u64;
        println!(
            "{what} {replicas} replicas: {:.0?}, {writes} writes, {}",
            started.elapsed(),
            cost(&controller)
        );
        controller
    };

    let controller = settle("creating");
    assert!(clusters.iter().all(|cluster| has(cluster, "s")));
    let before = evaluations(&controller);
    hub.home.apply(&[managed_cluster(&clusters[0].name, "prod")]);
    becomes(|| has(&clusters[0], "l"), true);
    controller.await_idle(1);
    println!("relabelling one cluster: {} evaluations", evaluations(&controller) - before);
    drop(controller);
    settle("restarting over");
    // Deleting them one by one would take as long again.
    std::mem::forget(hub);
}

fn cost(controller: &Controller) -> String {
    format!("{:.0} s of CPU, at most {:.0} MiB", controller.cpu_seconds(), controller.peak_memory())
}

/// Templates that lean on how upstream writes YAML, unquotes and encrypts.
const TEMPLATES: [&str; 16] = [
    "no template: {{ .left }}",
    "{{hub .ManagedClusterName hub}} {{hub .ManagedClusterLabels.absent hub}}",
    "{{hub .PolicyMetadata | toJson | b64enc hub}}",
    r#"{{hub fromSecret "" "s" "token" hub}}"#,
    r#"{{hub copySecretData "" "s" hub}}"#,
    r#"{{hub copyConfigMapData "" "c" hub}}"#,
    r#"{{hub .ManagedClusterName | protect hub}}"#,
    r#"{{hub fromConfigMap "" "c" "number" | toInt hub}}"#,
    r#"{{hub "yes" | toBool hub}}"#,
    r#"{{hub "[1, a]" | toLiteral hub}}"#,
    "before\n{{hub fromConfigMap \"\" \"c\" \"lines\" | autoindent hub}}\n",
    "{{hub range (lookup \"v1\" \"ConfigMap\" \"\" \"\").items hub}}\n- {{hub .metadata.name hub}}\n{{hub end hub}}\n",
    r#"{{hub fromConfigMap "" "absent" "key" hub}}"#,
    r#"{{hub lookup "v1" "Secret" "other" "s" hub}}"#,
    "{{hub .Misspelt hub}}",
    "{{hub if hub}}",
];

fn takeover(peer: &Path) {
    const ACCOUNT: &str = "governance-policy-propagator";
    let plane = ControlPlane::start(Crds::Upstream);
    let (hub, stock) =
        (Hub::on(&plane), Namespace::create(&plane, "open-cluster-management".into()));
    for file in ["role", "leader_election_role", "service-account"] {
        let path = upstream().unwrap().join(format!("ocm/e2e/deploy/{file}.yaml"));
        stock.apply(&documents(&fs::read_to_string(path).unwrap()));
    }
    let secret = argo_secret("s", "none", json!({"token": "hunter2", "other": ""}));
    hub.home.apply(&[secret, config_map("c", json!({"number": "010", "lines": "one\n  two"}))]);
    for (number, template) in TEMPLATES.iter().enumerate() {
        hub.place(&with(
            policy(&format!("p{number}"), template),
            "metadata: {labels: {a: b}, annotations: {c: d}}",
        ));
    }
    let replicas =
        || hub.clusters.iter().flat_map(|cluster| cluster.list("Policy")).collect::<Vec<Value>>();
    let total = 2 * TEMPLATES.len();
    let go = || {
        let address = format!("127.0.0.1:{}", free_port());
        let mut command = Command::new(peer);
        command.args([
            "--leader-elect=false",
            "--enable-webhooks=false",
            "--health-probe-bind-address=0",
        ]);
        command
            .arg(format!("--metrics-bind-address={address}"))
            .env_clear()
            .env("WATCH_NAMESPACE", "");
        let _peer = Controller::start(
            command.env("KUBECONFIG", stock.kubeconfig_of(ACCOUNT)),
            plane.scratch(),
        );
        let metric = |name: &str| {
            let client = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
            let text = client
                .get(format!("http://{address}/metrics"))
                .send()
                .and_then(|reply| reply.text());
            sum_of_series(&text.unwrap_or_default(), name, r#""replicated-policy""#)
        };
        becomes(
            || {
                metric("controller_runtime_reconcile_total") >= total as f64
                    && replicas().len() == total
            },
            true,
        );
        becomes(|| metric("workqueue_depth") + metric("controller_runtime_active_workers"), 0.0);
        replicas()
    };
    let rewritten = |before: &[Value], after: &[Value]| {
        let changed = before.iter().zip(after).filter(|(before, after)| before != after);
        changed
            .inspect(|(before, after)| println!("rewritten\n  from {before}\n  to   {after}"))
            .count()
    };

    let original = go();
    let controller =
        hub.home.launch(hub.propagator().env("KUBECONFIG", stock.kubeconfig_of(ACCOUNT)));
    becomes(
        || controller.metric("strew_module_calls_total", r#"module="replica""#) >= total as f64,
        true,
    );
    controller.await_idle(1);
    drop(controller);
    let taken = replicas();
    let counts = [rewritten(&original, &taken), rewritten(&taken, &go())];
    println!(
        "of {total} replicas, taking over rewrote {} and handing back {}",
        counts[0], counts[1]
    );
    assert_eq!(counts, [0, 0]);
}
