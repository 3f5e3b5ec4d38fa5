//! Tests of the `strew` binary, against real git servers and a real API server.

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
