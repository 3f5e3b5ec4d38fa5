//! The real scheduler, on a real API server.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};
use strew_test_support::hub::UNSCHEDULED;
use strew_test_support::placements::{CLUSTERS, Case, Decisions, NAME, NAMESPACES, describe};
use strew_test_support::*;

/// Nothing tells when the scheduler's caches have caught up, or that it has come to rest.
const QUIET: Duration = Duration::from_millis(250);

pub struct Peer<'a> {
    /// The first is the Placement's.
    namespaces: Vec<Namespace<'a>>,
    _scheduler: Daemon,
}

pub fn control_plane(crds: &Path) -> ControlPlane {
    let files = fs::read_dir(crds).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()));
    let plane = ControlPlane::bare(Crds::None);
    plane.install_crds(&Vec::from_iter(files.flat_map(|text| documents(&text.unwrap()))));
    plane
}

impl<'a> Peer<'a> {
    pub fn start(program: &Path, plane: &'a ControlPlane) -> Self {
        let names = NAMESPACES.iter().chain(&CLUSTERS);
        let namespaces: Vec<_> = names.map(|it| Namespace::create(plane, it.to_string())).collect();
        let mut command = Command::new(program);
        command.args(["controller", "--disable-leader-election", "--kube-api-qps=1000"]);
        command.args([
            "--namespace",
            NAMESPACES[0],
            &format!("--listen=127.0.0.1:{}", free_port()),
        ]);
        command.arg("--kubeconfig").arg(namespaces[0].admin_kubeconfig());
        Self { _scheduler: Daemon::start(&command, &plane.scratch()), namespaces }
    }

    /// The Placement is scheduled only once its fleet and its prior decision are in place.
    pub fn ask(&self, Case { fleet, placement, prior }: &Case) -> Decisions {
        let home = &self.namespaces[0];
        let held = annotated(placement.clone(), UNSCHEDULED, "true");
        let objects = || fleet.iter().chain([&held]).chain(prior);
        objects().for_each(|it| self.namespace_of(it).apply_with_status(std::slice::from_ref(it)));
        sleep(QUIET);
        home.patch("Placement", NAME, &json!({"metadata": {"annotations": null}}).to_string());
        becomes(|| home.get("Placement", NAME)["status"]["conditions"].is_array(), true);

        let mut last = None;
        let decisions = eventually(|| {
            sleep(QUIET);
            let now = self.decisions();
            last.replace(now.clone()).filter(|last| *last == now).ok_or(now)
        });
        home.delete("Placement", NAME);
        fleet.iter().for_each(|it| {
            self.namespace_of(it).delete(it["kind"].as_str().unwrap(), &name_of(it))
        });
        home.delete_all("PlacementDecision");
        decisions
    }

    fn decisions(&self) -> Decisions {
        let home = &self.namespaces[0];
        let mut own = home.list("PlacementDecision");
        own.retain(|decision| name_of(decision).starts_with(NAME));
        let conditions = home.get("Placement", NAME)["status"]["conditions"].take();
        let is_fault =
            |it: &Value| it["type"] == "PlacementMisconfigured" && it["status"] == "True";
        describe(&own, conditions.as_array().unwrap().iter().any(is_fault))
    }

    fn namespace_of(&self, object: &Value) -> &Namespace<'a> {
        let named = self.namespaces.iter().find(|it| object["metadata"]["namespace"] == *it.name);
        named.unwrap_or(&self.namespaces[0])
    }
}
