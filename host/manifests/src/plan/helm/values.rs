//! Finds the files that a release takes values from.

use go_glob::Doublestar;
use strew_sources::git::{Node, normalize};

use crate::fetch::{Tree, join, parent, relative, shown};
use crate::inputs::Item;
use crate::plan::source::Planning;
use crate::source::Helm;
use crate::{Error, Result, Source};

const WILDCARDS: [char; 3] = ['*', '?', '['];
/// Linked folders may lead a pattern through no more paths than this.
const MAX_VISITS: usize = 1_000_000;

#[derive(Clone)]
enum Location {
    Url(String),
    Path(Tree, String),
}

impl Planning<'_> {
    /// Adds the value files, then the inline values, and gives their places in order.
    pub(super) fn values_files(&mut self, helm: &Helm) -> Vec<String> {
        self.inputs.attempt(self.validate_revisions(helm));
        let mut named = Vec::new();
        for written in &helm.value_files {
            named.extend(self.inputs.attempt(self.locate(written)).map(|it| (written, it)));
        }
        let mut chosen: Vec<Location> = Vec::new();
        for (written, location) in &named {
            let mut found = match location {
                Location::Path(tree, pattern) if pattern.contains(WILDCARDS) => {
                    self.inputs.attempt(matching(tree, pattern)).unwrap_or_default()
                }
                Location::Path(tree, path) if tree.find(path).is_none() => Vec::new(),
                _ => vec![location.clone()],
            };
            if found.is_empty() && !helm.ignore_missing_value_files {
                self.inputs.fail(Error::invalid(format_args!("there is no value file {written}")));
            }
            // A file that is also named by itself takes that place, and a repeated one its first.
            let is_named = |it: &Location| named.iter().any(|(_, other)| other.is(it));
            found.retain(|it| {
                (it.is(location) || !is_named(it)) && !chosen.iter().any(|old| old.is(it))
            });
            chosen.extend(found);
        }

        let mut places = Vec::new();
        for location in &chosen {
            let place = self.add_values(location);
            places.extend(self.inputs.attempt(place));
        }
        let inline = helm.values_object.as_ref().map_or(helm.values.clone(), go_yaml::to_string);
        if !inline.is_empty() {
            let place = self.place_for("the inline values".into());
            self.inputs.insert(place.clone(), Item::Text(inline.into_bytes().into()));
            places.push(place);
        }
        places
    }

    /// Adds the file of a file parameter, and gives its place.
    pub(super) fn parameter_file(&mut self, written: &str) -> Result<String> {
        self.add_values(&self.locate(written)?)
    }

    fn locate(&self, written: &str) -> Result<Location> {
        let (first, rest) = written.split_once('/').unwrap_or((written, ""));
        let (tree, path) = match self.application.referenced(first) {
            Some(source) => (self.referenced_tree(source)?, format!("/{}", self.expand(rest))),
            None if self.application.has_source_list && written.starts_with('$') => {
                return Err(Error::invalid(format_args!("no source has the ref of {first}")));
            }
            None => (self.tree.clone(), self.expand(written)),
        };
        if let Ok(url) = url::Url::parse(&path) {
            return match url.scheme() {
                scheme if !self.planner.settings.allows_scheme(scheme) => Err(Error::invalid(
                    format_args!("helm.valuesFileSchemes does not allow the scheme {scheme}"),
                )),
                "http" | "https" => Ok(Location::Url(path)),
                scheme => Err(Error::unchecked(
                    format_args!("{scheme}:// needs a Helm plugin, which strew does not run"),
                    "review it with `argocd app diff`",
                )),
            };
        }
        let from = if path.starts_with('/') { "" } else { self.folder };
        match relative(from, &path).filter(|path| !path.is_empty()) {
            Some(path) => Ok(Location::Path(tree, path)),
            None => Err(Error::invalid(format_args!("{written} is outside the repository"))),
        }
    }

    fn referenced_tree(&self, other: &Source) -> Result<Tree> {
        if !other.chart.is_empty() {
            return Err(Error::invalid(format_args!("the ref {} is a chart", other.reference)));
        }
        let project = &self.application.project;
        let tree = self.planner.commit(&other.repo_url, &other.target_revision, "", project)?;
        match is_same_repository(other, self.source) && tree.revision != self.tree.revision {
            true => Err(two_revisions(self.source, other)),
            false => Ok(tree),
        }
    }

    /// Argo CD has one checkout of each repository.
    fn validate_revisions(&self, helm: &Helm) -> Result<()> {
        let paths = helm.value_files.iter().chain(helm.file_parameters.iter().map(|it| &it.path));
        let used = paths.filter_map(|path| self.application.referenced(path.split('/').next()?));
        let used: Vec<_> = used.collect();
        let mut pairs = used.iter().flat_map(|one| used.iter().map(move |other| (one, other)));
        let clash = pairs.find(|(one, other)| {
            is_same_repository(one, other) && one.target_revision != other.target_revision
        });
        clash.map_or(Ok(()), |(one, other)| Err(two_revisions(one, other)))
    }

    fn add_values(&mut self, location: &Location) -> Result<String> {
        match location {
            Location::Url(url) => {
                let (bytes, place) =
                    (self.planner.downloads.file(url)?, self.place_for(shown(url)));
                self.inputs.insert(place.clone(), Item::Text(bytes));
                Ok(place)
            }
            Location::Path(tree, path) => {
                let missing = || Error::invalid(format_args!("there is no file {path}"));
                let ((real, content), place) =
                    (tree.file(path).ok_or_else(missing)?, self.place_for(path.clone()));
                self.inputs.insert_file(place.clone(), tree, &real, content);
                Ok(place)
            }
        }
    }

    /// Files are numbered, so that releases whose files differ only in their names share a render.
    fn place_for(&mut self, name: String) -> String {
        let place = format!("values/{}.yaml", self.aliases.len());
        self.aliases.push((place.clone(), name));
        place
    }
}

