//! The annotation `strew.dev/rollout`.

use std::collections::HashSet;
use std::fmt::Display;

use go_labels::Selector;
use jiff::SignedDuration;
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;
use strew_sandbox::Error;

use super::Wave;
use crate::{Object, pointer_step};

/// On a parent: its [`Strategy`], as YAML.
pub const ROLLOUT_ANNOTATION: &str = "strew.dev/rollout";

/// A report on the old revision may arrive after the new one is written, and must not pass a wave.
const DEFAULT_SOAK: SignedDuration = SignedDuration::from_secs(30);
const LONGEST_SPAN: SignedDuration = SignedDuration::from_hours(24 * 366);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Strategy {
    pub waves: Option<Vec<DeclaredWave>>,
    pub max_concurrency: Option<Amount>,
    min_success_time: Option<Span>,
    progress_deadline: Option<Span>,
    pub(super) max_failures: Amount,
    ignore: Option<Clusters>,
    approve: Vec<WaveName>,
    pub(super) gates: Vec<String>,
    pub(super) on_failure: OnFailure,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeclaredWave {
    pub name: String,
    #[serde(deserialize_with = "go_labels::strict")]
    pub clusters: Selector,
}

#[derive(Deserialize)]
struct Clusters(#[serde(deserialize_with = "go_labels::strict")] Selector);

/// A number of a wave's members, or a share of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Amount {
    Count(usize),
    Percent(usize),
}

#[derive(Clone, Copy)]
struct Span(SignedDuration);

/// A wave's name, or its number from 1.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a wave's name or number")]
enum WaveName {
    Number(usize),
    Name(String),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum OnFailure {
    #[default]
    Halt,
    Rollback,
}

impl Strategy {
    /// The wave of the members that no other wave selects.
    pub const REST: &str = "rest";

    /// None if the parent's changes are not staged.
    pub fn of(parent: &Object) -> Result<Option<Self>, Error> {
        parent.annotation(ROLLOUT_ANNOTATION).map(Self::parse).transpose()
    }

    pub(super) fn parse(yaml: &str) -> Result<Self, Error> {
        let documents: Result<Vec<_>, _> = go_yaml::documents(yaml.as_bytes()).collect();
        let mut documents = documents.map_err(Self::refusal)?;
        let strategy: Self = match (documents.pop(), documents.is_empty()) {
            (None, _) => Self::default(),
            (Some(only), true) => {
                serde_path_to_error::deserialize(only.value).map_err(Self::refusal)?
            }
            (Some(_), false) => return Err(Self::refusal("it holds more than one document")),
        };
        let mut names = HashSet::from([Self::REST]);
        let mut waves = strategy.waves.iter().flatten();
        if let Some(wave) = waves.find(|it| it.name.is_empty() || !names.insert(&it.name)) {
            return Err(Self::refusal(format_args!(
                "waves: each needs a name of its own, other than {:?}, and {:?} is none",
                Self::REST,
                wave.name
            )));
        }
        if matches!(strategy.max_concurrency, Some(Amount::Count(0) | Amount::Percent(0))) {
            return Err(Self::refusal("maxConcurrency: with 0, no cluster would be updated"));
        }
        if strategy.deadline().is_some_and(|deadline| deadline.is_zero()) {
            return Err(Self::refusal("progressDeadline: with 0, every cluster would fail"));
        }
        Ok(strategy)
    }

    /// A fault in the annotation, which points at it.
    pub fn refusal(cause: impl Display) -> Error {
        Error::invalid(format_args!("{ROLLOUT_ANNOTATION}: {cause}"))
            .at(format_args!("/metadata/annotations{}", pointer_step(ROLLOUT_ANNOTATION)))
    }

    /// A misspelt name would let its wave go without the approval.
    pub fn check_approvals(&self, waves: &[Wave]) -> Result<(), Error> {
        let is_known = |name: &&WaveName| waves.iter().enumerate().any(|(at, it)| name.is(at, it));
        let unknown = match self.approve.iter().find(|name| !is_known(name)) {
            Some(WaveName::Name(name)) => format!("{name:?}"),
            Some(WaveName::Number(number)) => number.to_string(),
            None => return Ok(()),
        };
        let known = Vec::from_iter(waves.iter().map(|wave| &*wave.name)).join(", ");
        Err(Self::refusal(format_args!("approve: there is no wave {unknown}, only {known}")))
    }

    /// Whether a member with these labels is updated, but never waited for.
    pub fn ignores<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.ignore.as_ref().is_some_and(|Clusters(selector)| selector.matches(label))
    }

    /// Whether anything in it selects by labels.
    pub fn reads_labels(&self) -> bool {
        self.ignore.is_some() || self.waves.is_some()
    }

    /// How many members of a wave of this size may be updating at once.
    pub fn concurrency(&self, size: usize) -> usize {
        self.max_concurrency.map_or(usize::MAX, |amount| amount.of(size).max(1))
    }

    pub(super) fn needs_approval(&self, index: usize, wave: &Wave) -> bool {
        self.approve.iter().any(|name| name.is(index, wave))
    }

    pub(super) fn soak(&self) -> SignedDuration {
        self.min_success_time.map_or(DEFAULT_SOAK, |Span(soak)| soak)
    }

    pub(super) fn deadline(&self) -> Option<SignedDuration> {
        self.progress_deadline.map(|Span(deadline)| deadline)
    }
}

impl WaveName {
    fn is(&self, index: usize, wave: &Wave) -> bool {
        match self {
            Self::Number(number) => *number == index + 1,
            Self::Name(name) => *name == wave.name,
        }
    }
}

impl Amount {
    /// A share is rounded down.
    pub(super) fn of(self, size: usize) -> usize {
        match self {
            Self::Count(count) => count,
            Self::Percent(percent) => size * percent / 100,
        }
    }
}

impl Default for Amount {
    fn default() -> Self {
        Self::Count(0)
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Value::deserialize(deserializer)?;
        let text = written.as_str().map_or_else(|| written.to_string(), str::to_owned);
        let amount = match text.strip_suffix('%') {
            Some(share) => share.parse().ok().filter(|share| *share <= 100).map(Self::Percent),
            None => text.parse().ok().map(Self::Count),
        };
        amount.ok_or_else(|| {
            de::Error::custom(format_args!("{written} is no count, or share from 0% to 100%"))
        })
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Value::deserialize(deserializer)?;
        let text = written.as_str().map_or_else(|| written.to_string(), str::to_owned);
        let parsed = go_time::Duration::parse(text.as_bytes());
        let span = parsed.ok().map(|go_time::Duration(nanos)| SignedDuration::from_nanos(nanos));
        span.filter(|span| !span.is_negative() && *span <= LONGEST_SPAN).map(Self).ok_or_else(
            || {
                de::Error::custom(format_args!(
                    "{written} is no length of time up to a year, such as 30s or 1h30m"
                ))
            },
        )
    }
}
