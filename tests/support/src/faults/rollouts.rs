//! Staged rollouts of good and bad revisions, in turn.

use std::cell::RefCell;
use std::process::Command;

use serde_json::{Value, json};

use super::{Rng, Scenario};
use crate::hub::{self, Hub, managed_cluster};
use crate::rollouts::{ArgoCd, PlayedArgoCd, Spokes, record_of, staged, staged_set};
use crate::*;

const STRATEGY: &str = "minSuccessTime: 0s, onFailure: rollback";

/// A set with a canary and another Application.
#[derive(Default)]
pub struct StagedSet {
    namespace: Namespace<'static>,
    head: RefCell<String>,
}

/// A Policy with a canary and another cluster.
#[derive(Default)]
pub struct StagedPolicy(Hub<'static>);

fn is_bad(edit: usize) -> bool {
    edit % 3 == 1
}

fn outcome(parent: &Value) -> Value {
    let record = record_of(parent);
    json!([record["phase"], record["wave"], record["retries"]])
}

impl Scenario for StagedSet {
    const IS_SEQUENTIAL: bool = true;

    fn namespace(&self) -> &Namespace<'_> {
        &self.namespace
    }

    fn controller(&self) -> Command {
        let mut command = self.namespace.controller();
        command.arg("--enable-progressive-syncs");
        command
    }

    fn edit(&self, number: usize, _: &mut Rng) {
        let set = staged_set(&["canary", "prod"], &format!("{{{STRATEGY}}}"));
        let path = format!("spec: {{template: {{spec: {{source: {{path: v{}}}}}}}}}", number / 3);
        self.namespace.apply(&[with(set, &path)]);
        if number != 3 {
            self.head.replace(format!("{}-{number}", if is_bad(number) { "bad" } else { "good" }));
        }
    }

    fn play(&self) {
        PlayedArgoCd::new(&self.namespace, &self.head.borrow()).play();
    }

    fn is_at_rest(&self) -> bool {
        record_of(&self.namespace.get("ApplicationSet", "s"))["phase"] != "Progressing"
    }

    fn state(&self) -> Value {
        let history = |application: &Value| {
            let entries = application["status"]["history"].as_array().into_iter().flatten();
            let mut synced =
                Vec::from_iter(entries.map(|it| json!([it["revision"], it["source"]["path"]])));
            synced.dedup();
            json!([synced, application["operation"], application["status"]["sync"]["status"]])
        };
        let histories = Vec::from_iter(self.namespace.list("Application").iter().map(history));
        let set = self.namespace.get("ApplicationSet", "s");
        let each = |list: &str, field: &str| {
            let items = set["status"][list].as_array().into_iter().flatten();
            Value::from_iter(items.map(|item| item[field].clone()))
        };
        let status = [
            each("applicationStatus", "status"),
            each("conditions", "reason"),
            set["status"]["resources"].clone(),
        ];
        json!([outcome(&set), histories, status])
    }
}

impl Scenario for StagedPolicy {
    const IS_SEQUENTIAL: bool = true;

    fn namespace(&self) -> &Namespace<'_> {
        &self.0.home
    }

    fn controller(&self) -> Command {
        self.0.propagator()
    }

    fn edit(&self, number: usize, _: &mut Rng) {
        let Hub { home, clusters, .. } = &self.0;
        home.apply(&[
            managed_cluster(&clusters[0].name, "canary"),
            managed_cluster(&clusters[1].name, "prod"),
        ]);
        let fault = if is_bad(number) { r#" {{hub fail "no" hub}}"# } else { "" };
        let strategy = format!("{{{}, {STRATEGY}}}", Spokes::WAVES);
        self.0.place(&staged(hub::policy("p", &format!("v{number}{fault}")), &strategy));
    }

    fn play(&self) {
        Spokes::play_for(&self.0.home);
    }

    fn state(&self) -> Value {
        // The generation counts the specs that a cluster has been given.
        let replicas = [0, 1].map(|cluster| self.0.replica(cluster, "p"));
        let replicas = replicas.map(|it| {
            json!([hub::value_of(&it), it["metadata"]["generation"], it["status"]["compliant"]])
        });
        let revisions = self.0.home.list("ControllerRevision").len();
        json!([outcome(&self.0.home.get("Policy", "p")), replicas, revisions])
    }
}
