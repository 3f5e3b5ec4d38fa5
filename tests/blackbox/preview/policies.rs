//! A diff of Policies on a hub as they really are: with Secrets, old failures and mistakes.

use serde_json::{Value, json};
use strew_test_support::hub::*;
use strew_test_support::*;

use super::{changes, diff, edited, explain, placed, report, without};

const BY_CLUSTER: &str = r#"{{hub fromConfigMap "" .ManagedClusterName "size" hub}}"#;
const TOKEN: &str = r#"{{hub (lookup "v1" "Secret" "" "s").data.token | b64dec hub}}"#;

/// A Policy `p` whose ConfigurationPolicy has this spec.
fn configuring(spec: Value) -> Value {
    let mut root = policy("p", "");
    root["spec"]["policy-templates"][0]["objectDefinition"]["spec"] = spec;
    root
}

fn sizes(cluster: &str, size: &str) -> Value {
    config_map(cluster, json!({"size": size}))
}

fn secret(token: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"token": token}})
}

fn render(objects: &[Value]) -> Outcome {
    Outcome::of_rendering(&stream(objects), &[])
}

#[test]
fn a_failure_belongs_to_its_cluster_and_only_a_new_one_fails_the_check() {
    let hub =
        |template: &str, maps: &[Value]| [&placed(policy("p", template), "prod"), maps].concat();
    let (one, both) = ([sizes("prod-1", "1")], [sizes("prod-1", "1"), sizes("prod-2", "2")]);
    // The edit moves the failing action to another line.
    let edit = format!("first\n{BY_CLUSTER}");
    let outcome = diff(&hub(BY_CLUSTER, &one), &hub(&edit, &one), &[]);
    outcome
        .exits(1)
        .prints("prod-1/default.p")
        .prints("already failing, with changes: Policy default/p")
        .prints("cluster prod-2:");

    let broken = report(&hub(BY_CLUSTER, &both), &hub(&edit, &one));
    assert_eq!(changes(&broken), ["change prod-1", "change prod-2"]);
    assert!(broken["newFailures"][0]["cause"].as_str().unwrap().starts_with("cluster prod-2:"));
    diff(&hub(BY_CLUSTER, &both), &hub(BY_CLUSTER, &one), &[]).exits(2).says("after.yaml:");
    diff(&hub(BY_CLUSTER, &one), &hub(BY_CLUSTER, &both), &[])
        .exits(1)
        .prints("mended: Policy default/p");
}

