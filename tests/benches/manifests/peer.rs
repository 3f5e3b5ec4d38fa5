//! Asks Argo CD for Applications' manifests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use strew_test_support::sources::{CUSTOM_KIND, FAILS, KUBE_VERSION, Results};
use strew_test_support::*;

/// As many Applications as strew works on at once.
const WORKERS: usize = 8;

pub struct Peer {
    program: PathBuf,
    repo_server: RepoServer,
}

impl Peer {
    pub fn start(program: PathBuf, repo_server: &Path) -> Self {
        Self { program, repo_server: RepoServer::start(repo_server) }
    }

    /// Also gives how long the answers took. Why an Application fails is printed.
    pub fn ask(&self, objects: &[Value]) -> (Results, Duration) {
        let kinds = fs::read_to_string(project("host/manifests/src/built-in-kinds.txt")).unwrap();
        let job = json!({
            "repoServer": self.repo_server.address,
            "objects": objects,
            "kubeVersion": KUBE_VERSION,
            "kinds": Vec::from_iter(kinds.lines().chain([CUSTOM_KIND])),
            "workers": WORKERS,
        });
        let outcome = Outcome::of(&mut Command::new(&self.program), &job.to_string());
        let reply: Value = outcome.exits(0).stdout.parse().unwrap();
        let results = reply["applications"].as_object().unwrap().iter().map(|(name, result)| {
            result.get("error").inspect(|error| println!("{name}: {error}"));
            (name.clone(), result.get("manifests").cloned().unwrap_or(FAILS.into()))
        });
        (results.collect(), Duration::from_secs_f64(reply["seconds"].as_f64().unwrap()))
    }
}
