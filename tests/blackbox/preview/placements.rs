//! Previews work out where Placements and PlacementRules would put things.

use serde_json::{Value, json};
use strew_test_support::hub::*;
use strew_test_support::placements::{self, Case};
use strew_test_support::*;

use super::{changes, diff, edited, explain, placed, report, without};

fn on(environment: &str) -> Vec<Value> {
    placed(policy("p", "text"), environment)
}

fn with_cel(objects: &[Value], expression: &str) -> Vec<Value> {
    let selector = json!({"celSelector": {"celExpressions": [expression]}});
    let patch = json!({"spec": {"predicates": [{"requiredClusterSelector": selector}]}});
    edited(objects, "Placement", "p", &patch.to_string())
}

fn clusters_of(objects: &[Value]) -> Vec<Value> {
    let replicas = Outcome::of_rendering(&stream(objects), &[]).exits(0).objects();
    replicas.iter().map(|replica| replica["metadata"]["namespace"].clone()).collect()
}

#[test]
fn seeded_fleets_get_the_decisions_that_the_real_scheduler_made() {
    let expressions = placements::expressions().len() as u64;
    let recorded = placements::recorded().into_iter();
    for (seed, decided) in recorded.filter(|(seed, _)| *seed < expressions || seed % 5 == 4) {
        assert_eq!(Case::of(seed).predict(), decided, "seed {seed}");
    }
}

#[test]
fn another_selector_moves_the_replicas() {
    diff(&on("dev"), &on("prod"), &["--max-deletions=0"])
        .exits(2)
        .says("1 objects would be deleted");
    let moves = ["delete dev-1", "create prod-1", "create prod-2"];
    assert_eq!(changes(&report(&on("dev"), &on("prod"))), moves);

    // The decisions on record are those before the change.
    let [_, decision] = placement("p", &["dev-1"]);
    let [before, after] = ["dev", "prod"].map(|it| [on(it), vec![decision.clone()]].concat());
    assert_eq!(changes(&report(&before, &after)), moves);
}

#[test]
fn a_relabelled_or_tainted_cluster_gains_or_loses_its_replica() {
    let relabelled =
        edited(&on("prod"), "ManagedCluster", "dev-1", "metadata: {labels: {env: prod}}");
    let after = edited(
        &relabelled,
        "ManagedCluster",
        "prod-2",
        "spec: {taints: [{key: gpu, effect: NoSelect}]}",
    );
    assert_eq!(changes(&report(&on("prod"), &after)), ["delete prod-2", "create dev-1"]);
}

#[test]
fn replicas_come_with_a_new_placement_and_go_with_a_deleted_one() {
    let clusters = &on("dev")[3..];
    assert_eq!(changes(&report(clusters, &on("dev"))), ["create dev-1"]);
    assert_eq!(changes(&report(&on("dev"), &without(&on("dev"), "Placement"))), ["delete dev-1"]);
    assert_eq!(
        changes(&report(&on("dev"), &without(&on("dev"), "ManagedCluster"))),
        ["delete dev-1"]
    );
}

#[test]
fn a_renamed_placement_changes_no_replica() {
    let renamed = edited(&on("prod"), "Placement", "p", "metadata: {name: q}");
    let after = edited(&renamed, "PlacementBinding", "p", "placementRef: {name: q}");
    diff(&on("prod"), &after, &["--max-deletions=0"]).exits(0).prints("2 unchanged");
}

#[test]
fn sets_are_assumed_only_where_the_files_never_had_any() {
    let note = "a Placement is assumed to choose from every cluster";
    assert_eq!(diff(&on("dev"), &on("prod"), &[]).stderr.matches(note).count(), 1);

    let binding = scheduling("ManagedClusterSetBinding", "global", "spec: {clusterSet: global}");
    let bound = [on("dev"), vec![binding]].concat();
    diff(&bound, &on("dev"), &[])
        .exits(1)
        .prints("delete 1 Policy")
        .prints("has no ManagedClusterSet bound")
        .hides(note);
}

#[test]
fn a_misconfigured_placement_is_an_error_that_says_what_would_be_removed() {
    let after = edited(&on("prod"), "Placement", "p", "spec: {tolerations: [value: a]}");
    let outcome = diff(&on("prod"), &after, &[]);
    outcome.exits(2).says("would be removed from prod-1, prod-2: a toleration without a key");
    outcome.prints("delete 2 Policies");
    diff(&after, &after, &[]).exits(0).prints("already failing: Placement default/p");
    Outcome::of_rendering(&stream(&after), &[]).exits(1).says("it is misconfigured");
}

#[test]
fn a_function_that_strew_lacks_is_an_error_and_never_an_empty_choice() {
    let lacking = with_cel(&on("prod"), "timestamp('2020-01-01T00:00:00Z').getFullYear() > 1");
    let outcome = diff(&on("prod"), &lacking, &[]);
    outcome.exits(2).says("calls timestamp, which strew does not have").prints("0 to delete");
    Outcome::of_rendering(&stream(&lacking), &[]).exits(1).says("cannot be predicted");

    let relabelled = edited(&lacking, "ManagedCluster", "dev-1", "metadata: {labels: {a: b}}");
    diff(&lacking, &relabelled, &[])
        .exits(1)
        .prints("not checked, with changes: Placement default/p");
}

