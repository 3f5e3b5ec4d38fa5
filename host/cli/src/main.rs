//! The `strew` command: flags, wiring and output.

mod apis;
mod arguments;
mod commands;
mod compare;
mod connect;
mod diagnostic;
mod engine;
mod escape;
mod finding;
mod fleet;
mod input;
mod logging;
mod login;
mod output;
mod parallel;
mod predict;
mod progress;
mod report;
mod serve;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: serve::Allocator = serve::Allocator;

fn main() -> ExitCode {
    arguments::parse().run().unwrap_or_else(|error| {
        diagnostic::Diagnostic::new(format!("{error:#}")).print();
        ExitCode::from(2)
    })
}
