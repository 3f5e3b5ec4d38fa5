//! Where `tracing` events go: a controller's log, or a command's remarks.

mod klog;
pub mod remarks;
pub mod traces;
mod zap;

use std::io;

use clap::ValueEnum;
use tracing::Level;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, Registry};

pub use self::klog::Klog;
pub use self::zap::Zap;
use crate::escape;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Json,
    #[value(alias = "console")]
    Text,
}

pub fn install(format: Format, level: Level) {
    let log = tracing_subscriber::registry().with(lines(format, SystemTime));
    log.with(traces::layer()).with(own_events(level)).init();
}

fn lines(
    format: Format,
    clock: impl FormatTime + Send + Sync + 'static,
) -> Box<dyn Layer<Registry> + Send + Sync> {
    let lines = tracing_subscriber::fmt::layer().with_writer(|| Escaping).with_target(false);
    let lines = lines.with_timer(clock);
    match format {
        Format::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        Format::Text => lines.boxed(),
    }
}

/// Standard error, with what could drive a terminal escaped. It is handed one whole event at a time.
struct Escaping;

impl io::Write for Escaping {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        // JSON's escapes keep a JSON line valid, and read as well in a line of text.
        io::stderr().write_all(escape::json(&String::from_utf8_lossy(event)).as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

/// Libraries' events are left out: at their finer levels they show requests, and so Secrets.
fn own_events(level: Level) -> Targets {
    Targets::new().with_target("strew", level).with_default(LevelFilter::OFF)
}

/// A level by its name, or by its number as zap and klog count.
pub fn level(text: &str) -> Result<Level, tracing::metadata::ParseLevelError> {
    match text.parse::<u8>() {
        Ok(0) => Ok(Level::INFO),
        Ok(_) => Ok(Level::DEBUG),
        Err(_) => text.parse(),
    }
}
