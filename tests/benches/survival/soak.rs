use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;
use strew_test_support::*;

const ROUND: Duration = Duration::from_secs(2);

/// Each round has a new set, cluster, commit and version of a module, and ends the last ones.
pub fn run(minutes: u64) {
    let (namespace, cache) = (Namespace::default(), Folder::with(&[]));
    let repository = Repository::with(&[("apps/a/file", "")]);
    let server = GitServer::http(&repository);
    let unfinalized = |set| with(set, "spec: {syncPolicy: {preserveResourcesOnDeletion: true}}");
    let commit = "spec: {template: {metadata: {annotations: {round: '{{.round}}'}}}}";
    let files = json!({"git": {"repoURL": server.url, "revision": "HEAD", "files": [{"path": "round.json"}], "requeueAfterSeconds": 1}});
    namespace.apply(&[
        with(set("git", &files.to_string(), "a"), commit),
        unfinalized(set("fleet", "clusters: {}", "{{.name}}")),
        module_set("custom", "m", "{rows: 10}"),
    ]);
    let strew = namespace.launch(namespace.controller().env("STREW_CACHE_DIR", cache.path()));

    println!("minute  rounds  resident MiB  of it heap  handles  threads  cache MiB");
    let (started, mut round) = (Instant::now(), 0_u32);
    for minute in 1..=minutes {
        while started.elapsed().as_secs() < minute * 60 {
            round += 1;
            let name = format!("r{round}");
            repository.commit(&[("round.json", &json!({"round": name}).to_string())]);
            // A custom section makes it another module.
            let wasm = [module("probe"), &[0, 6, 1, b'r'], &round.to_le_bytes()].concat();
            namespace.apply(&[
                module_config_map("m", &wasm, ""),
                cluster(&name, "prod"),
                unfinalized(list_set(&name, &["a", "b", "c", "d", "e"])),
            ]);
            namespace.await_up_to_date(&name);
            let seen =
                || namespace.get("Application", "git-a")["metadata"]["annotations"]["round"].take();
            becomes(seen, name.as_str());
            becomes(|| namespace.get("Application", &format!("fleet-{name}")).is_object(), true);
            ["ApplicationSet", "Secret"].iter().for_each(|kind| namespace.delete(kind, &name));
            std::thread::sleep((started + ROUND * round).saturating_duration_since(Instant::now()));
        }
        strew.await_idle(1);
        let count =
            |what| std::fs::read_dir(format!("/proc/{}/{what}", strew.pid())).unwrap().count();
        let usage = Command::new("du").arg("-sm").arg(cache.path()).output().unwrap().stdout;
        let usage = String::from_utf8(usage).unwrap();
        println!(
            "{minute:6}  {round:6}  {:12.1}  {:10.1}  {:7}  {:7}  {:>9}",
            strew.memory("VmRSS:"),
            strew.memory("RssAnon:"),
            count("fd"),
            count("task"),
            usage.split('\t').next().unwrap(),
        );
    }
    namespace.await_up_to_date("custom");
}
