//! Staged rollouts: one state machine for every API that has waves.
//!
//! - A [`Strategy`] is what a parent's annotation asks for.
//! - An API says what it sees, as [`Wave`]s of [`Member`]s. It keeps those, and hands them each
//!   member's report, so that a report costs the same in a fleet of any size.
//! - The machine is a pure function from those, the last [`Record`] and the time to a [`Step`].
//! - [`Context::roll_out`](crate::Context::roll_out) stores the record on the parent and tells
//!   people. Only then does the API start the members that the step names.

mod driver;
mod gates;
mod machine;
mod outlook;
mod record;
#[cfg(test)]
mod simulation;
mod strategy;
#[cfg(test)]
mod tests;
mod wave;

pub use self::driver::{RolloutState, gathering_time};
pub use self::gates::{Answer, GateMemo, Gated, Inquiry};
pub use self::machine::{Observation, Step};
pub use self::record::{
    Phase, RECORD_ANNOTATION, Record, Request, WaveRecord, same_but_for_record,
};
pub use self::strategy::{ROLLOUT_ANNOTATION, Strategy};
pub use self::wave::{Member, MemberState, Wave};

use sha2::{Digest, Sha256};

/// A short name for a value, which no other value can be made to share.
pub fn fingerprint(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_vec(value).expect("the value is plain JSON");
    hex::encode(&Sha256::digest(json)[..8])
}
