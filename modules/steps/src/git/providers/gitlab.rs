use serde::Deserialize;
use strew_sdk::{Result, Value, json};

use super::{Api, Forge, Proposal, PullRequest, Readiness, State, escaped, known};

pub struct GitLab(pub Api);

#[derive(Deserialize)]
struct MergeRequest {
    iid: u64,
    web_url: String,
    state: String,
    sha: Option<String>,
    merge_commit_sha: Option<String>,
    #[serde(default)]
    draft: bool,
    detailed_merge_status: Option<String>,
}

impl Forge for GitLab {
    fn between(&self, source: &str, target: &str) -> Result<Vec<PullRequest>> {
        let path = format!(
            "/merge_requests?per_page=100&source_branch={}&target_branch={}",
            escaped(source),
            escaped(target)
        );
        Ok(self.0.pages::<MergeRequest>(&path)?.into_iter().map(Into::into).collect())
    }

    fn open(
        &self,
        Proposal { source, target, title, description, labels }: &Proposal,
    ) -> Result<PullRequest> {
        let body = json!({"title": title, "description": description, "labels": labels.join(","), "source_branch": source, "target_branch": target});
        self.0.ask::<MergeRequest>("POST", "/merge_requests", body).map(Into::into)
    }

    fn get(&self, number: u64) -> Result<PullRequest> {
        self.0.get::<MergeRequest>(&format!("/merge_requests/{number}")).map(Into::into)
    }

    fn merge(&self, request: &PullRequest, method: Option<&str>) -> Result<bool> {
        let body = if known(method, &["merge", "squash"])? == Some("squash") {
            json!({"squash": true})
        } else {
            json!({})
        };
        let merge = || {
            self.0.ask::<Value>("PUT", &format!("/merge_requests/{}/merge", request.number), body)
        };
        Ok((request.readiness == Readiness::Ready).then(merge).transpose()?.is_some())
    }
}

impl From<MergeRequest> for PullRequest {
    fn from(request: MergeRequest) -> Self {
        Self {
            number: request.iid,
            url: request.web_url,
            state: State::of(
                matches!(&*request.state, "opened" | "locked"),
                request.state == "merged",
            ),
            head: request.sha.unwrap_or_default(),
            merge_commit: request.merge_commit_sha,
            readiness: Readiness::given(
                !request.draft && request.detailed_merge_status.as_deref() == Some("mergeable"),
            ),
        }
    }
}
