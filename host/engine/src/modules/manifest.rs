//! `module.yaml`.

use go_labels::Selector;
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;
use strew_sandbox::gate::GatePhase;
use strew_sandbox::{Grants, Parent, World};
use strew_sources::registry::ModuleImage;

use super::MODULE_LABEL;
use crate::{Object, StringMap};

pub(super) const FILE_NAME: &str = "module.yaml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Manifest {
    /// The code says so too, as long as it can be read.
    pub kind: Option<World>,
    grants: Option<Grants>,
    #[serde(deserialize_with = "pinned")]
    pub image: Option<ModuleImage>,
    pub(crate) pull_secret: Option<String>,
    /// The built-in whose code it uses.
    pub builtin: Option<String>,
    /// The built-in that it stands in for.
    pub(crate) replaces: Option<String>,
    #[serde(rename = "match")]
    matcher: Option<Matcher>,
    /// When a gate is asked.
    pub when: GatePhase,
    pub(crate) order: i32,
    pub(crate) mode: Mode,
    config: Option<Value>,
}

/// Which objects a transform is shown, or which parents a gate holds. A list that is left out allows any.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Matcher {
    kinds: Option<Vec<String>>,
    /// The parent's.
    namespaces: Option<Vec<String>>,
    except_namespaces: Vec<String>,
    parents: Option<Vec<String>>,
    #[serde(deserialize_with = "go_labels::strict")]
    selector: Selector,
}

/// The kinds that a manifest's `match` may name.
#[derive(Clone, Default)]
pub struct MatchableKinds {
    /// Those that the APIs make, for a transform.
    pub children: Vec<&'static str>,
    /// The parents that ask gates.
    pub gated: Vec<&'static str>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    #[default]
    Enforce,
    /// Verdicts are only logged and counted.
    Audit,
}

/// What a definition seems to be for, however broken it is. In doubt it counts, since a guard rail
/// or a replacement that is passed over does more harm than a parent that fails.
pub(crate) struct Hints {
    pub(crate) world: Option<World>,
    pub(crate) is_transform: bool,
    pub(crate) is_gate: bool,
    pub(crate) may_match: bool,
    pub(crate) may_replace: bool,
    pub(crate) replaces: Option<String>,
}

/// The built-in module behind a manifest's `builtin`, and its world.
pub(super) fn built_in(name: &str) -> (&str, World) {
    match name {
        "http" | "prometheus" | "window" => ("gates", World::Gate),
        "objects" => (name, World::Generator),
        _ => (name, World::Transform),
    }
}

impl Manifest {
    /// Reads a manifest. It may match only the kinds that there are, since a misspelt one would
    /// switch a guard rail off.
    pub fn parse(yaml: &[u8], kinds: &MatchableKinds) -> Result<Self, String> {
        let manifest = Self::parse_unchecked(yaml)?;
        let mut matched = manifest.matcher.iter().flat_map(|it| it.kinds.iter().flatten());
        let (verb, known) = match Hints::of_text(yaml, None).is_gate {
            true => ("gates", &kinds.gated),
            false => ("makes", &kinds.children),
        };
        match matched.find(|kind| !known.contains(&kind.as_str())) {
            Some(unknown) => Err(format!(
                "{FILE_NAME}: match.kinds: strew {verb} no `{unknown}`, only {}",
                known.join(", ")
            )),
            None if manifest.when == GatePhase::During && manifest.matcher.is_some() => {
                Err(format!("{FILE_NAME}: only a gate with `when: before` can have a `match`"))
            }
            None => Ok(manifest),
        }
    }

    /// As [`Self::parse`], whatever kinds it matches.
    pub(super) fn parse_unchecked(yaml: &[u8]) -> Result<Self, String> {
        let refused = |cause: &dyn std::fmt::Display| format!("{FILE_NAME}: {cause}");
        let mut documents = go_yaml::documents(yaml);
        let Some(first) = documents.next() else { return Ok(Self::default()) };
        if documents.next().is_some() {
            return Err(refused(&"it holds more than one document"));
        }
        let value = first.map_err(|cause| refused(&cause))?.value;
        serde_path_to_error::deserialize(value).map_err(|cause| refused(&cause))
    }

