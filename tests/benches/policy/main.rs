//! Hands a hub from the Go propagator to strew and back. See docs/explanation/testing.md.

mod random;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;
use serde_json::{Value, json};
use strew_test_support::hub::*;
use strew_test_support::*;

#[derive(Parser)]
struct Arguments {
    /// governance-policy-propagator
    #[arg(long)]
    peer: PathBuf,
    /// How many random templates join the fixed ones
    #[arg(long, default_value_t = 150)]
    seeds: u64,
    /// Write the peer's results to tests/cases/recorded
    #[arg(long)]
    record: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let Arguments { peer, seeds, record, .. } = Arguments::parse();
    takeover(&peer, &random::templates(seeds), record);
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

/// Keeps what the peer made of each random template.
fn record(templates: &[String], replicas: &[Value]) {
    let case = |(number, template)| {
        let name = format!(".p{}", TEMPLATES.len() + number);
        let replica = replicas.iter().find(|it| name_of(it).ends_with(&name)).unwrap();
        json!({"template": template, "value": value_of(replica)})
    };
    let cases = templates.iter().enumerate().map(case).collect();
    fs::write(project(RECORDED_TEMPLATES), go_yaml::to_string(&cases)).unwrap();
}

fn takeover(peer: &Path, random: &[String], records: bool) {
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
    hub.home.apply(&looked_up());
    for (number, template) in
        TEMPLATES.into_iter().chain(random.iter().map(String::as_str)).enumerate()
    {
        hub.place(&with(
            policy(&format!("p{number}"), template),
            "metadata: {labels: {a: b}, annotations: {c: d}}",
        ));
    }
    let replicas =
        || hub.clusters.iter().flat_map(|cluster| cluster.list("Policy")).collect::<Vec<Value>>();
    let total = 2 * (TEMPLATES.len() + random.len());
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
    if records {
        record(random, &original);
    }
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
