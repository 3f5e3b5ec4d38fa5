//! Write strew modules in Rust.
//!
//! A module is a `cdylib` built for `wasm32-unknown-unknown`. It implements one trait and names
//! the implementation in one macro:
//!
//! | To make | Implement | Export with |
//! |---|---|---|
//! | parameter sets from a spec | [`Generator`] | [`generator!`] |
//! | documents from parameter sets | [`Template`] | [`template!`] |
//! | verdicts on objects | [`Transform`] | [`transform!`] |
//! | values from an expression | [`Expression`] | [`expression!`] |
//! | functions for templates | [`Functions`] | [`functions!`] |
//! | whether a rollout may go on | [`gate::Gate`] | [`gate!`] |
//! | a step of a Promotion | [`step::Step`] | [`step!`] |
//!
//! ```
//! use serde::Deserialize;
//! use strew_sdk::{Context, Generated, Generator, Result, Row, json};
//!
//! #[derive(Deserialize)]
//! struct Spec {
//!     count: u32,
//! }
//!
//! struct Shards;
//!
//! impl Generator for Shards {
//!     type Spec = Spec;
//!
//!     fn generate(spec: Spec, _: &Context) -> Result<Generated> {
//!         (0..spec.count).map(|shard| Row::new(&json!({"shard": shard}))).collect()
//!     }
//! }
//!
//! strew_sdk::generator!(Shards);
//! ```
//!
//! A module sees the world through the functions in [`host`], as far as its grants allow. Each call
//! gets a fresh instance, so nothing is remembered from one to the next.
//!
//! Its types are its own, and not generated from the contract, so a new version of that changes no
//! author's source.
//!
//! Its tests run natively, with a [`testing::FakeHost`] in strew's place.

#![warn(missing_docs)]

mod calls;
#[doc(hidden)]
pub mod contract;
mod error;
pub mod gate;
pub mod host;
mod parent;
pub mod parse;
mod row;
pub mod step;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;
mod transform;
mod worlds;

#[cfg(target_arch = "wasm32")]
use contract::imports;
#[cfg(not(target_arch = "wasm32"))]
use testing::imports;

pub use error::{Error, ErrorKind, Position, Result, ResultExt};
pub use go_labels::{Condition, LabelSelector, Requirement, Selector};
pub use parent::{Metadata, Parent, Target};
pub use row::{Dialect, DroppedRow, Generated, HubOptions, Row};
pub use serde_json::{Map, Value, json};
pub use transform::{Candidate, Review, Transform, Verdict};
pub use worlds::{Context, Expression, Functions, Generator, Template, arguments};
