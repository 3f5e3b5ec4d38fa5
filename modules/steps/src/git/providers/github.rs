//! GitHub, and Gitea, whose API follows it.

use serde::Deserialize;
use strew_sdk::{Error, Result, Value, json};

use super::{Api, Forge, Proposal, PullRequest, Readiness, State, escaped, explanation, known};

pub struct GitHub(pub Api);
pub struct Gitea(pub Api);

#[derive(Deserialize)]
struct Pull {
    number: u64,
    html_url: String,
    state: String,
    head: End,
    base: End,
    merged_at: Option<String>,
    merge_commit_sha: Option<String>,
    #[serde(default)]
    draft: bool,
    mergeable: Option<bool>,
    mergeable_state: Option<String>,
}

#[derive(Deserialize)]
struct End {
    r#ref: String,
    sha: String,
}

#[derive(Deserialize)]
struct Label {
    id: u64,
    name: String,
}

impl Forge for GitHub {
    fn between(&self, source: &str, target: &str) -> Result<Vec<PullRequest>> {
        listed(&self.0, &format!("per_page=100&base={}", escaped(target)), source, target)
    }

    fn open(&self, proposal: &Proposal) -> Result<PullRequest> {
        let mut body = body(proposal);
        body["maintainer_can_modify"] = false.into();
        let pull: Pull = self.0.ask("POST", "/pulls", body)?;
        if !proposal.labels.is_empty() {
            self.0.ask::<Value>(
                "POST",
                &format!("/issues/{}/labels", pull.number),
                json!({"labels": proposal.labels}),
            )?;
        }
        Ok(pull.into())
    }

    fn get(&self, number: u64) -> Result<PullRequest> {
        self.0.get::<Pull>(&format!("/pulls/{number}")).map(Into::into)
    }

    fn merge(&self, request: &PullRequest, method: Option<&str>) -> Result<bool> {
        match request.readiness {
            Readiness::NotYet => return Ok(false),
            Readiness::Conflicting => return Err("it has conflicts and cannot be merged".into()),
            Readiness::Ready | Readiness::Blocked => {}
        }
        let body = method.map_or(json!({}), |method| json!({"merge_method": method}));
        let reply = self.0.send("PUT", &format!("/pulls/{}/merge", request.number), Some(body))?;
        let says = |words| explanation(&reply).contains(words);
        let may_pass = says("Base branch was modified")
            || says("not mergeable")
            || request.readiness == Readiness::Blocked;
        if reply.status == 405 && may_pass && !says("not allowed") {
            return Ok(false);
        }
        self.0.read::<Value>(&reply).map(|_| true)
    }
}

impl Forge for Gitea {
    fn between(&self, source: &str, target: &str) -> Result<Vec<PullRequest>> {
        listed(&self.0, "limit=50", source, target)
    }

    fn open(&self, proposal: &Proposal) -> Result<PullRequest> {
        let mut body = body(proposal);
        if !proposal.labels.is_empty() {
            let all: Vec<Label> = self.0.pages("/labels?limit=50")?;
            let id = |name: &String| {
                let label = all.iter().find(|label| label.name == *name);
                label.map(|label| label.id).ok_or_else(|| {
                    Error::invalid(format_args!("the repository has no label {name:?}"))
                })
            };
            body["labels"] = proposal.labels.iter().map(id).collect::<Result<Vec<_>>>()?.into();
        }
        self.0.ask::<Pull>("POST", "/pulls", body).map(Into::into)
    }

    fn get(&self, number: u64) -> Result<PullRequest> {
        self.0.get::<Pull>(&format!("/pulls/{number}")).map(Into::into)
    }

    fn merge(&self, request: &PullRequest, method: Option<&str>) -> Result<bool> {
        let method = known(
            method,
            &["fast-forward-only", "manually-merged", "merge", "rebase", "rebase-merge", "squash"],
        )?;
        let merge = || {
            self.0.ask::<Value>(
                "POST",
                &format!("/pulls/{}/merge", request.number),
                json!({"Do": method.unwrap_or("merge")}),
            )
        };
        Ok((request.readiness == Readiness::Ready).then(merge).transpose()?.is_some())
    }
}

fn listed(api: &Api, query: &str, source: &str, target: &str) -> Result<Vec<PullRequest>> {
    let all = api.pages::<Pull>(&format!("/pulls?state=open&{query}"))?.into_iter();
    Ok(all
        .filter(|pull| pull.head.r#ref == source && pull.base.r#ref == target)
        .map(Into::into)
        .collect())
}

fn body(proposal: &Proposal) -> Value {
    json!({"title": proposal.title, "head": proposal.source, "base": proposal.target, "body": proposal.description})
}

impl From<Pull> for PullRequest {
    fn from(pull: Pull) -> Self {
        let readiness = match pull.mergeable_state.as_deref() {
            Some("clean" | "unstable" | "has_hooks") => Readiness::Ready,
            Some("dirty") => Readiness::Conflicting,
            Some("blocked" | "behind") => Readiness::Blocked,
            Some("draft" | "unknown") => Readiness::NotYet,
            _ => Readiness::given(!pull.draft && pull.mergeable == Some(true)),
        };
        let state = State::of(pull.state == "open", pull.merged_at.is_some());
        Self {
            number: pull.number,
            url: pull.html_url,
            state,
            head: pull.head.sha,
            merge_commit: pull.merge_commit_sha,
            readiness,
        }
    }
}
