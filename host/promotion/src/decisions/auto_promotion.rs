//! Whether a Stage promotes by itself, and which Freight it then takes.

use std::time::Duration;

use go_labels::Selector;
use jiff::Timestamp;
use strew_engine::Object;
use strew_sandbox::Error;

use super::availability::Availability;
use super::queue;
use crate::Result;
use crate::model::{
    Freight, FreightRequest, ProjectConfigSpec, Promotion, PromotionPhase, PromotionPolicy,
    SelectionPolicy, Stage, StageStatus, created,
};
use crate::pattern::Pattern;

/// What one request for Freight could bring a Stage.
pub struct Offer {
    /// The Freight that is available, the newest first. Malformed Freight might be, and so is here
    /// as an error.
    pub available: Vec<Result<Freight>>,
    /// How soon a soak time ends, which no watch would announce.
    pub changes_in: Option<Duration>,
    policy: SelectionPolicy,
}

/// The first of a Project's policies that selects the Stage. Without one, all is off.
pub fn policy_for(config: ProjectConfigSpec, stage: &Object) -> Result<PromotionPolicy> {
    for policy in config.promotion_policies {
        let in_config = |error: Error| error.context("a promotion policy of the ProjectConfig");
        if selects(&policy, stage).map_err(in_config)? {
            policy.auto_rollback.iter().try_for_each(|it| it.check()).map_err(in_config)?;
            return Ok(policy);
        }
    }
    Ok(PromotionPolicy::default())
}

/// Whether to promote a candidate. The answer is no if its origin is held, if the Stage has it, if
/// it is on its way, or if its last Promotion did not succeed.
pub fn should_promote(
    stage: &Stage,
    status: &StageStatus,
    candidate: &Freight,
    promotions: &[Promotion],
) -> bool {
    let earlier = || promotions.iter().filter(|it| it.spec.freight == candidate.name());
    let has_succeeded = |it: &Promotion| it.status.phase == PromotionPhase::Succeeded;
    let is_held = status.effective_auto_promotion_holds.contains_key(&candidate.origin.to_string());
    let is_on_its_way = earlier().any(|it| {
        !it.status.phase.is_terminal() || (has_succeeded(it) && queue::is_unrecorded(stage, it))
    });
    let last = earlier().max_by_key(|it| (created(it), it.name()));
    !is_held && !status.has(candidate.name()) && !is_on_its_way && last.is_none_or(has_succeeded)
}

impl Stage {
    /// Why Freight that the Stage lacks is not on its way, for people.
    pub fn why_not_promoted(
        &self,
        freight: &Freight,
        promotions: &[Promotion],
        now: Timestamp,
    ) -> String {
        let own = promotions
            .iter()
            .filter(|it| it.spec.stage == self.name() && it.spec.freight == freight.name());
        let last = own.max_by_key(|it| (created(it), it.name())).map(|it| &it.status);
        match (self.admits(freight, now), last.filter(|it| it.phase != PromotionPhase::Succeeded)) {
            (Err(refusal), _) => refusal.message,
            (_, Some(last)) => format!("its last Promotion is {}: {}", last.phase, last.message),
            _ if !self.status.auto_promotion_enabled => {
                "it is available, and waits for `strew promote`".into()
            }
            _ if self
                .status
                .effective_auto_promotion_holds
                .contains_key(&freight.origin.to_string()) =>
            {
                "auto-promotion is held".into()
            }
            _ => "it is available, and auto-promotion has not chosen it".into(),
        }
    }
}

impl Offer {
    /// Sorts out the Freight of the request's Warehouse, which is given the newest first.
    pub fn new(
        stage: &Stage,
        request: &FreightRequest,
        freight: Vec<Result<Freight>>,
        now: Timestamp,
    ) -> Self {
        let sources = &request.sources;
        let followed = sources.stages.first().filter(|_| {
            !sources.direct
                && sources.auto_promotion_options.selection_policy == SelectionPolicy::MatchUpstream
        });
        let policy =
            followed.map_or(SelectionPolicy::NewestFreight, |_| SelectionPolicy::MatchUpstream);
        let (mut available, mut soaks) = (Vec::new(), Vec::new());
        for freight in freight {
            match &freight {
                Err(_) => available.push(freight),
                Ok(it) if followed.is_some_and(|up| !it.status.currently_in.contains_key(up)) => {}
                Ok(it) => match stage.availability(it, now) {
                    Availability::Available => available.push(freight),
                    Availability::Soaking(left) => soaks.push(left),
                    Availability::Unqualified | Availability::NotRequested => {}
                },
            }
        }
        Self { available, changes_in: soaks.into_iter().min(), policy }
    }

    /// The Freight that auto-promotion would choose. If newer Freight is malformed this is an error,
    /// since passing over it could roll the Stage back.
    pub fn candidate(self) -> Result<Option<Freight>> {
        // For a moment, Freight that comes and Freight that goes are both in the upstream Stage.
        let is_ambiguous = self.policy == SelectionPolicy::MatchUpstream
            && self.available.iter().flatten().count() > 1;
        self.available.into_iter().next().filter(|_| !is_ambiguous).transpose()
    }
}

