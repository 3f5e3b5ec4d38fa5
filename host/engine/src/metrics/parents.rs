//! The series that say what keeps one parent's changes back.

use prometheus_client::registry::Registry;

use super::{Counts, Gauges, Labels, Metrics, added};
use crate::rollout::{Record, WaveRecord};
use crate::{Kind, Object};

pub(super) struct Parents {
    held: Gauges,
    frozen: Gauges,
    phases: Gauges,
    changed: Gauges,
    members: Gauges,
    steps: Counts,
}

/// One series, which goes with this. Drop the old one before setting the same series anew.
pub(crate) struct Series(Gauges, Labels);

impl Parents {
    pub(super) fn register(all: &mut Registry) -> Self {
        Self {
            held: added(all, "strew_deletions_held", "A parent's deletions that the brake holds"),
            frozen: added(all, "strew_frozen", "1 while a gate holds a parent's writes"),
            phases: added(all, "strew_rollout_phase", "1 for the phase of a parent's rollout"),
            changed: added(
                all,
                "strew_rollout_changed_timestamp_seconds",
                "When a rollout's phase or wave last changed",
            ),
            members: added(
                all,
                "strew_rollout_members",
                "A rollout's clusters or Applications, by state",
            ),
            steps: added(
                all,
                "strew_rollout_steps",
                "Rollouts' steps, by the reason of their Event",
            ),
        }
    }
}

impl Metrics {
    pub(crate) fn hold(&self, parent: &Object, count: usize) -> Series {
        Series::set(&self.0.parents.held, parent, None, count as i64)
    }

    pub(crate) fn freeze(&self, parent: &Object) -> Series {
        Series::set(&self.0.parents.frozen, parent, None, 1)
    }

    pub(crate) fn rollout(&self, parent: &Object, record: &Record) -> Vec<Series> {
        let Parents { phases, changed, members, .. } = &self.0.parents;
        let count = |state: &str, of: fn(&WaveRecord) -> usize| {
            let total: usize = record.waves.iter().map(of).sum();
            Series::set(members, parent, Some(("state", state.into())), total as i64)
        };
        vec![
            Series::set(phases, parent, Some(("phase", record.phase.to_string())), 1),
            Series::set(changed, parent, None, record.changed.as_second()),
            count("waiting", |wave| wave.waiting),
            count("updating", |wave| wave.updating),
            count("healthy", |wave| wave.healthy),
            count("failed", |wave| wave.failed),
        ]
    }

    pub(crate) fn count_rollout_step(&self, kind: &Kind, reason: &str) {
        let labels = vec![("kind", kind.to_string()), ("reason", reason.to_owned())];
        self.0.parents.steps.get_or_create(&labels).inc();
    }
}

impl Series {
    fn set(
        family: &Gauges,
        parent: &Object,
        more: Option<(&'static str, String)>,
        value: i64,
    ) -> Self {
        let labels = [
            ("kind", &*parent.kind.name),
            ("namespace", parent.namespace()),
            ("name", parent.name()),
        ];
        let labels = labels.map(|(key, text)| (key, text.into())).into_iter().chain(more).collect();
        family.get_or_create(&labels).set(value);
        Self(family.clone(), labels)
    }
}

impl Drop for Series {
    fn drop(&mut self) {
        self.0.remove(&self.1);
    }
}
