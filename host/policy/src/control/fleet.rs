//! How far each cluster of a staged root has come. It is surveyed once, and then follows reports.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use strew_engine::rollout::{MemberState, Strategy, Wave};
use strew_engine::{Key, Memo, Object, ReconcileError, Tracker};

use super::drops::Dropped;
use super::{Context, Distribution};
use crate::cache::{self, any_state};
use crate::names::replica_name;
use crate::rollout::{Progress, STAMP, Stamp, waves};

/// Reports are gathered for this long into one reconcile.
const REPORT_DELAY: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Fleet {
    /// The reads that the waves rest on: the clusters' labels and the placements' decisions.
    surveyed: Memo<()>,
    survey: Option<Survey>,
    attempt: Attempt,
}

/// What a survey is of. When any of it changes, there is a new one.
pub struct Premises {
    pub distribution: Arc<Distribution>,
    pub revision: String,
    pub retries: u32,
    /// Reports no longer matter to a rollout that is over.
    pub is_settled: bool,
}

struct Survey {
    premises: Premises,
    dropped: Dropped,
    waves: Vec<Wave>,
    replicas: Tracker,
    /// By revision, the clusters that are stamped with it. The current one is left out.
    holders: HashMap<String, HashSet<String>>,
}

/// What is remembered of one try at one revision, across surveys.
#[derive(Default)]
struct Attempt {
    revision: String,
    retries: u32,
    /// The clusters whose turn has come, until their replicas show it.
    started: HashMap<String, Timestamp>,
    healthy: HashSet<String>,
    /// The clusters that are healthy, but count as unhealthy for one reconcile.
    lapsed: HashSet<String>,
}

impl Fleet {
    /// The root's waves as they are now.
    pub fn observe(
        &mut self,
        context: &Context,
        strategy: &Strategy,
        premises: Premises,
    ) -> Result<&[Wave], ReconcileError> {
        let Self { surveyed, survey, attempt } = self;
        let (operator, root) = (context.operator, context.key);
        if (&attempt.revision, attempt.retries) != (&premises.revision, premises.retries) {
            let (revision, retries) = (premises.revision.clone(), premises.retries);
            *attempt = Attempt { revision, retries, ..Attempt::default() };
        }
        let recovered = std::mem::replace(&mut attempt.lapsed, operator.stagings.take_lapses(root));
        if !attempt.lapsed.is_empty() {
            context.requeue_after(REPORT_DELAY);
        }
        let dropped = operator.drops.dropped(root);
        let holds = |it: &Survey| it.premises == premises && Arc::ptr_eq(&it.dropped, &dropped);
        let reports =
            survey.as_ref().filter(|it| holds(it)).and_then(|it| it.replicas.take_changes());
        if reports.is_none() {
            surveyed.invalidate();
        }
        let mut kept = survey.take();
        context.memo(surveyed, |context| {
            kept = Some(Survey::new(context, strategy, premises, dropped, attempt)?);
            Ok(())
        })?;
        // It is put back only once it has taken in every report.
        let mut kept = kept.ok_or(ReconcileError::Waiting)?;

        let reported = reports.into_iter().flatten().map(|key| key.namespace.to_string());
        // A cluster that has yet to be written may have been refused meanwhile.
        let unwritten = attempt.started.keys().chain(&attempt.lapsed).cloned();
        let (reader, name) = (operator.untracked_reader(), replica_name(root));
        for cluster in HashSet::<_>::from_iter(reported.chain(recovered).chain(unwritten)) {
            let replica = reader.get(&cache::policies(), Key::new(&cluster, &name), any_state)?;
            let replica = replica.as_deref().filter(|it| cache::is_replica(it));
            kept.note_stamp(&cluster, replica);
            Wave::report(&mut kept.waves, &cluster, attempt.state(context, &cluster, replica));
        }
        Ok(&survey.insert(kept).waves)
    }

