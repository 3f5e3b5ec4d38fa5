//! Tables of rollouts. The Applications go through the cache's transform, as live ones do.

use serde_json::{Value, json};
use strew_engine::Object;

use super::Phase::{Healthy, Pending, Progressing, Waiting};
use super::*;
use crate::APPLICATION;
use crate::application::live;

/// The time of every recorded transition.
const THEN: &str = "2026-01-01T10:00:00Z";
const NOW: &str = "2026-01-01T12:00:00Z";

const HEALTHY: &str = "sync: {status: Synced, revision: A}, health: {status: Healthy}";
const DEGRADED: &str = "sync: {status: Synced, revision: A}, health: {status: Degraded}";
const OUT_OF_SYNC: &str = "sync: {status: OutOfSync, revision: A}, health: {status: Healthy}";
const NEW_COMMIT: &str = "sync: {status: OutOfSync, revision: B}, health: {status: Healthy}";

fn yaml(text: &str) -> Value {
    go_yaml::from_slice(text.as_bytes()).unwrap()
}

/// An Application with these fields in its status. Its label `env` is its name up to a dash.
fn application(name: &str, status: &str) -> Object {
    let written = json!({
        "metadata": {"name": name, "labels": {"env": name.split('-').next()}},
        "spec": {"source": {"repoURL": "https://git.test/apps", "path": "app"}},
        "status": yaml(&format!("{{{status}}}")),
    });
    let mut application = Object::parse(APPLICATION, &written.to_string()).unwrap();
    (live::source(None).transform.unwrap().apply)(&mut application, None);
    application
}

fn recorded(name: &str, phase: Phase) -> ApplicationStatus {
    let (target_revisions, last_transition_time) = (vec!["A".into()], THEN.into());
    ApplicationStatus {
        application: name.into(),
        phase,
        target_revisions,
        last_transition_time,
        ..Default::default()
    }
}

/// Steps from the `env` that each selects, and perhaps more fields after a comma.
fn steps(written: &[&str]) -> Vec<Step> {
    let step = |text: &&str| {
        let (env, more) = text.split_once(',').unwrap_or((text, ""));
        let step =
            format!("{{matchExpressions: [{{key: env, operator: In, values: [{env}]}}], {more}}}");
        serde_json::from_value(yaml(&step)).unwrap()
    };
    written.iter().map(step).collect()
}

/// A status with a sync in this phase, which started and was seen at these hours.
fn with_sync(status: &str, phase: &str, started: u8, reconciled: u8) -> String {
    let [started, reconciled] =
        [started, reconciled].map(|hour| format!("'2026-01-01T{hour:02}:00:00Z'"));
    format!(
        "{status}, operationState: {{phase: {phase}, startedAt: {started}}}, reconciledAt: {reconciled}"
    )
}

#[test]
fn an_application_moves_through_its_phases() {
    let lagging =
        HEALTHY.replace("revision: A", "revision: A, comparedTo: {source: {repoURL: other}}");
    let invalid = format!("{OUT_OF_SYNC}, conditions: [type: InvalidSpecError]");
    // The recorded phase, the live status, and the next phase with a part of its message.
    let cases = [
        (None, OUT_OF_SYNC, Waiting, "No Application status found"),
        (None, HEALTHY, Healthy, "has synced, updating status to Healthy"),
        (Some(Waiting), DEGRADED, Progressing, "has synced, updating status to Progressing"),
        (Some(Waiting), &lagging, Waiting, ""),
        (Some(Pending), HEALTHY, Pending, ""),
        (Some(Pending), &with_sync(HEALTHY, "Succeeded", 9, 11), Pending, ""),
        (Some(Pending), &with_sync(HEALTHY, "Succeeded", 11, 10), Pending, ""),
        (
            Some(Pending),
            &with_sync(OUT_OF_SYNC, "Running", 11, 11),
            Progressing,
            "became Progressing",
        ),
        (
            Some(Pending),
            &with_sync(OUT_OF_SYNC, "Terminating", 11, 11),
            Progressing,
            "became Progressing",
        ),
        (
            Some(Pending),
            &with_sync(OUT_OF_SYNC, "Failed", 11, 11),
            Progressing,
            "completed a sync,",
        ),
        (
            Some(Pending),
            &with_sync(DEGRADED, "Succeeded", 11, 11),
            Progressing,
            "a sync successfully",
        ),
        (Some(Pending), &with_sync(HEALTHY, "Succeeded", 11, 11), Healthy, "became Healthy"),
        (Some(Pending), &invalid, Progressing, "has error and cannot sync"),
        (Some(Progressing), DEGRADED, Progressing, ""),
        (Some(Progressing), OUT_OF_SYNC, Progressing, ""),
        (Some(Progressing), HEALTHY, Healthy, "became Healthy"),
        (Some(Progressing), NEW_COMMIT, Waiting, "has pending changes,"),
        (Some(Healthy), DEGRADED, Healthy, ""),
        (Some(Healthy), NEW_COMMIT, Waiting, "has pending changes,"),
    ];
    for (before, live, after, message) in cases {
        let earlier = before.map(|phase| recorded("a", phase));
        let observed = Observed::new(&application("a", live), false).unwrap();
        let status = ApplicationStatus::advance(earlier.as_ref(), &observed, None, NOW);
        let time = if before == Some(after) { THEN } else { NOW };
        assert_eq!(
            (status.phase, &*status.last_transition_time),
            (after, time),
            "{before:?}, {live}"
        );
        assert!(status.message.contains(message), "{before:?}, {live}: {}", status.message);
        assert_eq!(ApplicationStatus::advance(Some(&status), &observed, None, "2027"), status);
    }
}

