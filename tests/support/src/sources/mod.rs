//! Applications whose manifests were recorded from Argo CD's own repo-server and controller.
//!
//! The `manifests` benchmark records them, and the tests hold strew to the records. The cases are in
//! `tests/cases/manifests`.

mod world;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use self::world::World;
use crate::cases::files;
use crate::{
    Folder, Outcome, application, config_map, differences, documents, name_of, project, stream,
    strew_with_tools, with, yaml,
};

/// What the cluster of every case has, with Kubernetes' own kinds.
pub const KUBE_VERSION: &str = "1.31.4";
pub const CUSTOM_KIND: &str = "example.com/v1/Widget";

/// Stands for the manifests of an Application that has none, since it fails.
pub const FAILS: &str = "fails";

/// Each Application's manifests, by its name.
pub type Results = BTreeMap<String, Value>;

pub struct Suite {
    world: World,
    cases: BTreeMap<String, Value>,
}

impl Default for Suite {
    fn default() -> Self {
        let mut cases = BTreeMap::new();
        for file in files(&project("tests/cases/manifests/cases")) {
            let all = yaml(&fs::read_to_string(file).unwrap());
            for (name, case) in
                all.as_object().unwrap().iter().filter(|(name, _)| !name.starts_with('.'))
            {
                assert!(
                    cases.insert(name.clone(), case.clone()).is_none(),
                    "{name} is there twice"
                );
            }
        }
        Self { world: World::with(&cases), cases }
    }
}

impl Suite {
    /// Asks once for each `argocd-cm`, with that, the Secrets, and all the Applications that it has.
    pub fn results(&self, ask: impl Fn(&[Value]) -> Results) -> Results {
        let mut installations = BTreeMap::<String, Vec<Value>>::new();
        for (name, case) in &self.cases {
            let settings =
                config_map("argocd-cm", case.get("settings").cloned().unwrap_or(json!({})));
            let objects = installations.entry(settings.to_string());
            let objects =
                objects.or_insert_with(|| [self.world.secrets(), vec![settings]].concat());
            objects.push(yaml(&self.world.serving(&application_of(name, case).to_string())));
        }
        let results = installations.values().flat_map(|objects| ask(objects));
        let in_general = |result: Value| {
            let mut result: Value = self.world.in_general(&result.to_string()).parse().unwrap();
            result.as_array_mut().into_iter().for_each(|all| all.sort_by_key(Value::to_string));
            result
        };
        results.map(|(name, result)| (name, in_general(result))).collect()
    }

    pub fn record(results: &Results) {
        let notice =
            "# What Argo CD made of each Application. Written by the manifests benchmark.\n";
        fs::write(recording(), notice.to_owned() + &go_yaml::to_string(&json!(results))).unwrap();
    }

    #[track_caller]
    pub fn assert_as_recorded(results: &Results) {
        let recorded = documents(&fs::read_to_string(recording()).unwrap()).remove(0);
        let differences = differences(&recorded, &json!(results));
        assert!(differences.is_empty(), "{}", differences.join("\n"));
    }
}

/// What `strew render --manifests` makes of the Applications among some objects.
pub fn render(objects: &[Value]) -> Results {
    let scratch = Folder::with(&[]);
    let mut command = strew_with_tools(&scratch);
    command.current_dir(scratch.path()).args([
        "render",
        "-",
        "-n=argocd",
        "--out-dir=out",
        "--manifests",
    ]);
    command
        .args([format!("--kube-version={KUBE_VERSION}"), format!("--api-versions={CUSTOM_KIND}")]);
    let outcome = Outcome::of(&mut command, &stream(objects));
    assert!(outcome.code < 2, "{}", outcome.stderr);
    let result = |application: &Value| {
        let (name, namespace) =
            (name_of(application), application["metadata"]["namespace"].as_str());
        let instance = namespace.map_or(name.clone(), |namespace| format!("{namespace}_{name}"));
        let folder = scratch.path().join("out/in-cluster").join(instance);
        if !folder.exists() {
            outcome
                .exits(1)
                .says(&format!("Application {}/{name}: ", namespace.unwrap_or("argocd")));
        }
        (name, if folder.exists() { manifests_in(&folder) } else { FAILS.into() })
    };
    objects.iter().filter(|object| object["kind"] == "Application").map(result).collect()
}

fn manifests_in(folder: &Path) -> Value {
    files(folder).iter().map(|file| yaml(&fs::read_to_string(file).unwrap())).collect()
}

fn application_of(name: &str, case: &Value) -> Value {
    let part = |key| case.get(key).cloned().unwrap_or(json!({}));
    let usual = with(
        application(name, &format!("cases/{name}")),
        "spec: {source: {repoURL: 'https://git.test/apps.git'}}",
    );
    let patches = [
        json!({"spec": {"source": part("source")}}),
        json!({"metadata": part("metadata"), "spec": part("spec")}),
    ];
    patches.iter().fold(usual, |application, patch| with(application, &patch.to_string()))
}

fn recording() -> PathBuf {
    project("tests/cases/recorded/manifests.yaml")
}