    /// The world that it gives, or that of its built-in.
    pub fn world(&self) -> Option<World> {
        self.kind.or(self.builtin.as_deref().map(|name| built_in(name).1))
    }

    /// A built-in gate may reach the server that its `config` names, without saying so twice.
    pub(super) fn grants(&self) -> Grants {
        let grants = self.grants.clone().unwrap_or_default();
        let is_gate = self.builtin.as_deref().is_some_and(|name| built_in(name).1 == World::Gate);
        let config = self.config.as_ref().filter(|_| is_gate);
        let url = config.and_then(|it| it.get("address").or(it.get("url"))?.as_str());
        url.into_iter().fold(grants, Grants::with_service)
    }

    /// Whether it applies to an object of a parent's. Without a `match`, it applies to any.
    pub(crate) fn matches(&self, parent: &Parent, object: &Object) -> bool {
        self.matcher.iter().all(|matcher| matcher.matches(parent, object))
    }

    /// A transform's or a gate's settings, as JSON.
    pub fn config(&self) -> String {
        self.config.as_ref().map_or_else(|| "{}".to_owned(), Value::to_string)
    }
}

impl Matcher {
    fn matches(&self, parent: &Parent, object: &Object) -> bool {
        let allows = |list: &Option<Vec<String>>, value: &str| {
            list.as_ref().is_none_or(|list| list.iter().any(|each| each == value))
        };
        allows(&self.kinds, &object.kind.name)
            && allows(&self.namespaces, &parent.namespace)
            && !self.except_namespaces.contains(&parent.namespace)
            && allows(&self.parents, &parent.name)
            && self.selector.matches(|key| object.label(key))
    }
}

impl Mode {
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Audit { "audit" } else { "enforce" }
    }
}

impl Hints {
    pub(super) fn of(definition: &Object) -> Self {
        Self::of_text(&text_of(definition), definition.label(MODULE_LABEL))
    }

    pub(super) fn of_text(text: &[u8], label: Option<&str>) -> Self {
        let value = go_yaml::from_slice(text).ok();
        let has = |key: &str| match &value {
            Some(value) => value.get(key).is_some(),
            None => {
                String::from_utf8_lossy(text).lines().any(|line| line.trim_start().starts_with(key))
            }
        };
        let field = |key| value.as_ref()?.get(key)?.as_str();
        let world = World::ALL.into_iter().find(|world| label == Some(world.name()));
        // A packed ConfigMap may have been saved where its manifest belongs.
        let packed = value.as_ref().and_then(|it| it["metadata"]["labels"][MODULE_LABEL].as_str());
        let of_built_in = field("builtin").map(|name| built_in(name).1);
        let says = |it: World| {
            [world, of_built_in].contains(&Some(it))
                || [field("kind"), packed].contains(&Some(it.name()))
        };
        let is_gate = (says(World::Gate) || has("when")) && !says(World::Transform);
        let is_transform = says(World::Transform)
            || (!is_gate
                && (has("match") || has("mode") || (has("builtin") && of_built_in.is_none())));
        Self {
            world,
            is_gate,
            may_match: has("match"),
            is_transform: is_transform && !has("replaces"),
            may_replace: has("replaces"),
            replaces: field("replaces").map(str::to_owned),
        }
    }
}

/// Empty if the definition has none.
pub(super) fn text_of(definition: &Object) -> Vec<u8> {
    let text =
        definition.get::<StringMap>("data").unwrap_or_default().get(FILE_NAME).map(Vec::from);
    text.or_else(|| definition.decoded("binaryData").remove(FILE_NAME)).unwrap_or_default()
}

fn pinned<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<ModuleImage>, D::Error> {
    let image: ModuleImage =
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)?;
    match image.is_pinned() {
        true => Ok(Some(image)),
        false => Err(de::Error::custom("a tag can move: end it with @sha256: and its digest")),
    }
}
