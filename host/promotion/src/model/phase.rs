//! The lifecycles of Promotions, steps and verifications, and the states of health.
//!
//! Kargo's CRDs allow any text in these fields. A word that strew does not know is kept as it is,
//! so that a status which a later Kargo wrote can still be read, and is written back unchanged.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Declares enums that are stored as the names of their variants.
macro_rules! open_enums {
    ($($(#[$outer:meta])* pub enum $name:ident { $($(#[$inner:meta])* $variant:ident),* $(,)? })*) => {$(
        $(#[$outer])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(from = "String", into = "String")]
        pub enum $name {
            /// Nothing has been stored yet.
            #[default]
            Unset,
            $($(#[$inner])* $variant,)*
            /// A word that strew does not know.
            Other(String),
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                match text.as_str() {
                    "" => Self::Unset,
                    $(stringify!($variant) => Self::$variant,)*
                    _ => Self::Other(text),
                }
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(match self {
                    Self::Unset => "",
                    $(Self::$variant => stringify!($variant),)*
                    Self::Other(text) => text,
                })
            }
        }
    )*};
}

open_enums! {
    /// Where a Promotion is in its life.
    pub enum PromotionPhase {
        /// It waits for its Stage to make it the current one.
        Pending,
        Running,
        Succeeded,
        /// A step ran, and its answer was no.
        Failed,
        /// A step could not be carried out.
        Errored,
        Aborted,
    }

    /// How a step stands after its latest attempt. One that has failed may yet be tried again.
    pub enum StepStatus { Running, Succeeded, Skipped, Failed, Errored, Aborted }

    /// Where a verification, or its AnalysisRun, is in its life.
    pub enum VerificationPhase { Pending, Running, Successful, Failed, Error, Aborted, Inconclusive }

    /// The health of a Stage, or of one of its Applications.
    pub enum HealthState { Healthy, NotApplicable, Progressing, Unknown, Unhealthy }
}

impl PromotionPhase {
    /// Whether the Promotion has ended. As in Kargo, an unknown phase is not an end.
    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Errored | Self::Aborted)
    }

    /// The same phase, except that a Promotion which has none yet is pending.
    pub fn or_pending(&self) -> Self {
        if *self == Self::Unset { Self::Pending } else { self.clone() }
    }
}

impl VerificationPhase {
    /// Whether the verification has ended. As in Kargo, an unknown phase is not an end.
    pub fn is_terminal(&self) -> bool {
        matches!(
            self,
            Self::Successful | Self::Failed | Self::Error | Self::Aborted | Self::Inconclusive
        )
    }
}

impl HealthState {
    /// Ranks the states, so that the worst of several has the highest number.
    pub fn severity(&self) -> u8 {
        match self {
            Self::Healthy => 0,
            Self::NotApplicable => 1,
            Self::Progressing => 2,
            Self::Unknown | Self::Unset | Self::Other(_) => 3,
            Self::Unhealthy => 4,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::model::StageStatus;

    #[test]
    fn words_that_strew_does_not_know_are_written_back_as_they_were() {
        let run = json!({"namespace": "shop", "name": "run", "phase": "Paused"});
        let stored = json!({
            "health": {"status": "Recovering"},
            "freightHistory": [{"verificationHistory": [{"phase": "Paused", "analysisRun": run}]}],
            "lastPromotion": {
                "status": {"phase": "Superseded", "stepExecutionMetadata": [{"status": "Deferred"}]},
            },
        });
        let status: StageStatus = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(json!(status), stored);
    }
}
