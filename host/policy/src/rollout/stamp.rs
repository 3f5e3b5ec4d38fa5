//! Ties a replica's compliance to its revision.
//!
//! A replica's status names no generation, so just after a write `Compliant` speaks of the old spec.
//! The spoke does send a new event for each template that has changed. So the write that changes
//! the spec also notes the newest event of each such template, and the status counts once every one
//! of them has been superseded.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strew_engine::Object;
use strew_engine::rollout::MemberState;

use crate::cache::{self, Compliance};
use crate::root::Spec;

/// On a replica: its [`Stamp`], as JSON. A replica without one has the last good revision.
pub const STAMP: &str = "strew.dev/revision";

#[derive(Serialize, Deserialize)]
pub struct Stamp {
    pub revision: String,
    since: Timestamp,
    /// By template, the name of the last event that spoke of an earlier spec.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    awaits: BTreeMap<String, String>,
}

/// What the cache keeps of a stamped replica's details.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    is_answered: bool,
    /// The first template that is not compliant.
    violated: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    details: Vec<Detail>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Detail {
    template_meta: Named,
    compliant: String,
    /// Newest first.
    history: Vec<Event>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    event_name: String,
}

impl Stamp {
    /// One that cannot be read is of no revision, so the replica stays as it is until its turn.
    pub fn of(replica: &Object) -> Option<Self> {
        let unknown = |_| Self {
            revision: String::new(),
            since: Timestamp::UNIX_EPOCH,
            awaits: BTreeMap::new(),
        };
        Some(serde_json::from_str(replica.annotation(STAMP)?).unwrap_or_else(unknown))
    }

    /// For the write that makes `wanted` of `live`, which is whole.
    pub fn new(revision: &str, live: Option<&Object>, wanted: &Object, now: Timestamp) -> Self {
        let before = live.map(templates).unwrap_or_default();
        let status: Status = live.and_then(|live| live.status().ok()).unwrap_or_default();
        let earlier = live.and_then(Self::of);
        let is_unanswered = |name: &str| earlier.iter().any(|it| it.is_unanswered(name, &status));
        let awaited = templates(wanted)
            .into_iter()
            .filter(|(name, template)| before.get(name) != Some(template) || is_unanswered(name));
        let awaits = awaited.map(|(name, _)| {
            let newest = status.newest_event(&name).to_owned();
            (name, newest)
        });
        Self { revision: revision.to_owned(), since: now, awaits: awaits.collect() }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a stamp is plain JSON")
    }

    /// How far the cached replica that bears this stamp has come.
    pub fn state(&self, replica: &Object, was_healthy: bool) -> MemberState {
        if cache::has_template_error(replica) {
            return MemberState::Failed("has hub templates that fail".into());
        }
        let Progress { is_answered, violated } = replica.get(Progress::FIELD).unwrap_or_default();
        let lack = match (cache::compliance(replica).ok().flatten(), violated) {
            (Some(Compliance::Compliant), _) if is_answered => return MemberState::Healthy,
            (Some(compliance), Some(name)) if is_answered => format!("is {compliance:?} ({name})"),
            (Some(compliance), None) if is_answered => format!("is {compliance:?}"),
            _ => "has not reported on the revision".into(),
        };
        MemberState::Updating { since: self.since, has_relapsed: was_healthy, lack }
    }

    /// A spoke that has lost its history has said nothing new.
    fn is_unanswered(&self, template: &str, status: &Status) -> bool {
        let newest = status.newest_event(template);
        self.awaits.get(template).is_some_and(|stale| newest.is_empty() || newest == stale)
    }
}

impl Progress {
    pub const FIELD: &str = "progress";

    /// Of a whole replica, if it is stamped.
    pub fn observe(replica: &Object) -> Option<Self> {
        let (stamp, status) = (Stamp::of(replica)?, replica.status::<Status>().ok()?);
        let violated = status.details.iter().find(|detail| detail.compliant != "Compliant");
        Some(Self {
            is_answered: !stamp.awaits.keys().any(|name| stamp.is_unanswered(name, &status)),
            violated: violated.map(|detail| detail.template_meta.name.clone()),
        })
    }
}

