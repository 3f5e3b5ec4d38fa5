//! Plays the agents of a hub's clusters, which report on their replicas.

use std::collections::BTreeMap;

use reqwest::Method;
use serde_json::{Value, json};

use crate::hub::{self, GROUP, managed_cluster};
use crate::{Namespace, name_of, with};

/// The clusters of the Policy `p`. The first few are canaries.
pub struct Spokes<'a> {
    home: &'a Namespace<'a>,
    pub clusters: Vec<Namespace<'a>>,
    canaries: usize,
}

impl<'a> Spokes<'a> {
    pub const WAVES: &'static str = "waves: [{name: canary, clusters: {matchLabels: {env: canary}}}, {name: prod, clusters: {matchLabels: {env: prod}}}]";

    pub fn new(home: &'a Namespace<'a>, canaries: usize, count: usize) -> Self {
        let mut spokes = Self { home, clusters: Vec::new(), canaries };
        home.apply(&[hub::binding("p", "Policy", "p")]);
        spokes.join(count);
        spokes
    }

    pub fn join(&mut self, count: usize) {
        for number in self.clusters.len()..self.clusters.len() + count {
            let name = format!("{}-{number:04}", self.home.name);
            let ring = if number < self.canaries { "canary" } else { "prod" };
            self.home.apply(&[managed_cluster(&name, ring)]);
            self.clusters.push(Namespace::create(self.home.plane, name));
        }
        hub::decide(self.home, "p", &Vec::from_iter(self.clusters.iter().map(|it| &*it.name)));
    }

    pub fn replicas(&self) -> Vec<Value> {
        Self::replicas_of(self.home)
    }

    fn replicas_of(home: &Namespace) -> Vec<Value> {
        let path = format!("/apis/{GROUP}/v1/policies?fieldSelector=metadata.name={}.p", home.name);
        home.plane.expect(Method::GET, &path, &Value::Null)["items"].as_array().unwrap().clone()
    }

    /// How many replicas have each value, as in `2 bad, 98 good`.
    pub fn census(&self) -> String {
        let mut counts = BTreeMap::<_, usize>::new();
        for replica in self.replicas() {
            *counts.entry(hub::value_of(&replica).as_str().unwrap().to_owned()).or_default() += 1;
        }
        Vec::from_iter(counts.iter().map(|(value, count)| format!("{count} {value}"))).join(", ")
    }

    pub fn play(&self) {
        Self::play_for(self.home);
    }

    /// Each cluster reports once on each new spec. A value that starts with `bad` is violated.
    pub fn play_for(home: &Namespace) {
        for replica in Self::replicas_of(home) {
            let value = hub::value_of(&replica);
            if replica["status"]["details"][0]["history"][0]["message"] != value {
                let is_bad = value.as_str().unwrap().starts_with("bad");
                Self::report(home, &replica, if is_bad { "NonCompliant" } else { "Compliant" });
            }
        }
    }

    /// Sends a new event about a replica as it was read, unless that has changed since.
    pub fn report(home: &Namespace, replica: &Value, compliant: &str) {
        let version = &replica["metadata"]["resourceVersion"];
        let event = json!({"lastTimestamp": "2026-01-01T00:00:00Z", "message": hub::value_of(replica), "eventName": version});
        let detail =
            json!({"templateMeta": {"name": "p"}, "compliant": compliant, "history": [event]});
        let patch = json!({"status": {"compliant": compliant, "details": [detail]}});
        let cluster = replica["metadata"]["namespace"].as_str().unwrap();
        let path =
            format!("/apis/{GROUP}/v1/namespaces/{cluster}/policies/{}/status", name_of(replica));
        let patch = with(patch, &json!({"metadata": {"resourceVersion": version}}).to_string());
        home.plane.request(Method::PATCH, &path, &patch);
    }
}

/// The next hub's propagator would otherwise take these up.
impl Drop for Spokes<'_> {
    fn drop(&mut self) {
        self.home.delete_all("Policy");
        for cluster in &self.clusters {
            cluster.delete_all("Policy");
            let path = format!("{}/{}", cluster.path("ManagedCluster"), cluster.name);
            cluster.plane.request(Method::DELETE, &path, &Value::Null);
        }
    }
}
