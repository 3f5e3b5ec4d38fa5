//! Reads all that the schedulers go by.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use strew_engine::{ApiError, CacheTransform, Engine, Filter, Key, Kind, Metadata, Object, Reader};
use strew_sandbox::Error;

use crate::cache::{any_state, everywhere};
use crate::names::PLACEMENT_LABEL;
use crate::placement::decided;
use crate::{CLUSTER, CLUSTER_SET, DECISION, PLACEMENT, RULE, SCORE, SET_BINDING};

/// It also keeps these sources apart from the parents', which are opened after the forecast.
static FOR_SCHEDULING: CacheTransform = CacheTransform {
    name: "for scheduling",
    apply: |object, _| object.metadata.annotations.remove(Metadata::LAST_APPLIED),
};

pub struct Hub {
    /// The Placements and PlacementRules.
    pub subjects: Vec<Arc<Object>>,
    /// As the module takes it. None if nothing is known of the clusters.
    pub fleet: Result<Option<Box<RawValue>>, Error>,
    pub digest: u64,
    pub is_offline: bool,
    /// False for a cluster that lacks the kinds without which Placements are not scheduled.
    pub has_scheduler: bool,
    /// By the kind and the key of the subject.
    known: HashMap<(Kind, Key), Known>,
}

/// What a subject is known to have decided.
#[derive(Default)]
pub struct Known {
    pub objects: Vec<(Kind, Key)>,
    pub clusters: Vec<String>,
    pub has_status: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Fleet<'a> {
    clusters: Vec<Arc<Object>>,
    sets: Option<Vec<Arc<Object>>>,
    bindings: Option<Vec<Arc<Object>>>,
    scores: Vec<Arc<Object>>,
    decided: BTreeMap<String, &'a [String]>,
    is_offline: bool,
}

struct Lister<'a> {
    engine: &'a Engine,
    reader: Arc<Reader>,
}

impl Hub {
    /// None if there is nothing to predict.
    pub fn read(engine: &Engine) -> Result<Option<Self>, Error> {
        let lister = Lister { engine, reader: engine.untracked_reader(Instant::now()) };
        let subjects = [lister.all(PLACEMENT)?, lister.all(RULE)?].concat();
        if subjects.is_empty() && engine.store.deleted(&PLACEMENT).is_empty() {
            return Ok(None);
        }
        let mut known = HashMap::<_, Known>::new();
        let rules = subjects.iter().filter(|it| it.kind.is(&RULE) && it.raw("status").is_some());
        for decider in lister.all(DECISION)?.iter().chain(rules) {
            let subject = match decider.label(PLACEMENT_LABEL) {
                _ if decider.kind.is(&RULE) => (RULE, decider.key()),
                name => (PLACEMENT, Key::new(decider.namespace(), name.unwrap_or_default())),
            };
            let own = known.entry(subject).or_default();
            own.objects.push((decider.kind.clone(), decider.key()));
            own.has_status |= decider.raw("status").is_some();
            own.clusters.extend(decided(decider)?);
        }
        let fleet = lister.fleet(&known);
        Ok(Some(Self {
            digest: digest(&fleet.iter().flatten().next().map(|json| json.get())),
            is_offline: engine.store.is_offline(),
            has_scheduler: lister.exists(&CLUSTER_SET),
            subjects,
            fleet,
            known,
        }))
    }

    pub fn known(&self, subject: &Object) -> &Known {
        static NONE: Known = Known { objects: Vec::new(), clusters: Vec::new(), has_status: false };
        let kind = if subject.kind.is(&RULE) { RULE } else { PLACEMENT };
        self.known.get(&(kind, subject.key())).unwrap_or(&NONE)
    }

    pub fn decisions_of(&self, placement: &Key) -> Vec<(Kind, Key)> {
        let known = self.known.get(&(PLACEMENT, placement.clone()));
        known.map(|it| it.objects.clone()).unwrap_or_default()
    }
}

impl Lister<'_> {
    fn exists(&self, kind: &Kind) -> bool {
        !matches!(self.engine.store.is_namespaced(kind), Err(ApiError::NoSuchKind(_)))
    }

    fn all(&self, kind: Kind) -> Result<Vec<Arc<Object>>, Error> {
        if !self.exists(&kind) {
            return Ok(Vec::new());
        }
        let source = everywhere(kind).transformed(&FOR_SCHEDULING);
        Ok(self.reader.list(&source, Filter::All, any_state)?)
    }

    /// None if there are only files, and they hold none of a kind nor ever did.
    fn described(&self, kind: Kind) -> Result<Option<Vec<Arc<Object>>>, Error> {
        let store = &self.engine.store;
        let is_certain = !store.is_offline() || !store.deleted(&kind).is_empty();
        Ok(Some(self.all(kind)?).filter(|all| is_certain || !all.is_empty()))
    }

    fn fleet(&self, known: &HashMap<(Kind, Key), Known>) -> Result<Option<Box<RawValue>>, Error> {
        let Some(clusters) = self.described(CLUSTER)? else { return Ok(None) };
        let placements = known.iter().filter(|((kind, _), _)| *kind == PLACEMENT);
        let fleet = Fleet {
            clusters,
            sets: self.described(CLUSTER_SET)?,
            bindings: self.described(SET_BINDING)?,
            scores: self.all(SCORE)?,
            decided: placements.map(|((_, key), it)| (key.to_string(), &*it.clusters)).collect(),
            is_offline: self.engine.store.is_offline(),
        };
        to_raw_value(&fleet).map(Some).map_err(Error::invalid)
    }
}

pub fn digest(value: &impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
