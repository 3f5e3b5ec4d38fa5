//! The mode `everyEvent`: one job each time that a cluster becomes NonCompliant.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// An automation's status: the clusters for which a job has been started.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterEvents {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    clusters_with_event: BTreeMap<String, Event>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    automation_start_time: String,
    /// Later than the start if the cluster has recovered since.
    event_time: String,
}

#[derive(Debug, Default)]
pub struct Step {
    /// The clusters to start a job for.
    pub targets: BTreeSet<String>,
    /// The status once that is done.
    pub events: ClusterEvents,
    /// How long until a relapse that is being held back is due.
    pub wait: Option<Duration>,
}

impl ClusterEvents {
    /// `delay` is the least time between two jobs for one cluster.
    pub fn step(&self, violated: &BTreeSet<String>, delay: Duration, now: Timestamp) -> Step {
        let (mut step, stamp) = (Step::default(), format!("{now:.0}"));
        let kept = &mut step.events.clusters_with_event;
        for (cluster, event) in &self.clusters_with_event {
            let times = (
                event.automation_start_time.parse::<Timestamp>(),
                event.event_time.parse::<Timestamp>(),
            );
            let (Ok(started), Ok(last_event)) = times else { continue };
            let elapsed = Duration::try_from(now.duration_since(started)).unwrap_or_default();
            let left = Some(delay.saturating_sub(elapsed)).filter(|left| !left.is_zero());
            let has_recovered = !delay.is_zero() && last_event > started;
            let is_violated = violated.contains(cluster);
            if is_violated && !has_recovered {
                kept.insert(cluster.clone(), event.clone());
            } else if left.is_some() {
                kept.insert(cluster.clone(), Event { event_time: stamp.clone(), ..event.clone() });
                step.wait = step.wait.into_iter().chain(left.filter(|_| is_violated)).min();
            }
        }
        step.targets =
            violated.iter().filter(|cluster| !kept.contains_key(*cluster)).cloned().collect();
        let fresh = Event { automation_start_time: stamp.clone(), event_time: stamp };
        kept.extend(step.targets.iter().map(|cluster| (cluster.clone(), fresh.clone())));
        step
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether each reconcile, at some second and with the cluster violated or not, starts a job.
    fn jobs(delay: u64, reconciles: &[(i64, bool)]) -> Vec<bool> {
        let mut events = ClusterEvents::default();
        let reconcile = |&(second, is_violated): &(i64, bool)| {
            let violated = is_violated.then(|| "east".to_owned()).into_iter().collect();
            let now = Timestamp::from_second(1_800_000_000 + second).unwrap();
            let step = events.step(&violated, Duration::from_secs(delay), now);
            events = step.events;
            !step.targets.is_empty()
        };
        reconciles.iter().map(reconcile).collect()
    }

    #[test]
    fn staying_violated_never_starts_a_second_job() {
        assert_eq!(jobs(60, &[(0, true), (30, true), (600, true)]), [true, false, false]);
    }

    #[test]
    fn without_a_delay_each_relapse_starts_a_job() {
        assert_eq!(jobs(0, &[(0, true), (1, false), (2, true)]), [true, false, true]);
    }

    #[test]
    fn a_relapse_within_the_delay_starts_its_job_when_the_delay_ends() {
        let reconciles = [(0, true), (10, false), (20, true), (59, true), (61, true), (62, true)];
        assert_eq!(jobs(60, &reconciles), [true, false, false, false, true, false]);
    }
}