#[test]
fn an_expression_that_fails_as_it_runs_is_warned_of() {
    let after = with_cel(&on("prod"), "managedCluster.metadata.labels.enviroment == 'prod'");
    diff(&on("prod"), &after, &[]).exits(1).prints("fails on 3 of the clusters");
}

#[test]
fn clusters_that_the_files_lack_do_not_look_like_an_empty_fleet() {
    let [dev, prod] = ["dev", "prod"].map(|it| without(&on(it), "ManagedCluster"));
    diff(&dev, &prod, &[]).exits(2).says("the files hold no cluster").prints("strew snapshot");
    diff(&dev, &without(&dev, "PlacementBinding"), &[])
        .exits(2)
        .says("it leaves Placement default/p");
    let edit = edited(&dev, "Policy", "p", "spec: {remediationAction: enforce}");
    diff(&dev, &edit, &[]).exits(1).prints("inform → enforce").prints("not checked, with changes");
    diff(&dev, &dev, &[]).exits(0).prints("not checked: Policy default/p");

    let claims = "spec: {predicates: [requiredClusterSelector: {claimSelector: {matchExpressions: [{key: a, operator: Exists}]}}]}";
    let by_claim = edited(&on("dev"), "Placement", "p", claims);
    diff(&on("dev"), &by_claim, &[]).exits(2).says("no ManagedCluster in the files has a status");
}

#[test]
fn a_choice_of_some_clusters_is_an_estimate_that_stays_where_it_was() {
    let one = edited(&on("prod"), "Placement", "p", "spec: {numberOfClusters: 1}");
    let with_earlier_name = [one.clone(), vec![managed_cluster("a", "prod")]].concat();
    assert_eq!(clusters_of(&with_earlier_name), ["a"]);
    diff(&one, &with_earlier_name, &[]).exits(0).prints("its decisions are an estimate");
}

#[test]
fn a_placement_whose_scheduling_is_disabled_keeps_its_clusters() {
    let patch = json!({"metadata": {"annotations": {UNSCHEDULED: "true"}}}).to_string();
    let after = edited(&on("prod"), "Placement", "p", &patch);
    diff(&on("dev"), &after, &[]).exits(0).prints("1 unchanged").prints("keeps its decisions");
}

#[test]
fn a_placement_rule_goes_by_labels_names_and_conditions() {
    let ruled = |spec: &str| {
        let rule = json!({"apiVersion": "apps.open-cluster-management.io/v1", "kind": "PlacementRule", "metadata": {"name": "p"}, "spec": yaml(spec)});
        let reference =
            "placementRef: {apiGroup: apps.open-cluster-management.io, kind: PlacementRule}";
        let objects = edited(&on("none"), "PlacementBinding", "p", reference);
        let down = "{metadata: {labels: {name: two}}, status: {conditions: [{type: Up, status: 'False'}], allocatable: {cpu: 8}}}";
        [edited(&objects, "ManagedCluster", "prod-2", down), vec![rule]].concat()
    };
    for (spec, clusters) in [
        ("{}", &["dev-1", "prod-1", "prod-2"][..]),
        ("clusterSelector: {matchLabels: {env: prod}}", &["prod-1", "prod-2"]),
        ("{clusters: [name: two], clusterSelector: {matchLabels: {env: dev}}}", &["prod-2"]),
        ("clusterConditions: [{type: Up, status: 'True'}]", &["dev-1", "prod-1"]),
        ("{clusterReplicas: 1, resourceHint: {type: cpu}}", &["prod-2"]),
    ] {
        assert_eq!(clusters_of(&ruled(spec)), clusters, "{spec}");
    }
    let [before, after] = ["dev", "prod"]
        .map(|it| ruled(&format!("clusterSelector: {{matchLabels: {{env: {it}}}}}")));
    assert_eq!(
        changes(&report(&before, &after)),
        ["delete dev-1", "create prod-1", "create prod-2"]
    );
}

#[test]
fn a_set_that_reads_decisions_follows_the_placement() {
    let objects = |environment: &str| {
        let shape = json!({"apiVersion": "cluster.open-cluster-management.io/v1beta1", "kind": "placementdecisions", "statusListKey": "decisions", "matchKey": "clusterName"});
        let generator = "clusterDecisionResource: {configMapRef: ocm, labelSelector: {matchLabels: {cluster.open-cluster-management.io/placement: p}}}";
        let argo_cds = [
            set("s", generator, "{{.name}}"),
            config_map("ocm", shape),
            cluster("dev-1", ""),
            cluster("prod-1", ""),
        ];
        let all = argo_cds.into_iter().chain(on(environment).split_off(2));
        Vec::from_iter(all.map(|object| in_namespace(object, "argocd")))
    };
    diff(&objects("dev"), &objects("prod"), &[])
        .exits(1)
        .prints("argocd/s-dev-1")
        .prints("1 to delete, 0 to change, 1 to create");
    explain(&objects("dev"), &["appset/s", "--cluster=prod-1"])
        .exits(1)
        .prints("needs the label env=dev, and it has env=prod");
}

