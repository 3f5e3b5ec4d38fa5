//! Discovers commits, on a branch or by their tags.

use go_kargo::{DiscoveredCommit, DiscoveredCommits, ObservedRefs};
use jiff::Timestamp;
use serde_json::json;
use strew_engine::Evaluation;
use strew_sandbox::Error;
use strew_sources::git::{Entry, History, Refs};

use super::tags::TagFilter;
use crate::credentials::Keyring;
use crate::model::{CommitStrategy, GitSubscription};
use crate::pattern::Pattern;
use crate::{Result, expressions};

const SUBJECT_BYTES: usize = 80;
const MOST_OBSERVED_TAGS: usize = 1000;
/// How many commits are put to the filters at a time.
const BATCH: usize = 200;

/// Chooses the commits that a git subscription wants.
pub struct CommitFilter<'a> {
    subscription: &'a GitSubscription,
    /// The tags that pass, unless the subscription follows a branch.
    tags: Option<TagFilter>,
    since: Option<Timestamp>,
    included: Vec<Pattern>,
    excluded: Vec<Pattern>,
}

pub fn discover(
    keyring: Keyring,
    evaluation: &Evaluation,
    subscription: &GitSubscription,
) -> Result<DiscoveredCommits> {
    let (filter, common) = (CommitFilter::new(subscription)?, &subscription.common);
    let remote = keyring.remote(&common.repo_url, common.insecure)?;
    let history = keyring.services.engine.git.history(
        &remote,
        subscription.blobless,
        keyring.reader.window(),
    );
    let references = history.references().map_err(Error::unavailable)?;
    let (mut entries, observed_refs) = match &filter.tags {
        Some(tags) => filter.tagged(evaluation, &history, &references, tags)?,
        None => filter.on_branch(evaluation, &history, &references)?,
    };
    entries.truncate(common.limit());
    let describe = |entry: Entry| DiscoveredCommit {
        branch: if entry.tag.is_empty() { subscription.branch.clone() } else { String::new() },
        subject: match entry.subject {
            long if long.len() > SUBJECT_BYTES => {
                format!("{}...", &long[..long.floor_char_boundary(SUBJECT_BYTES - 3)])
            }
            short => short,
        },
        creator_date: entry.date.parse::<Timestamp>().ok().map(|time| format!("{time:.0}")),
        id: entry.commit,
        tag: entry.tag,
        author: entry.author,
        committer: entry.committer,
    };
    Ok(DiscoveredCommits {
        repo_url: common.repo_url.clone(),
        commits: entries.into_iter().map(describe).collect(),
        observed_refs,
    })
}

type Findings = (Vec<Entry>, Option<ObservedRefs>);

impl<'a> CommitFilter<'a> {
    pub fn new(subscription: &'a GitSubscription) -> Result<Self> {
        let GitSubscription { common, since, .. } = subscription;
        let is_remote = match common.repo_url.split_once("://") {
            Some((scheme, _)) => matches!(scheme, "http" | "https" | "ssh"),
            None => common.repo_url.contains('@') && common.repo_url.contains(':'),
        };
        if !is_remote {
            return Err(Error::invalid("repoURL must be a valid Git repository URL"));
        }
        let tags = match subscription.commit_selection_strategy {
            CommitStrategy::NewestFromBranch => None,
            strategy => Some(TagFilter::new(
                common,
                (strategy == CommitStrategy::SemVer).then_some(&subscription.semver_constraint),
            )?),
        };
        let since = (!since.is_empty())
            .then(|| since.parse())
            .transpose()
            .map_err(|error| Error::invalid(format_args!("since: {error}")))?;
        let patterns =
            |texts: &[String]| texts.iter().map(|text| Pattern::parse(text)).collect::<Result<_>>();
        Ok(Self {
            subscription,
            tags,
            since,
            included: patterns(&subscription.include_paths)?,
            excluded: patterns(&subscription.exclude_paths)?,
        })
    }

