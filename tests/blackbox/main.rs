//! Tests of the `strew` binary, against real git servers and a real API server.

// Its `#[test]` takes the place of the usual one.
#[macro_use]
extern crate strew_test_attribute;

mod chart;
mod docs;
mod guards;
mod manifests;
mod modules;
mod pipeline;
mod policy;
mod preview;
mod promotion;
mod provision;
mod render;
mod rollouts;
mod run;
mod survival;
