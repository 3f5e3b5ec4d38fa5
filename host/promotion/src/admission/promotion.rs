use jiff::Timestamp;
use strew_engine::{Object, Review};
use strew_sandbox::Error;

use super::{Admission, actor, is_garbage_collector, refuse_unless};
use crate::decisions::auto_promotion::Offer;
use crate::events::Event;
use crate::lookup::{Lookup, TargetStage};
use crate::model::{Freight, PromotionSpec, Stage};
use crate::{FREIGHT, Result, STAGE, keys, promotion};

impl Admission {
    pub(super) fn complete_promotion(&self, object: &mut Object, review: &Review) -> Result<()> {
        let spec: PromotionSpec = object.spec()?;
        self.sign_request(object, keys::ABORT, review);
        let stage = self.stage_of(object, &spec);
        match &review.old {
            None => self.fill_from_stage(object, spec, &stage?, review),
            Some(old) => {
                for key in [keys::CREATE_ACTOR, keys::HOLD, keys::RESUME] {
                    object.metadata.annotations.remove(key);
                    old.annotation(key)
                        .into_iter()
                        .for_each(|value| object.metadata.annotations.insert(key, value));
                }
                // One whose Stage is gone can still be aborted and deleted.
                if let Some(stage) = stage.ok().filter(|stage| !stage.metadata.is_terminating()) {
                    promotion::attach(object, &stage);
                }
                Ok(())
            }
        }
    }

    /// Completes a new Promotion. Its steps are always the Stage's, whatever it came with.
    fn fill_from_stage(
        &self,
        object: &mut Object,
        spec: PromotionSpec,
        stage: &Stage,
        review: &Review,
    ) -> Result<()> {
        let reader = self.reader();
        let lookup = Lookup { reader: &reader, project: stage.namespace() };
        let offer = |origin: &go_kargo::Origin| {
            let request = stage.request_for(origin);
            request.map(|request| lookup.offer(stage, request, Timestamp::now())).transpose()
        };
        let freight = match (&*spec.freight, &spec.origin) {
            ("", Some(origin)) => {
                offer(origin)?.map_or(Ok(None), Offer::candidate)?.ok_or_else(|| {
                    Error::invalid(format_args!(
                        "no auto-promotion candidate found for origin \"{origin}\" on Stage {:?}",
                        stage.name()
                    ))
                })?
            }
            (name, None) if !name.is_empty() => self.freight_named(stage.namespace(), name)?,
            _ => {
                return Err(Error::invalid(
                    "exactly one of spec.freight or spec.origin must be set",
                ));
            }
        };
        let complete = promotion::compose(lookup, stage, freight.name())?;
        object.metadata.name = complete.name().to_owned();
        object.copy_field("spec", &complete);
        promotion::attach(object, stage);

        let annotations = &mut object.metadata.annotations;
        if !self.is_control_plane(review) {
            annotations.insert(keys::CREATE_ACTOR, &actor(review));
        }
        if annotations
            .get(keys::CREATE_ACTOR)
            .is_some_and(|actor| !actor.starts_with("controller:"))
        {
            [keys::HOLD, keys::RESUME].into_iter().for_each(|key| annotations.remove(key));
            if lookup.policy_for(stage)?.auto_promotion_enabled {
                // Where newer Freight is malformed, this is not the newest.
                let candidate = offer(&freight.origin)?.map(Offer::candidate);
                let is_newest =
                    matches!(candidate, Some(Ok(Some(it))) if it.name() == freight.name());
                annotations.insert(
                    if is_newest { keys::RESUME } else { keys::HOLD },
                    &freight.origin.to_string(),
                );
            }
        }
        Ok(())
    }

    pub(super) fn check_promotion(&self, promotion: &Object, review: &Review) -> Result<()> {
        let TargetStage { stage } = promotion.spec()?;
        let action = crate::promoting(promotion.namespace(), &stage);
        let may = is_garbage_collector(review)
            || self.0.writer.permits(&review.user, action).map_err(Error::unavailable)?;
        refuse_unless(
            may,
            format_args!(
                "subject {:?} is not permitted to promote to Stage {stage:?}",
                review.username()
            ),
        )?;
        // One that is malformed can be deleted too.
        if review.object.is_none() {
            return Ok(());
        }
        let spec: PromotionSpec = promotion.spec()?;
        if let Some(old) = &review.old {
            return refuse_unless(old.spec::<PromotionSpec>()? == spec, "spec is immutable");
        }
        let freight = self.freight_named(promotion.namespace(), &spec.freight)?;
        let target = self.stage_of(promotion, &spec)?;
        target.admits(&freight, Timestamp::now())?;
        if !review.dry_run && !self.is_control_plane(review) {
            let actor = actor(review);
            let applications =
                promotion::applications(&self.0.services, promotion, &target, &freight);
            Event::of_promotion(promotion, &stage, Some(&freight), &actor)
                .with("applications", &applications)
                .send(
                    &self.0.events,
                    "PromotionCreated",
                    format!("Promotion created for Stage {stage:?} by {actor:?}"),
                );
        }
        Ok(())
    }

    fn stage_of(
        &self,
        promotion: &Object,
        PromotionSpec { stage, .. }: &PromotionSpec,
    ) -> Result<Stage> {
        let project = promotion.namespace();
        Stage::parse(self.live(STAGE, project, stage)?.ok_or_else(|| {
            Error::invalid(format_args!("could not find Stage {stage:?} in namespace {project:?}"))
        })?)
    }

    fn freight_named(&self, project: &str, name: &str) -> Result<Freight> {
        Freight::parse(self.live(FREIGHT, project, name)?.ok_or_else(|| {
            Error::invalid(format_args!("could not find Freight {name:?} in namespace {project:?}"))
        })?)
    }
}
