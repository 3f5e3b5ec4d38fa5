//! Makes a case from a seed. Each of the first seeds tries one CEL expression by itself.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Case, NAME};
use crate::hub::scheduling;
use crate::in_namespace;

pub const NAMESPACES: [&str; 2] = ["policies", "others"];
/// The clusters that may have scores. A few cases have many more.
pub const CLUSTERS: [&str; 8] = ["a", "b", "c", "d", "e-1", "e-10", "e-2", "f"];

const SETS: [&str; 4] = ["east", "west", "global", "chosen"];
const EFFECTS: [&str; 3] = ["NoSelect", "PreferNoSelect", "NoSelectIfNew"];
const TAINTS: [&str; 3] = ["gpu", "draining", "cluster.open-cluster-management.io/unreachable"];
/// The first is far enough back for any toleration to have run out, but for one of a century.
const TIMES: [&str; 2] = ["2020-01-01T00:00:00Z", "2120-01-01T00:00:00Z"];
const LABELS: [(&str, &[&str]); 3] = [
    ("env", &["dev", "test", "prod"]),
    ("tier", &["1", "2", "10"]),
    ("version", &["1.29.0", "1.30.2", "1.31.0-rc.1", "v1.30"]),
];
const CLAIMS: [(&str, &[&str]); 4] = [
    ("region", &["eu", "us", "ap"]),
    ("address", &["10.0.0.1", "192.168.1.7", "::1", "224.0.0.5", "ff02::1", "nowhere"]),
    ("console", &["https://a.example.com:8443/x", "http://[::1]/", "/only/a/path", "no url"]),
    ("settings", &[r#"{"sizes":[1,2,3],"on":true}"#, r#"{"sizes":[3,1],"on":false}"#, "{"]),
];

/// `CLAIM(name)` stands for the value of a claim.
pub fn expressions() -> Vec<String> {
    let all =
        include_str!("expressions.txt").lines().filter(|it| !it.is_empty() && !it.starts_with('#'));
    let expand = |line: &str| {
        CLAIMS.iter().fold(
            line.replace("LABELS", "managedCluster.metadata.labels"),
            |text, (name, _)| {
                let value = format!(
                    "managedCluster.status.clusterClaims.filter(c, c.name == '{name}')[0].value"
                );
                text.replace(&format!("CLAIM({name})"), &value)
            },
        )
    };
    all.map(expand).collect()
}

impl Case {
    pub fn of(seed: u64) -> Self {
        let dice = &mut Dice(Rng::with_seed(seed));
        let expression = expressions().get(seed as usize).cloned();
        let count = match seed % 100 {
            _ if expression.is_some() => CLUSTERS.len(),
            99 => 230,
            _ => dice.0.usize(2..=CLUSTERS.len()),
        };
        let name =
            |index: usize| CLUSTERS.get(index).map_or(format!("z{index}"), |it| it.to_string());
        let names: Vec<_> = (0..count).map(name).collect();
        let is_plain = expression.is_some() || count > CLUSTERS.len();

        let mut fleet: Vec<_> = names.iter().map(|name| dice.cluster(name, is_plain)).collect();
        fleet.extend(dice.sets(is_plain));
        for cluster in names.iter().take(CLUSTERS.len()) {
            fleet.extend(dice.maybe(70, |dice| in_namespace(dice.score(), cluster)));
        }
        // One has the same name in another namespace.
        for (namespace, placement) in [(0, "other"), (1, "third"), (1, NAME)] {
            let decision = dice.maybe(50, |dice| dice.decision(placement, &names));
            fleet.extend(decision.map(|it| in_namespace(it, NAMESPACES[namespace])));
        }
        let spec = match expression {
            Some(expression) => {
                json!({"predicates": [{"requiredClusterSelector": {"celSelector": {"celExpressions": [expression]}}}]})
            }
            None if is_plain => {
                json!({"decisionStrategy": {"groupStrategy": {"clustersPerDecisionGroup": "60%"}}})
            }
            None => dice.spec(),
        };
        let placement = object("Placement", NAME, json!({"spec": spec}));
        Self { fleet, placement, prior: dice.maybe(50, |dice| dice.decision(NAME, &names)) }
    }
}

struct Dice(Rng);

impl Dice {
    fn one<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.0.usize(..all.len())]
    }

    fn maybe<T>(&mut self, percent: u8, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.0.u8(..100) < percent).then(|| make(self))
    }

    fn perhaps<T: Copy>(&mut self, percent: u8, all: &[T]) -> Option<T> {
        self.maybe(percent, |dice| dice.one(all))
    }

    fn some<T: Clone>(&mut self, percent: u8, all: &[T]) -> Vec<T> {
        all.iter().filter(|_| self.0.u8(..100) < percent).cloned().collect()
    }

    fn up_to(&mut self, most: usize, make: impl Fn(&mut Self) -> Value) -> Vec<Value> {
        (0..self.0.usize(1..=most)).map(|_| make(self)).collect()
    }

    fn cluster(&mut self, name: &str, is_plain: bool) -> Value {
        let mut labels =
            json!({"cluster.open-cluster-management.io/clusterset": self.perhaps(80, &SETS[..2])});
        LABELS.iter().for_each(|(key, values)| labels[key] = json!(self.perhaps(85, values)));
        let claims = self.some(90, &CLAIMS).into_iter();
        let claims: Vec<_> =
            claims.map(|(name, all)| json!({"name": name, "value": self.one(all)})).collect();
        let taints = self.some(if is_plain { 0 } else { 15 }, &TAINTS).into_iter().map(|key| {
            json!({"key": key, "value": self.perhaps(50, &["a", "b"]), "effect": self.one(&EFFECTS), "timeAdded": self.one(&TIMES)})
        });
        let spec = json!({"hubAcceptsClient": true, "taints": Vec::from_iter(taints)});
        let resources = json!({
            "cpu": self.perhaps(90, &["2", "3900m", "7500m", "16", "1e2"]),
            "memory": self.perhaps(90, &["512Mi", "16Gi", "16G", "65536000Ki"]),
        });
        let status = json!({
            "clusterClaims": claims, "allocatable": resources, "capacity": self.maybe(90, |_| &resources),
            "version": self.maybe(80, |dice| json!({"kubernetes": dice.one(&["v1.29.3", "v1.31.0"])})),
        });
        object(
            "ManagedCluster",
            name,
            json!({"metadata": {"labels": labels}, "spec": spec, "status": status}),
        )
    }

    /// `west` may be bound though it does not exist.
    fn sets(&mut self, is_plain: bool) -> Vec<Value> {
        let by = |selector: Value| json!({"spec": {"clusterSelector": {"selectorType": "LabelSelector", "labelSelector": selector}}});
        let chosen = json!(self.maybe(80, |dice| dice.labels(0)));
        let mut objects = vec![
            object("ManagedClusterSet", "east", json!({})),
            object("ManagedClusterSet", "global", by(json!({}))),
            object("ManagedClusterSet", "chosen", by(chosen)),
        ];
        objects
            .extend(self.maybe(70, |_| object("ManagedClusterSet", "west", json!({"spec": {}}))));
        let own = if is_plain { vec!["global"] } else { self.some(70, &SETS) };
        for (namespace, sets) in NAMESPACES.into_iter().zip([own, vec!["global"]]) {
            let binding =
                |set| object("ManagedClusterSetBinding", set, json!({"spec": {"clusterSet": set}}));
            objects.extend(sets.into_iter().map(|set| in_namespace(binding(set), namespace)));
        }
        objects
    }

    fn score(&mut self) -> Value {
        let scores = self.some(85, &["cpu", "cost"]).into_iter();
        let scores: Vec<_> =
            scores.map(|it| json!({"name": it, "value": self.0.i8(-100..=100)})).collect();
        let status = json!({"scores": scores, "validUntil": self.perhaps(40, &TIMES)});
        object("AddOnPlacementScore", "usage", json!({"status": status}))
    }

    fn decision(&mut self, placement: &str, clusters: &[String]) -> Value {
        let chosen = self.some(40, &clusters[..clusters.len().min(CLUSTERS.len())]).into_iter();
        let decisions: Value = chosen.map(|it| json!({"clusterName": it, "reason": ""})).collect();
        let labels = json!({"cluster.open-cluster-management.io/placement": placement});
        let fields = json!({"metadata": {"labels": labels}, "status": {"decisions": decisions}});
        object("PlacementDecision", &format!("{placement}-decision-1"), fields)
    }

    /// So many in a hundred are faulty.
    fn expression(&mut self, keys: &[(&str, &[&str])], faulty: u8) -> Value {
        let (key, values) = self.one(keys);
        let sound = |dice: &mut Self| match dice.one(&[
            "In",
            "In",
            "NotIn",
            "NotIn",
            "Exists",
            "DoesNotExist",
        ]) {
            operator @ ("In" | "NotIn") => (operator, vec![dice.one(values), dice.one(values)]),
            operator => (operator, Vec::new()),
        };
        let fault = self.perhaps(
            faulty,
            &[("In", &[][..]), ("Exists", &["a"]), ("in", &["a"]), ("In", &["a b"])],
        );
        let (operator, values) =
            fault.map_or_else(|| sound(self), |(it, values)| (it, values.to_vec()));
        json!({"key": key, "operator": operator, "values": values})
    }

    fn labels(&mut self, faulty: u8) -> Value {
        json!({
            "matchLabels": self.maybe(25, |dice| json!({"env": dice.one(LABELS[0].1)})),
            "matchExpressions": self.maybe(60, |dice| [dice.expression(&LABELS, faulty)]),
        })
    }

    fn selector(&mut self, faulty: u8) -> Value {
        json!({
            "labelSelector": self.maybe(75, |dice| dice.labels(faulty)),
            "claimSelector": self.maybe(30, |dice| json!({"matchExpressions": [dice.expression(&CLAIMS[..1], faulty)]})),
        })
    }

    fn toleration(&mut self) -> Value {
        let (operator, value) = self.one(&[
            (None, Some("a")),
            (Some("Equal"), None),
            (Some("Exists"), None),
            (Some("Exists"), None),
        ]);
        let is_exists = operator == Some("Exists");
        json!({
            "key": self.perhaps(if is_exists { 50 } else { 95 }, &TAINTS),
            "operator": self.perhaps(3, &["Other"]).or(operator),
            "value": self.perhaps(4, &["b"]).or(value),
            "effect": self.perhaps(30, &EFFECTS),
            "tolerationSeconds": self.perhaps(30, &[60, 3_000_000_000_i64]),
        })
    }

    /// Steady never has a negative weight, with which the scheduler would not come to rest.
    fn prioritizer(&mut self) -> Value {
        let names = [
            "Steady",
            "Balance",
            "ResourceAllocatableCPU",
            "ResourceAllocatableMemory",
            "cpu",
            "cost",
        ];
        let name = self.perhaps(3, &["Misspelt"]).unwrap_or_else(|| self.one(&names));
        let coordinate = match name {
            "cpu" | "cost" => {
                json!({"type": "AddOn", "addOn": {"resourceName": "usage", "scoreName": name}})
            }
            _ => json!({"builtIn": name}),
        };
        let weights = if name == "Steady" { &[0, 1, 3][..] } else { &[-10, -1, 0, 2, 7] };
        json!({"scoreCoordinate": coordinate, "weight": self.perhaps(70, weights)})
    }

    fn spec(&mut self) -> Value {
        let predicate = |dice: &mut Self| {
            let mut selector = dice.selector(5);
            let expression = dice.perhaps(
                15,
                &[
                    "managedCluster.metadata.name < 'e'",
                    "int(managedCluster.metadata.labels.tier) < 3",
                ],
            );
            selector["celSelector"] = json!({"celExpressions": Vec::from_iter(expression)});
            json!({"requiredClusterSelector": selector})
        };
        let group = |dice: &mut Self| json!({"groupName": dice.one(&["canary", "early"]), "groupClusterSelector": dice.selector(6)});
        let mode = self.perhaps(3, &["exact"]).or_else(|| self.perhaps(50, &["Exact", "Additive"]));
        let sizes = [json!(1), json!(2), json!(50), json!("25%"), json!("34%")];
        json!({
            "clusterSets": self.maybe(25, |dice| dice.some(60, &SETS)),
            "numberOfClusters": self.perhaps(55, &[0, 1, 1, 2, 2, 2, 3, 3, 9]),
            "predicates": self.maybe(50, |dice| dice.up_to(3, predicate)),
            "tolerations": self.maybe(60, |dice| dice.up_to(3, Self::toleration)),
            "prioritizerPolicy": {"mode": mode, "configurations": self.maybe(70, |dice| dice.up_to(3, Self::prioritizer))},
            "decisionStrategy": self.maybe(40, |dice| json!({"groupStrategy": {
                "decisionGroups": dice.maybe(70, |dice| dice.up_to(2, group)),
                "clustersPerDecisionGroup": dice.perhaps(60, &sizes.each_ref()),
            }})),
        })
    }
}

fn object(kind: &str, name: &str, mut fields: Value) -> Value {
    drop_nulls(&mut fields);
    scheduling(kind, name, &fields.to_string())
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
