//! The `git` generator: one row for each directory, or for each object in each file.

mod path;

use std::collections::BTreeMap;

use serde::Deserialize;
use strew_parameters::{ParameterSet, Values, flatten, is_go, refresh_seconds};
use strew_sdk::host::git::Repository;
use strew_sdk::{Context, Error, Generated, Generator, Map, Result, ResultExt, Value};

use crate::path::PathParameters;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    #[serde(rename = "repoURL")]
    repo_url: String,
    revision: Option<String>,
    directories: Option<Vec<Pattern>>,
    files: Option<Vec<Pattern>>,
    path_param_prefix: Option<String>,
    requeue_after_seconds: Option<i64>,
    #[serde(default)]
    values: Values,
}

#[derive(Deserialize)]
struct Pattern {
    path: String,
    exclude: Option<bool>,
}

impl Pattern {
    fn excludes(&self) -> bool {
        self.exclude.unwrap_or_default()
    }
}

struct Git;

impl Generator for Git {
    type Spec = Spec;

    fn generate(spec: Spec, context: &Context) -> Result<Generated> {
        let repository =
            Repository { url: spec.repo_url, revision: spec.revision.unwrap_or_default() };
        let prefix = spec.path_param_prefix.unwrap_or_default();
        let paths = PathParameters { prefix: &prefix, nested: is_go(context) };
        let mut generated = Generated {
            refresh_seconds: refresh_seconds(spec.requeue_after_seconds),
            ..Generated::default()
        };
        let sets = match (spec.directories.as_deref(), spec.files.as_deref()) {
            (Some(patterns @ [_, ..]), _) => {
                directories(&repository, patterns, &paths, &mut generated)?
            }
            (_, Some(patterns @ [_, ..])) => files(&repository, patterns, &paths, &mut generated)?,
            _ => return Err(Error::invalid("a git generator needs directories or files")),
        };
        generated.rows = spec.values.finish(sets, context)?;
        Ok(generated)
    }
}

fn directories(
    repository: &Repository,
    patterns: &[Pattern],
    paths: &PathParameters,
    generated: &mut Generated,
) -> Result<Vec<ParameterSet>> {
    let mut sets = Vec::new();
    for directory in repository.directories().at("/repoURL")? {
        let (mut included, mut excluded_by) = (false, None);
        for (index, pattern) in patterns.iter().enumerate() {
            match go_glob::path_match(&pattern.path, &directory) {
                Ok(false) => {}
                Ok(true) if pattern.excludes() => excluded_by = Some(&pattern.path),
                Ok(true) => included = true,
                // Skipping the pattern would delete what it was meant to match.
                Err(error) if !pattern.excludes() => {
                    let error = Error::invalid(format_args!("{:?}: {error}", pattern.path));
                    return Err(error.at(format_args!("/directories/{index}/path")));
                }
                Err(_) => {}
            }
        }
        let source = format!("directory {directory}");
        match excluded_by {
            _ if !included => {}
            Some(pattern) => {
                generated.drop_row(vec![source], format_args!("{pattern} excludes it"))
            }
            None => {
                let mut set = ParameterSet::new(Map::new(), source);
                paths.add(&mut set, &directory, None);
                sets.push(set);
            }
        }
    }
    Ok(sets)
}

fn files(
    repository: &Repository,
    patterns: &[Pattern],
    paths: &PathParameters,
    generated: &mut Generated,
) -> Result<Vec<ParameterSet>> {
    let matching = |pattern: &Pattern| repository.files(&pattern.path).at("/repoURL");
    let mut contents = BTreeMap::new();
    for pattern in patterns.iter().filter(|pattern| !pattern.excludes()) {
        contents.extend(matching(pattern)?.into_iter().map(|file| (file.path, file.content)));
    }
    for pattern in patterns.iter().filter(|pattern| pattern.excludes()) {
        for file in matching(pattern)? {
            if contents.remove(&file.path).is_some() {
                let reason = format_args!("{} excludes it", pattern.path);
                generated.drop_row(vec![format!("file {}", file.path)], reason);
            }
        }
    }

    let mut sets = Vec::new();
    for (path, content) in contents {
        let (directory, name) = path.rsplit_once('/').unwrap_or((".", &path));
        let objects = objects(&content).context(format_args!("file {path}"));
        for object in objects.context(without_login(&repository.url)).at("/files")? {
            let parameters = if paths.nested { object } else { flatten(&object) };
            let mut set = ParameterSet::new(parameters, format!("file {path}"));
            paths.add(&mut set, directory, Some(name));
            sets.push(set);
        }
    }
    Ok(sets)
}

/// A URL as a message may show it.
fn without_login(url: &str) -> String {
    match url.split_once("://") {
        Some((scheme, rest)) => format!("{scheme}://{}", rest.rsplit('@').next().unwrap_or(rest)),
        None => url.to_owned(),
    }
}

/// A file holds one object, or a list of them. An empty file counts as one empty object.
fn objects(content: &[u8]) -> Result<Vec<Map<String, Value>>> {
    let object = |value| match value {
        Value::Null => Ok(Map::new()),
        Value::Object(object) => Ok(object),
        _ => Err(Error::invalid("expected a map, or a list of maps")),
    };
    match go_yaml::from_slice(content).map_err(Error::invalid)? {
        Value::Array(items) => items.into_iter().map(object).collect(),
        single => Ok(vec![object(single)?]),
    }
}

strew_sdk::generator!(Git);
