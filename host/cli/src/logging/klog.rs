//! klog's flags, which the policy propagator takes.

use clap::Args;
use tracing::Level;

/// The propagator hands klog's lines to its own logger, so there too only the levels count.
#[derive(Args)]
pub struct Klog {
    /// Above 0, log at the debug level
    #[arg(short, long, value_name = "N", default_value_t = 0)]
    v: u8,

    /// The same for a list of FILE=N, whichever files it names
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = file_level)]
    vmodule: Vec<u8>,

    /// They choose files and headers that the propagator does not write either.
    #[arg(long = "log_dir", hide = true, action = clap::ArgAction::Append, aliases = [
        "log_file", "log_file_max_size", "log_backtrace_at", "stderrthreshold",
        "alsologtostderrthreshold",
    ])]
    destinations: Vec<String>,

    #[arg(long = "logtostderr", hide = true, aliases = [
        "alsologtostderr", "add_dir_header", "skip_headers", "skip_log_headers", "one_output",
        "legacy_stderr_threshold_behavior",
    ])]
    switches: Option<bool>,
}

impl Klog {
    pub fn raise(&self, level: Level) -> Level {
        let is_verbose = self.vmodule.iter().chain([&self.v]).any(|level| *level > 0);
        if is_verbose { level.max(Level::DEBUG) } else { level }
    }

    pub fn warn_of_moot_flags(&self) {
        if !self.destinations.is_empty() || self.switches.is_some() {
            tracing::warn!(
                "klog's flags for files and headers have no effect, as in the Go propagator: \
                 the log goes to standard error"
            );
        }
    }
}

fn file_level(text: &str) -> Result<u8, &'static str> {
    text.split_once('=').and_then(|(_, level)| level.parse().ok()).ok_or("expected FILE=N")
}
