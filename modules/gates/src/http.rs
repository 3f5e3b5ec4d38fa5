//! The `http` gate: a condition on a server's reply.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use strew_conditions::Language;
use strew_sdk::gate::{Decision, Phase, Wave};
use strew_sdk::host::http::{Request, Response};
use strew_sdk::{Error, Result, ResultExt, Value, parse};

use crate::{Span, fill, log_in};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    url: String,
    condition: String,
    #[serde(default)]
    interval: Span,
    secret: Option<String>,
}

pub fn check(config: Config, wave: &Wave) -> Result<Decision> {
    let language = Language::new()?;
    let condition = language.compile(&config.condition).context("condition")?;
    let escape = |text: &str| utf8_percent_encode(text, RESERVED).to_string();
    let clusters = Vec::from_iter(wave.clusters.iter().map(|it| escape(&it.name))).join(",");
    let url = fill(&config.url, wave, escape, &clusters).context("url")?;
    let request = log_in(config.secret.as_deref(), &url)?(Request::get(&url));
    let Response { status, headers, body } = request.send()?;
    // A login that has expired says nothing of the revision.
    if matches!(status, 401 | 403) {
        return Err(Error::unavailable(format_args!(
            "the server replied {status}: check the login"
        )));
    }
    let body = parse::json(&body).unwrap_or_else(|_| String::from_utf8_lossy(&body).into());
    let values =
        [("status", status.into()), ("headers", Value::from_iter(headers)), ("body", body)];
    let reason = format!("{} is false of a reply with status {status}", config.condition);
    let decision = match condition.holds(&language.variables(values)).context("condition")? {
        true => Decision::open(),
        false if wave.phase == Phase::Before => Decision::wait(reason),
        false => Decision::fail(reason),
    };
    Ok(decision.recheck_in(config.interval.0))
}
