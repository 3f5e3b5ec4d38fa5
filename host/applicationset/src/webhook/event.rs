//! What a git server says has happened, once it has proved who it is.

use std::fmt;

use aws_lc_rs::{constant_time, hmac};
use base64::prelude::*;
use http::HeaderMap;
use serde_json::Value;

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Event {
    Push { url: String, revision: String, to_default_branch: bool },
    GitHubPull { api: String, owner: String, repository: String },
    GitLabPull { site: String, project: String },
    AzurePull { project: String, repository: String },
}

/// An empty one is not checked.
#[derive(Default)]
pub struct Secrets {
    pub github: String,
    pub gitlab: String,
    pub azure_username: String,
    pub azure_password: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("Unknown webhook event")]
    UnknownSender,
    #[error("Webhook processing failed: the signature, token or password is wrong")]
    Forged,
    #[error("Webhook processing failed: the body is not the event's JSON")]
    Malformed,
    #[error("Webhook processing failed: events of this type are not handled")]
    Unhandled,
}

impl Event {
    /// None for an event that is in order and changes nothing, such as a ping.
    pub fn parse(
        headers: &HeaderMap,
        body: &[u8],
        secrets: &Secrets,
    ) -> Result<Option<Self>, Refusal> {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let payload = |genuine: bool| match genuine {
            true => serde_json::from_slice(body).map(Payload).map_err(|_| Refusal::Malformed),
            false => Err(Refusal::Forged),
        };
        if let Some(event) = header("x-github-event") {
            let signature = header("x-hub-signature-256")
                .and_then(|text| hex::decode(text.strip_prefix("sha256=")?).ok());
            let key = hmac::Key::new(hmac::HMAC_SHA256, secrets.github.as_bytes());
            let signed =
                signature.is_some_and(|signature| hmac::verify(&key, body, &signature).is_ok());
            payload(secrets.github.is_empty() || signed)?.github(event)
        } else if header("x-gitlab-event").is_some() {
            payload(secrets.gitlab.is_empty() || equal(header("x-gitlab-token"), &secrets.gitlab))?
                .gitlab()
        } else if header("x-vss-activityid").is_some() {
            let pair = format!("{}:{}", secrets.azure_username, secrets.azure_password);
            payload(
                pair == ":"
                    || equal(
                        header("authorization"),
                        &format!("Basic {}", BASE64_STANDARD.encode(&pair)),
                    ),
            )?
            .azure()
        } else {
            Err(Refusal::UnknownSender)
        }
    }
}

fn equal(given: Option<&str>, secret: &str) -> bool {
    given.is_some_and(|given| {
        constant_time::verify_slices_are_equal(given.as_bytes(), secret.as_bytes()).is_ok()
    })
}

/// A few fields are picked from a body that has hundreds.
struct Payload(Value);

impl Payload {
    fn github(&self, event: &str) -> Result<Option<Event>, Refusal> {
        Ok(match (event, self.0["action"].as_str()) {
            ("push", _) => {
                Some(self.push("/repository/html_url", "/ref", "/repository/default_branch")?)
            }
            (
                "pull_request",
                Some("opened" | "closed" | "reopened" | "synchronize" | "labeled" | "unlabeled"),
            ) => Some(Event::GitHubPull {
                api: self.text("/repository/url")?,
                owner: self.text("/repository/owner/login")?,
                repository: self.text("/repository/name")?,
            }),
            ("pull_request" | "ping", _) => None,
            _ => return Err(Refusal::Unhandled),
        })
    }

    /// A system hook has the same bodies under another header.
    fn gitlab(&self) -> Result<Option<Event>, Refusal> {
        let kind = self.text("/object_kind").or_else(|_| self.text("/event_name"))?;
        Ok(match (&*kind, self.0["object_attributes"]["action"].as_str()) {
            ("push" | "tag_push", _) => {
                Some(self.push("/project/web_url", "/ref", "/project/default_branch")?)
            }
            ("merge_request", Some("open" | "close" | "reopen" | "update" | "merge")) => {
                Some(Event::GitLabPull {
                    site: self.text("/project/web_url")?,
                    project: self.0["object_attributes"]["target_project_id"].to_string(),
                })
            }
            _ => None,
        })
    }

    fn azure(&self) -> Result<Option<Event>, Refusal> {
        Ok(Some(match &*self.text("/eventType")? {
            "git.push" => self.push(
                "/resource/repository/remoteUrl",
                "/resource/refUpdates/0/name",
                "/resource/repository/defaultBranch",
            )?,
            "git.pullrequest.created" | "git.pullrequest.updated" | "git.pullrequest.merged" => {
                Event::AzurePull {
                    project: self.text("/resource/repository/project/name")?,
                    repository: self.text("/resource/repository/name")?,
                }
            }
            _ => return Err(Refusal::Unhandled),
        }))
    }

    fn push(&self, url: &str, reference: &str, default_branch: &str) -> Result<Event, Refusal> {
        let revision = short(&self.text(reference)?).to_owned();
        let to_default_branch =
            self.text(default_branch).is_ok_and(|branch| short(&branch) == revision);
        Ok(Event::Push { url: self.text(url)?, revision, to_default_branch })
    }

    /// Names and URLs are short, and the queue holds many events.
    fn text(&self, pointer: &str) -> Result<String, Refusal> {
        let text =
            self.0.pointer(pointer).and_then(Value::as_str).filter(|text| text.len() <= 2048);
        text.map(str::to_owned).ok_or(Refusal::Malformed)
    }
}

/// A branch or tag without its `refs/heads/` or `refs/tags/`.
pub fn short(reference: &str) -> &str {
    reference
        .strip_prefix("refs/")
        .and_then(|rest| rest.split_once('/'))
        .map_or(reference, |(_, name)| name)
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Push { url, revision, .. } => {
                write!(f, "a push to {revision:?} of {:?}", strew_sources::git::redact(url))
            }
            Self::GitHubPull { repository: name, .. }
            | Self::GitLabPull { project: name, .. }
            | Self::AzurePull { repository: name, .. } => {
                write!(f, "a pull request of {name:?}")
            }
        }
    }
}
