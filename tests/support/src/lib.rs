//! Real servers and processes for the tests and benchmarks. Everything listens on loopback.

mod browser;
pub mod cases;
mod control_plane;
mod controller;
pub mod faults;
pub mod forge;
mod git;
pub mod hub;
pub mod ignore_rules;
pub mod kargo;
mod manifests;
mod namespace;
pub mod placements;
mod process;
mod programs;
mod prometheus;
mod registry;
mod repo_server;
pub mod rollouts;
mod server;
pub mod sources;
mod strew;
pub mod tenant;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use axum;
pub use browser::Browser;
pub use control_plane::{ADMIN_TOKEN, ControlPlane, Crds};
pub use controller::{Controller, sum_of_series};
pub use git::{GitServer, Repository, SshServer};
pub use manifests::*;
pub use namespace::{Namespace, REFRESH, chart};
pub use process::{Daemon, free_port, succeed};
pub use programs::*;
pub use prometheus::Prometheus;
pub use registry::Registry;
pub use repo_server::RepoServer;
pub use rustix::process::Signal;
pub use server::{Server, rsa_key};
pub use strew::{Folder, Outcome, strew, strew_with_tools};

/// Far longer than anything takes, even in a debug build on a busy machine.
fn timeout() -> Duration {
    let seconds = std::env::var("STREW_TEST_PATIENCE").map_or(150, |text| text.parse().unwrap());
    Duration::from_secs(seconds)
}

/// Waits until `check` gives `Ok`. If it never does, fails with the last thing that it said.
#[track_caller]
pub fn eventually<T, E: std::fmt::Debug>(mut check: impl FnMut() -> Result<T, E>) -> T {
    let started = Instant::now();
    loop {
        match check() {
            Ok(value) => return value,
            Err(last) if started.elapsed() > timeout() => panic!("gave up waiting: {last:#?}"),
            Err(_) => std::thread::sleep(
                (started.elapsed() / 8)
                    .clamp(Duration::from_millis(10), Duration::from_millis(250)),
            ),
        }
    }
}

/// Waits until `observe` gives `expected`.
#[track_caller]
pub fn becomes<T: PartialEq<U> + std::fmt::Debug, U: std::fmt::Debug>(
    mut observe: impl FnMut() -> T,
    expected: U,
) {
    eventually(|| match observe() {
        found if found == expected => Ok(()),
        found => Err(format!("{found:?} is not {expected:?}")),
    });
}

/// The least, the median and the most.
pub fn spread<T: PartialOrd + Copy>(figures: impl Iterator<Item = T>) -> [T; 3] {
    let mut figures: Vec<_> = figures.collect();
    figures.sort_by(|left, right| left.partial_cmp(right).unwrap());
    [figures[0], figures[figures.len() / 2], figures[figures.len() - 1]]
}

/// A path from the root of the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

#[expect(dead_code, reason = "the table has what the built-ins need too")]
struct Module {
    name: &'static str,
    digest: &'static str,
    bundle: &'static [u8],
    span: [usize; 2],
    machine_code: &'static [u8],
}

/// A test module or an example, built from source.
pub fn module(name: &str) -> &'static [u8] {
    static MODULES: &[Module] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));
    let Module { bundle, span: [start, end], .. } =
        MODULES.iter().find(|module| module.name == name).unwrap();
    &bundle[*start..*end]
}
