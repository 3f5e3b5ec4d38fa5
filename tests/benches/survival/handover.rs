use std::fs;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use strew_test_support::faults::Supervised;
use strew_test_support::*;

const TRIALS: u32 = 5;

pub fn run() {
    for (how, signal) in [("stopped", Signal::TERM), ("killed", Signal::KILL)] {
        let times: Vec<_> = (0..TRIALS).map(|trial| replace_leader(signal, trial)).collect();
        let (least, most) = (times.iter().min().unwrap(), times.iter().max().unwrap());
        println!(
            "a {how} leader's standby wrote after {least:.1?} to {most:.1?}, and never before its last write"
        );
    }
    println!("a token's file was read again within {:.0?}", replace_token());
}

/// The set is edited all the while. Gives the time from the signal to the standby's first write.
fn replace_leader(signal: Signal, trial: u32) -> Duration {
    let namespace = Namespace::default();
    let [mut leader, mut standby] = [(); 2].map(|()| {
        let mut command = namespace.controller();
        command.arg("--enable-leader-election");
        Supervised::new(&namespace, command)
    });
    leader.controller().await_log("became the leader");
    standby.controller().await_ready();
    let mut revision = 0;
    let mut edit_until = |is_over: &dyn Fn() -> bool| {
        while !is_over() {
            revision += 1;
            let edit = format!("spec: {{template: {{spec: {{source: {{path: v{revision}}}}}}}}}");
            namespace.apply(&[with(list_set("s", &["a"]), &edit)]);
            std::thread::sleep(Duration::from_millis(30));
        }
    };
    // Each trial ends the leader at another point between two renewals.
    let end = Instant::now() + Duration::from_secs(2) + Duration::from_secs(2) * trial / TRIALS;
    edit_until(&|| Instant::now() > end);
    let signalled = Instant::now();
    leader.controller().signal(signal);
    edit_until(&|| !standby.proxy.writes().is_empty());
    let first = standby.proxy.writes()[0].at;
    assert!(leader.proxy.writes().last().unwrap().at < first);
    first - signalled
}

/// The first token dies with its ServiceAccount.
fn replace_token() -> Duration {
    let namespace = Namespace::default();
    let (kubeconfig, token) = (namespace.kubeconfig(), namespace.plane.scratch());
    let mut config: Value = serde_json::from_slice(&fs::read(&kubeconfig).unwrap()).unwrap();
    config["users"][0]["user"] = json!({"tokenFile": token});
    fs::write(&kubeconfig, config.to_string()).unwrap();
    fs::write(&token, namespace.token_of("strew")).unwrap();
    let controller = namespace.launch(namespace.controller().env("KUBECONFIG", &kubeconfig));

    let replaced = Instant::now();
    namespace.delete("ServiceAccount", "strew");
    namespace.install_chart("applicationset");
    fs::write(&token, namespace.token_of("strew")).unwrap();
    let mut count = 0;
    let mut refresh_until = |is_over: &dyn Fn(&str) -> bool| {
        eventually(|| {
            count += 1;
            namespace.apply(&[list_set(&format!("s{count}"), &["a"])]);
            std::thread::sleep(Duration::from_secs(1));
            is_over(&format!("s{count}-a")).then_some(()).ok_or("not yet")
        });
    };
    refresh_until(&|_| controller.log().contains("Unauthorized"));
    refresh_until(&|name| namespace.get("Application", name).is_object());
    replaced.elapsed()
}
