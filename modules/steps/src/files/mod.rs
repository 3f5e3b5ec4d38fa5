//! The steps that move files about.

mod ignore;
mod untar;

use go_glob::Doublestar;
use strew_sdk::step::workspace::{self, Kind};
use strew_sdk::step::{Outcome, StepContext};
use strew_sdk::{Error, Result, ResultExt};

use self::ignore::Rules;
pub use self::untar::Untar;
use crate::Perform;
use crate::config::{Several, Text, exactly_one};

configs! {
    pub struct Copy { in_path: Text, out_path: Text } + { ignore: Text }
    pub struct Delete {} + { path: Text, paths: Several<Text>, paths_are_globs: bool, strict: bool }
    pub struct Write { path: Text, contents: String } + { permissions: Option<String>, overwrite: bool }
}

impl Perform for Copy {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        let (from, to) = (&*self.in_path, &*self.out_path);
        let copy = || {
            // A link to a directory counts as one here, though none inside it is followed.
            let Ok(entries) = walk(from) else { return workspace::copy(from, to) };
            let rules = Rules::parse(&self.ignore);
            workspace::make_directory(to)?;
            entries.iter().filter(|(path, kind)| !rules.ignore(path, *kind)).try_for_each(
                |(path, kind)| match kind {
                    Kind::File => {
                        workspace::copy(&format!("{from}/{path}"), &format!("{to}/{path}"))
                    }
                    Kind::Directory => workspace::make_directory(&format!("{to}/{path}")),
                    Kind::Link => Ok(()),
                },
            )
        };
        copy()
            .context(format_args!("failed to copy {from:?} to {to:?}"))
            .map(|()| Outcome::succeeded())
    }
}

impl Perform for Delete {
    fn fault(&self) -> Option<String> {
        exactly_one([("path", !self.path.is_empty()), ("paths", !self.paths.is_empty())])
    }

    fn perform(self, _: &StepContext) -> Result<Outcome> {
        let all = if self.paths_are_globs { walk(".")? } else { Vec::new() };
        let mut doomed = Vec::new();
        for wanted in self.path.given().into_iter().chain(self.paths.iter().map(|path| &**path)) {
            let found: Vec<_> = if self.paths_are_globs {
                let Ok(glob) = Doublestar::parse(wanted.trim_start_matches("./")) else {
                    return Ok(Outcome::errored(format_args!("invalid glob pattern {wanted:?}")));
                };
                all.iter()
                    .map(|(path, _)| path.as_str())
                    .filter(|path| glob.matches(path))
                    .collect()
            } else if escapes(wanted) {
                return Err(Error::invalid(outside(wanted)));
            } else {
                workspace::inspect(wanted)?.map(|_| wanted).into_iter().collect()
            };
            if found.is_empty() && self.strict {
                return Err(Error::invalid(format_args!("nothing is at {wanted:?}")));
            }
            doomed.extend(found);
        }
        doomed.into_iter().try_for_each(workspace::remove).map(|()| Outcome::succeeded())
    }
}

impl Write {
    fn mode(&self) -> Option<u32> {
        let Some(text) = &self.permissions else { return Some(0o600) };
        u32::from_str_radix(text.strip_prefix('0').filter(|digits| digits.len() == 3)?, 8).ok()
    }

    fn objection(&self) -> Result<Option<String>> {
        let path = &*self.path;
        if path.starts_with('/') || escapes(path) {
            return Ok(Some(outside(path)));
        }
        for end in path.match_indices('/').map(|(end, _)| end).chain([path.len()]) {
            if workspace::inspect(&path[..end])? == Some(Kind::Link) {
                return Ok(Some(format!(
                    "path {path:?} leads through a symlink, which is forbidden"
                )));
            }
        }
        let is_taken = !self.overwrite && workspace::inspect(path)?.is_some();
        Ok(is_taken
            .then(|| format!("file {path:?} already exists; set overwrite to true to replace it")))
    }
}

impl Perform for Write {
    fn fault(&self) -> Option<String> {
        match self.mode() {
            None => Some("permissions: expected an octal mode in quotes, such as \"0644\"".into()),
            Some(mode) if mode & 0o113 != 0 => {
                Some("permissions: the file must be neither executable nor world-writable".into())
            }
            Some(_) => None,
        }
    }

    fn perform(self, _: &StepContext) -> Result<Outcome> {
        if let Some(objection) = self.objection()? {
            return Ok(Outcome::failed(objection));
        }
        workspace::write_with_mode(&self.path, &self.contents, self.mode().unwrap_or(0o600))?;
        Ok(Outcome::succeeded())
    }
}

/// All that is under a directory, each directory before what it holds.
fn walk(root: &str) -> Result<Vec<(String, Kind)>> {
    let (mut found, mut next) = (workspace::list(root)?, 0);
    while let Some((path, kind)) = found.get(next).cloned() {
        if kind == Kind::Directory {
            let inside = workspace::list(&format!("{root}/{path}"))?;
            found.extend(inside.into_iter().map(|(name, kind)| (format!("{path}/{name}"), kind)));
        }
        next += 1;
    }
    Ok(found)
}

fn escapes(path: &str) -> bool {
    let descend = |depth: usize, name| match name {
        ".." => depth.checked_sub(1),
        "" | "." => Some(depth),
        _ => Some(depth + 1),
    };
    path.split('/').try_fold(0, descend).is_none()
}

fn outside(path: &str) -> String {
    format!("path {path:?} attempts to traverse outside the working directory")
}
