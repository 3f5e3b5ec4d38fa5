use std::process::Command;

use serde_json::{Value, json};
use strew_test_support::faults::Supervised;
use strew_test_support::hub::{self, Hub};
use strew_test_support::tenant::{self, Tenant};
use strew_test_support::*;

const SHARDS: [&str; 3] = ["default", "east", "west"];

/// With the rights that the chart gives a shard.
fn start<'a>(
    namespace: &'a Namespace<'a>,
    api: &str,
    elect: &str,
    command: impl Fn() -> Command,
) -> [Supervised<'a>; 3] {
    namespace.apply(&chart(&namespace.name, &format!("api={api},shard=east")).exits(0).objects());
    SHARDS.map(|name| {
        let mut command = command();
        command.args([elect, "--shard", name]);
        let mut shard = Supervised::new(namespace, command);
        shard.controller().await_log("became the leader");
        shard
    })
}

fn send(namespace: &Namespace, kind: &str, name: &str, shard: &str) {
    namespace.patch(kind, name, &format!("metadata: {{labels: {{strew.dev/shard: {shard}}}}}"));
}

fn holder(object: Value) -> Value {
    object["metadata"]["labels"]["strew.dev/held-by"].clone()
}

/// The shards that wrote what names this, in turn. Handing a parent over does not count.
fn writers(shards: &[Supervised; 3], name: &str) -> Vec<&'static str> {
    let mut writes = Vec::new();
    for (shard, process) in SHARDS.into_iter().zip(shards) {
        for write in process.proxy.writes() {
            let is_handover = write.method == "PATCH"
                && ["held-by", "arriving"].iter().any(|label| write.body.contains(label));
            if !is_handover && format!("{} {}", write.path, write.body).contains(name) {
                writes.push((write.at, shard));
            }
        }
    }
    writes.sort();
    writes.dedup_by_key(|(_, shard)| *shard);
    writes.into_iter().map(|(_, shard)| shard).collect()
}

fn uids(objects: Vec<Value>) -> Vec<Value> {
    objects.iter().map(|it| it["metadata"]["uid"].clone()).collect()
}

#[test]
fn a_set_that_is_edited_while_it_moves_has_one_writer_at_a_time() {
    let namespace = Namespace::default();
    let mut shards =
        start(&namespace, "applicationset", "--enable-leader-election", || namespace.controller());
    for (name, shard) in ["first", "second", "third"].into_iter().zip(SHARDS) {
        let label = json!({"metadata": {"labels": {"strew.dev/shard": shard}}});
        namespace.apply(&[with(list_set(name, &["a", "b", "c"]), &label.to_string())]);
        namespace.await_up_to_date(name);
    }
    let before = uids(namespace.list("Application"));
    let mut revision = 0;
    for shard in ["east", "west", "default"] {
        send(&namespace, "ApplicationSet", "first", shard);
        eventually(|| {
            revision += 1;
            let edit = format!("spec: {{template: {{spec: {{source: {{path: v{revision}}}}}}}}}");
            namespace.patch("ApplicationSet", "first", &edit);
            let writers = writers(&shards, "first");
            (writers.last() == Some(&shard)).then_some(()).ok_or(writers)
        });
    }
    let path = || namespace.get("Application", "first-c")["spec"]["source"]["path"].take();
    becomes(path, format!("v{revision}"));
    assert_eq!(writers(&shards, "first"), ["default", "east", "west", "default"]);
    assert_eq!([writers(&shards, "second"), writers(&shards, "third")], [["east"], ["west"]]);
    assert_eq!(uids(namespace.list("Application")), before);
    for shard in &mut shards {
        becomes(|| shard.controller().metric("argocd_appset_owned_applications", ""), 3.0);
    }
}

