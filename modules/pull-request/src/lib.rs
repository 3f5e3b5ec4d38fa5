//! The `pullRequest` generator: one row for each open pull request of a repository.

use serde::Deserialize;
use strew_parameters::{ParameterSet, Values, is_go, refresh_seconds};
use strew_providers::{Pattern, Provider, PullRequest};
use strew_sdk::{Context, Error, Generated, Generator, Map, Result, ResultExt, Value};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    #[serde(default)]
    filters: Vec<Filter>,
    #[serde(default)]
    continue_on_repo_not_found_error: bool,
    requeue_after_seconds: Option<i64>,
    #[serde(default)]
    values: Values,
    #[serde(flatten)]
    providers: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(clippy::struct_field_names, reason = "the names are the CRD's")]
struct Filter {
    branch_match: Option<Pattern>,
    target_branch_match: Option<Pattern>,
    title_match: Option<Pattern>,
}

impl Filter {
    fn admits(&self, pull: &PullRequest) -> bool {
        Pattern::admits(&self.branch_match, [&pull.branch])
            && Pattern::admits(&self.target_branch_match, [&pull.target_branch])
            && Pattern::admits(&self.title_match, [&pull.title])
    }
}

struct PullRequests;

impl Generator for PullRequests {
    type Spec = Spec;

    fn generate(spec: Spec, context: &Context) -> Result<Generated> {
        let Provider { key, api, source } = Provider::of_pull_requests(&spec.providers)?;
        let pulls = source.list(&api).and_then(|pulls| match pulls {
            None if !spec.continue_on_repo_not_found_error => Err(Error::unavailable(
                "the repository is not found: check its name, and that the credentials may see it",
            )),
            pulls => Ok(pulls.unwrap_or_default()),
        });
        let refresh_seconds = refresh_seconds(spec.requeue_after_seconds);
        let mut generated = Generated { refresh_seconds, ..Generated::default() };
        let mut sets = Vec::new();
        for pull in pulls.at(format_args!("/{key}"))? {
            let origin = format!("pull request {}", pull.number);
            if spec.filters.is_empty() || spec.filters.iter().any(|filter| filter.admits(&pull)) {
                sets.push(parameters(pull, origin, context));
            } else {
                generated.drop_row(vec![origin], "no filter admits it");
            }
        }
        Ok(Generated { rows: spec.values.finish(sets, context)?, ..generated })
    }
}

fn parameters(pull: PullRequest, origin: String, context: &Context) -> ParameterSet {
    let mut set = ParameterSet::new(Map::new(), origin);
    set.insert("number", pull.number.to_string());
    set.insert("title", pull.title);
    set.insert("author", pull.author);
    for (key, branch) in [("branch", pull.branch), ("target_branch", pull.target_branch)] {
        set.insert(format!("{key}_slug"), go_names::branch_slug(&branch));
        set.insert(key, branch);
    }
    set.insert("head_short_sha", pull.head_sha.get(..8).unwrap_or(&pull.head_sha));
    set.insert("head_short_sha_7", pull.head_sha.get(..7).unwrap_or(&pull.head_sha));
    set.insert("head_sha", pull.head_sha);
    if is_go(context) {
        set.insert("labels", pull.labels);
        set.typed.push("/labels".to_owned());
    }
    set
}

strew_sdk::generator!(PullRequests);
