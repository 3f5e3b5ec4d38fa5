//! Each way in which a parent comes to want fewer children.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use strew_test_support::hub::{self, Hub};
use strew_test_support::tenant::{self, Tenant};
use strew_test_support::*;

use super::{Desired, Fleet, SIZE};

/// A set, whose generator yields what is wanted or else whose transform drops the rest.
#[derive(Default)]
pub struct Set<const BY_TRANSFORM: bool>(Namespace<'static>);

/// A Policy, which is placed where it is wanted or else whose transform drops the rest.
pub struct Policy<const BY_TRANSFORM: bool> {
    clusters: Vec<Namespace<'static>>,
    hub: Hub<'static>,
}

/// A pipeline, with a Stage for each child. Its Stages are never taken away.
#[derive(Default)]
pub struct Pipeline(Tenant<'static>);

/// A transform that drops the objects whose label has none of these values.
fn keep_only(label: &str, values: impl Iterator<Item = String>) -> Value {
    let values: Vec<_> = values.chain(["none".into()]).collect();
    let selector =
        json!({"matchExpressions": [{"key": label, "operator": "NotIn", "values": values}]});
    let manifest = json!({"config": {"do": "drop"}, "match": {"selector": selector}});
    module_of("transform", "drop", Some(module("judge")), &manifest.to_string())
}

fn versions(objects: impl IntoIterator<Item = Value>) -> BTreeMap<String, String> {
    let text = |object: &Value, field| object["metadata"][field].as_str().unwrap().to_owned();
    let entry = |it: Value| {
        (format!("{}/{}", text(&it, "namespace"), name_of(&it)), text(&it, "resourceVersion"))
    };
    objects.into_iter().filter(Value::is_object).map(entry).collect()
}

impl<const BY_TRANSFORM: bool> Fleet for Set<BY_TRANSFORM> {
    const PARENT: (&str, &str) = ("ApplicationSet", "s");

    fn home(&self) -> &Namespace<'static> {
        &self.0
    }

    fn start(&self, flags: &[&str]) -> Controller {
        self.0.start(flags)
    }

    fn manifests(&self, desired: &Desired) -> Vec<Value> {
        let id = |number: &usize| format!("n{number}");
        let listed = if BY_TRANSFORM { &Desired::first(SIZE) } else { desired };
        let ids: Vec<_> = listed.children.iter().map(id).collect();
        let set = list_set("s", &ids.iter().map(String::as_str).collect::<Vec<_>>());
        let template = json!({"metadata": {"labels": {"id": "{{.id}}"}}, "spec": {"source": {"path": desired.revision}}});
        // No Argo CD is here to finish a deletion that waits for it.
        let spec =
            json!({"template": template, "syncPolicy": {"preserveResourcesOnDeletion": true}});
        let transform = BY_TRANSFORM.then(|| keep_only("id", desired.children.iter().map(id)));
        [desired.steer(with(set, &json!({"spec": spec}).to_string()))]
            .into_iter()
            .chain(transform)
            .collect()
    }

    fn versions(&self) -> BTreeMap<String, String> {
        versions(self.0.list("Application"))
    }

    fn hold(&self) -> String {
        let verdict = Some(self.0.verdict("s")).filter(|it| it["reason"] == "DeletionsHeld");
        verdict.map(|it| it["message"].as_str().unwrap().to_owned()).unwrap_or_default()
    }
}

impl<const BY_TRANSFORM: bool> Default for Policy<BY_TRANSFORM> {
    fn default() -> Self {
        let hub = Hub::default();
        let create =
            |number| Namespace::create(hub.home.plane, format!("{}-{number}", hub.home.name));
        let clusters: Vec<_> = (0..SIZE).map(create).collect();
        clusters.iter().for_each(|it| hub.home.apply(&[hub::managed_cluster(&it.name, "dev")]));
        Self { clusters, hub }
    }
}

impl<const BY_TRANSFORM: bool> Policy<BY_TRANSFORM> {
    fn placed(&self, desired: &Desired) -> Vec<&str> {
        let placed = if BY_TRANSFORM { &Desired::first(SIZE) } else { desired };
        placed.children.iter().map(|number| &*self.clusters[*number].name).collect()
    }
}

impl<const BY_TRANSFORM: bool> Fleet for Policy<BY_TRANSFORM> {
    const PARENT: (&str, &str) = ("Policy", "p");

    fn home(&self) -> &Namespace<'static> {
        &self.hub.home
    }

    fn start(&self, flags: &[&str]) -> Controller {
        self.hub.start(flags)
    }

    fn manifests(&self, desired: &Desired) -> Vec<Value> {
        let wanted = desired.children.iter().map(|number| self.clusters[*number].name.clone());
        let label = format!("{}/cluster-name", hub::GROUP);
        [desired.steer(hub::policy("p", desired.revision)), hub::binding("p", "Policy", "p")]
            .into_iter()
            .chain(BY_TRANSFORM.then(|| keep_only(&label, wanted)))
            .chain(hub::placement("p", &self.placed(desired)))
            .collect()
    }

    /// A decision's status cannot be applied with the rest of it.
    fn apply(&self, desired: &Desired) {
        let mut manifests = self.manifests(desired);
        manifests.retain(|manifest| manifest["kind"] != "PlacementDecision");
        self.hub.home.apply(&manifests);
        hub::decide(&self.hub.home, "p", &self.placed(desired));
    }

    fn versions(&self) -> BTreeMap<String, String> {
        versions(self.clusters.iter().map(|it| it.get("Policy", &self.hub.replica_name("p"))))
    }

    fn hold(&self) -> String {
        let root = self.hub.home.get("Policy", "p");
        root["status"]["details"][0]["history"][0]["message"].as_str().unwrap_or_default().into()
    }
}

/// The next hub's propagator would otherwise take these up.
impl<const BY_TRANSFORM: bool> Drop for Policy<BY_TRANSFORM> {
    fn drop(&mut self) {
        self.clusters.iter().for_each(|cluster| cluster.delete_all("Policy"));
    }
}

impl Fleet for Pipeline {
    const PARENT: (&str, &str) = ("CDPipeline", "shop");

    fn home(&self) -> &Namespace<'static> {
        &self.0.0
    }

    fn start(&self, flags: &[&str]) -> Controller {
        self.0.0.launch(self.0.operator().args(flags))
    }

    fn manifests(&self, desired: &Desired) -> Vec<Value> {
        let stages = (0..desired.children.len().max(1))
            .map(|order| self.0.stage(&format!("s{order}"), order));
        [desired.steer(tenant::pipeline())].into_iter().chain(stages).collect()
    }

    fn versions(&self) -> BTreeMap<String, String> {
        versions([self.0.0.get("ApplicationSet", "shop")])
    }

    fn size(&self) -> usize {
        self.0.elements().len()
    }

    fn hold(&self) -> String {
        String::new()
    }
}
