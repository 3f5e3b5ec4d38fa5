//! Azure DevOps.

use serde::Deserialize;
use strew_sdk::step::network;
use strew_sdk::{Result, Value, json};

use super::{Api, Forge, Proposal, PullRequest, Readiness, State, escaped, known};

const VERSION: &str = "api-version=7.1";

pub struct Azure(pub Api);

#[derive(Deserialize)]
struct Page {
    value: Vec<Pull>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pull {
    pull_request_id: u64,
    status: String,
    repository: Repository,
    last_merge_source_commit: Option<Commit>,
    last_merge_commit: Option<Commit>,
    merge_status: Option<String>,
    #[serde(default)]
    is_draft: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Repository {
    /// A listing leaves it out.
    web_url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Commit {
    commit_id: String,
}

impl Forge for Azure {
    fn between(&self, source: &str, target: &str) -> Result<Vec<PullRequest>> {
        let [source, target] =
            [source, target].map(|branch| escaped(&format!("refs/heads/{branch}")));
        let criteria = format!(
            "searchCriteria.status=active&searchCriteria.sourceRefName={source}&searchCriteria.targetRefName={target}"
        );
        Ok(self
            .0
            .get::<Page>(&format!("/pullrequests?{VERSION}&{criteria}"))?
            .value
            .into_iter()
            .map(|pull| self.convert(pull))
            .collect())
    }

    fn open(
        &self,
        Proposal { source, target, title, description, labels }: &Proposal,
    ) -> Result<PullRequest> {
        let body = json!({
            "title": title, "description": description,
            "labels": labels.iter().map(|name| json!({"name": name})).collect::<Value>(),
            "sourceRefName": format!("refs/heads/{source}"), "targetRefName": format!("refs/heads/{target}"),
        });
        Ok(self.convert(self.0.ask("POST", &format!("/pullrequests?{VERSION}"), body)?))
    }

    fn get(&self, number: u64) -> Result<PullRequest> {
        Ok(self.convert(self.0.get(&format!("/pullrequests/{number}?{VERSION}"))?))
    }

    fn merge(&self, request: &PullRequest, method: Option<&str>) -> Result<bool> {
        let mut body =
            json!({"status": "completed", "lastMergeSourceCommit": {"commitId": request.head}});
        if let Some(strategy) =
            known(method, &["noFastForward", "rebase", "rebaseMerge", "squash"])?
        {
            body["completionOptions"]["mergeStrategy"] = strategy.into();
        }
        if request.readiness != Readiness::Ready {
            return Ok(false);
        }
        self.0.ask::<Value>(
            "PATCH",
            &format!("/pullrequests/{}?{VERSION}", request.number),
            body,
        )?;
        // Azure only queues the merge.
        for _ in 0..10 {
            if self.get(request.number)?.state != State::Open {
                return Ok(true);
            }
            network::pause(1000);
        }
        Ok(false)
    }
}

impl Azure {
    fn convert(&self, pull: Pull) -> PullRequest {
        PullRequest {
            number: pull.pull_request_id,
            url: format!(
                "{}/pullrequest/{}",
                pull.repository.web_url.as_ref().unwrap_or(&self.0.page),
                pull.pull_request_id
            ),
            state: State::of(pull.status == "active", pull.status == "completed"),
            head: pull.last_merge_source_commit.map(|commit| commit.commit_id).unwrap_or_default(),
            merge_commit: pull.last_merge_commit.map(|commit| commit.commit_id),
            readiness: Readiness::given(
                !pull.is_draft && pull.merge_status.as_deref() == Some("succeeded"),
            ),
        }
    }
}
