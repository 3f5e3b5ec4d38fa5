//! Whether a Stage may take a piece of Freight: approval, verification upstream, and soak time.

use std::sync::Arc;
use std::time::Duration;

use go_kargo::Origin;
use jiff::Timestamp;
use strew_engine::Object;
use strew_sandbox::Error;

use crate::Result;
use crate::model::{AvailabilityStrategy, Freight, GoDuration, Stage, age};

/// Whether Freight is available to a Stage. The variants go from the nearest to the furthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Availability {
    Available,
    /// It will be after this long, if it stays where it is.
    Soaking(Duration),
    /// It is not verified upstream, or left there too soon. No amount of waiting is enough.
    Unqualified,
    /// The Stage requests nothing from its origin.
    NotRequested,
}

impl Stage {
    pub(crate) fn availability(&self, freight: &Freight, now: Timestamp) -> Availability {
        let Some(request) = self.request_for(&freight.origin) else {
            return Availability::NotRequested;
        };
        let sources = &request.sources;
        if sources.direct || freight.status.approved_for.contains_key(self.name()) {
            return Availability::Available;
        }
        let soak = sources.required_soak_time.0;
        let each = sources.stages.iter().map(|upstream| through(upstream, freight, soak, now));
        match sources.availability_strategy {
            AvailabilityStrategy::OneOf => each.min().unwrap_or(Availability::Unqualified),
            AvailabilityStrategy::All => each.max().unwrap_or(Availability::Available),
        }
    }

    /// Succeeds if the Freight is available to the Stage, and else says why it is not.
    pub fn admits(&self, freight: &Freight, now: Timestamp) -> Result<()> {
        let why = match self.availability(freight, now) {
            Availability::Available => return Ok(()),
            Availability::Soaking(left) => {
                let rounded_up = GoDuration(Duration::from_secs(left.as_secs() + 1));
                format!("it must soak for {rounded_up} more")
            }
            Availability::Unqualified => {
                let request = self.request_for(&freight.origin);
                let upstream = request.map(|it| it.sources.stages.join(", ")).unwrap_or_default();
                format!("it is neither approved, nor verified and soaked upstream ({upstream})")
            }
            Availability::NotRequested => {
                format!("the Stage requests nothing from {}", freight.origin)
            }
        };
        Err(Error::invalid(format_args!(
            "Freight {:?} is not available to Stage {:?} in namespace {:?}: {why}",
            freight.name(),
            self.name(),
            self.namespace()
        )))
    }

    /// Finds the newest of a Project's Freight that is available to the Stage. Malformed Freight is
    /// an error only if it might have been the answer.
    pub fn newest_available(
        &self,
        mut freight: Vec<Arc<Object>>,
        now: Timestamp,
    ) -> Result<Option<Freight>> {
        let is_foreign = |origin: Origin| self.request_for(&origin).is_none();
        freight.retain(|object| !object.get("origin").is_ok_and(is_foreign));
        let is_refused = |freight: &Freight| self.admits(freight, now).is_err();
        let mut all = Freight::newest_first(freight).into_iter();
        all.find(|freight| !freight.as_ref().is_ok_and(is_refused)).transpose()
    }
}

/// What one upstream Stage makes of Freight. Separate stays there do not add up.
fn through(upstream: &str, freight: &Freight, soak: Duration, now: Timestamp) -> Availability {
    let Some(verified) = freight.status.verified_in.get(upstream) else {
        return Availability::Unqualified;
    };
    let longest_past_stay = verified.longest_soak.unwrap_or_default().0;
    match freight.status.currently_in.get(upstream).map(|current| age(current.since, now)) {
        _ if longest_past_stay >= soak => Availability::Available,
        Some(stay) if stay >= soak => Availability::Available,
        Some(stay) => Availability::Soaking(soak - stay),
        None => Availability::Unqualified,
    }
}

#[cfg(test)]
mod tests {
    use super::Availability::*;
    use super::*;
    use crate::decisions::fixtures::*;

    #[test]
    fn freight_is_available_if_direct_approved_or_verified_and_soaked() {
        let minutes = |count| Soaking(Duration::from_mins(count));
        let (one_of, all) = ("stages: [a, b]", "stages: [a, b], availabilityStrategy: All");
        let soak = "stages: [a, b], requiredSoakTime: 1h";
        let soak_all = "stages: [a, b], requiredSoakTime: 1h, availabilityStrategy: All";
        let in_both =
            "verifiedIn: {a: {}, b: {}}, currentlyIn: {a: {since: @11:10}, b: {since: @11:40}}";
        let table = [
            ("direct: true", "", Available),
            (one_of, "", Unqualified),
            (one_of, "currentlyIn: {a: {since: @09:00}}", Unqualified),
            (one_of, "verifiedIn: {b: {}}", Available),
            (one_of, "verifiedIn: {c: {}}", Unqualified),
            (one_of, "approvedFor: {other: {}}", Unqualified),
            (all, "verifiedIn: {b: {}}", Unqualified),
            (all, "verifiedIn: {a: {}, b: {}}", Available),
            (soak_all, "approvedFor: {test: {}}", Available),
            (soak, "verifiedIn: {a: {}}, currentlyIn: {a: {since: @11:00}}", Available),
            (soak, "verifiedIn: {a: {}}, currentlyIn: {a: {since: @11:01}}", minutes(1)),
            (soak, "verifiedIn: {a: {longestSoak: 1h}}", Available),
            (soak, "verifiedIn: {a: {longestSoak: 59m}}", Unqualified),
            (
                soak,
                "verifiedIn: {a: {longestSoak: 40m}}, currentlyIn: {a: {since: @11:20}}",
                minutes(20),
            ),
            (soak, in_both, minutes(10)),
            (soak_all, in_both, minutes(40)),
        ];
        for (sources, marks, expected) in table {
            let freight = freight("v1", &format!("status: {{{marks}}}"));
            let found = stage_with_sources(sources).availability(&freight, noon());
            assert_eq!(found, expected, "{sources} | {marks}");
        }
    }

    #[test]
    fn an_approval_does_not_make_up_for_an_origin_that_is_not_requested() {
        let freight = freight("v1", "origin: {name: other}, status: {approvedFor: {test: {}}}");
        assert_eq!(stage("").availability(&freight, noon()), NotRequested);
    }

    #[test]
    fn malformed_freight_hides_the_newest_only_if_it_might_be_that() {
        let table = [
            ("discoveredAt: @09:00", Ok(Some("good"))),
            ("discoveredAt: @11:00", Err(())),
            ("discoveredAt: @11:00, origin: {name: other}", Ok(Some("good"))),
        ];
        for (fields, expected) in table {
            let bad = freight_object("bad", &format!("{fields}, status: {{verifiedIn: 1}}"));
            let all = vec![bad, freight_object("good", "discoveredAt: @10:00")];
            let found = stage("").newest_available(all, noon());
            let name = found.as_ref().map(|it| it.as_ref().map(|it| it.name())).map_err(drop);
            assert_eq!(name, expected, "{fields}");
        }
    }
}
