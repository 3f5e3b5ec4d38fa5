//! Tests of the `strew` binary, against real git servers and a real API server.

mod pipeline;
mod policy;
mod provision;
mod render;
mod run;
