use std::sync::Arc;

use go_kargo::urls;
use jiff::Timestamp;
use strew_engine::{Object, Review};
use strew_sandbox::Error;

use super::{Admission, actor, is_garbage_collector, refuse_unless};
use crate::events::Event;
use crate::lookup::{Lookup, existence};
use crate::model::{Freight, Subscription, Warehouse};
use crate::{FREIGHT, Result, WAREHOUSE, keys, names};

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
        match (
            review.old.as_ref().map(parse).transpose()?,
            review.object.as_ref().map(parse).transpose()?,
        ) {
            (None, Some(new)) => self.check_alias(&new).and_then(|()| self.check_contents(&new)),
            (Some(old), Some(new)) => {
                refuse_unless(
                    (&old.origin, &old.contents) == (&new.origin, &new.contents),
                    "Freight is immutable, but for its alias",
                )?;
                if old.alias != new.alias {
                    self.check_alias(&new)?;
                }
                let approvals = new
                    .status
                    .approved_for
                    .keys()
                    .filter(|stage| !old.status.approved_for.contains_key(*stage));
                for stage in approvals.filter(|_| !review.dry_run && !self.is_control_plane(review))
                {
                    let actor = actor(&review.user);
                    Event::of_freight(&new, stage, &actor).send(
                        &self.0.events,
                        "FreightApproved",
                        format!("Freight approved for Stage {stage:?} by {actor:?}"),
                    );
                }
                Ok(())
            }
            (Some(old), None) if !is_garbage_collector(review) => {
                let stages =
                    Lookup { reader: &self.reader(), project: old.namespace() }.stages()?;
                let users: Vec<_> = stages
                    .iter()
                    .filter(|stage| stage.status.has(old.name()))
                    .map(|stage| format!("{:?}", stage.name()))
                    .collect();
                refuse_unless(
                    users.is_empty(),
                    format_args!("freight is in-use by stages ({})", users.join(", ")),
                )
            }
            _ => Ok(()),
        }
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