fn selects(policy: &PromotionPolicy, stage: &Object) -> Result<bool> {
    if !policy.name().is_empty() && !Pattern::parse(policy.name())?.matches_name(stage.name()) {
        return Ok(false);
    }
    Ok(Selector::try_from(policy.labels()).map_err(Error::invalid)?.matches(|key| stage.label(key)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decisions::fixtures::*;

    /// What is on offer of `old` and `new` Freight that have these marks.
    fn offer(sources: &str, old: &str, new: &str) -> Offer {
        let stage = stage_with_sources(sources);
        let freight = Freight::newest_first(vec![
            freight_object("old", &format!("discoveredAt: @09:00, status: {{{old}}}")),
            freight_object("new", &format!("discoveredAt: @10:00, status: {{{new}}}")),
        ]);
        Offer::new(&stage, &stage.spec.requested_freight[0], freight, noon())
    }

    #[test]
    fn the_first_policy_that_selects_the_stage_decides() {
        let on = "autoPromotionEnabled: true";
        let table = [
            (String::new(), false),
            (format!("{{stage: test, {on}}}"), true),
            (format!("{{stage: prod, {on}}}"), false),
            (format!("{{stageSelector: {{name: 'glob:t*'}}, {on}}}"), true),
            (format!("{{stageSelector: {{name: 'regex:^p'}}, {on}}}"), false),
            (format!("{{stageSelector: {{matchLabels: {{tier: low}}}}, {on}}}"), true),
            (format!("{{stageSelector: {{name: test, matchLabels: {{tier: top}}}}, {on}}}"), false),
            (format!("{{stage: test}}, {{stageSelector: {{name: 'glob:*'}}, {on}}}"), false),
        ];
        let stage = stage("metadata: {labels: {tier: low}}");
        for (policies, expected) in table {
            let config = yaml(&format!("promotionPolicies: [{policies}]"));
            assert_eq!(
                policy_for(config, &stage).map(|it| it.auto_promotion_enabled),
                Ok(expected),
                "{policies}"
            );
        }
    }

    #[test]
    fn the_candidate_is_the_newest_available_or_what_the_upstream_stage_has() {
        let matching = "stages: [up], autoPromotionOptions: {selectionPolicy: MatchUpstream}";
        let (verified, current) =
            ("verifiedIn: {up: {}}", "verifiedIn: {up: {}}, currentlyIn: {up: {}}");
        let malformed = "verifiedIn: {up: {longestSoak: long}}";
        let table = [
            ("direct: true", "", "", "new"),
            ("stages: [up]", "", "", "none"),
            ("stages: [up]", verified, "", "old"),
            ("stages: [up]", current, verified, "new"),
            (matching, current, verified, "old"),
            (matching, verified, "currentlyIn: {up: {}}", "none"),
            (matching, current, current, "none"),
            // Kargo's client cannot decode such Freight at all.
            ("stages: [up]", malformed, verified, "new"),
            ("stages: [up]", verified, malformed, "error"),
            ("stages: [up]", malformed, "", "error"),
        ];
        for (sources, old, new, expected) in table {
            let candidate = offer(sources, old, new).candidate();
            let found = match &candidate {
                Ok(Some(freight)) => freight.name(),
                Ok(None) => "none",
                Err(_) => "error",
            };
            assert_eq!(found, expected, "{sources} | {old} | {new}");
        }
    }

    #[test]
    fn freight_of_one_moment_is_ordered_by_descending_name() {
        let all = ["a", "c", "b"].map(|name| freight_object(name, "discoveredAt: @09:00"));
        let sorted = Freight::newest_first(all.into());
        assert_eq!(sorted.iter().flatten().map(|it| it.name()).collect::<String>(), "cba");
    }

    #[test]
    fn an_offer_changes_when_the_next_soak_time_ends() {
        let since =
            |time| format!("verifiedIn: {{up: {{}}}}, currentlyIn: {{up: {{since: {time}}}}}");
        let offer = offer("stages: [up], requiredSoakTime: 1h", &since("@11:10"), &since("@11:30"));
        assert_eq!(offer.changes_in, Some(Duration::from_mins(10)));
        assert!(offer.available.is_empty());
    }

    #[test]
    fn a_candidate_is_promoted_unless_it_is_held_current_on_its_way_or_failed_last_time() {
        let table = [
            ("", "", true),
            ("effectiveAutoPromotionHolds: {Warehouse/app: {}}", "", false),
            ("effectiveAutoPromotionHolds: {Warehouse/other: {}}", "", true),
            ("freightHistory: [{items: {Warehouse/app: {name: v1}}}]", "", false),
            ("freightHistory: [{}, {items: {Warehouse/app: {name: v1}}}]", "", true),
            ("", "a:", false),
            ("", "a:Running", false),
            ("", "a:Succeeded", false),
            ("lastPromotion: {name: z}", "a:Succeeded", true),
            ("lastPromotion: {name: z}", "a:Failed b:Succeeded", true),
            ("lastPromotion: {name: z}", "a:Succeeded b:Failed", false),
            ("lastPromotion: {name: z}", "a:Errored", false),
            ("lastPromotion: {name: z}", "a:Aborted", false),
        ];
        for (status, earlier, expected) in table {
            let (stage, candidate) = (stage(&format!("status: {{{status}}}")), freight("v1", ""));
            let found = should_promote(&stage, &stage.status, &candidate, &promotions(earlier));
            assert_eq!(found, expected, "{status} | {earlier}");
        }
        let (stage, other) = (stage(""), freight("v2", ""));
        assert!(should_promote(&stage, &stage.status, &other, &promotions("a:Failed b:Running")));
    }
}
