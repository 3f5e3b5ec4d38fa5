//! Which sets an event concerns.

use serde_json::{Map, Value, json};
use strew_engine::Evaluation;
use strew_sandbox::Dialect;
use strew_sources::git;

use super::event::{Event, short};

pub struct Search<'a> {
    pub event: &'a Event,
    pub evaluation: Evaluation,
    pub dialect: Dialect,
}

impl Search<'_> {
    /// `earlier` are the generators that come before the entry in the matrices around it.
    pub fn concerns(&self, entry: &Map<String, Value>, earlier: &[&Value]) -> bool {
        entry.iter().any(|(kind, spec)| match &**kind {
            // There is no telling what a plugin reads.
            "plugin" => !spec.is_null(),
            "matrix" | "merge" => {
                let children = spec["generators"].as_array().map_or(&[][..], Vec::as_slice);
                children.iter().enumerate().any(|(place, child)| {
                    let before = children[..place].iter().filter(|_| kind == "matrix");
                    let earlier: Vec<_> = earlier.iter().copied().chain(before).collect();
                    child.as_object().is_some_and(|child| self.concerns(child, &earlier))
                })
            }
            _ => self
                .event
                .address(kind, spec)
                .is_some_and(|address| self.is_named_by(address, earlier)),
        })
    }

    /// An address with templates in it is filled by a matrix, as the generator's own spec would be.
    fn is_named_by(&self, address: [&str; 3], earlier: &[&Value]) -> bool {
        if earlier.is_empty() || !address.iter().any(|field| field.contains("{{")) {
            return self.event.is_at(address);
        }
        let keys = ["strew address 0", "strew address 1", "strew address 2"];
        let probe =
            json!({"list": {"elements": [Value::from_iter(keys.into_iter().zip(address))]}});
        let matrix = json!({"generators": ([earlier, &[&probe]].concat())});
        // When in doubt, a refresh does no harm.
        let Ok(generated) = self.evaluation.generate("matrix", matrix.to_string(), &self.dialect)
        else {
            return true;
        };
        generated.rows.iter().any(|row| {
            let row: Value = serde_json::from_str(&row.parameters).unwrap_or_default();
            self.event.is_at(keys.map(|key| row[key].as_str().unwrap_or_default()))
        })
    }
}

impl Event {
    /// The fields that say what a generator follows, if it follows events like this one.
    fn address<'a>(&self, kind: &str, spec: &'a Value) -> Option<[&'a str; 3]> {
        let (block, fields) = match (self, kind) {
            (Self::Push { .. }, "git") => (spec, ["repoURL", "revision", ""]),
            (Self::GitHubPull { .. }, "pullRequest") => (&spec["github"], ["api", "owner", "repo"]),
            (Self::GitLabPull { .. }, "pullRequest") => (&spec["gitlab"], ["api", "project", ""]),
            (Self::AzurePull { .. }, "pullRequest") => {
                (&spec["azuredevops"], ["project", "repo", ""])
            }
            _ => return None,
        };
        block.is_object().then(|| fields.map(|field| block[field].as_str().unwrap_or_default()))
    }

    fn is_at(&self, [first, second, third]: [&str; 3]) -> bool {
        let api_is = |own: &str, default| {
            git::host_of(if first.is_empty() { default } else { first }) == git::host_of(own)
        };
        match self {
            Self::Push { url, revision, to_default_branch } => {
                let touched = if matches!(second, "" | "HEAD") {
                    *to_default_branch
                } else {
                    short(second) == revision
                };
                // GitHub and Bitbucket serve SSH under these names too.
                let own = first.replacen("@ssh.", "@", 1).replacen("@altssh.", "@", 1);
                touched && git::same_repository(&own, url)
            }
            Self::GitHubPull { api, owner, repository } => {
                api_is(api, "https://api.github.com")
                    && second.eq_ignore_ascii_case(owner)
                    && third.eq_ignore_ascii_case(repository)
            }
            Self::GitLabPull { site, project } => {
                let path = url::Url::parse(site).map(|url| url.path().trim_matches('/').to_owned());
                api_is(site, "https://gitlab.com")
                    && (second == project
                        || path.is_ok_and(|path| path.eq_ignore_ascii_case(second)))
            }
            Self::AzurePull { project, repository } => first == project && second == repository,
        }
    }
}
