//! What a gate is asked, and what it answers.

use super::{Parent, Target};

model! {
    pub struct GateRequest {
        pub parent: Parent,
        pub built_in: String,
        pub config: String,
        pub phase: GatePhase,
        pub revision: String,
        pub wave: String,
        pub clusters: Vec<Target>,
        /// When the phase began, in nanoseconds since the Unix epoch.
        pub since: i64,
    }

    #[derive(Copy, Default)]
    #[serde(rename_all = "lowercase")]
    pub enum GatePhase {
        #[default]
        Before,
        During,
    }

    pub struct GateDecision {
        pub state: GateState,
        pub reason: String,
        pub recheck_seconds: Option<u32>,
    }

    #[derive(Copy, PartialOrd, Ord)]
    #[serde(rename_all = "lowercase")]
    pub enum GateState {
        Open,
        Wait,
        Fail,
    }
}
