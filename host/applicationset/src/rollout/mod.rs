//! Progressive syncs: a pure function from a set's status and Applications to what happens next.

mod standing;
mod steps;

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::{Value, json};
use strew_engine::Object;

use self::standing::Phase;
pub use self::standing::Standing;
pub use self::steps::{Stages, Step};
use crate::application::Wanted;
use crate::application::live::State;
use crate::application::progress::Progress;

pub struct Rollout {
    /// Sorted by name.
    pub standings: Vec<Standing>,
    /// The Applications that are to be synced now.
    pub syncs: HashSet<String>,
    /// The first step that is not finished, counted from 1.
    pub current: Option<usize>,
    pub mistake: Option<String>,
}

/// A live Application of the set.
pub struct Member<'a> {
    live: &'a Object,
    state: State,
    progress: Progress,
    /// Its spec is about to be changed.
    respecified: bool,
}

/// A branch, tag or version range, as one of an Application's sources follows it.
#[derive(Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Track {
    #[serde(rename = "repoURL")]
    repository: String,
    chart: String,
    target_revision: String,
}

impl Rollout {
    /// `members` are sorted by name.
    pub fn advance(stages: &Stages, earlier: &[Standing], members: &[Member], now: &str) -> Self {
        let earlier: HashMap<_, _> =
            earlier.iter().map(|each| (&*each.application, each)).collect();
        let standings = members.iter().map(|member| {
            let name = member.live.name();
            let mut standing = Standing::after(earlier.get(name).copied(), member, now);
            standing.step = stages.step_of(name).map_or("-1".into(), |step| (step + 1).to_string());
            standing
        });
        let mut rollout = Self {
            standings: standings.collect(),
            syncs: HashSet::new(),
            current: None,
            mistake: stages.mistake(),
        };
        rollout.open_steps(stages, members, now);
        let unfinished = rollout.standings.iter().filter(|each| each.status != Phase::Healthy);
        rollout.current = unfinished.filter_map(|each| each.step.parse().ok()).min();
        rollout
    }

    fn open_steps(&mut self, stages: &Stages, members: &[Member], now: &str) {
        // The revisions at which the earlier steps are healthy.
        let mut proven: HashMap<Track, HashSet<&str>> = HashMap::new();
        for (index, step) in stages.steps.iter().enumerate() {
            // Argo CD counts an Application that no step selects towards the first step's limit.
            let counted = self
                .standings
                .iter()
                .filter(|each| stages.step_of(&each.application).unwrap_or(0) == index);
            let updating = counted
                .clone()
                .filter(|each| matches!(each.status, Phase::Pending | Phase::Progressing));
            let mut room = step.limit(counted.count()).saturating_sub(updating.count());

            let places: Vec<_> = stages
                .members(index)
                .map(|name| members.binary_search_by_key(&name, |member| member.live.name()))
                .collect();
            for &place in places.iter().flatten() {
                let (member, standing) = (&members[place], &mut self.standings[place]);
                let is_proven = |(track, revision)| {
                    proven.get(&track).is_none_or(|all| all.iter().all(|each| *each == revision))
                };
                let its_turn = stages.step_of(member.live.name()) == Some(index);
                if standing.status == Phase::Waiting
                    && room > 0
                    && its_turn
                    && member.tracks().all(is_proven)
                {
                    standing.admit(now);
                    room -= 1;
                }
                if standing.needs_sync(member) {
                    self.syncs.insert(standing.application.clone());
                }
            }
            if !places.iter().all(|place| {
                place.is_ok_and(|place| self.standings[place].status == Phase::Healthy)
            }) {
                return;
            }
            for (track, revision) in
                places.iter().flatten().flat_map(|&place| members[place].tracks())
            {
                proven.entry(track).or_default().insert(revision);
            }
        }
    }
}

impl<'a> Member<'a> {
    pub fn new(live: &'a Object, respecified: bool) -> Self {
        Self { live, state: State::of(live), progress: Progress::of(live), respecified }
    }

    /// What each source follows, and the revision that Argo CD last saw there.
    fn tracks(&self) -> impl Iterator<Item = (Track, &str)> {
        #[derive(Default, Deserialize)]
        struct Spec {
            source: Option<Track>,
            sources: Option<Vec<Track>>,
        }
        let Spec { source, sources } = self.live.get("spec").unwrap_or_default();
        let tracks = sources.unwrap_or_else(|| Vec::from_iter(source));
        tracks.into_iter().zip(self.progress.revisions.iter().map(String::as_str))
    }
}

/// What asks Argo CD to sync an Application as its own automation would have.
pub fn sync_operation(wanted: &Wanted) -> Value {
    let spec: Value = wanted.object.get("spec").unwrap_or_default();
    let policy = &spec["syncPolicy"];
    let mut operation = json!({
        "initiatedBy": {"username": "applicationset-controller", "automated": true},
        "info": [{"name": "Reason", "value": "ApplicationSet RollingSync triggered a sync of this Application resource"}],
        "sync": {},
        "retry": policy.get("retry").unwrap_or(&json!({"limit": 5})),
    });
    if let Some(options) = policy.get("syncOptions") {
        operation["sync"]["syncOptions"] = options.clone();
    }
    if wanted.prunes {
        operation["sync"]["prune"] = true.into();
    }
    operation
}
