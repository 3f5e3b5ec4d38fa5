//! Bitbucket Cloud.

use serde::Deserialize;
use strew_sdk::{Result, Value, json};

use super::{Api, Forge, Proposal, PullRequest, Readiness, State, escaped, known};

const STRATEGIES: [&str; 6] = [
    "merge_commit",
    "squash",
    "fast_forward",
    "squash_fast_forward",
    "rebase_fast_forward",
    "rebase_merge",
];

pub struct Bitbucket(pub Api);

#[derive(Deserialize)]
struct Page {
    values: Vec<Pull>,
}

#[derive(Deserialize)]
struct Pull {
    id: u64,
    state: String,
    links: Value,
    source: Source,
    merge_commit: Option<Commit>,
    #[serde(default)]
    draft: bool,
}

#[derive(Deserialize)]
struct Source {
    commit: Option<Commit>,
}

#[derive(Deserialize)]
struct Commit {
    hash: String,
}

impl Forge for Bitbucket {
    /// Two branches have one open request at most, so there is one page.
    fn between(&self, source: &str, target: &str) -> Result<Vec<PullRequest>> {
        let query = format!(
            r#"state="OPEN" AND source.branch.name={} AND destination.branch.name={}"#,
            json!(source),
            json!(target)
        );
        Ok(self
            .0
            .get::<Page>(&format!("/pullrequests?q={}", escaped(&query)))?
            .values
            .into_iter()
            .map(Into::into)
            .collect())
    }

    fn open(
        &self,
        Proposal { source, target, title, description, .. }: &Proposal,
    ) -> Result<PullRequest> {
        let body = json!({
            "type": "pullrequest", "title": title, "description": description,
            "source": {"branch": {"name": source}}, "destination": {"branch": {"name": target}},
        });
        self.0.ask::<Pull>("POST", "/pullrequests", body).map(Into::into)
    }

    fn get(&self, number: u64) -> Result<PullRequest> {
        let mut pull: Pull = self.0.get(&format!("/pullrequests/{number}"))?;
        // Its hash is abbreviated.
        pull.merge_commit = pull
            .merge_commit
            .map(|it| self.0.get(&format!("/commit/{}", escaped(&it.hash))))
            .transpose()?;
        Ok(pull.into())
    }

    fn merge(&self, request: &PullRequest, method: Option<&str>) -> Result<bool> {
        let mut body = json!({"type": "pullrequestMergeParameters"});
        if let Some(strategy) = known(method, &STRATEGIES)? {
            body["merge_strategy"] = strategy.into();
        }
        let merge = || {
            self.0.ask::<Value>("POST", &format!("/pullrequests/{}/merge", request.number), body)
        };
        Ok((request.readiness == Readiness::Ready).then(merge).transpose()?.is_some())
    }
}

impl From<Pull> for PullRequest {
    fn from(pull: Pull) -> Self {
        Self {
            number: pull.id,
            url: pull.links["html"]["href"].as_str().unwrap_or_default().into(),
            state: State::of(pull.state == "OPEN", pull.state == "MERGED"),
            head: pull.source.commit.map(|commit| commit.hash).unwrap_or_default(),
            merge_commit: pull.merge_commit.map(|commit| commit.hash),
            readiness: Readiness::given(!pull.draft),
        }
    }
}
