//! What a preview has to say besides its changes: failures, and what it could not check.

use std::fmt::Display;

use strew_manifests::Error;
use strew_sources::git::redact_within;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub class: Class,
    pub cause: String,
    pub remedy: Option<String>,
    pub inputs: Inputs,
    /// Such as `Application argocd/web`.
    pub subject: String,
}

/// In the order in which they are reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// The change breaks it.
    Failed,
    /// strew cannot tell what it deploys.
    NotChecked,
    /// It fails without the change too.
    AlreadyFailing,
    /// It failed until the change, so what it has deployed is not known.
    Mended,
    Warning,
}

/// Whether the change touches what a finding's subject is made from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inputs {
    Changed,
    /// They are not known. Any changed file that nothing else accounts for may be one.
    Unknown,
    Unchanged,
}

impl Finding {
    pub fn new(class: Class, subject: impl Display, cause: impl Display, inputs: Inputs) -> Self {
        let cause = redact_within(cause.to_string().trim_end());
        Self { class, cause, remedy: None, inputs, subject: subject.to_string() }
    }

    pub fn warning(subject: impl Display, cause: impl Display) -> Self {
        Self::new(Class::Warning, subject, cause, Inputs::Unchanged)
    }

    pub fn not_checked(
        subject: impl Display,
        cause: impl Display,
        remedy: impl Display,
        inputs: Inputs,
    ) -> Self {
        Self {
            remedy: Some(remedy.to_string()),
            ..Self::new(Class::NotChecked, subject, cause, inputs)
        }
    }

    /// `class` is the one that it has if Argo CD would fail too.
    pub fn of(error: &Error, class: Class, subject: impl Display, inputs: Inputs) -> Self {
        match error {
            Error::Invalid(cause) => Self::new(class, subject, cause, inputs),
            Error::Unchecked { cause, remedy } => Self::not_checked(subject, cause, remedy, inputs),
        }
    }

    /// Cuts the cause of what was not checked into the source that it begins with, and the rest.
    pub fn place_and_reason(&self) -> (Option<&str>, &str) {
        match self.cause.split_once(": ").filter(|_| self.class == Class::NotChecked) {
            Some((place, reason)) => (Some(place), reason),
            None => (None, &self.cause),
        }
    }

    /// The exit code that it calls for.
    pub fn code(&self, is_strict: bool) -> u8 {
        match (self.class, self.inputs) {
            (Class::Failed, _) => 2,
            (Class::NotChecked, Inputs::Changed) if is_strict => 2,
            (_, Inputs::Changed) => 1,
            _ => 0,
        }
    }
}

impl From<bool> for Inputs {
    fn from(have_changed: bool) -> Self {
        if have_changed { Self::Changed } else { Self::Unchanged }
    }
}

impl Class {
    pub fn label(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::NotChecked => "not checked",
            Self::AlreadyFailing => "already failing",
            Self::Mended => "mended",
            Self::Warning => "warning",
        }
    }
}