impl Location {
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Url(one), Self::Url(other)) => one == other,
            (Self::Path(tree, path), Self::Path(other_tree, other_path)) => {
                path == other_path && tree.identity() == other_tree.identity()
            }
            _ => false,
        }
    }
}

/// A folder's own files come before those of its subfolders, as doublestar finds them.
fn matching(tree: &Tree, pattern: &str) -> Result<Vec<Location>> {
    let glob = Doublestar::parse(pattern).map_err(|it| Error::invalid(it).about(pattern))?;
    let base = parent(pattern.split(['*', '?', '[', '{']).next().unwrap_or_default());
    let (mut found, mut visits) = (Vec::new(), 0);
    let mut pending = vec![(base.to_owned(), Vec::new())];
    while let Some((folder, above)) = pending.pop() {
        let Some((real, Node::Directory)) = tree.find(&folder) else { continue };
        let children: Vec<_> = tree.children(&real).map(|(name, _)| join(&folder, name)).collect();
        visits += children.len();
        if visits > MAX_VISITS {
            return Err(Error::invalid("too many linked folders").about(pattern));
        }
        if !above.contains(&real) {
            let matches = children.iter().filter(|it| glob.matches(it) && tree.file(it).is_some());
            found.extend(matches.map(|path| Location::Path(tree.clone(), path.clone())));
            let above = [above, vec![real]].concat();
            pending.extend(children.into_iter().rev().map(|child| (child, above.clone())));
        }
    }
    Ok(found)
}

fn is_same_repository(one: &Source, other: &Source) -> bool {
    normalize(&one.repo_url) == normalize(&other.repo_url)
}

fn two_revisions(one: &Source, other: &Source) -> Error {
    Error::invalid(format_args!(
        "one repository cannot be used at both {:?} and {:?}",
        one.target_revision, other.target_revision
    ))
}
