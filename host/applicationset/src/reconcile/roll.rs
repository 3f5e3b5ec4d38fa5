//! Takes a set's rollout one step further.

use std::collections::HashSet;
use std::sync::Arc;

use strew_engine::{Change, Object, Plan, Write};

use super::apply::{Halt, Pass, unreadable};
use super::status::{Reason, Status};
use crate::application::{Wanted, live};
use crate::rollout::{Member, Rollout, Stages, Step, sync_operation};

impl Pass<'_> {
    /// Records where each Application stands, and only then adds the syncs that are due to the
    /// plan. In the other order, a crash would leave a changed Application marked as healthy.
    pub(super) fn roll(
        &self,
        steps: &[Step],
        wanted: &[Wanted],
        plan: &mut Plan,
        may_update: impl Fn(&str) -> bool,
    ) -> Result<(), Halt> {
        if steps.is_empty() {
            return Err(Halt::Failed(Reason::RollingOut, "No steps defined for rollout".into()));
        }
        let owned =
            self.reader.list(&self.applications(), live::owned_by(self.set), live::same_progress);
        let owned = owned.map_err(unreadable(Reason::RollingOut))?;
        let respecified = plan.changes.iter().filter_map(|change| match change {
            Change::Update { live, revised } if live.raw("spec") != revised.raw("spec") => {
                Some(live.name())
            }
            _ => None,
        });
        let respecified: HashSet<_> = respecified.collect();
        let members: Vec<_> =
            owned.iter().map(|live| Member::new(live, respecified.contains(live.name()))).collect();
        let stages = Stages::new(steps, wanted.iter().map(|wanted| &*wanted.object));

        let old: Status = self.set.get("status").unwrap_or_default();
        let mut rollout =
            Rollout::advance(&stages, &old.application_status, &members, &strew_engine::now());
        let mut syncs = std::mem::take(&mut rollout.syncs);
        self.write_all(
            Vec::from_iter(Write::status(self.set, &old, &old.rolled(rollout))),
            Reason::RollingOut,
            |_| None,
        )?;

        let find =
            |name: &str| wanted.binary_search_by_key(&name, |wanted| wanted.object.name()).ok();
        let ask = |application: &mut Object| {
            if let Some(place) = find(application.name()) {
                application.set("operation", &sync_operation(&wanted[place]));
            }
        };
        for change in &mut plan.changes {
            if let Change::Update { revised, .. } = change
                && syncs.remove(revised.name())
            {
                ask(revised);
            }
        }
        for live in
            owned.iter().filter(|live| may_update(live.name()) && syncs.contains(live.name()))
        {
            let mut revised = Box::new(Object::clone(live));
            ask(&mut revised);
            plan.changes.push(Change::Update { live: Arc::clone(live), revised });
        }
        Ok(())
    }

    /// Deletes one Application at a time, from the last step. Says whether any is left.
    pub(super) fn delete_in_reverse(&self, steps: &[Step]) -> Result<bool, Halt> {
        let owned = self.owned().map_err(unreadable(Reason::Deleting))?;
        let stages = Stages::new(steps, owned.iter().map(|live| &**live));
        let staged = owned.iter().filter_map(|live| Some((stages.step_of(live.name())?, live)));
        let Some((_, next)) =
            staged.max_by_key(|(step, live)| (*step, live.metadata.is_terminating()))
        else {
            return Ok(false);
        };
        if next.metadata.is_terminating() {
            tracing::info!("waiting for Application {:?} to go", next.name());
        } else {
            self.write_all(vec![Write::Delete(next.clone())], Reason::Deleting, |_| None)?;
        }
        Ok(true)
    }
}
