//! The annotations by which a Stage names gates.

use std::time::Duration;

use serde_json::Value;
use strew_sandbox::Error;

use super::{Stage, parse_duration};
use crate::Result;

/// On a Stage: the names of its gates, as a YAML list or with commas between them.
pub const GATES: &str = "strew.dev/gates";
/// On a Stage: for how long its gates watch new Freight.
const VERIFICATION_TIME: &str = "strew.dev/verify-for";
const DEFAULT_VERIFICATION_TIME: Duration = Duration::from_secs(30);

impl Stage {
    /// One that cannot be read is an error: taken for none, it would let every Promotion through.
    pub(crate) fn gates(&self) -> Result<Vec<String>> {
        let Some(text) = self.annotation(GATES) else { return Ok(Vec::new()) };
        let refusal = || {
            Error::invalid(format_args!(
                "{GATES} must list gates' names, as in `a, b`, not {text:?}"
            ))
        };
        let names: Vec<String> = match go_yaml::from_slice(text.as_bytes())
            .map_err(|_| refusal())?
        {
            Value::Null => Vec::new(),
            Value::String(names) => names.split(',').map(|name| name.trim().to_owned()).collect(),
            list => serde_json::from_value(list).map_err(|_| refusal())?,
        };
        if !names.iter().all(|name| go_labels::is_subdomain(name)) {
            return Err(refusal());
        } else if self.is_control_flow() && !names.is_empty() {
            return Err(Error::invalid(format_args!(
                "{GATES}: a Stage without steps asks no gates"
            )));
        }
        Ok(names)
    }

    pub(crate) fn verification_time(&self) -> Result<Duration> {
        self.annotation(VERIFICATION_TIME).map_or(Ok(DEFAULT_VERIFICATION_TIME), |text| {
            parse_duration(text.trim())
                .map_err(|error| Error::invalid(error).context(VERIFICATION_TIME))
        })
    }
}
