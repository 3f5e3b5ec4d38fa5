//! A promotion step that posts a message to a chat's incoming webhook.
//!
//! ```yaml
//! - uses: notify
//!   if: ${{ always() }}
//!   retry: {errorThreshold: 3}
//!   config:
//!     url: ${{ secret("chat").url }}
//!     text: ${{ success() ? "is live" : "failed" }}
//! ```

use serde::Deserialize;
use strew_sdk::host::http::Request;
use strew_sdk::step::network::Manner;
use strew_sdk::step::{Outcome, Step, StepContext};
use strew_sdk::{Error, Result, json};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    url: String,
    text: String,
}

struct Notify;

impl Step for Notify {
    type Config = Config;

    fn perform(config: Config, context: &StepContext) -> Result<Outcome> {
        // After a restart the steps run again, and nobody wants the message twice.
        if context.previous_output != "null" {
            return Ok(Outcome::skipped());
        }
        let text = format!("{}/{}: {}", context.project, context.stage, config.text);
        match message(&config.url, &text).call(&Manner::default())?.status {
            200..300 => Outcome::succeeded().with_output(&json!({"sent": text})),
            status @ (429 | 500..) => {
                Err(Error::unavailable(format_args!("the chat replied {status}")))
            }
            status => {
                Ok(Outcome::failed(format_args!("the chat refused the message with {status}")))
            }
        }
    }
}

fn message(url: &str, text: &str) -> Request {
    Request::post(url, "application/json", json!({"text": text}).to_string())
}

strew_sdk::step!(Notify);

#[cfg(test)]
mod tests {
    use strew_sdk::step::Status;
    use strew_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn a_refusal_fails_the_step_and_an_outage_is_retried() {
        let url = "https://hooks.slack.com/services/x";
        let reply = |status| {
            let host = FakeHost::new().with_reply(&message(url, "demo/test: is live"), status, "");
            host.perform::<Notify>(json!({"url": url, "text": "is live"}))
                .map(|outcome| outcome.status)
                .ok()
        };
        assert_eq!(
            [200, 403, 503].map(reply),
            [Some(Status::Succeeded), Some(Status::Failed), None]
        );
    }
}
