//! Sources in git.

use std::sync::Arc;

use go_semver::{Constraints, Version};
use strew_sources::git::{self, Checkout, Git, Remote, Submodules};

use super::charts::highest;
use super::{Downloads, Tree, shown};
use crate::{Error, Result};

/// Stands for the commit that uncommitted edits have yet to be given.
const UNCOMMITTED: &str = "0000000000000000000000000000000000000000";

impl Downloads {
    /// A repository at a branch, tag, commit or version range.
    pub(crate) fn commit(
        &self,
        git: &Git,
        remote: Remote,
        revision: &str,
        tag_prefix: &str,
    ) -> Result<Tree> {
        let checkout = git.checkout(&remote.url);
        if checkout.is_none() {
            validate(&remote.url)?;
            self.may_fetch(&remote.url)?;
        }
        let failed = |error| failure(&remote.url, checkout, error);
        let revision = match (tag_prefix, Constraints::parse(revision)) {
            ("", _) | (_, Err(_)) => revision.to_owned(),
            _ if Version::parse(revision).is_ok() => format!("{tag_prefix}{revision}"),
            (_, Ok(range)) => {
                let list = || git.tags(&remote, self.window()).map_err(failed);
                let tags =
                    if checkout.is_some() { list() } else { self.tags.get(remote.clone(), list) }?;
                let versions = tags.iter().filter_map(|tag| tag.strip_prefix(tag_prefix));
                highest(&range, versions).map_or(revision.into(), |it| format!("{tag_prefix}{it}"))
            }
        };
        let read = || {
            let snapshot = git.snapshot(&remote, &revision, Submodules::Follow, self.window());
            let snapshot = snapshot.map_err(failed)?;
            snapshot.gap.clone().map_or(Ok(()), |gap| Err(failed(gap)))?;
            let commit = match checkout {
                Some(checkout) => checkout.commit_of(&snapshot, self.window()),
                None => Some(snapshot.commit().to_owned()),
            };
            let directory = checkout.map(|checkout| {
                let directory = checkout.directory();
                Arc::from(directory.canonicalize().unwrap_or_else(|_| directory.to_owned()))
            });
            Tree { directory, ..Tree::new(snapshot, commit.unwrap_or(UNCOMMITTED.into())) }
                .validated()
        };
        // Only a local checkout differs between the sides.
        if checkout.is_some() {
            read()
        } else {
            self.commits.get((remote.clone(), revision.clone()), read)
        }
    }
}

/// A pull request must not have a repository of this machine's printed, or a helper run.
fn validate(url: &str) -> Result<()> {
    let is_remote = match url.split_once("://") {
        Some((scheme, _)) => matches!(scheme, "https" | "http" | "ssh" | "git"),
        None => url.split_once(':').is_some_and(|(host, path)| {
            host.contains(['@', '.']) && !host.contains('/') && !path.starts_with(':')
        }),
    };
    match is_remote {
        true => Ok(()),
        false => Err(Error::unchecked(
            format_args!("{:?} is not the URL of a git server", shown(url)),
            "answer it from a directory with --repo URL=DIR",
        )),
    }
}

fn failure(url: &str, checkout: Option<&Checkout>, error: git::Error) -> Error {
    let cause = format!("cannot read {}: {error}", shown(url));
    match (&error, checkout) {
        (git::Error::Revision(_), Some(_)) => {
            Error::unchecked(cause, "fetch it into the checkout, which may be shallow")
        }
        (git::Error::Submodule(..), Some(_)) => {
            Error::unchecked(cause, "give git a login for it, or use --repo URL=DIR")
        }
        (_, Some(_)) => Error::local(cause),
        (git::Error::Revision(_), None) => Error::Invalid(cause),
        (_, None) => Error::unchecked(cause, "give git a login for it, or use --repo URL=DIR"),
    }
}
