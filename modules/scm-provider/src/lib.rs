//! The `scmProvider` generator: one row for each repository of an organisation, or each branch.

use serde::Deserialize;
use strew_parameters::{ParameterSet, Values, refresh_seconds};
use strew_providers::{Branch, Pattern, Provider, Repositories, Repository};
use strew_sdk::{Context, Generated, Generator, Map, Result, ResultExt, Value};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    #[serde(default)]
    filters: Vec<Filter>,
    #[serde(default)]
    clone_protocol: String,
    requeue_after_seconds: Option<i64>,
    #[serde(default)]
    values: Values,
    #[serde(flatten)]
    providers: Map<String, Value>,
}

/// Everything in one filter must hold.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Filter {
    repository_match: Option<Pattern>,
    label_match: Option<Pattern>,
    branch_match: Option<Pattern>,
    paths_exist: Option<Vec<String>>,
    paths_do_not_exist: Option<Vec<String>>,
}

type Source = Provider<dyn Repositories>;

impl Filter {
    fn is_for_branches(&self) -> bool {
        self.branch_match.is_some()
            || self.paths_exist.is_some()
            || self.paths_do_not_exist.is_some()
    }

    fn is_for_repositories(&self) -> bool {
        !self.is_for_branches() && (self.repository_match.is_some() || self.label_match.is_some())
    }

    fn admits(&self, repository: &Repository) -> bool {
        Pattern::admits(&self.repository_match, [&repository.name])
            && Pattern::admits(&self.label_match, &repository.labels)
    }

    fn admits_branch(
        &self,
        provider: &Source,
        repository: &Repository,
        branch: &Branch,
    ) -> Result<bool> {
        if !self.admits(repository) || !Pattern::admits(&self.branch_match, [&branch.name]) {
            return Ok(false);
        }
        for (paths, wanted) in [(&self.paths_exist, true), (&self.paths_do_not_exist, false)] {
            for path in paths.iter().flatten().map(|path| path.trim_end_matches('/')) {
                if provider.source.has(&provider.api, repository, branch, path)? != wanted {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

impl Spec {
    /// As in Argo CD, a branch must pass one filter of each group that has any.
    fn select(&self, provider: &Source, generated: &mut Generated) -> Result<Vec<ParameterSet>> {
        let Provider { key, api, source } = provider;
        let all_branches = self.providers[*key]["allBranches"] == true;
        let group = |member: fn(&Filter) -> bool| -> Vec<_> {
            self.filters.iter().filter(|filter| member(filter)).collect()
        };
        let groups = [group(Filter::is_for_repositories), group(Filter::is_for_branches)];
        let (mut repositories, mut sets) = (source.list(api, &self.clone_protocol)?, Vec::new());
        repositories.retain(|repository| {
            let passes = |group: &Vec<&Filter>| {
                group.is_empty() || group.iter().any(|filter| filter.admits(repository))
            };
            let is_admitted = groups.iter().all(passes);
            if !is_admitted {
                generated.drop_row(vec![origin_of(repository)], "no filter admits it");
            }
            is_admitted
        });
        let branches = api.each(&repositories, |repository| match all_branches {
            true => source.branches(api, repository),
            false => Ok(source.default_branch(api, repository)?.into_iter().collect()),
        })?;
        let pairs = repositories.iter().zip(&branches);
        let pairs =
            Vec::from_iter(pairs.flat_map(|(it, own)| own.iter().map(move |branch| (it, branch))));
        let admitted = api.each(&pairs, |(repository, branch)| {
            let mut verdicts =
                groups[1].iter().map(|it| it.admits_branch(provider, repository, branch));
            verdicts
                .find(|verdict| !matches!(verdict, Ok(false)))
                .unwrap_or(Ok(groups[1].is_empty()))
        })?;
        for ((repository, branch), is_admitted) in pairs.into_iter().zip(admitted) {
            let origin = format!("branch {} of {}", branch.name, origin_of(repository));
            match is_admitted {
                true => sets.push(parameters(repository, branch, origin)),
                false => generated.drop_row(vec![origin], "no filter admits it"),
            }
        }
        Ok(sets)
    }
}

fn origin_of(repository: &Repository) -> String {
    format!("repository {}/{}", repository.organization, repository.name)
}

fn parameters(repository: &Repository, branch: &Branch, origin: String) -> ParameterSet {
    let mut set = ParameterSet::new(Map::new(), origin);
    set.insert("organization", &*repository.organization);
    set.insert("repository", &*repository.name);
    set.insert("repository_id", repository.id.clone());
    set.typed.push("/repository_id".to_owned());
    set.insert("url", &*repository.url);
    set.insert("labels", repository.labels.join(","));
    set.insert("branch", &*branch.name);
    set.insert("branchNormalized", go_names::normalize(&branch.name));
    set.insert("sha", &*branch.sha);
    set.insert("short_sha", branch.sha.get(..8).unwrap_or(&branch.sha));
    set.insert("short_sha_7", branch.sha.get(..7).unwrap_or(&branch.sha));
    set
}

struct ScmProvider;

impl Generator for ScmProvider {
    type Spec = Spec;

    fn generate(spec: Spec, context: &Context) -> Result<Generated> {
        let provider = Provider::of_repositories(&spec.providers)?;
        let refresh_seconds = refresh_seconds(spec.requeue_after_seconds);
        let mut generated = Generated { refresh_seconds, ..Generated::default() };
        let sets = spec.select(&provider, &mut generated).at(format_args!("/{}", provider.key))?;
        Ok(Generated { rows: spec.values.finish(sets, context)?, ..generated })
    }
}

strew_sdk::generator!(ScmProvider);
