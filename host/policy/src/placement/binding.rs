//! PlacementBindings, and the clusters that their placements have decided on.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use serde::Deserialize;
use strew_engine::{
    ApiError, Engine, Fact, Filter, Index, Key, Kind, Object, Predicate, Read, Reader,
};
use strew_sandbox::Error;

use crate::cache::{any_state, everywhere, same_status};
use crate::names::PLACEMENT_LABEL;
use crate::{DECISION, PLACEMENT, RULE};

pub struct Binding {
    pub key: Key,
    pub subjects: Vec<Reference>,
    pub placement: Reference,
    /// It places nothing, and only overrides where other bindings have placed.
    pub is_restricted: bool,
    /// `enforce`, as the binding spells it.
    pub enforcement: Option<Box<str>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reference {
    api_group: String,
    kind: String,
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Overrides {
    remediation_action: Option<Box<str>>,
}

#[derive(Default, Deserialize)]
struct Decided {
    decisions: Option<Vec<Decision>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Decision {
    #[serde(default)]
    cluster_name: String,
}

/// Whether PlacementRules, which are deprecated, are watched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rules {
    Watched,
    /// They are read when a binding needs one, and their changes wake nothing.
    Unwatched,
}

/// Reads decisions for one piece of work.
pub struct Decisions<'a> {
    pub engine: &'a Engine,
    pub reader: &'a Reader,
    pub rules: Rules,
}

impl Reference {
    pub fn is(&self, kind: &Kind) -> bool {
        self.api_group == kind.group() && self.kind == kind.name
    }
}

impl Binding {
    /// None if it refers to no kind of placement.
    pub fn new(binding: &Object) -> Result<Option<Self>, Error> {
        let parse = || {
            let action = binding.get::<Overrides>("bindingOverrides")?.remediation_action;
            Ok(Self {
                key: binding.key(),
                subjects: binding.get("subjects")?,
                placement: binding.get("placementRef")?,
                is_restricted: binding.get::<String>("subFilter")? == "restricted",
                enforcement: action.filter(|action| action.eq_ignore_ascii_case("enforce")),
            })
        };
        let parsed = parse().map_err(|cause| malformed(binding, &cause))?;
        Ok(Some(parsed).filter(|own| own.placement.is(&PLACEMENT) || own.placement.is(&RULE)))
    }

    /// Its Placement or PlacementRule.
    pub fn target(&self) -> (Kind, Key) {
        let kind = if self.placement.is(&RULE) { RULE } else { PLACEMENT };
        (kind, Key::new(&self.key.namespace, &self.placement.name))
    }

    /// The bindings that have a subject of this kind and key.
    pub fn naming(kind: &Kind, subject: &Key) -> Filter {
        // It is lenient, so that a binding with a broken field is found, and reported.
        static BY_SUBJECT: Index = Index {
            name: "subject",
            values: |binding| {
                let subjects: Vec<Reference> = binding.get("subjects").unwrap_or_default();
                let entry = |each: &Reference| {
                    format!("{}/{}/{}", each.kind, binding.namespace(), each.name)
                };
                subjects.iter().map(entry).collect()
            },
        };
        Filter::Indexed(&BY_SUBJECT, format!("{kind}/{subject}"))
    }
}

impl Decisions<'_> {
    /// None if the binding's placement does not exist, whatever decisions it has left behind.
    pub fn of(&self, binding: &Binding) -> Result<Option<BTreeSet<String>>, Error> {
        let (kind, key) = binding.target();
        let deciders = if kind == RULE {
            self.rule(key.clone())?.map(|rule| vec![rule])
        } else if self.reader.get(&everywhere(PLACEMENT), key.clone(), any_state)?.is_some() {
            Some(decisions_of(self.reader, &key, same_status)?)
        } else {
            None
        };
        self.reader
            .note(|| Fact::Read(Read { kind, key, exists: deciders.is_some(), child: None }));
        let Some(deciders) = deciders else { return Ok(None) };
        let mut clusters = BTreeSet::new();
        for decider in deciders {
            clusters.extend(decided(&decider)?);
        }
        Ok(Some(clusters))
    }

    fn rule(&self, key: Key) -> Result<Option<Arc<Object>>, Error> {
        if self.rules == Rules::Watched {
            return Ok(self.reader.get(&everywhere(RULE), key, same_status)?);
        }
        if let Err(ApiError::NoSuchKind(_)) = self.engine.store.is_namespaced(&RULE) {
            return Ok(None);
        }
        let source = strew_engine::Source::new(RULE, Some(&key.namespace)).named(&key.name);
        let reader = self.engine.untracked_reader(Instant::now());
        Ok(reader.get(&source, key, any_state)?)
    }
}

/// A Placement's PlacementDecisions.
pub fn decisions_of(
    reader: &Reader,
    placement: &Key,
    same: Predicate,
) -> Result<Vec<Arc<Object>>, Error> {
    static BY_PLACEMENT: Index = Index {
        name: "placement",
        values: |decision| {
            let placement = decision.metadata.labels.get(PLACEMENT_LABEL).into_iter();
            placement.map(|name| format!("{}/{name}", decision.namespace())).collect()
        },
    };
    let own = Filter::Indexed(&BY_PLACEMENT, placement.to_string());
    Ok(reader.list(&everywhere(DECISION), own, same)?)
}

/// The clusters in the status of a PlacementDecision or a PlacementRule.
pub fn decided(decider: &Object) -> Result<impl Iterator<Item = String> + use<>, Error> {
    let Decided { decisions } = decider.status()?;
    Ok(decisions.into_iter().flatten().map(|each| each.cluster_name).filter(|it| !it.is_empty()))
}

pub fn malformed(object: &Object, cause: &serde_json::Error) -> Error {
    // Its line and column are those of JSON that the user never saw.
    let cause = cause.to_string();
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(start, _)| start);
    Error::invalid(format_args!("{object} is malformed: {cause}"))
}
