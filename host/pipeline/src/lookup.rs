//! Every read of the cache, each with the changes that matter to it.

use std::sync::Arc;

use go_labels::Selector;
use serde::Deserialize;
use strew_engine::{
    CacheTransform, Filter, Index, Key, Kind, Object, Predicate, Reader, Source, StringMap,
};
use strew_sandbox::Error;

use crate::spec::{Pipeline, Stage};
use crate::{APPLICATION_SET, CD_PIPELINE, IMAGE_STREAM, PIPELINE_LABEL, STAGE, elements};

const BRANCH_LABEL: &str = "app.edp.epam.com/codebasebranch";

static BY_NAMESPACE: Index =
    Index { name: "namespace", values: |object| vec![object.namespace().to_owned()] };

/// A Stage that has not been given its label yet counts too.
static BY_PIPELINE: Index = Index {
    name: "pipeline",
    values: |stage| {
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Spec {
            cd_pipeline: String,
        }
        let Spec { cd_pipeline } = stage.get("spec").unwrap_or_default();
        let pipeline = stage.metadata.labels.get(PIPELINE_LABEL).unwrap_or(&cd_pipeline);
        vec![Key::new(stage.namespace(), pipeline).to_string()]
    },
};

/// Finds `NAMESPACE KEY` and `NAMESPACE KEY=VALUE`.
static BY_LABEL: Index = Index {
    name: "label",
    values: |object| {
        let (namespace, labels) = (object.namespace(), object.metadata.labels.iter());
        let both =
            |(key, value)| [format!("{namespace} {key}"), format!("{namespace} {key}={value}")];
        labels.flat_map(both).collect()
    },
};

static NAME_ONLY: CacheTransform = CacheTransform {
    name: "name only",
    apply: |object, _| {
        object.retain(|_| false);
        object.metadata.annotations = StringMap::default();
    },
};

/// The namespace that is served, or all of them.
#[derive(Clone)]
pub struct Territory(pub Option<String>);

impl Territory {
    pub fn all(&self, kind: Kind) -> Source {
        Source::new(kind, self.0.as_deref())
    }

    pub fn config_map_names(&self) -> Source {
        self.all(Kind::CONFIG_MAP).transformed(&NAME_ONLY)
    }

    pub fn cluster_secrets(&self) -> Source {
        self.all(Kind::SECRET).labelled(Selector::equals("app.edp.epam.com/secret-type", "cluster"))
    }
}

#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub reader: &'a Arc<Reader>,
    pub territory: &'a Territory,
}

impl Lookup<'_> {
    pub fn get(
        self,
        kind: Kind,
        key: &Key,
        predicate: Predicate,
    ) -> Result<Option<Arc<Object>>, Error> {
        Ok(self.reader.get(&self.territory.all(kind), key.clone(), predicate)?)
    }

    /// One object of a kind that is too large or too private to watch whole.
    pub fn single(
        self,
        kind: Kind,
        key: &Key,
        predicate: Predicate,
    ) -> Result<Option<Arc<Object>>, Error> {
        let source = Source::new(kind, Some(&key.namespace)).named(&key.name);
        Ok(self.reader.get(&source, key.clone(), predicate)?)
    }

    pub fn pipeline(self, key: &Key, predicate: Predicate) -> Result<Pipeline, Error> {
        let found = self.get(CD_PIPELINE, key, predicate)?;
        Pipeline::parse(found.ok_or_else(|| not_found(&CD_PIPELINE, key))?)
    }

    pub fn stage(self, key: &Key) -> Result<Stage, Error> {
        Stage::parse(self.get(STAGE, key, same_spec)?.ok_or_else(|| not_found(&STAGE, key))?)
    }

    /// In the order in which they deploy.
    pub fn stages_of(self, pipeline: &Key) -> Result<Vec<Stage>, Error> {
        let mut stages = self.stages(Filter::Indexed(&BY_PIPELINE, pipeline.to_string()))?;
        stages.sort_by_key(|stage| stage.spec.order);
        Ok(stages)
    }

    pub fn stages_in(self, namespace: &str) -> Result<Vec<Stage>, Error> {
        self.stages(Filter::Indexed(&BY_NAMESPACE, namespace.to_owned()))
    }

    /// A new image tag in an element is no change to this.
    pub fn set(self, key: &Key) -> Result<Option<Arc<Object>>, Error> {
        self.get(APPLICATION_SET, key, |old, new| {
            same_life(old, new)
                && (old.raw("spec") == new.raw("spec") || elements::same_outline(old, new))
        })
    }

    /// The stream that a CodebaseBranch is built into.
    pub fn stream_of_branch(self, namespace: &str, branch: &str) -> Result<Arc<Object>, Error> {
        let label = format!("{BRANCH_LABEL}={branch}");
        let fault = match self.streams_labelled(namespace, &label)?.as_slice() {
            [only] => return Ok(only.clone()),
            [] => format!(
                "CodebaseImageStream not found for CodebaseBranch {branch}: none is labelled {label}"
            ),
            several => {
                let names: Vec<_> = several.iter().map(|stream| stream.name()).collect();
                format!(
                    "multiple CodebaseImageStream found for CodebaseBranch {branch}: {}",
                    names.join(", ")
                )
            }
        };
        Err(Error::invalid(fault))
    }

    /// `label` is a key, or `KEY=VALUE`.
    pub fn streams_labelled(self, namespace: &str, label: &str) -> Result<Vec<Arc<Object>>, Error> {
        let filter = Filter::Indexed(&BY_LABEL, format!("{namespace} {label}"));
        Ok(self.reader.list(&self.territory.all(IMAGE_STREAM), filter, same_stream)?)
    }

    pub fn stream(self, key: &Key) -> Result<Option<Arc<Object>>, Error> {
        self.get(IMAGE_STREAM, key, same_stream)
    }

    pub fn has_config_map(self, key: &Key) -> Result<bool, Error> {
        Ok(self.reader.get(&self.territory.config_map_names(), key.clone(), same_life)?.is_some())
    }

    fn stages(self, filter: Filter) -> Result<Vec<Stage>, Error> {
        let found = self.reader.list(&self.territory.all(STAGE), filter, same_spec)?;
        found.into_iter().map(Stage::parse).collect()
    }
}

pub fn not_found(kind: &Kind, Key { namespace, name }: &Key) -> Error {
    Error::invalid(format_args!("{kind} {name} not found in namespace {namespace}"))
}

/// The Codebase whose images a stream lists.
pub fn codebase_of(stream: &Object) -> String {
    #[derive(Default, Deserialize)]
    struct Spec {
        codebase: String,
    }
    stream.get::<Spec>("spec").unwrap_or_default().codebase
}

pub fn same_life(old: &Object, new: &Object) -> bool {
    old.metadata.uid == new.metadata.uid
        && old.metadata.is_terminating() == new.metadata.is_terminating()
}

pub fn same_spec(old: &Object, new: &Object) -> bool {
    same_life(old, new) && old.raw("spec") == new.raw("spec")
}

pub fn same_data(old: &Object, new: &Object) -> bool {
    same_life(old, new) && old.raw("data") == new.raw("data")
}

/// Each build adds a tag to a stream, which is no change to this.
fn same_stream(old: &Object, new: &Object) -> bool {
    same_life(old, new)
        && old.metadata.labels == new.metadata.labels
        && codebase_of(old) == codebase_of(new)
}