    fn on_branch(
        &self,
        evaluation: &Evaluation,
        history: &History,
        references: &Refs,
    ) -> Result<Findings> {
        let name = match &*self.subscription.branch {
            "" => "HEAD".to_owned(),
            branch => format!("refs/heads/{branch}"),
        };
        let tip = references
            .0
            .get(&name)
            .ok_or_else(|| Error::unavailable(format_args!("the repository has no {name}")))?;
        let limit = self.subscription.common.limit();
        let (mut kept, mut seen, mut batch) = (Vec::new(), 0, limit);
        while kept.len() < limit {
            let commits = history
                .commits((&name, tip), self.since, seen, batch)
                .map_err(Error::unavailable)?;
            let is_last = commits.len() < batch;
            // Each batch walks the ones before it again, so they double.
            (seen, batch) = (seen + batch, batch * 2);
            self.add_matching(evaluation, history, &commits, &mut kept)?;
            if is_last {
                break;
            }
        }
        Ok((kept, Some(ObservedRefs { branch_head: tip.clone(), tags: Vec::new() })))
    }

    fn tagged(
        &self,
        evaluation: &Evaluation,
        history: &History,
        references: &Refs,
        filter: &TagFilter,
    ) -> Result<Findings> {
        let mut tags = history.tags(references).map_err(Error::unavailable)?;
        tags.retain(|entry| filter.admits(&entry.tag));
        let observe = |entry: &Entry| {
            let id = references.0.get(&format!("refs/tags/{}", entry.tag))?;
            Some([("name".to_owned(), entry.tag.clone()), ("id".to_owned(), id.clone())].into())
        };
        let mut observed = ObservedRefs {
            branch_head: String::new(),
            tags: tags.iter().filter_map(observe).collect(),
        };
        observed.tags.sort_by(|left, right| left.get("name").cmp(&right.get("name")));
        if self.subscription.commit_selection_strategy != CommitStrategy::NewestTag {
            filter.sort(&mut tags, |entry| &entry.tag);
        }
        let mut kept = Vec::new();
        self.add_matching(evaluation, history, &tags, &mut kept)?;
        Ok((kept, (tags.len() <= MOST_OBSERVED_TAGS).then_some(observed)))
    }

    /// Adds the commits that pass, until there are enough.
    fn add_matching(
        &self,
        evaluation: &Evaluation,
        history: &History,
        entries: &[Entry],
        kept: &mut Vec<Entry>,
    ) -> Result<()> {
        let minds_paths = !(self.included.is_empty() && self.excluded.is_empty());
        for batch in entries.chunks(BATCH) {
            let results = match &*self.subscription.expression_filter {
                "" => vec![Ok(true); batch.len()],
                expression => expressions::test(
                    evaluation,
                    expression,
                    &batch.iter().map(variables).collect::<Vec<_>>(),
                )?,
            };
            let commits: Vec<_> =
                batch.iter().filter(|_| minds_paths).map(|entry| entry.commit.as_str()).collect();
            let changes = history.changed_paths(&commits).map_err(Error::unavailable)?;
            for (entry, result) in batch.iter().zip(results) {
                if kept.len() == self.subscription.common.limit() {
                    return Ok(());
                }
                let touches = || {
                    changes.get(&entry.commit).into_iter().flatten().any(|path| self.concerns(path))
                };
                if result.map_err(|error| error.context("expressionFilter"))?
                    && (!minds_paths || touches())
                {
                    kept.push(entry.clone());
                }
            }
        }
        Ok(())
    }

    /// Whether a push to a reference could bring a commit. The default branch's name is not known
    /// without asking the server, so it is taken to be one of the usual two.
    pub fn follows(&self, reference: &str) -> bool {
        match (&self.tags, &*self.subscription.branch) {
            (Some(tags), _) => {
                reference.strip_prefix("refs/tags/").is_some_and(|it| tags.admits(it))
            }
            (None, "") => matches!(reference, "refs/heads/main" | "refs/heads/master"),
            (None, branch) => reference.strip_prefix("refs/heads/") == Some(branch),
        }
    }

    pub fn concerns(&self, path: &str) -> bool {
        let matches =
            |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches_path(path));
        (self.included.is_empty() || matches(&self.included)) && !matches(&self.excluded)
    }
}

fn variables(
    Entry { commit, date, author, committer, subject, tag, tagger, annotation }: &Entry,
) -> String {
    let mut variables =
        json!({"id": commit, "author": author, "committer": committer, "subject": subject});
    if !tag.is_empty() {
        (variables["tag"], variables["tagger"], variables["annotation"]) =
            (json!(tag), json!(tagger), json!(annotation));
    }
    json!({"variables": variables, "times": {(if tag.is_empty() { "commitDate" } else { "creatorDate" }): date}}).to_string()
}
