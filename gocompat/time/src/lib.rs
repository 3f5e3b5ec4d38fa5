//! Times, durations and layouts as Go's `time` package treats them, error texts included.
//!
//! ```
//! use go_time::{Duration, Location, Time};
//!
//! let time = Time::parse(b"2006-01-02", b"2024-02-28", &Location::Utc)?;
//! let later = time.plus(Duration::parse(b"36h")?);
//! assert_eq!(later.format(b"Mon Jan _2 3PM"), b"Thu Feb 29 12PM");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! There is no clock here, and no zone database: the local zone is UTC, and a caller that knows a
//! zone's offset passes it as [`Location::Fixed`]. Arithmetic overflows as Go's does.

mod calendar;
mod duration;
mod format;
mod layout;
mod marshal;
mod parse;
mod text;
mod time;

pub use calendar::{Civil, MONTHS, WEEKDAYS};
pub use duration::{Duration, DurationError};
pub use marshal::MarshalError;
pub use parse::ParseError;
pub use time::{Location, Time};

/// Go's layout of that name.
pub const RFC3339: &[u8] = b"2006-01-02T15:04:05Z07:00";
/// Go's `RFC3339Nano`.
pub const RFC3339_NANO: &[u8] = b"2006-01-02T15:04:05.999999999Z07:00";
