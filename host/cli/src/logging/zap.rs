//! controller-runtime's logging flags, which the CD pipeline operator takes.

use std::backtrace::Backtrace;
use std::fmt;

use clap::{Args, ValueEnum};
use jiff::Timestamp;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::FormatTime;
use tracing_subscriber::layer::Context;
use tracing_subscriber::{Layer, prelude::*};

use super::{Format, level, lines, own_events};

#[derive(Args)]
pub struct Zap {
    /// Unless other flags say otherwise: if true, log at the debug level; if false, as JSON
    #[arg(long)]
    zap_devel: Option<bool>,

    /// One of debug, info, warn and error, or a number, of which 0 is info [default: info]
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    zap_log_level: Option<Level>,

    /// How each line of the log is written [default: console]
    #[arg(long)]
    zap_encoder: Option<Format>,

    /// Follow each line of this level and above with a stack trace
    #[arg(long, default_value = "panic")]
    zap_stacktrace_level: Traced,

    /// How each line's time is written
    #[arg(long, default_value = "rfc3339")]
    zap_time_encoding: Clock,
}

#[derive(Clone, Copy, ValueEnum)]
enum Traced {
    Info,
    Error,
    Panic,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "lower")]
enum Clock {
    Epoch,
    Millis,
    Nanos,
    Iso8601,
    Rfc3339,
    Rfc3339Nano,
}

struct StackTraces(Format, Level);

impl Zap {
    pub fn install(&self) {
        let (format, level) = match self.zap_devel {
            None => (Format::Text, Level::INFO),
            Some(true) => (Format::Text, Level::DEBUG),
            Some(false) => (Format::Json, Level::INFO),
        };
        let format = self.zap_encoder.unwrap_or(format);
        let traces = match self.zap_stacktrace_level {
            Traced::Info => Some(StackTraces(format, Level::INFO)),
            Traced::Error => Some(StackTraces(format, Level::ERROR)),
            Traced::Panic => None,
        };
        let log = tracing_subscriber::registry().with(lines(format, self.zap_time_encoding));
        let log = log.with(traces).with(super::traces::layer());
        log.with(own_events(self.zap_log_level.unwrap_or(level))).init();
    }
}

impl FormatTime for Clock {
    fn format_time(&self, out: &mut Writer) -> fmt::Result {
        let now = Timestamp::now();
        match self {
            Self::Epoch => write!(out, "{}", now.as_duration().as_secs_f64()),
            Self::Millis => write!(out, "{}", now.as_duration().as_millis_f64()),
            Self::Nanos => write!(out, "{}", now.as_nanosecond()),
            Self::Iso8601 => write!(out, "{now:.3}"),
            Self::Rfc3339 => write!(out, "{now:.0}"),
            Self::Rfc3339Nano => write!(out, "{now}"),
        }
    }
}

impl<S: Subscriber> Layer<S> for StackTraces {
    fn on_event(&self, event: &Event, _: Context<S>) {
        if *event.metadata().level() <= self.1 {
            let trace = Backtrace::force_capture().to_string();
            match self.0 {
                Format::Json => eprintln!("{}", serde_json::json!({"stacktrace": trace})),
                Format::Text => eprint!("{trace}"),
            }
        }
    }
}
