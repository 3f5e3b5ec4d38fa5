use std::cell::RefCell;
use std::process::Command;

use reqwest::Method;
use serde_json::{Map, Value, json};

use super::{Rng, Scenario};
use crate::hub::{self, Hub};
use crate::kargo::{self, Project, World};
use crate::tenant::{self, Tenant};
use crate::*;

const NO_BRAKE: (&str, &str) = ("strew.dev/deletion-brake", "off");

/// Two ApplicationSets: of a list, and of clusters.
#[derive(Default)]
pub struct Sets(Namespace<'static>);

/// Two templated Policies on two clusters.
#[derive(Default)]
pub struct Policies(Hub<'static>);

/// A CDPipeline whose Stages come and go.
#[derive(Default)]
pub struct Pipelines {
    tenant: Tenant<'static>,
    stages: RefCell<Vec<String>>,
}

/// Images that are promoted through two Stages, each of which commits and pushes.
pub struct Promotions<'a> {
    project: Project<'a>,
    version: RefCell<usize>,
}

impl Scenario for Sets {
    const IS_SEQUENTIAL: bool = false;

    fn namespace(&self) -> &Namespace<'_> {
        &self.0
    }

    fn controller(&self) -> Command {
        self.0.controller()
    }

    fn edit(&self, number: usize, dice: &mut Rng) {
        // With no finalizer, a deleted Application goes at once, as it would under Argo CD.
        let finish = |set: Value| {
            let patch = format!(
                "spec: {{syncPolicy: {{preserveResourcesOnDeletion: true}}, template: {{spec: {{source: {{path: v{number}}}}}}}}}"
            );
            annotated(with(set, &patch), NO_BRAKE.0, NO_BRAKE.1)
        };
        let fleet =
            || set("fleet", "clusters: {selector: {matchLabels: {env: prod}}}", "{{.name}}");
        let mut elements = vec!["a", "b", "c"];
        self.0.apply(&match (number, dice.u8(..4)) {
            (0, _) => vec![
                cluster("east", "prod"),
                cluster("west", "prod"),
                finish(list_set("list", &elements)),
                finish(fleet()),
            ],
            (_, 0) => vec![finish(fleet())],
            (_, 1) => {
                ["east", "west"].map(|it| cluster(it, ["dev", "prod"][dice.usize(..2)])).into()
            }
            _ => {
                elements.retain(|_| dice.bool());
                vec![finish(list_set("list", &elements))]
            }
        });
    }

    fn state(&self) -> Value {
        let sets = by_name(&self.0, "ApplicationSet", |set| {
            json!([
                each(&set["status"]["resources"], "name"),
                each(&set["status"]["conditions"], "reason")
            ])
        });
        json!({"sets": sets, "applications": by_name(&self.0, "Application", |it| it["spec"].clone())})
    }
}

impl Scenario for Policies {
    const IS_SEQUENTIAL: bool = false;

    fn namespace(&self) -> &Namespace<'_> {
        &self.0.home
    }

    fn controller(&self) -> Command {
        self.0.propagator()
    }

    fn edit(&self, number: usize, dice: &mut Rng) {
        let (hub, name) = (&self.0, ["one", "two"][dice.usize(..2)]);
        let settings = config_map("settings", json!({"size": number.to_string()}));
        let policy = |name| {
            let value = format!(r#"{number} {{{{hub fromConfigMap "" "settings" "size" hub}}}}"#);
            annotated(hub::policy(name, &value), NO_BRAKE.0, NO_BRAKE.1)
        };
        match (number, dice.u8(..5)) {
            (0, _) => {
                hub.home.apply(&[settings]);
                ["one", "two"].into_iter().for_each(|name| hub.place(&policy(name)));
            }
            (_, 0) => hub.home.apply(&[settings]),
            (_, 1) => hub
                .home
                .apply(&[with(policy(name), &format!("spec: {{disabled: {}}}", dice.bool()))]),
            _ => hub.decide(name, &(0..2).filter(|_| dice.bool()).collect::<Vec<_>>()),
        }
    }

    fn state(&self) -> Value {
        let replicas = |cluster| by_name(cluster, "Policy", |it| it["spec"].clone());
        let roots = by_name(&self.0.home, "Policy", |it| it["status"].clone());
        json!({"roots": roots, "replicas": self.0.clusters.each_ref().map(replicas)})
    }
}

impl Scenario for Pipelines {
    const IS_SEQUENTIAL: bool = true;

    fn namespace(&self) -> &Namespace<'_> {
        &self.tenant.0
    }

    fn controller(&self) -> Command {
        self.tenant.operator()
    }

    fn edit(&self, number: usize, dice: &mut Rng) {
        let (tenant, mut stages) = (&self.tenant, self.stages.borrow_mut());
        if number == 0 {
            tenant.0.apply(&[tenant::pipeline()]);
        }
        if let Some(last) = stages.pop_if(|_| dice.bool()) {
            return tenant.0.delete("Stage", &format!("shop-{last}"));
        }
        let name = format!("s{number}");
        tenant.0.apply(&[tenant.stage(&name, stages.len())]);
        stages.push(name);
    }

    fn state(&self) -> Value {
        let (home, stages) = (&self.tenant.0, self.stages.borrow());
        // The garbage collector takes a Stage's objects in its own time.
        let is_owned = |object: &Value| {
            let owner = &object["metadata"]["ownerReferences"][0];
            owner["kind"] != "Stage"
                || stages.iter().any(|it| owner["name"] == format!("shop-{it}"))
        };
        let labels = |kind| {
            let all = home.list(kind).into_iter().filter(is_owned);
            all.map(|it| (name_of(&it), it["metadata"]["labels"].clone())).collect::<Map<_, _>>()
        };
        let target = |number| {
            let target = self.tenant.target(&format!("s{number}"));
            let is_active = home.get("Namespace", &target.name)["status"]["phase"] == "Active";
            is_active.then(|| by_name(&target, "RoleBinding", |it| it["subjects"].clone()))
        };
        let result = |it: &Value| {
            let record = it["metadata"]["annotations"]["strew.dev/created-namespace"].as_str();
            json!([it["status"]["result"], it["metadata"]["finalizers"], record.map(str::len)])
        };
        json!({
            "results": (["CDPipeline", "Stage"].map(|kind| by_name(home, kind, result))),
            "elements": self.tenant.elements(),
            "objects": (["CodebaseImageStream", "ConfigMap", "RoleBinding"].map(labels)),
            "targets": (0..=super::EDITS).map(target).collect::<Vec<_>>(),
        })
    }
}