    /// Takes in a step of the rollout. Gives the clusters that are to be given the revision.
    pub fn start(
        &mut self,
        clusters: Vec<String>,
        retries: u32,
        is_settled: bool,
    ) -> HashSet<String> {
        let (attempt, now) = (&mut self.attempt, Timestamp::now());
        if is_settled || retries != attempt.retries {
            attempt.started.clear();
            attempt.retries = retries;
        }
        attempt.started.extend(clusters.into_iter().filter(|_| !is_settled).map(|it| (it, now)));
        attempt.started.keys().cloned().collect()
    }

    /// Whether a replica is stamped with this earlier revision.
    pub fn holds(&self, revision: &str) -> bool {
        self.survey.as_ref().is_none_or(|survey| survey.holders.contains_key(revision))
    }
}

impl PartialEq for Premises {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.distribution, &other.distribution)
            && (&self.revision, self.retries, self.is_settled)
                == (&other.revision, other.retries, other.is_settled)
    }
}

impl Survey {
    fn new(
        context: &Context,
        strategy: &Strategy,
        premises: Premises,
        dropped: Dropped,
        attempt: &mut Attempt,
    ) -> Result<Self, ReconcileError> {
        let (own, placed) = (cache::replicas_of(context.key), &premises.distribution.placed);
        let same = if premises.is_settled { same_stamp } else { same_progress };
        let (listed, replicas) = context.track(&cache::policies(), own, same, REPORT_DELAY)?;
        attempt.started.retain(|cluster, _| placed.delivery(cluster).is_some());
        let state = |cluster: &str| {
            let replica = listed.binary_search_by(|it| it.namespace().cmp(cluster));
            let replica = replica.ok().map(|at| &*listed[at]);
            (!dropped.contains(cluster)).then(|| attempt.state(context, cluster, replica))
        };
        let waves = waves(strategy, placed, &context.reader, state)?;
        let mut survey = Self { premises, dropped, waves, replicas, holders: HashMap::new() };
        listed.iter().for_each(|replica| survey.note_stamp(replica.namespace(), Some(replica)));
        Ok(survey)
    }

    fn note_stamp(&mut self, cluster: &str, replica: Option<&Object>) {
        self.holders.retain(|_, clusters| {
            clusters.remove(cluster);
            !clusters.is_empty()
        });
        let stamp = replica.and_then(Stamp::of).filter(|it| it.revision != self.premises.revision);
        if let Some(Stamp { revision, .. }) = stamp {
            self.holders.entry(revision).or_default().insert(cluster.to_owned());
        }
    }
}

impl Attempt {
    fn state(&mut self, context: &Context, cluster: &str, replica: Option<&Object>) -> MemberState {
        let stamped = replica.and_then(|replica| Some((Stamp::of(replica)?, replica)));
        let Some((stamp, replica)) = stamped.filter(|(it, _)| it.revision == self.revision) else {
            let unwritten = |since: &Timestamp| MemberState::Updating {
                since: *since,
                has_relapsed: false,
                lack: match context.operator.refusals.get(context.key, cluster) {
                    Some(why) => format!("cannot be written ({why})"),
                    None => "has not been written".into(),
                },
            };
            return self.started.get(cluster).map_or(MemberState::Old, unwritten);
        };
        self.started.remove(cluster);
        match stamp.state(replica, self.healthy.contains(cluster)) {
            MemberState::Healthy if self.lapsed.contains(cluster) => MemberState::Updating {
                since: Timestamp::now(),
                has_relapsed: false,
                lack: "was NonCompliant for a moment".into(),
            },
            MemberState::Healthy => {
                self.healthy.insert(cluster.to_owned());
                MemberState::Healthy
            }
            state => state,
        }
    }
}

fn same_stamp(old: &Object, new: &Object) -> bool {
    old.annotation(STAMP) == new.annotation(STAMP)
}

fn same_progress(old: &Object, new: &Object) -> bool {
    cache::same_status(old, new)
        && old.raw(Progress::FIELD) == new.raw(Progress::FIELD)
        && same_stamp(old, new)
        && cache::has_template_error(old) == cache::has_template_error(new)
}
