//! ApplicationSets whose results were recorded from Argo CD's own controller.
//!
//! A suite is a fleet, a repository and sets. The `differential` benchmark runs each through the
//! real controller and can record what comes out; the tests hold strew to those records.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use reqwest::Method;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::forge::{self, Forge};
use crate::{
    Namespace, Outcome, Repository, documents, eventually, name_of, project, set, stream, strew,
    upstream, with,
};

/// What the sets call the repository, besides upstream's examples, which name their own.
const URLS: [&str; 2] =
    ["https://git.example.com/apps.git", "https://github.com/argoproj/argo-cd.git"];

pub struct Suite {
    pub name: &'static str,
    pub fleet: Vec<Value>,
    pub repository: Repository,
    pub forge: Forge,
    pub sets: BTreeMap<String, Value>,
    /// Other projects' sets are recorded as digests, since their text is not ours to keep.
    digests_only: bool,
}

impl Suite {
    /// The sets in `tests/cases/sets`. Each is a patch to the set that [`set`] gives.
    pub fn own() -> Self {
        let mut sets = BTreeMap::new();
        for file in files(&project("tests/cases/sets")) {
            let cases = documents(&fs::read_to_string(&file).unwrap()).remove(0);
            for (name, spec) in
                cases.as_object().unwrap().iter().filter(|(name, _)| !name.starts_with('.'))
            {
                let mut base = with(set("case", "{}", "{{.name}}"), "spec: {generators: []}");
                // Merging would lose the nulls that some cases are about.
                let mut patch = spec.as_object().unwrap().clone();
                let template = patch.remove("template").unwrap_or(json!({}));
                base["spec"].as_object_mut().unwrap().extend(patch);
                base["spec"]["template"] =
                    with(base["spec"]["template"].take(), &template.to_string());
                sets.insert(format!("{}: {name}", file.file_stem().unwrap().display()), base);
            }
        }
        Self::new("own", &project("tests/cases/repository"), "", sets, false)
    }

    /// The 17 sets of a real fleet.
    pub fn real_world() -> Self {
        let root = upstream().unwrap().join("real-world/fleet-management-on-amazon-eks-workshop");
        Self::new("real-world", &root, "", sets_under(&root), true)
    }

    /// Argo CD's examples, but for its design sketches. Their providers are pointed at the forge.
    pub fn examples() -> Self {
        let root = upstream().unwrap().join("argo-cd/examples");
        let mut sets = sets_under(&root);
        sets.retain(|path, _| !path.starts_with("design-doc"));
        for set in sets.values_mut() {
            for block in ["scmProvider/github", "scmProvider/gitlab", "pullRequest/github"] {
                if let Some(settings) = set.pointer_mut(&format!("/spec/generators/0/{block}")) {
                    let provider = block.split_once('/').unwrap().1;
                    settings["api"] = format!("{}/{provider}", forge::URL).into();
                }
            }
        }
        Self::new("examples", &root, "applicationset/examples", sets, true)
    }

    fn new(
        name: &'static str,
        content: &Path,
        prefix: &str,
        sets: BTreeMap<String, Value>,
        digests_only: bool,
    ) -> Self {
        let repository = Repository::with(&[]);
        repository.import(content, prefix);
        repository.commit(&[]);
        let fleet = documents(
            &fs::read_to_string(project(&format!("tests/cases/fleets/{name}.yaml"))).unwrap(),
        );
        let items = |document: &Value| {
            document["items"].as_array().cloned().unwrap_or_else(|| vec![document.clone()])
        };
        let forge = Forge::http();
        let fleet = fleet.iter().flat_map(items).map(|object| forge.serving(&object)).collect();
        let sets = sets.into_iter().map(|(case, set)| (case, forge.serving(&set))).collect();
        Self { name, fleet, repository, forge, sets, digests_only }
    }

    /// Renders a set beside the fleet.
    pub fn outcome(&self, set: &Value) -> Outcome {
        let mappings = URLS.map(|url| format!("--repo={url}={}", self.repository.path().display()));
        let set = with(set.clone(), "metadata: {namespace: argocd}");
        let mut command = strew();
        command.current_dir("/").args(["render", "-", "-n", "argocd"]).args(mappings);
        Outcome::of(
            command.envs(self.forge.environment()),
            &stream(self.fleet.iter().chain([&set])),
        )
    }

    /// What `strew render` makes of each set.
    pub fn render(&self) -> BTreeMap<String, Value> {
        let results = self.sets.iter().map(|(name, set)| {
            let outcome = self.outcome(set);
            assert!(outcome.code < 2, "{name}: {}", outcome.stderr);
            (name.clone(), result(outcome.code != 0, &outcome.objects()))
        });
        results.collect()
    }

