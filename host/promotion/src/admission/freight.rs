use std::sync::Arc;

use go_kargo::urls;
use jiff::Timestamp;
use strew_engine::{Object, Review};
use strew_sandbox::Error;

use super::{Admission, actor, is_garbage_collector, refuse_unless};
use crate::events::Event;
use crate::lookup::{Lookup, existence};
use crate::model::{Freight, FreightStatus, StageStatus, Subscription, Warehouse};
use crate::{FREIGHT, Result, STAGE, WAREHOUSE, keys, names};

impl Admission {
    pub(super) fn complete_freight(&self, object: &mut Object, review: &Review) -> Result<()> {
        let Freight { mut alias, origin, contents, discovered_at, .. } = parse(object)?;
        if review.old.is_none() {
            object.metadata.name = names::freight(&origin, &contents);
            if alias.is_empty() {
                let others = Lookup { reader: &self.reader(), project: object.namespace() }
                    .all(FREIGHT, existence)?;
                alias = names::alias(|alias| {
                    others.iter().any(|other| other.label(keys::ALIAS) == Some(alias))
                });
                object.set("alias", &alias);
            }
        }
        object.set("discoveredAt", &discovered_at.unwrap_or_else(|| Timestamp::now().into()));
        match &*alias {
            "" => object.metadata.labels.remove(keys::ALIAS),
            alias => object.metadata.labels.insert(keys::ALIAS, alias),
        }
        Ok(())
    }

    pub(super) fn check_freight(&self, review: &Review) -> Result<()> {
        match (&review.old, review.object.as_ref().map(parse).transpose()?) {
            (None, Some(new)) => self.check_alias(&new).and_then(|()| self.check_contents(&new)),
            (Some(old), Some(new)) => self.check_update(old, &new, review),
            (Some(old), None) if !is_garbage_collector(review) => self.check_unused(old),
            _ => Ok(()),
        }
    }

    fn check_update(&self, stored: &Object, new: &Freight, review: &Review) -> Result<()> {
        // The stored status may be malformed, and this update its repair.
        let old = parse(&stored.definition())?;
        refuse_unless(
            (&old.origin, &old.contents) == (&new.origin, &new.contents),
            "Freight is immutable, but for its alias",
        )?;
        if old.alias != new.alias {
            self.check_alias(new)?;
        }
        if let Ok(before) = stored.status::<FreightStatus>()
            && !review.dry_run
            && !self.is_control_plane(review)
        {
            let (actor, approved) = (actor(review), new.status.approved_for.keys());
            for stage in approved.filter(|stage| !before.approved_for.contains_key(*stage)) {
                let message = format!("Freight approved for Stage {stage:?} by {actor:?}");
                Event::of_freight(new, stage, &actor).send(
                    &self.0.events,
                    "FreightApproved",
                    message,
                );
            }
        }
        Ok(())
    }

    /// A Stage whose status is malformed may be using the Freight, and so keeps it from deletion.
    fn check_unused(&self, freight: &Object) -> Result<()> {
        let lookup = Lookup { reader: &self.reader(), project: freight.namespace() };
        let mut users = Vec::new();
        for stage in lookup.all(STAGE, existence)? {
            if stage.status::<StageStatus>()?.has(freight.name()) {
                users.push(format!("{:?}", stage.name()));
            }
        }
        refuse_unless(
            users.is_empty(),
            format_args!("freight is in-use by stages ({})", users.join(", ")),
        )
    }

    fn check_alias(&self, freight: &Freight) -> Result<()> {
        let (alias, project) = (&freight.alias, freight.namespace());
        let is_free = self
            .live_with(FREIGHT, project, keys::ALIAS, alias)?
            .iter()
            .all(|other| other.name() == freight.name());
        refuse_unless(
            is_free,
            format_args!(
                "alias {alias:?} already used by another piece of Freight in namespace {project:?}"
            ),
        )
    }

    fn check_contents(&self, freight: &Freight) -> Result<()> {
        let (name, held) = (&freight.origin.name, &freight.contents);
        let warehouse = self
            .live(WAREHOUSE, freight.namespace(), name)?
            .ok_or_else(|| Error::invalid(format_args!("warehouse {name:?} does not exist")))?;
        let commits = held.commits.iter().map(|commit| ("git", urls::git(&commit.repo_url)));
        let images = held.images.iter().map(|image| ("image", image.repo_url.clone()));
        let mut unclaimed: Vec<_> = commits
            .chain(images)
            .chain(
                held.charts
                    .iter()
                    .map(|chart| ("chart", names::chart(&chart.repo_url, &chart.name))),
            )
            .collect();
        for subscription in Warehouse::parse(warehouse)?.spec.subscriptions {
            let wanted = match subscription {
                Subscription::Git(git) => ("git", urls::git(&git.common.repo_url)),
                Subscription::Image(image) => ("image", image.common.repo_url),
                Subscription::Chart(chart) => {
                    ("chart", names::chart(&chart.common.repo_url, &chart.name))
                }
            };
            let (count, url) =
                (unclaimed.extract_if(.., |artifact| *artifact == wanted).count(), &wanted.1);
            let fault = if count == 0 { "no artifact" } else { "multiple artifacts" };
            refuse_unless(
                count == 1,
                format_args!("{fault} found for subscription {url:?} of Warehouse {name:?}"),
            )?;
        }
        unclaimed.first().map_or(Ok(()), |(kind, url)| {
            Err(Error::invalid(format_args!(
                "no subscription found for {kind} {url:?} in Warehouse {name:?}"
            )))
        })
    }
}

fn parse(object: &Object) -> Result<Freight> {
    Freight::parse(Arc::new(object.clone()))
}
