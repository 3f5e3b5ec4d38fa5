//! Measures Warehouses that share repositories. Given Kargo's binary, it instead compares the two
//! controllers on the same input, and has strew take over from Kargo. See docs/explanation/testing.md.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use serde_json::{Value, json};
use strew_test_support::kargo::{cases, *};
use strew_test_support::*;

#[derive(Parser)]
struct Arguments {
    /// Kargo's binary
    #[arg(long, requires = "roles")]
    peer: Option<PathBuf>,
    /// Kargo's chart, rendered for the namespace kargo-demo. Its roles and bindings are used
    #[arg(long)]
    roles: Option<PathBuf>,
    /// Write the peer's results to tests/cases/promotion/recorded
    #[arg(long)]
    record: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let Arguments { peer: Some(peer), roles: Some(roles), record, .. } = Arguments::parse() else {
        measure_polling();
        return ExitCode::SUCCESS;
    };
    let world = World::default();
    let deliveries = deliver_to_kargo(&world, &peer);
    match record {
        true => fs::write(cases::recording("deliveries"), format!("{deliveries:#}\n")).unwrap(),
        false => assert_eq!(
            deliveries,
            yaml(&fs::read_to_string(cases::recording("deliveries")).unwrap())
        ),
    }
    cases::stock(&world);
    let theirs = {
        let plane = ControlPlane::start(Crds::Upstream);
        let project = Project::on(&plane, &world, "kargo-demo");
        let kubeconfig = install_roles(&project, &roles);
        let _webhooks = start_kargo(
            &project,
            &peer,
            "kubernetes-webhooks-server",
            &project.namespace.admin_kubeconfig(),
        );
        project.register_webhooks();
        let kargo = start_kargo(&project, &peer, "controller", &kubeconfig);
        let results = observe(&project);
        take_over(&project, kargo, &kubeconfig, &peer);
        results
    };
    if record {
        for name in ["warehouses", "names", "promotions"] {
            fs::write(cases::recording(name), format!("{:#}\n", theirs[name])).unwrap();
        }
    }
    world.reset();
    let plane = ControlPlane::start(Crds::Upstream);
    let project = Project::on(&plane, &world, "kargo-demo");
    let _strew = project.start();
    let differences = differences(&theirs, &observe(&project));
    differences.iter().for_each(|difference| println!("{difference}"));
    let count = |name: &str| theirs[name].as_object().unwrap().len();
    println!(
        "{} Warehouses, {} Promotions and the quickstart: {} differences",
        count("warehouses"),
        count("promotions"),
        differences.len()
    );
    ExitCode::from(u8::from(!differences.is_empty()))
}

/// What Kargo's own receivers make of the requests. `cargo test` compares strew's with that.
fn deliver_to_kargo(world: &World, peer: &Path) -> Value {
    let plane = ControlPlane::start(Crds::Upstream);
    let project = Project::on(&plane, world, "kargo-demo");
    deliveries::install(&project);
    let _peers = ["management-controller", "external-webhooks-server"]
        .map(|role| start_kargo(&project, peer, role, &project.namespace.admin_kubeconfig()));
    deliveries::deliver_all(&project, &format!("127.0.0.1:{}", project.webhook_identity().0))
}

fn observe(project: &Project) -> Value {
    let (warehouses, freight) = cases::warehouses(project);
    let promotions = cases::promotions(project);
    json!({"warehouses": warehouses, "freight": freight, "names": cases::names(project), "promotions": promotions, "quickstart": quickstart::run(project, &project.namespace)})
}

