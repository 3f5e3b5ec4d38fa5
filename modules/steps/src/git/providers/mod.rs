//! Pull requests, as each provider's API has them.

mod azure;
mod bitbucket;
mod github;
mod gitlab;

use go_kargo::urls;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use strew_sdk::host::http::{Request, Response};
use strew_sdk::step::network::Manner;
use strew_sdk::{Error, Result, Value};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const MAX_PAGES: usize = 100;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Azure,
    Bitbucket,
    Gitea,
    GitHub,
    GitLab,
}

pub trait Forge {
    /// At least the open ones.
    fn between(&self, source: &str, target: &str) -> Result<Vec<PullRequest>>;
    fn open(&self, proposal: &Proposal) -> Result<PullRequest>;
    fn get(&self, number: u64) -> Result<PullRequest>;
    /// False if the open request is not ready for it.
    fn merge(&self, request: &PullRequest, method: Option<&str>) -> Result<bool>;
}

pub struct Proposal<'a> {
    pub source: &'a str,
    pub target: &'a str,
    pub title: &'a str,
    pub description: String,
    pub labels: Vec<String>,
}

pub struct PullRequest {
    pub number: u64,
    pub url: String,
    pub state: State,
    pub head: String,
    pub merge_commit: Option<String>,
    readiness: Readiness,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Open,
    Merged,
    Closed,
}

#[derive(Clone, Copy, PartialEq)]
enum Readiness {
    Ready,
    NotYet,
    /// A rule is in the way, which the token may be allowed to pass.
    Blocked,
    Conflicting,
}

/// One repository's part of its provider's API.
pub struct Api {
    provider: Provider,
    root: String,
    /// The repository's page.
    page: String,
    manner: Manner,
}

impl Api {
    pub fn new(repository: &str, provider: Option<Provider>, insecure: bool) -> Result<Self> {
        let url = urls::git(repository);
        let unusable =
            || Error::invalid("the repository's URL is not of a form that its provider has");
        let (scheme, rest) = url.split_once("://").ok_or_else(unusable)?;
        let (authority, path) = rest.split_once('/').ok_or_else(unusable)?;
        let host = authority.rsplit('@').next().unwrap_or_default();
        let provider = provider
            .or_else(|| Provider::at(host))
            .ok_or("the repository's host names no provider: set provider")?;
        let origin = format!("{}://{host}", if scheme == "http" { "http" } else { "https" });
        let root = match (provider, &path.split('/').collect::<Vec<_>>()[..]) {
            (Provider::GitHub, [_, _]) if host == "github.com" || host.ends_with(".ghe.com") => {
                format!("https://api.{host}/repos/{path}")
            }
            (Provider::GitHub, [_, _]) => format!("{origin}/api/v3/repos/{path}"),
            (Provider::Gitea, [_, _]) => format!("{origin}/api/v1/repos/{path}"),
            (Provider::GitLab, _) => format!("{origin}/api/v4/projects/{}", escaped(path)),
            (Provider::Bitbucket, [_, _]) if host == "bitbucket.org" => {
                format!("https://api.{host}/2.0/repositories/{path}")
            }
            (Provider::Bitbucket, [_, _]) => format!("{origin}/2.0/repositories/{path}"),
            (Provider::Azure, [project @ .., "_git", name]) => {
                format!("{origin}/{}/_apis/git/repositories/{name}", project.join("/"))
            }
            _ => return Err(unusable()),
        };
        let manner = Manner {
            insecure,
            as_repository: Some(repository.into()),
            timeout_milliseconds: 60_000,
            limit: 32 << 20,
            ..Manner::default()
        };
        Ok(Self { provider, root, page: format!("https://{host}/{path}"), manner })
    }

    pub fn forge(self) -> Box<dyn Forge> {
        match self.provider {
            Provider::Azure => Box::new(azure::Azure(self)),
            Provider::Bitbucket => Box::new(bitbucket::Bitbucket(self)),
            Provider::Gitea => Box::new(github::Gitea(self)),
            Provider::GitHub => Box::new(github::GitHub(self)),
            Provider::GitLab => Box::new(gitlab::GitLab(self)),
        }
    }