#[test]
fn a_replica_that_cannot_be_evaluated_still_counts_when_it_goes() {
    let listing = policy("p", r#"{{hub len (lookup "v1" "Service" "" "").items hub}}"#);
    let [before, after] = ["dev", "none"].map(|it| placed(listing.clone(), it));
    assert_eq!(changes(&report(&before, &after)), ["delete dev-1"]);
}

#[test]
fn no_replica_is_evaluated_twice_unless_its_inputs_differ() {
    let maps = [sizes("dev-1", "0"), sizes("prod-1", "1"), sizes("prod-2", "2")];
    let before = [&placed(policy("p", BY_CLUSTER), "prod")[..], &maps].concat();
    let cost = |after: &[Value]| {
        let report = report(&before, after);
        (changes(&report), json!([report["evaluations"], report["summary"]["unchanged"]]))
    };
    let everywhere = edited(&before, "Placement", "p", "spec: {predicates: []}");
    assert_eq!(cost(&everywhere), (vec!["create dev-1".into()], json!([1, 2])));
    let resized = edited(&before, "ConfigMap", "prod-2", "data: {size: '3'}");
    assert_eq!(cost(&resized), (vec!["change prod-2".into()], json!([3, 1])));
}

#[test]
fn a_change_reaches_a_replica_by_whatever_it_reads() {
    let group = "cluster.open-cluster-management.io";
    let lookup = |kind: &str, rest: &str| {
        format!(r#"{{{{hub (lookup "{group}/v1beta1" {kind} "" {rest} | toJson | b64enc hub}}}}"#)
    };
    let relabel = ("ManagedCluster", "dev-1", "metadata: {labels: {a: b}}");
    let widen = ("Placement", "p", "spec: {predicates: []}");
    for (template, (kind, name, patch)) in [
        ("{{hub len .ManagedClusterLabels hub}}".to_owned(), relabel),
        (
            format!(
                r#"{{{{hub len (lookup "{group}/v1" "ManagedCluster" "" .ManagedClusterName).metadata.labels hub}}}}"#
            ),
            relabel,
        ),
        (lookup(r#""PlacementDecision""#, r#""").items"#), widen),
        (lookup(r#"(print "Place" "ment")"#, r#""p").spec"#), widen),
    ] {
        let before = placed(policy("p", &template), "dev");
        let found = changes(&report(&before, &edited(&before, kind, name, patch)));
        assert!(found.contains(&"change dev-1".into()), "{template}: {found:?}");
    }

    let dependency = json!([{"apiVersion": format!("{GROUP}/v1beta1"), "kind": "PolicySet", "name": "s", "compliance": "Compliant"}]);
    let root = with(policy("p", ""), &json!({"spec": {"dependencies": dependency}}).to_string());
    let before = [placed(root, "dev"), vec![policy_set("s", "policies: [a]")]].concat();
    assert_eq!(
        changes(&report(&before, &edited(&before, "PolicySet", "s", "spec: {policies: [b]}"))),
        ["change dev-1"]
    );
    let enforced =
        edited(&before, "PlacementBinding", "p", "bindingOverrides: {remediationAction: enforce}");
    assert_eq!(changes(&report(&before, &enforced)), ["change dev-1"]);
    let patch = in_namespace(merge_patch("m", "{metadata: {labels: {a: b}}}", ""), "argocd");
    assert_eq!(
        changes(&report(&before, &[before.clone(), vec![patch]].concat())),
        ["change dev-1"]
    );
}

#[test]
fn a_secret_that_is_nowhere_gets_a_marked_stand_in() {
    let warning = "Secret default/s is not in the files, so templates get a stand-in for it";
    let plain = placed(policy("p", "plain"), "dev");
    for (template, shown) in [
        (TOKEN, "STAND-IN-FOR-s-token"),
        (
            r#"{{hub index (lookup "v1" "Secret" "" "s").data "tls.crt" | b64dec hub}}"#,
            "STAND-IN-FOR-s-tls.crt",
        ),
        (r#"{{hub fromSecret "" "s" .ManagedClusterName hub}}"#, "$ocm_encrypted:MASKED"),
    ] {
        diff(&plain, &placed(policy("p", template), "dev"), &[])
            .exits(1)
            .says(warning)
            .prints(shown);
    }
    // What is printed to be applied must not hold one, and a deleted Secret is known to be absent.
    let reading = placed(policy("p", TOKEN), "dev");
    render(&reading).exits(1).hides("STAND-IN");
    diff(&[reading.clone(), vec![secret("hunter2")]].concat(), &reading, &[])
        .exits(2)
        .hides("hunter2");
}

#[test]
fn the_rest_of_a_template_that_reads_a_secret_is_a_line_diff() {
    let hub = |replicas: u8, host: &str, size: &str, token: &str| {
        let raw = format!(
            "cluster: {{{{hub .ManagedClusterName hub}}}}\nreplicas: {replicas}\nurl: db://me:{TOKEN}@{host}\nshout: {}\nsize: {}\n",
            TOKEN.replace("b64dec", "b64dec | upper"),
            BY_CLUSTER.replace(".ManagedClusterName", r#""all""#),
        );
        [
            placed(configuring(json!({"object-templates-raw": raw})), "prod"),
            vec![secret(token), sizes("all", size)],
        ]
        .concat()
    };
    let before = hub(1, "old", "small", "hunter2");
    let shows = |after: Vec<Value>, lines: &[&str]| {
        let outcome = diff(&before, &after, &[]);
        outcome.exits(1).prints("change 2 Policies");
        lines.iter().for_each(|line| _ = outcome.prints(line));
        for format in ["text", "json", "markdown", "html"] {
            diff(&before, &after, &["-o", format]).hides("hunter").hides("HUNTER");
        }
    };
    shows(
        hub(2, "old", "small", "hunter2"),
        &["- replicas: 1", "+ replicas: 2", "  url: db://me:(masked)@old"],
    );
    shows(
        hub(1, "new", "large", "hunter2"),
        &["+ url: db://me:(masked, after)@new", "- size: small", "+ size: large"],
    );
    shows(
        hub(1, "old", "small", "hunter3"),
        &["- shout: (masked, before)", "+ shout: (masked, after)"],
    );
}

#[test]
fn a_protected_value_that_changes_is_a_change_though_there_is_no_key() {
    let hub = |token| {
        [
            placed(policy("p", r#"{{hub fromSecret "" "s" "token" hub}}"#), "dev"),
            vec![secret(token)],
        ]
        .concat()
    };
    diff(&hub("hunter2"), &hub("hunter3"), &[])
        .exits(1)
        .prints("(masked, before) → (masked, after)")
        .hides("MASKED-");
}

#[test]
fn a_change_that_has_the_spoke_prune_is_reported() {
    let managing = |name: &str, namespaces: &[&str], action: &str| {
        let object = |name| json!({"complianceType": "musthave", "objectDefinition": {"kind": "Namespace", "metadata": {"name": name}}});
        let mut root = configuring(
            json!({"pruneObjectBehavior": "DeleteAll", "object-templates": Vec::from_iter(namespaces.iter().map(object))}),
        );
        root["spec"]["policy-templates"][0]["objectDefinition"]["metadata"]["name"] = name.into();
        placed(with(root, &format!("spec: {{remediationAction: {action}}}")), "prod")
    };
    let (before, renamed) =
        (managing("old", &["a", "b"], "enforce"), managing("new", &["a", "b"], "enforce"));
    let warning = "ConfigurationPolicy old (DeleteAll) is renamed or removed, so the cluster deletes its objects: Namespace a, Namespace b";
    diff(&before, &renamed, &[]).exits(1).prints(&format!("{warning} (on prod-1, prod-2)"));
    diff(&before[..1], &renamed[..1], &[]).exits(1).prints(warning);
    diff(&before, &managing("old", &["a"], "enforce"), &[])
        .prints("no longer has Namespace b, which the cluster deletes");
    diff(&before, &without(&before, "PlacementBinding"), &[]).prints("workloads are deleted too");

    // Nothing is deleted by a policy that only informs, or that gains an object.
    diff(&managing("old", &["a"], "inform"), &managing("new", &["a"], "inform"), &[])
        .exits(1)
        .hides("deletes");
    diff(&before, &managing("old", &["c", "b", "a"], "enforce"), &[]).exits(1).hides("deletes");
}

#[test]
fn what_a_template_gets_away_with_is_warned_of() {
    for (template, warning) in [
        (
            "{{hub .ManagedClusterLabels.region hub}}",
            "a hub template in policy-templates[0] gives <no value>",
        ),
        (
            r#"{{hub len (lookup "v1" "ConfigMap" "" "absent") hub}}"#,
            "a lookup of ConfigMap absent in namespace default finds nothing",
        ),
        (r#"{{hub fromConfigMap "" "all" "sise" hub}}"#, "ConfigMap all has no key sise"),
    ] {
        let hub =
            |template| [placed(policy("p", template), "prod"), vec![sizes("all", "1")]].concat();
        let warning = format!("Policy default/p on cluster prod-1 and 1 more: {warning}");
        render(&hub(template)).exits(0).says(&warning);
        diff(&hub("plain"), &hub(template), &["-o=markdown"]).exits(1).prints(&warning);
    }
}

#[test]
fn a_spoke_template_that_does_not_parse_is_warned_of() {
    let raw = |text: &str| configuring(json!({"object-templates-raw": text}));
    let sound = raw(
        "{{ if fromClusterClaim \"a\" }}{{ skipObject }}{{ end }} {{hub .ManagedClusterName hub}}",
    );
    render(&placed(sound, "dev")).exits(0).hides("does not parse");
    let unclosed =
        "a spoke template does not parse: template: object-templates-raw:1: unexpected EOF";
    render(&placed(raw("{{ if true }}{{hub .ManagedClusterName hub}}"), "dev"))
        .exits(0)
        .says(unclosed);

    // With no cluster to evaluate them for, both kinds are still parsed.
    let object =
        json!({"object-templates": [{"objectDefinition": {"data": "{{ fromConfigmap 1 }}"}}]});
    render(&[configuring(object)])
        .says(r#"object-templates[0]:1: function "fromConfigmap" not defined"#);
    render(&[raw("{{hub end hub}}")]).says("a hub template does not parse");
}

#[test]
fn files_are_pruned_defaulted_and_refused_as_the_api_server_does() {
    let namespace = Namespace::default();
    let lookup = r#"{{hub (lookup "cluster.open-cluster-management.io/v1beta1" "Placement" "" "p").spec | toJson | toLiteral hub}}"#;
    let objects = placed(policy("p", lookup), "dev");
    for (kind, patch, complaint) in [
        ("Policy", "spec: {remediationAction: enforced}", "spec.remediationAction must be one of"),
        ("Policy", "spec: {disabled: null}", "spec needs the field disabled"),
        ("Policy", "spec: {disabled: 'no'}", "spec.disabled must be of the type boolean"),
        ("PlacementBinding", "subjects: []", "subjects must have a length of at least 1"),
        (
            "PlacementBinding",
            "placementRef: {kind: PlacementRule}",
            "placementRef has none of the forms",
        ),
        (
            "Placement",
            "spec: {tolerations: [effect: NoSchedule]}",
            "spec.tolerations.0.effect must be one of",
        ),
    ] {
        let faulty = edited(&objects, kind, "p", patch);
        render(&faulty)
            .exits(2)
            .says(&format!("the API server would refuse {kind} default/p: {complaint}"))
            .says("standard input:");
        // strew's own CRD for Placements takes anything.
        let object = faulty.iter().find(|it| it["kind"] == kind).unwrap();
        assert!(
            namespace.try_apply(object).is_err() || (kind == "Placement" && upstream().is_none()),
            "{patch}"
        );
    }

    let misspelt = edited(
        &objects,
        "Placement",
        "p",
        "spec: {predicates: null, predicate: [a], tolerations: [key: a]}",
    );
    let outcome = render(&misspelt);
    outcome.exits(0).says("Placement default/p loses spec.predicate, which its CRD does not have");
    let stored = value_of(&outcome.objects()[2]);
    assert_eq!(
        (&stored["predicate"], &stored["tolerations"]),
        (&Value::Null, &json!([{"key": "a", "operator": "Equal"}]))
    );
}

#[test]
fn a_crd_in_the_files_or_the_cluster_is_used_in_place_of_strews_own() {
    let objects = edited(&placed(policy("p", ""), "dev"), "Placement", "p", "spec: {future: true}");
    render(&objects).says("loses spec.future");
    let crd = open_crd("cluster.open-cluster-management.io/v1beta1", "Placement", "Namespaced");
    render(&[objects.clone(), vec![crd]].concat()).exits(0).hides("loses");

    let plane = ControlPlane::bare(Crds::Own);
    let namespace = Namespace::create(&plane, "policies".into());
    namespace
        .strew(&["render", "-", "--live"], &objects)
        .exits(0)
        .hides("loses")
        .says("no decision places");
}

#[test]
fn a_policy_that_was_defined_twice_all_along_does_not_stop_the_diff() {
    let twice = stream(&[policy("twice", "")]);
    let repository = Repository::with(&[
        ("a.yaml", &twice),
        ("b.yaml", &twice),
        ("p.yaml", &stream(&[policy("p", "old")])),
    ]);
    repository.0.write("p.yaml", stream(&[policy("p", "new")]));
    let outcome = repository.0.strew(&["diff", ".", "--base=main"]);
    outcome.exits(1).prints("old → new").prints("Policy default/twice is defined more than once");
}

#[test]
fn a_preview_keeps_the_last_good_replica_as_the_controller_would() {
    let before = [placed(policy("p", BY_CLUSTER), "dev"), vec![sizes("dev-1", "1")]].concat();
    let outcome = diff(&before, &without(&before, "ConfigMap"), &["--keep-last-good-replicas"]);
    outcome.exits(2).prints("0 to change").prints("the last good replica is kept");
}

#[test]
fn explain_names_what_a_replica_read_and_starts_from_a_config_map() {
    let objects =
        [placed(policy("p", BY_CLUSTER), "prod"), vec![sizes("prod-1", "1"), sizes("unused", "1")]]
            .concat();
    let outcome = explain(&objects, &["policy/prod-1/default.p"]);
    outcome
        .exits(0)
        .prints("reads      ConfigMap default/prod-1 (all.yaml:")
        .prints("reads      Placement default/p")
        .hides("default/prod-2");
    explain(&objects, &["policy/prod-2/default.p"])
        .prints("ConfigMap default/prod-2, which does not exist");
    explain(&objects, &["configmap/prod-1"])
        .exits(0)
        .prints("read by    Policy default/p, for cluster prod-1")
        .hides("prod-2");
    explain(&objects, &["cm/unused"])
        .exits(1)
        .prints("no template or generator reads ConfigMap unused");
}

#[test]
fn an_account_that_may_read_no_secret_and_no_cluster_set_can_still_preview() {
    let plane = ControlPlane::bare(Crds::Own);
    plane.install_crds(&[open_crd(
        "cluster.open-cluster-management.io/v1beta2",
        "ManagedClusterSet",
        "Cluster",
    )]);
    let home = Namespace::create(&plane, "policies".into());
    let resources = "[configmaps, applications, applicationsets, cdpipelines, policies, policysets, placementbindings, placements, placementdecisions, placementrules, managedclusters]";
    let rbac = "apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: ci}";
    home.apply(&[
        yaml("{apiVersion: v1, kind: ServiceAccount, metadata: {name: ci}}"),
        yaml(&format!("{{{rbac}, kind: ClusterRole, rules: [{{apiGroups: ['*'], resources: {resources}, verbs: [get, list]}}]}}")),
        yaml(&format!("{{{rbac}, kind: ClusterRoleBinding, roleRef: {{kind: ClusterRole, name: ci}}, subjects: [{{kind: ServiceAccount, name: ci, namespace: policies}}]}}")),
        secret("hunter2"),
        managed_cluster("dev-1", "dev"),
        binding("p", "Policy", "p"),
    ]);
    decide(&home, "p", &["dev-1"]);
    let folder = Folder::with(&[
        ("before.yaml", &stream(&[policy("p", "plain")])),
        ("after.yaml", &stream(&[policy("p", TOKEN)])),
    ]);
    let run = |arguments: &[&str]| {
        let mut command = strew();
        command.current_dir(folder.path()).env("KUBECONFIG", home.kubeconfig_of("ci"));
        Outcome::of(command.args(arguments).arg("-n=policies"), "")
    };
    eventually(|| {
        Some(run(&["snapshot", "--apis=policy"]))
            .filter(|it| it.code == 0)
            .ok_or("RBAC is not in force")
    })
    .says("previews of this snapshot will have to guess")
    .prints("dev-1");
    let outcome = run(&["diff", "after.yaml", "--base=before.yaml", "--live"]);
    outcome
        .exits(1)
        .says("Secret policies/s may not be read")
        .prints("plain → STAND-IN-FOR-s-token");
    outcome.prints("not checked: Placement policies/p").hides("hunter2");
}