/// strew gets the account, the environment and the name that Kargo's controller had, beside
/// Kargo's webhooks. Then Kargo comes back.
fn take_over(project: &Project, kargo: Controller, kubeconfig: &Path, peer: &Path) {
    let namespace = &project.namespace;
    project.auto_promote("glob:{test,uat,prod}");
    ["test", "uat", "prod"].iter().for_each(|name| {
        // Kargo does not watch the ProjectConfig.
        project.annotate(STAGE, name, "refresh", "automatic");
        becomes(|| namespace.get(STAGE, name)["status"]["autoPromotionEnabled"].take(), true)
    });
    drop(kargo);
    let state = || {
        let histories: Vec<_> = namespace
            .list(STAGE)
            .iter()
            .map(|stage| stage["status"]["freightHistory"].clone())
            .collect();
        (
            namespace.list("Promotion"),
            namespace.list("Freight"),
            histories,
            project.world.repository.git(&["for-each-ref"]),
        )
    };
    let before = state();
    let mut command = strew();
    project.configure(command.arg0("kargo").arg("controller")).env("KUBECONFIG", kubeconfig);
    let strew = namespace.launch(command.envs(
        ["METRICS_BIND_ADDRESS", "HEALTH_PROBE_BIND_ADDRESS"].map(|name| (name, "127.0.0.1:0")),
    ));
    strew.await_idle(
        ["Warehouse", STAGE, "Promotion"]
            .iter()
            .map(|kind| namespace.list(kind).len() as u32)
            .sum(),
    );
    assert!(before == state(), "the takeover changed a Promotion, Freight, a history or a branch");
    assert!(!strew.log().contains("forbidden"));
    println!(
        "strew took over {} Promotions and {} pieces of Freight, and changed none",
        before.0.len(),
        before.1.len()
    );

    let flow = |tag| {
        quickstart::release(project, tag);
        for stage in ["test", "uat", "prod"] {
            project.world.sync(namespace, &format!("kargo-demo-{stage}"), "Healthy");
            project.await_words(
                STAGE,
                stage,
                "/status/freightHistory/0/items/Warehouse~1kargo-demo/images/0/tag",
                tag,
            );
        }
        project.await_reason(STAGE, "prod", "Ready", "Verified");
    };
    flow("1.29.8");
    drop(strew);
    let _kargo = start_kargo(project, peer, "controller", kubeconfig);
    flow("1.29.9");
    assert_eq!(namespace.list("Promotion").len(), before.0.len() + 6);
    println!("strew promoted the next image through three Stages, and then Kargo did");
}

/// Gives the kubeconfig of Kargo's controller.
fn install_roles(project: &Project, chart: &Path) -> PathBuf {
    let is_role = |object: &Value| {
        object["kind"]
            .as_str()
            .is_some_and(|kind| kind.contains("Role") || kind == "ServiceAccount")
    };
    let roles: Vec<_> =
        documents(&fs::read_to_string(chart).unwrap()).into_iter().filter(is_role).collect();
    project.namespace.apply(&roles);
    // Kargo's management controller makes this one in each Project.
    let binding = "{metadata: {name: read-secrets}, roleRef: {kind: ClusterRole, name: kargo-controller-read-secrets}, subjects: [{kind: ServiceAccount, name: kargo-controller}]}";
    project.namespace.apply(&[with(
        json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding"}),
        binding,
    )]);
    project.namespace.kubeconfig_of("kargo-controller")
}

fn measure_polling() {
    const INTERVAL: Duration = Duration::from_secs(20);
    const INTERVALS: u32 = 4;
    let (plane, world) = (ControlPlane::start(Crds::Own), World::default());
    let project = Project::on(&plane, &world, "fleet");
    let repositories: Vec<_> = (0..10).map(|_| Repository::with(&[])).collect();
    for (repository, commit) in
        repositories.iter().flat_map(|repository| (0..30).map(move |commit| (repository, commit)))
    {
        repository.commit(&[("file", &commit.to_string())]);
    }
    let servers: Vec<_> = repositories.iter().map(GitServer::http).collect();
    for (index, server) in servers.iter().cycle().take(500).enumerate() {
        let spec = format!(
            "spec: {{interval: {INTERVAL:?}, subscriptions: [{{git: {{repoURL: '{}'}}}}]}}",
            server.url
        );
        project.apply(&[object("Warehouse", &format!("warehouse-{index}"), &spec)]);
    }
    let started = Instant::now();
    let strew = project.namespace.launch(&mut project.controller());
    let await_freight =
        |count: f64| becomes(|| strew.metric("strew_writes_total", "kind=\"Freight\""), count);
    await_freight(500.0);
    println!("500 Warehouses on 10 repositories had Freight after {:.1?}", started.elapsed());
    repositories.iter().for_each(|repository| drop(repository.commit(&[("file", "new")])));
    await_freight(1000.0);

    // Polls fall on multiples of the interval, so the count starts and ends between two.
    let phase = Duration::from_millis(
        (std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() % INTERVAL.as_millis()) as u64,
    );
    std::thread::sleep(INTERVAL * 2 - phase + INTERVAL * 9 / 10);
    let counts = || {
        (
            servers.iter().map(GitServer::listings).sum::<usize>(),
            strew.metric("strew_writes_total", "kind=\"Warehouse\""),
        )
    };
    let before = counts();
    std::thread::sleep(INTERVAL * INTERVALS);
    let after = counts();
    let polls = (after.0 - before.0) as f64 / f64::from(INTERVALS);
    println!(
        "{polls} polls an interval, {} writes while nothing changed, {:.0} MiB at the peak",
        after.1 - before.1,
        strew.peak_memory()
    );
}
