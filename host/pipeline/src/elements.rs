//! Merges one Stage's elements into an ApplicationSet that others write to as well.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use strew_engine::Object;
use strew_sandbox::Error;

/// Stage and codebase together tell it from the others. The rest is the template's business.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Element(Map<String, Value>);

impl Element {
    pub fn stage(&self) -> &str {
        self.text("stage")
    }

    pub fn codebase(&self) -> &str {
        self.text("codebase")
    }

    fn identity(&self) -> (&str, &str) {
        (self.stage(), self.codebase())
    }

    fn text(&self, key: &str) -> &str {
        self.0.get(key).and_then(Value::as_str).unwrap_or_default()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct SetSpec {
    #[serde(default)]
    generators: Vec<Generator>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Generator {
    #[serde(skip_serializing_if = "Option::is_none")]
    list: Option<List>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct List {
    #[serde(default)]
    elements: Vec<Element>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// The set with `wanted` as the Stage's elements, or None if it has them. No value is overwritten.
pub fn assign(set: &Object, stage: &str, wanted: &[Element]) -> Result<Option<Object>, Error> {
    revise(set, |spec| {
        let templates = Value::from(spec.rest.clone()).to_string();
        if spec.elements().is_none() {
            spec.generators.push(Generator::empty_list());
        }
        let Some(elements) = spec.elements() else { return };
        elements.retain(|held| {
            held.stage() != stage || wanted.iter().any(|each| each.identity() == held.identity())
        });
        for wanted in wanted {
            let Some(held) = elements.iter_mut().find(|held| held.identity() == wanted.identity())
            else {
                elements.push(wanted.clone());
                continue;
            };
            // An older element may lack a key that a newer template fails without.
            for (key, value) in &wanted.0 {
                if !held.0.contains_key(key) && templates.contains(&format!(".{key}")) {
                    held.0.insert(key.clone(), value.clone());
                }
            }
        }
        elements.sort_by(|left, right| left.identity().cmp(&right.identity()));
    })
}

/// The set without the Stage's elements, or None if it has none.
pub fn withdraw(set: &Object, stage: &str) -> Result<Option<Object>, Error> {
    retain(set, |own| own != stage)
}

/// The set with only the elements of some Stages, or None if it has no others.
pub fn retain(set: &Object, keeps_stage: impl Fn(&str) -> bool) -> Result<Option<Object>, Error> {
    revise(set, |spec| {
        if let Some(elements) = spec.elements() {
            elements.retain(|held| keeps_stage(held.stage()));
        }
    })
}

/// Whether two states of a set differ in nothing but the values that other tools write.
pub fn same_outline(old: &Object, new: &Object) -> bool {
    let outline = |set: &Object| {
        let mut spec: SetSpec = set.spec().ok()?;
        for (key, value) in spec.elements().into_iter().flatten().flat_map(|each| &mut each.0) {
            if key != "stage" && key != "codebase" {
                *value = Value::Null;
            }
        }
        Some(spec)
    };
    outline(old) == outline(new)
}

pub fn same_template(old: &Object, new: &Object) -> bool {
    #[derive(Default, PartialEq, Deserialize)]
    struct Spec {
        template: Value,
    }
    old.raw("spec") == new.raw("spec") || old.get::<Spec>("spec").ok() == new.get("spec").ok()
}

fn revise(set: &Object, edit: impl FnOnce(&mut SetSpec)) -> Result<Option<Object>, Error> {
    let before: SetSpec = set.spec().map_err(|error| Error::invalid(error.message).context(set))?;
    let mut after = before.clone();
    edit(&mut after);
    Ok((after != before).then(|| {
        let mut revised = set.clone();
        revised.set("spec", &after);
        revised
    }))
}

impl SetSpec {
    /// Those of the first list generator.
    fn elements(&mut self) -> Option<&mut Vec<Element>> {
        self.generators
            .iter_mut()
            .find_map(|generator| Some(&mut generator.list.as_mut()?.elements))
    }
}

impl Generator {
    /// Go writes the empty template, and would add it at its first update.
    fn empty_list() -> Self {
        let template = json!({"metadata": {}, "spec": {"destination": {}, "project": ""}});
        let rest = Map::from_iter([("template".to_owned(), template)]);
        Self { list: Some(List { elements: Vec::new(), rest }), rest: Map::new() }
    }
}