#[test]
fn a_shard_takes_a_set_from_a_dead_one_and_prunes_what_that_one_made() {
    let namespace = Namespace::default();
    namespace.apply(&[list_set("s", &["a", "b"])]);
    let [mut default, _east, _west] =
        start(&namespace, "applicationset", "--enable-leader-election", || namespace.controller());
    namespace.await_up_to_date("s");
    default.controller().signal(Signal::KILL);
    namespace.patch(
        "Lease",
        "58ac56fa.applicationsets.argoproj.io",
        "spec: {leaseDurationSeconds: 3}",
    );
    namespace.apply(&[list_set("s", &["a"])]);
    send(&namespace, "ApplicationSet", "s", "east");
    becomes(|| namespace.applications(), ["s-a"]);
    assert_eq!(holder(namespace.get("Application", "s-a")), "east");
}

#[test]
fn a_namesake_out_of_a_shards_sight_is_adopted_unless_another_set_owns_it() {
    let namespace = Namespace::default();
    let _shards =
        start(&namespace, "applicationset", "--enable-leader-election", || namespace.controller());
    let spec = list_set("s", &[])["spec"]["template"]["spec"].take();
    let loose = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "s-a"}, "spec": spec});
    namespace.apply(&[loose, list_set("s", &["a"])]);
    namespace.await_up_to_date("s");
    assert_eq!(namespace.get("Application", "s-a")["metadata"]["ownerReferences"][0]["name"], "s");

    let rival = "{metadata: {name: rival, labels: {strew.dev/shard: east}}}";
    namespace.apply(&[with(list_set("s", &["a"]), rival)]);
    namespace.await_verdict("rival", "UpdateApplicationError", "already owned by another");
    assert_eq!(holder(namespace.get("Application", "s-a")), "default");
}

#[test]
fn a_policy_takes_its_replicas_along_and_its_set_is_summed_up_from_anywhere() {
    let hub = Hub::default();
    let shards = start(&hub.home, "policy", "--leader-elect=true", || hub.propagator());
    hub.place(&hub::policy("rule", "0"));
    hub.home.apply(&[hub::policy_set("all", "policies: [rule]")]);
    let replicas = || [0, 1].map(|cluster| hub.replica(cluster, "rule"));
    becomes(|| replicas().map(holder), ["default"; 2]);
    let before = uids(replicas().into());
    for shard in ["east", "west"] {
        send(&hub.home, "Policy", "rule", shard);
        hub.home.apply(&[hub::policy("rule", shard)]);
        becomes(|| replicas().map(|it| hub::value_of(&it)), [shard; 2]);
        assert_eq!(replicas().map(holder), [shard; 2]);
    }
    assert_eq!(uids(replicas().into()), before);
    assert_eq!(writers(&shards, "rule"), SHARDS);

    hub.home.patch("Policy", "rule", "spec: {disabled: true}");
    becomes(replicas, [Value::Null, Value::Null]);
    let summary = || hub.home.get("PolicySet", "all")["status"]["statusMessage"].take();
    becomes(summary, "Disabled policies: rule");
}

#[test]
fn stages_go_with_their_pipeline() {
    let tenant = Tenant::default();
    let shards = start(&tenant.0, "pipeline", "--leader-elect", || tenant.operator());
    tenant.0.apply(&[tenant::pipeline(), tenant.stage("dev", 0)]);
    tenant.await_result("Stage", "shop-dev", "success", "");
    send(&tenant.0, "CDPipeline", "shop", "west");
    becomes(|| holder(tenant.0.get("CDPipeline", "shop")), "west");
    tenant.0.apply(&[tenant.stage("live", 1)]);
    tenant.await_result("Stage", "shop-live", "success", "");
    assert_eq!(writers(&shards, "shop-live"), ["west"]);
}

#[test]
fn a_shard_needs_a_lease_and_a_name_that_fits_one() {
    let namespace = Namespace::default();
    let start = |flag: &str| Outcome::of(namespace.controller().arg(flag), "");
    start("--shard=east").exits(2).says("--shard needs leader election");
    start("--shard=East/1").exits(2).says("lower-case letters");
}