impl Status {
    fn newest_event(&self, template: &str) -> &str {
        let detail = self.details.iter().find(|detail| detail.template_meta.name == template);
        detail.and_then(|it| it.history.first()).map_or("", |event| &event.event_name)
    }
}

/// By name, what decides the generation of each template's object on the spoke.
fn templates(replica: &Object) -> BTreeMap<String, Value> {
    let Ok(Spec { templates, remediation_action: action, .. }) = replica.spec() else {
        return BTreeMap::new();
    };
    let on_spoke = templates.into_iter().filter_map(|template| {
        let mut definition = template.object_definition;
        cache::unify_numbers(&mut definition);
        let metadata = definition.as_object_mut()?.remove("metadata")?;
        if let Some(spec) = definition.get_mut("spec").and_then(Value::as_object_mut) {
            let own = spec.get("remediationAction").and_then(Value::as_str).unwrap_or_default();
            if !action.is_empty() && !own.eq_ignore_ascii_case("informonly") {
                spec.insert("remediationAction".into(), action.clone().into());
            }
        }
        Some((metadata["name"].as_str()?.to_owned(), definition))
    });
    on_spoke.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::POLICY;

    /// A replica with the templates `a` and `b`, and the newest event of each.
    fn replica(action: &str, specs: [Value; 2], events: [&str; 2]) -> Object {
        let named = || ["a", "b"].into_iter();
        let templates = named().zip(specs).map(
            |(name, spec)| json!({"objectDefinition": {"metadata": {"name": name}, "spec": spec}}),
        );
        let details = named().zip(events).map(
            |(name, event)| json!({"templateMeta": {"name": name}, "history": [{"eventName": event}]}),
        );
        let mut replica = Object::blank(POLICY, "c", "n.p");
        let templates = Vec::from_iter(templates);
        replica.set("spec", &json!({"remediationAction": action, "policy-templates": templates}));
        replica.set("status", &json!({"details": Vec::from_iter(details)}));
        replica
    }

    fn awaited(live: Option<&Object>, wanted: &Object) -> Value {
        json!(Stamp::new("r", live, wanted, Timestamp::UNIX_EPOCH).awaits)
    }

    #[test]
    fn only_templates_that_change_on_the_spoke_are_awaited() {
        let specs = |x: u8| [json!({"x": x, "remediationAction": "inform"}), json!({"y": 1})];
        let live = replica("", specs(1), ["a.1", "b.1"]);
        assert_eq!(awaited(Some(&live), &replica("", specs(1), ["", ""])), json!({}));
        assert_eq!(awaited(Some(&live), &replica("", specs(2), ["", ""])), json!({"a": "a.1"}));
        assert_eq!(
            awaited(Some(&live), &replica("inform", specs(1), ["", ""])),
            json!({"b": "b.1"})
        );
        let both = json!({"a": "a.1", "b": "b.1"});
        assert_eq!(awaited(Some(&live), &replica("enforce", specs(1), ["", ""])), both);
        assert_eq!(awaited(None, &live), json!({"a": "", "b": ""}));
    }

    #[test]
    fn a_report_that_is_still_owed_is_owed_for_the_next_revision_too() {
        let specs = || [json!({"x": 1}), json!({"y": 1})];
        let stamp =
            json!({"revision": "q", "since": "2026-01-01T00:00:00Z", "awaits": {"a": "a.1"}});
        for (newest, expected) in
            [("a.1", json!({"a": "a.1"})), ("", json!({"a": ""})), ("a.2", json!({}))]
        {
            let mut live = replica("", specs(), [newest, "b.1"]);
            live.metadata.annotations.insert(STAMP, &stamp.to_string());
            assert_eq!(awaited(Some(&live), &replica("", specs(), ["", ""])), expected);
            assert_eq!(Progress::observe(&live).unwrap().is_answered, newest == "a.2");
        }
    }
}