#[test]
fn a_changing_spec_makes_a_synced_application_wait() {
    for (live, message) in [(HEALTHY, "(spec differs)"), (NEW_COMMIT, "(revision and spec differ)")]
    {
        let observed = Observed::new(&application("a", live), true).unwrap();
        let status =
            ApplicationStatus::advance(Some(&recorded("a", Healthy)), &observed, None, NOW);
        assert!(status.phase == Waiting && status.message.contains(message), "{status:?}");
    }
}

#[test]
fn steps_open_in_order_and_within_their_limits() {
    struct Case {
        name: &'static str,
        steps: &'static [&'static str],
        /// Each one's name, recorded phase and live status. One with no status does not exist yet.
        applications: &'static [(&'static str, Phase, &'static str)],
        syncs: &'static [&'static str],
        current: Option<usize>,
    }
    let cases = [
        Case {
            name: "only the first step starts",
            steps: &["dev", "prod"],
            applications: &[
                ("dev-1", Waiting, OUT_OF_SYNC),
                ("dev-2", Waiting, OUT_OF_SYNC),
                ("prod", Waiting, OUT_OF_SYNC),
            ],
            syncs: &["dev-1", "dev-2"],
            current: Some(1),
        },
        Case {
            name: "a healthy step opens the next, past an empty one",
            steps: &["dev", "qa", "prod"],
            applications: &[("dev", Progressing, HEALTHY), ("prod", Waiting, OUT_OF_SYNC)],
            syncs: &["prod"],
            current: Some(3),
        },
        Case {
            name: "an unhealthy step holds the next",
            steps: &["dev", "prod"],
            applications: &[("dev", Progressing, DEGRADED), ("prod", Waiting, OUT_OF_SYNC)],
            syncs: &[],
            current: Some(1),
        },
        Case {
            name: "an Application that is yet to be created holds the next step",
            steps: &["dev", "prod"],
            applications: &[("dev", Waiting, ""), ("prod", Waiting, OUT_OF_SYNC)],
            syncs: &[],
            current: Some(2),
        },
        Case {
            name: "a commit that only a later step has seen waits",
            steps: &["dev", "prod"],
            applications: &[("dev", Healthy, HEALTHY), ("prod", Healthy, NEW_COMMIT)],
            syncs: &[],
            current: Some(2),
        },
        Case {
            name: "one that is updating counts against the limit",
            steps: &["dev, maxUpdate: 2"],
            applications: &[
                ("dev-1", Waiting, OUT_OF_SYNC),
                ("dev-2", Waiting, OUT_OF_SYNC),
                ("dev-3", Progressing, DEGRADED),
            ],
            syncs: &["dev-1"],
            current: Some(1),
        },
        Case {
            name: "a sync that never started is asked for again",
            steps: &["dev, maxUpdate: 1"],
            applications: &[("dev-1", Waiting, OUT_OF_SYNC), ("dev-2", Pending, OUT_OF_SYNC)],
            syncs: &["dev-2"],
            current: Some(1),
        },
        Case {
            name: "one that no step selects is never synced, and holds nothing",
            steps: &["dev"],
            applications: &[("dev", Healthy, HEALTHY), ("other", Waiting, OUT_OF_SYNC)],
            syncs: &[],
            current: None,
        },
    ];
    for case in cases {
        let all = case.applications.iter();
        let wanted: Vec<_> =
            all.clone().map(|(name, _, status)| application(name, status)).collect();
        let live = wanted.iter().zip(all.clone()).filter(|(_, (.., status))| !status.is_empty());
        let live: Vec<_> = live.map(|(it, _)| Observed::new(it, false).unwrap()).collect();
        let statuses: Vec<_> = all.map(|(name, phase, _)| recorded(name, *phase)).collect();

        let rollout =
            Rollout::advance(&Steps::new(&steps(case.steps), wanted.iter()), &statuses, &live, NOW);
        let syncs = case.syncs.iter().map(ToString::to_string).collect();
        assert_eq!((rollout.syncs, rollout.current), (syncs, case.current), "{}", case.name);
    }
}