    /// Applies the fleet. `url` is where the repository is served.
    pub fn install(&self, namespace: &Namespace, url: &str) {
        let decisions = fs::read_to_string(project("tests/cases/fleets/decision-crd.yaml"));
        let decisions = documents(&decisions.unwrap());
        namespace.plane.install_crds(&decisions[..1]);
        namespace.apply(&decisions[1..]);
        namespace
            .apply(&self.fleet.iter().map(|object| served_at(object, url)).collect::<Vec<_>>());
    }

    /// What the controller that runs in a namespace makes of each set.
    pub fn reconcile(&self, namespace: &Namespace, url: &str) -> BTreeMap<String, Value> {
        let results = self.sets.iter().map(|(case, set)| {
            namespace.apply(&[served_at(set, url)]);
            let result = settled(namespace, &name_of(set), url);
            clear(namespace);
            (case.clone(), result)
        });
        results.collect()
    }

    pub fn record(&self, results: &BTreeMap<String, Value>) {
        let notice = "# What Argo CD's controller made of each set. Written by the differential benchmark.\n";
        let results: Value =
            results.iter().map(|(case, result)| (case, self.kept(result))).collect();
        fs::write(self.recording(), notice.to_owned() + &go_yaml::to_string(&results)).unwrap();
    }

    #[track_caller]
    pub fn assert_as_recorded(&self, results: &BTreeMap<String, Value>) {
        let recorded = documents(&fs::read_to_string(self.recording()).unwrap()).remove(0);
        assert_eq!(recorded.as_object().unwrap().len(), results.len());
        let differences =
            results.iter().filter(|(case, result)| recorded[case] != self.kept(result));
        let differences: Vec<_> = differences
            .map(|(case, result)| {
                format!("{case}\n  Argo CD: {}\n  strew:   {result}\n", recorded[case])
            })
            .collect();
        assert!(differences.is_empty(), "{}", differences.concat());
    }

    fn kept(&self, result: &Value) -> Value {
        if !self.digests_only {
            return result.clone();
        }
        let digest = hex::encode(&Sha256::digest(result["applications"].to_string())[..12]);
        let count = result["applications"].as_object().unwrap().len();
        json!({"failed": result["failed"], "applications": count, "digest": digest})
    }

    fn recording(&self) -> PathBuf {
        project(&format!("tests/cases/recorded/{}.yaml", self.name))
    }
}

/// The part of each Application that a set decides, by name.
fn result(failed: bool, applications: &[Value]) -> Value {
    let applications = applications.iter().map(|application| {
        let mut decided = json!({"spec": application["spec"]});
        for field in ["labels", "annotations", "finalizers"] {
            if let Some(value) = application["metadata"].get(field) {
                decided[field] = value.clone();
            }
        }
        (name_of(application), served_at(&decided, URLS[0]))
    });
    json!({"failed": failed, "applications": applications.collect::<Value>()})
}

pub fn served_at(object: &Value, url: &str) -> Value {
    serde_json::from_str(&URLS.iter().fold(object.to_string(), |text, own| text.replace(own, url)))
        .unwrap()
}

/// Upstream reports invalid Applications before it writes the valid ones, so the wait is for its
/// acknowledgement of a refresh, which comes last, unless it has given up on the set.
pub fn settled(namespace: &Namespace, set: &str, url: &str) -> Value {
    let reason =
        eventually(|| namespace.verdict(set)["reason"].as_str().map(str::to_owned).ok_or(set));
    if reason == "ApplicationValidationError" {
        namespace.refresh(set);
    }
    let applications = json!(namespace.list("Application")).to_string().replace(url, URLS[0]);
    result(
        reason != "ApplicationSetUpToDate",
        &serde_json::from_str::<Vec<_>>(&applications).unwrap(),
    )
}

/// Removes every set and Application, whatever finalizers they have.
pub fn clear(namespace: &Namespace) {
    let remove = |kind: &str| {
        let left = namespace.list(kind);
        for object in &left {
            let path = format!("{}/{}", namespace.path(kind), name_of(object));
            namespace.plane.request(
                Method::PATCH,
                &path,
                &json!({"metadata": {"finalizers": null}}),
            );
            namespace.plane.request(Method::DELETE, &path, &Value::Null);
        }
        left.len()
    };
    crate::becomes(|| remove("ApplicationSet") + remove("Application"), 0);
}

fn sets_under(root: &Path) -> BTreeMap<String, Value> {
    let sets = files(root).into_iter().filter_map(|file| {
        let text =
            fs::read_to_string(&file).ok().filter(|text| text.contains("kind: ApplicationSet"))?;
        let first = go_yaml::documents(text.as_bytes()).flatten().map(|document| document.value);
        let set = first.into_iter().find(|object| object["kind"] == "ApplicationSet")?;
        Some((file.strip_prefix(root).ok()?.display().to_string(), set))
    });
    sets.collect()
}

pub(crate) fn files(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}
