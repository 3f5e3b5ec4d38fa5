//! Runs every recorded case through Argo CD's own controller and through strew, on one real API
//! server, and compares Applications and status. See docs/testing.md.

use std::collections::BTreeMap;
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use clap::Parser;
use serde_json::{Value, json};
use strew_test_support::cases::Suite;
use strew_test_support::*;

#[derive(Parser)]
struct Arguments {
    /// argocd-applicationset-controller
    #[arg(long)]
    peer: Option<PathBuf>,
    /// argocd-repo-server, which needs redis-server on the PATH
    #[arg(long)]
    repo_server: Option<PathBuf>,
    /// Write the peer's results to tests/cases/recorded
    #[arg(long)]
    record: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let Arguments { peer: Some(peer), repo_server: Some(repo_server), record, .. } =
        Arguments::parse()
    else {
        println!("differential: nothing is compared without --peer and --repo-server");
        return ExitCode::SUCCESS;
    };
    let plane = ControlPlane::start(Crds::Upstream);
    let scratch = Folder::with(&[]);
    let [redis_port, repo_port] = [free_port(), free_port()];
    let mut redis = Command::new("redis-server");
    redis.args(["--bind", "127.0.0.1", "--save", "", "--port", &redis_port.to_string()]);
    let _redis = Daemon::start(&redis, &plane.scratch());
    let mut repos = Command::new(repo_server);
    repos.args([
        "--address=127.0.0.1",
        "--metrics-address=127.0.0.1",
        "--metrics-port=0",
        "--disable-tls",
        "--client-ca-path=",
    ]);
    repos.args([format!("--port={repo_port}"), format!("--redis=127.0.0.1:{redis_port}")]);
    repos.env("ARGOCD_GPG_ENABLED", "false").env("TMPDIR", scratch.path());
    let log = plane.scratch();
    let _repos = Daemon::start(&repos, &log);
    eventually(|| {
        TcpStream::connect(("127.0.0.1", repo_port)).map_err(|_| std::fs::read_to_string(&log))
    });

    let (mut cases, mut different, mut reworded) = (0, 0, 0);
    for suite in [Suite::own(), Suite::real_world(), Suite::examples()] {
        let server = GitServer::http(&suite.repository);
        let (theirs, ours) = (Namespace::on(&plane), Namespace::on(&plane));
        let part_of = "metadata: {labels: {app.kubernetes.io/part-of: argocd}}";
        let secret = with(
            argo_secret("argocd-secret", "none", json!({"server.secretkey": "test"})),
            part_of,
        );
        theirs.apply(&[with(config_map("argocd-cm", json!({})), part_of), secret]);
        let mut controller = Command::new(&peer);
        controller.args([
            "--metrics-addr=0",
            "--probe-addr=0",
            "--webhook-addr=127.0.0.1:0",
            "--repo-server-plaintext",
        ]);
        controller
            .arg(format!("--argocd-repo-server=127.0.0.1:{repo_port}"))
            .env("KUBECONFIG", theirs.admin_kubeconfig());
        let _peer = Controller::start(&mut controller, plane.scratch());
        let _strew = ours.start(&[]);

        let expected = suite.reconcile(&theirs, &server.url);
        if record {
            suite.record(
                &expected
                    .iter()
                    .map(|(case, (result, _))| (case.clone(), result.clone()))
                    .collect(),
            );
        }
        let (found, rendered) = (suite.reconcile(&ours, &server.url), suite.render());
        for (case, (result, status)) in &expected {
            let (own_result, own_status) = &found[case];
            let comparisons = BTreeMap::from([
                ("run", [result.clone(), own_result.clone()]),
                ("render", [result.clone(), rendered[case].clone()]),
                ("status", [status, own_status].map(comparable)),
            ]);
            cases += 1;
            for (what, [expected, found]) in
                comparisons.iter().filter(|(_, [left, right])| left != right)
            {
                different += 1;
                println!(
                    "{}: {case}: {what} differs\n  Argo CD: {expected}\n  strew:   {found}",
                    suite.name
                );
            }
            let [said, own] = [status, own_status]
                .map(|status| status["health"]["message"].as_str().unwrap_or_default());
            if !own.starts_with(said) {
                reworded += 1;
                println!(
                    "{}: {case}: worded differently\n  Argo CD: {said}\n  strew:   {own}",
                    suite.name
                );
            }
        }
    }
    println!("{cases} sets, {different} differences, {reworded} errors in other words");
    ExitCode::from(u8::from(different > 0))
}

/// A status without its times and messages. After an error upstream lists no Applications.
fn comparable(status: &Value) -> Value {
    let each = |list: &str, keep: &dyn Fn(&Value) -> Value| -> Value {
        status[list].as_array().into_iter().flatten().map(keep).collect()
    };
    let mut kept = json!({
        "health": status["health"]["status"],
        "conditions": each("conditions", &|condition| json!([condition["type"], condition["status"], condition["reason"]])),
    });
    if kept["health"] == "Healthy" {
        kept["resources"] =
            each("resources", &|resource| with(resource.clone(), "namespace: null"));
        kept["resourcesCount"] = status["resourcesCount"].clone();
    }
    kept
}
