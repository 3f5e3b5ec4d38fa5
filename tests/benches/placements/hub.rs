//! Times diffs of 100 Policies that are each placed on all of 3,500 clusters.

use serde_json::{Value, json};
use strew_test_support::hub::*;
use strew_test_support::*;

use crate::measure::measure;

const POLICIES: usize = 100;
const CLUSTERS: usize = 3500;
/// Each has an equal share of the Policies.
const PLACEMENTS: usize = 10;
/// Each has an equal share of the clusters.
const REGIONS: usize = 10;

const TEMPLATE: &str = r#"- complianceType: musthave
  objectDefinition:
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings, namespace: default}
    data:
      cluster: {{hub .ManagedClusterName hub}}
      size: '{{hub fromConfigMap "" "MAP" .ManagedClusterLabels.region hub}}'
      revision: first
"#;

pub fn run() {
    let before = stream(&policies());
    let folder = Folder::with(&[("fleet.yaml", &fleet()), ("before/all.yaml", &before)]);
    let out = folder.path().join("out");
    let diff = |what: &str, after: String| {
        assert_ne!(before, after);
        folder.write("after/all.yaml", after);
        let mut command = strew();
        command.current_dir(folder.path()).args(["diff", "after", "fleet.yaml", "--base=before"]);
        measure(what, &mut command, &out, 1, || ());
        let report: Value = Outcome::of(command.arg("-o=json"), "").stdout.parse().unwrap();
        println!("  {}, from {} evaluations", report["summary"], report["evaluations"]);
    };
    diff("a Placement leaves a region", before.replacen("- nowhere", "- r0", 1));
    diff("a Policy is edited", before.replacen("revision: first", "revision: second", 1));
    diff("a cluster is relabelled", before.clone() + "---\n" + &stream(&[cluster(0, 1)]));
    diff("a Placement leaves every cluster", before.replacen("operator: NotIn", "operator: In", 1));
}

fn fleet() -> String {
    let mut objects: Vec<_> = (0..CLUSTERS).map(|it| cluster(it, it % REGIONS)).collect();
    let everyone = "spec: {clusterSelector: {selectorType: LabelSelector, labelSelector: {}}}";
    objects.push(scheduling("ManagedClusterSet", "global", everyone));
    objects.push(scheduling("ManagedClusterSetBinding", "global", "spec: {clusterSet: global}"));
    "# A snapshot by strew.\n".to_owned() + &stream(&objects)
}

fn cluster(number: usize, region: usize) -> Value {
    let claims = (0..10).map(
        |it| json!({"name": format!("claim-{it}.example.com"), "value": format!("v{number}")}),
    );
    let fields = json!({
        "metadata": {"labels": {"region": format!("r{region}"), "vendor": "OpenShift", "cloud": "Other"}},
        "spec": {"hubAcceptsClient": true, "leaseDurationSeconds": 60},
        "status": {"clusterClaims": Vec::from_iter(claims), "allocatable": {"cpu": "7500m", "memory": "30Gi"}},
    });
    scheduling("ManagedCluster", &format!("cluster-{number}"), &fields.to_string())
}

fn policies() -> Vec<Value> {
    let selector =
        "labelSelector: {matchExpressions: [{key: region, operator: NotIn, values: [nowhere]}]}";
    let spec = format!("spec: {{predicates: [requiredClusterSelector: {{{selector}}}]}}");
    let mut objects: Vec<_> =
        (0..PLACEMENTS).map(|it| scheduling("Placement", &format!("place-{it}"), &spec)).collect();
    let sizes =
        Value::Object((0..REGIONS).map(|it| (format!("r{it}"), json!(it.to_string()))).collect());
    for number in 0..POLICIES {
        let name = format!("p{number}");
        let mut root = policy(&name, "");
        root["spec"]["policy-templates"][0]["objectDefinition"]["spec"] =
            json!({"severity": "low", "object-templates-raw": TEMPLATE.replace("MAP", &name)});
        let placement = format!("placementRef: {{name: place-{}}}", number % PLACEMENTS);
        objects.extend([
            root,
            with(binding(&name, "Policy", &name), &placement),
            config_map(&name, sizes.clone()),
        ]);
    }
    objects
}