impl<'a> Promotions<'a> {
    /// The images that the edits choose from.
    pub fn world() -> World {
        let world = World::default();
        for minor in 1..=2 * super::EDITS {
            world.registry.push_image("app", &format!("1.{minor}.0"), "2024-06-01T00:00:00Z");
        }
        world
    }

    pub fn new(world: &'a World) -> Self {
        Self { project: Project::new(world), version: RefCell::new(0) }
    }
}

/// Every later controller would have to list them.
impl Drop for Promotions<'_> {
    fn drop(&mut self) {
        let Project { namespace, world, .. } = &self.project;
        for stage in namespace.list(kargo::STAGE) {
            let branch = format!("refs/heads/out/{}/{}", namespace.name, name_of(&stage));
            world.repository.git(&["update-ref", "-d", &branch]);
            namespace.patch(kargo::STAGE, &name_of(&stage), "metadata: {finalizers: null}");
        }
        for kind in ["Promotion", kargo::STAGE, "Freight", "Warehouse"] {
            namespace.plane.request(Method::DELETE, &namespace.path(kind), &Value::Null);
        }
    }
}

impl Scenario for Promotions<'_> {
    const IS_SEQUENTIAL: bool = true;

    fn namespace(&self) -> &Namespace<'_> {
        &self.project.namespace
    }

    fn controller(&self) -> Command {
        self.project.controller()
    }

    fn edit(&self, number: usize, dice: &mut Rng) {
        let (project, mut version) = (&self.project, self.version.borrow_mut());
        if number == 0 {
            let steps = "[
                {uses: git-clone, config: {repoURL: $GIT, checkout: [{branch: 'out/${{ ctx.project }}/${{ ctx.stage }}', create: true, path: out}]}},
                {uses: file-write, config: {path: out/tag, overwrite: true, contents: \"${{ imageFrom('$REGISTRY/app').Tag }}\"}},
                {uses: git-commit, config: {path: out, message: Promote}},
                {uses: git-push, config: {path: out}}]";
            project.auto_promote("glob:*");
            project.apply(&[
                kargo::stage("test", "{direct: true}", steps),
                kargo::stage("prod", "{stages: [test]}", steps),
            ]);
        } else {
            *version += dice.usize(..3);
        }
        let image = format!("{{repoURL: $REGISTRY/app, constraint: '<=1.{version}.0'}}");
        let spec = format!("spec: {{interval: 1h, subscriptions: [{{image: {image}}}]}}");
        project.apply(&[kargo::object("Warehouse", "app", &spec)]);
    }

    fn state(&self) -> Value {
        let Project { namespace, world, .. } = &self.project;
        let keys = |map: &Value| {
            map.as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect::<Vec<_>>()
        };
        let stages = by_name(namespace, kargo::STAGE, |stage| {
            let (name, status) = (name_of(stage), &stage["status"]);
            let branch = format!("--branches=out/{}/{name}*", namespace.name);
            let history = status["freightHistory"].as_array().into_iter().flatten();
            json!({
                "history": history.map(|it| json!([it["id"], each(&it["verificationHistory"], "phase")])).collect::<Value>(),
                "conditions": each(&status["conditions"], "reason"),
                "commits": world.repository.git(&["log", "--format=%T %s", &branch]),
            })
        });
        let freight = by_name(namespace, "Freight", |it| {
            json!([keys(&it["status"]["verifiedIn"]), keys(&it["status"]["currentlyIn"])])
        });
        let promotions = namespace.list("Promotion").into_iter();
        let promotions = promotions
            .map(|it| json!([it["spec"]["stage"], it["spec"]["freight"], it["status"]["phase"]]));
        let warehouses = by_name(namespace, "Warehouse", |it| {
            json!([
                it["status"]["lastFreightID"],
                each(&it["status"]["conditions"], "reason")
                    .contains(&json!("ArtifactsDiscovered").to_string()),
                it["status"]["observedGeneration"] == it["metadata"]["generation"]
            ])
        });
        json!({"warehouses": warehouses, "stages": stages, "freight": freight, "promotions": promotions.collect::<Value>()})
    }
}

fn by_name(namespace: &Namespace, kind: &str, gist: impl Fn(&Value) -> Value) -> Value {
    Value::Object(namespace.list(kind).iter().map(|it| (name_of(it), gist(it))).collect())
}

/// One field of each item, sorted.
fn each(list: &Value, field: &str) -> Vec<String> {
    let items = list.as_array().into_iter().flatten();
    let mut fields: Vec<_> = items.map(|item| item[field].to_string()).collect();
    fields.sort();
    fields
}