#[test]
fn a_percentage_rounds_down_but_not_to_nothing() {
    let cases = [
        ("3", 3),
        ("0", 0),
        ("0%", 0),
        ("1%", 1),
        ("25%", 2),
        ("100%", 10),
        ("many", 1),
        ("null", usize::MAX),
    ];
    for (max_update, limit) in cases {
        assert_eq!(
            steps(&[&format!("dev, maxUpdate: {max_update}")])[0].limit(10),
            limit,
            "{max_update}"
        );
    }
}

#[test]
fn a_step_selects_by_all_of_its_expressions() {
    for (expressions, is_selected) in [
        ("", true),
        ("{key: env, operator: In, values: [qa, dev]}", true),
        ("{key: absent, operator: In, values: ['']}", false),
        ("{key: env, operator: NotIn, values: [dev]}", false),
        ("{key: absent, operator: NotIn, values: [dev]}", true),
        (
            "{key: env, operator: NotIn, values: [qa]}, {key: env, operator: In, values: [prod]}",
            false,
        ),
        ("{key: env, operator: Exists}", false),
    ] {
        let step =
            [serde_json::from_value(yaml(&format!("matchExpressions: [{expressions}]"))).unwrap()];
        let step = Steps::new(&step, [application("dev", "")].iter()).step_of("dev");
        assert_eq!(step.is_some(), is_selected, "{expressions}");
    }
}

#[test]
fn the_gravest_error_in_the_steps_is_reported() {
    let unknown =
        serde_json::from_value(yaml("matchExpressions: [{key: env, operator: Is}]")).unwrap();
    let cases = [
        (steps(&["dev", "prod"]), ""),
        (
            steps(&["qa", "dev", "uat, maxUpdate: x"]),
            "Steps [1 3] have no applications matching their criteria",
        ),
        (steps(&["qa", "dev, maxUpdate: x"]), "Step 2 has an invalid maxUpdate value: x"),
        (
            steps(&["dev, maxUpdate: x", "prod, maxUpdate: z"]),
            "Steps 1, 2 have invalid maxUpdate values: [x, z]",
        ),
        (
            steps(&["dev, maxUpdate: x", "dev"]),
            "Application 'dev' is selected by multiple steps: (1-2)",
        ),
        (
            steps(&["dev", "prod", "dev", "prod"]),
            "Applications 'dev', 'prod' are selected by multiple steps: [(1-3), (2-4)]",
        ),
        (
            [steps(&["dev", "dev"]), vec![unknown]].concat(),
            "Step 3 has invalid matchExpression operators: Is. Supported Operators are 'In' and 'NotIn'",
        ),
    ];
    let applications = ["dev", "prod"].map(|name| application(name, ""));
    for (steps, message) in cases {
        let error = ConfigError::of(&Steps::new(&steps, applications.iter()));
        assert_eq!(error.map(|error| error.to_string()).unwrap_or_default(), message);
    }
}

#[test]
fn a_status_that_does_not_parse_is_an_error() {
    for status in [
        "sync: Synced",
        "health: {status: 1}",
        "conditions: none",
        "operationState: {startedAt: 1}",
    ] {
        let error = Observed::new(&application("a", status), false).err().expect(status);
        assert!(
            error.message.starts_with("Application a is malformed: status"),
            "{}",
            error.message
        );
    }
}
