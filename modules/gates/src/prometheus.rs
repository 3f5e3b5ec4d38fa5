//! The `prometheus` gate: a condition on a query's result.
//!
//! A gate has no memory, so it counts failed measurements by asking for all since the wave began.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use strew_conditions::Language;
use strew_sdk::gate::{Decision, Phase, Wave};
use strew_sdk::host::clock;
use strew_sdk::host::http::{Request, Response};
use strew_sdk::{Error, Result, ResultExt, json, parse};

use crate::{Span, fill, log_in};

/// Prometheus refuses a range of more than 11,000 points.
const MOST_MEASUREMENTS: u32 = 10_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    address: String,
    query: String,
    condition: String,
    #[serde(default)]
    interval: Span,
    #[serde(default)]
    failure_limit: usize,
    secret: Option<String>,
}

#[derive(Deserialize)]
struct Reply {
    data: Option<Data>,
    error: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "resultType", content = "result", rename_all = "lowercase")]
enum Data {
    Scalar(Sample),
    Vector(Vec<Series>),
    Matrix(Vec<Series>),
}

#[derive(Deserialize)]
struct Series {
    value: Option<Sample>,
    #[serde(default)]
    values: Vec<Sample>,
}

/// A time in seconds, and a number as text.
type Sample = (f64, String);

pub fn check(config: Config, wave: &Wave) -> Result<Decision> {
    let (language, Span(interval), now) = (Language::new()?, config.interval, clock::now());
    let condition = language.compile(&config.condition).context("condition")?;
    let holds = |result: &Vec<f64>| {
        condition.holds(&language.variables([("result", json!(result))])).context("condition")
    };
    let clusters = Vec::from_iter(wave.clusters.iter().map(|it| as_pattern(&it.name))).join("|");
    let query = fill(&config.query, wave, as_string, &clusters).context("query")?;
    let within = log_in(config.secret.as_deref(), &config.address)?;
    let ask = |path: &str, fields: &[(&str, String)]| {
        let url = format!("{}/api/v1/{path}", config.address.trim_end_matches('/'));
        let form = form_urlencoded::Serializer::new(String::new())
            .append_pair("query", &query)
            .extend_pairs(fields)
            .finish();
        measurements(
            &within(Request::post(&url, "application/x-www-form-urlencoded", form)).send()?,
        )
    };

    let mut failed = Vec::new();
    if wave.phase == Phase::During && wave.since < now {
        let start =
            wave.since.max(now.checked_sub(interval * MOST_MEASUREMENTS).unwrap_or(UNIX_EPOCH));
        let step = interval.max(Duration::from_secs(1)).as_secs_f64().to_string();
        for result in
            ask("query_range", &[("start", seconds(start)), ("end", seconds(now)), ("step", step)])?
        {
            failed.extend((!holds(&result)?).then_some(result));
        }
    }
    let untrue = |result: &Vec<f64>| format!("{} is false of {result:?}", config.condition);
    let decision = match (failed.last(), ask("query", &[])?.pop()) {
        (Some(last), _) if failed.len() > config.failure_limit => Decision::fail(format_args!(
            "{}, and {} measurements have failed",
            untrue(last),
            failed.len()
        )),
        (_, None) => Decision::wait("the query gives no result"),
        (_, Some(current)) if holds(&current)? => Decision::open(),
        // The next measurement counts it, and no wave ends meanwhile.
        (_, Some(current)) => Decision::wait(untrue(&current)),
    };
    Ok(decision.recheck_in(interval))
}

/// The values at each time that has any, oldest first. NaN, as of a rate without traffic, is none.
fn measurements(response: &Response) -> Result<Vec<Vec<f64>>> {
    let samples = match parse::json(&response.body) {
        Ok(Reply { data: Some(Data::Scalar(sample)), .. }) => vec![sample],
        Ok(Reply { data: Some(Data::Vector(all) | Data::Matrix(all)), .. }) => all
            .into_iter()
            .flat_map(|series| series.values.into_iter().chain(series.value))
            .collect(),
        Ok(Reply { error: Some(error), .. }) => {
            return Err(Error::invalid(error)).context("Prometheus refused the query");
        }
        _ => {
            return Err(Error::unavailable(format_args!(
                "the server replied {}, and with no result of Prometheus's",
                response.status
            )));
        }
    };
    let mut by_time = BTreeMap::<_, Vec<_>>::new();
    for (time, text) in samples {
        let value: f64 = text.parse()?;
        if !value.is_nan() {
            // JSON has no infinity.
            by_time.entry((time * 1e3) as i64).or_default().push(value.clamp(f64::MIN, f64::MAX));
        }
    }
    Ok(by_time.into_values().collect())
}

fn seconds(time: SystemTime) -> String {
    format!("{:.3}", time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64())
}

/// Text for a string of PromQL's, within either kind of quotes.
fn as_string(text: &str) -> String {
    escaped(text, |letter| format!("\\U{letter:08x}"))
}

/// The same, for a string that is a regular expression.
fn as_pattern(text: &str) -> String {
    escaped(text, |letter| format!("\\\\x{{{letter:x}}}"))
}

fn escaped(text: &str, escape: fn(u32) -> String) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    text.chars().map(|it| if is_plain(it) { it.into() } else { escape(it.into()) }).collect()
}