    pub fn commit_url(&self, commit: &str) -> String {
        let place = match self.provider {
            Provider::GitLab => "-/commit",
            Provider::Bitbucket => "commits",
            _ => "commit",
        };
        format!("{}/{place}/{commit}", self.page)
    }

    pub fn send(&self, method: &str, path: &str, body: Option<Value>) -> Result<Response> {
        let url = format!("{}{path}", self.root);
        let request = body.map_or_else(
            || Request::get(&url),
            |body| Request::post(&url, "application/json", body.to_string()),
        );
        Request { method: method.into(), ..request }
            .header("accept", "application/json")
            .call(&self.manner)
    }

    pub fn read<T: DeserializeOwned>(&self, reply: &Response) -> Result<T> {
        match reply.status {
            // Azure answers a bad token with 203 and a page to sign in on.
            200..=202 => json(reply),
            status => Err(Error::unavailable(format_args!(
                "{} replied {status}: {}",
                self.root,
                explanation(reply)
            ))),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.read(&self.send("GET", path, None)?)
    }

    pub fn ask<T: DeserializeOwned>(&self, method: &str, path: &str, body: Value) -> Result<T> {
        self.read(&self.send(method, path, Some(body))?)
    }

    /// A listing by `page=N`, whose links say whether there is more.
    fn pages<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for page in 1..=MAX_PAGES {
            let reply = self.send("GET", &format!("{path}&page={page}"), None)?;
            all.extend(self.read::<Vec<T>>(&reply)?);
            if !reply.header("link").is_some_and(|links| links.contains(r#"rel="next""#)) {
                return Ok(all);
            }
        }
        Err(Error::invalid(format_args!("a listing has more than {MAX_PAGES} pages")))
    }
}

impl Provider {
    fn at(host: &str) -> Option<Self> {
        Some(match host {
            "bitbucket.org" => Self::Bitbucket,
            _ if host == "dev.azure.com" || host.ends_with(".visualstudio.com") => Self::Azure,
            _ if host.contains("github") || host.ends_with(".ghe.com") => Self::GitHub,
            _ if host.contains("gitlab") => Self::GitLab,
            _ if host.contains("gitea") => Self::Gitea,
            _ => return None,
        })
    }
}

impl State {
    fn of(is_open: bool, is_merged: bool) -> Self {
        match (is_open, is_merged) {
            (_, true) => Self::Merged,
            (true, _) => Self::Open,
            _ => Self::Closed,
        }
    }
}

impl Readiness {
    fn given(is_ready: bool) -> Self {
        if is_ready { Self::Ready } else { Self::NotYet }
    }
}

/// Refuses a way to merge that the provider does not have.
fn known<'a>(method: Option<&'a str>, methods: &[&str]) -> Result<Option<&'a str>> {
    match method {
        Some(method) if !methods.contains(&method) => {
            Err(Error::invalid(format_args!("unsupported merge method {method:?}")))
        }
        method => Ok(method),
    }
}

/// An empty body is null. Azure DevOps may start its JSON with a byte order mark.
fn json<T: DeserializeOwned>(reply: &Response) -> Result<T> {
    let body = reply.body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&reply.body);
    Ok(serde_json::from_slice(if body.is_empty() { b"null" } else { body })?)
}

fn explanation(reply: &Response) -> String {
    let body: Value = json(reply).unwrap_or_default();
    let parts = [
        &body["message"],
        &body["error"]["message"],
        &body["errors"][0]["message"],
        &body["message"][0],
    ];
    parts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(": ")
}

fn escaped(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Keeps the slashes. Git allows no `..` in a name, and a server must not be sent one.
pub fn escaped_path(name: &str) -> String {
    escaped(name).replace("%2F", "/").replace("..", "%252E%252E")
}