#[test]
fn explain_gives_the_label_or_the_taint_that_left_a_cluster_out() {
    let objects = edited(
        &on("prod"),
        "ManagedCluster",
        "prod-2",
        "spec: {taints: [{key: gpu, value: a, effect: NoSelect}]}",
    );
    let label = "Placement default/p needs the label env=prod, and it has env=dev";
    explain(&objects, &["policy/p", "--cluster=dev-1"]).exits(1).prints(label);
    explain(&objects, &["managedcluster/prod-2"])
        .exits(1)
        .prints("does not tolerate its taint gpu=a:NoSelect");
    explain(&objects, &["cluster/prod-1"])
        .exits(0)
        .prints("Policy prod-1/default.p, from Policy default/p");
    explain(&objects, &["placement/p"])
        .exits(0)
        .prints("chooses    prod-1")
        .prints(label)
        .prints("places     Policy default/p");
}

#[test]
fn a_snapshot_and_the_live_hub_give_the_same_prediction() {
    let plane = ControlPlane::bare(Crds::Own);
    let group = "cluster.open-cluster-management.io";
    plane.install_crds(&[
        open_crd(&format!("{group}/v1beta2"), "ManagedClusterSet", "Cluster"),
        open_crd(&format!("{group}/v1beta2"), "ManagedClusterSetBinding", "Namespaced"),
        open_crd(&format!("{group}/v1alpha1"), "AddOnPlacementScore", "Namespaced"),
    ]);
    let home = Namespace::create(&plane, "policies".into());
    for (name, set, region, score) in [
        ("a", "east", "eu", 1),
        ("b", "east", "eu", 9),
        ("c", "west", "eu", 99),
        ("d", "east", "us", 99),
        ("e", "east", "eu", 99),
    ] {
        let taints = if name == "e" { "[{key: gpu, effect: NoSelect}]" } else { "[]" };
        let fields = format!(
            "{{metadata: {{labels: {{{group}/clusterset: {set}}}}}, spec: {{taints: {taints}}}, status: {{clusterClaims: [{{name: region, value: {region}}}]}}}}"
        );
        home.apply_with_status(&[scheduling("ManagedCluster", name, &fields)]);
        let score = scheduling(
            "AddOnPlacementScore",
            "usage",
            &format!("status: {{scores: [{{name: free, value: {score}}}]}}"),
        );
        Namespace::create(&plane, name.into()).apply(&[score]);
    }
    home.apply(&["east", "west"].map(|name| scheduling("ManagedClusterSet", name, "spec: {}")));
    home.apply(&[scheduling("ManagedClusterSetBinding", "east", "spec: {clusterSet: east}")]);

    let spec = "spec:
      numberOfClusters: 1
      predicates: [requiredClusterSelector: {claimSelector: {matchExpressions: [{key: region, operator: In, values: [eu]}]}}]
      prioritizerPolicy: {configurations: [scoreCoordinate: {type: AddOn, addOn: {resourceName: usage, scoreName: free}}]}";
    let claims = format!(
        r#"{{{{hub (index (lookup "{group}/v1" "ManagedCluster" "" .ManagedClusterName).status.clusterClaims 0).value hub}}}}"#
    );
    // The file's definition of a cluster has no status, and leaves the hub's as it is.
    let written = scheduling(
        "ManagedCluster",
        "b",
        &format!("metadata: {{labels: {{{group}/clusterset: east}}}}"),
    );
    let files = [
        policy("p", &claims),
        binding("p", "Policy", "p"),
        scheduling("Placement", "p", spec),
        written,
    ];

    let live = home.strew(&["render", "-", "--live"], &files).exits(0).objects();
    let [replica] = &live[..] else { panic!("{live:?}") };
    assert_eq!([&replica["metadata"]["namespace"], &value_of(replica)], ["b", "eu"]);
    let snapshot = home.strew(&["snapshot"], &[]).exits(0).stdout.clone();
    let folder = Folder::with(&[("fleet.yaml", &snapshot), ("all.yaml", &stream(&files))]);
    assert_eq!(folder.render(&[".", "-n=policies"]).exits(0).hides("assumed").objects(), live);
}

#[test]
fn a_recording_holds_the_predicted_decisions_and_not_the_known_ones() {
    let [_, stale] = placement("p", &["dev-1"]);
    let folder = Folder::with(&[("all.yaml", &stream(&[on("prod"), vec![stale]].concat()))]);
    folder.write(
        "recording.json",
        &folder.strew(&["record", "policy/p", "all.yaml"]).exits(0).stdout,
    );
    let replicas = folder.strew(&["replay", "recording.json"]).exits(0).objects();
    assert_eq!(
        Vec::from_iter(replicas.iter().map(|it| &it["metadata"]["namespace"])),
        ["prod-1", "prod-2"]
    );
}
