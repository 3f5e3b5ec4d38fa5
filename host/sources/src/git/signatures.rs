//! Checks OpenPGP signatures with the `gpg` program, against a keyring made for the purpose.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::Error;
use super::command::Invocation;
use crate::Window;

/// A signed commit whose message has this vouches for all that came before it.
const SEAL: &str = "argocd-gpg-seal:";

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signers {
    /// Public keys, in ASCII armour.
    pub keyring: Vec<String>,
    /// Which of them may sign: 16-digit key IDs, or fingerprints.
    pub allowed: Vec<String>,
    /// Whether each earlier commit must be signed too.
    pub whole_history: bool,
}

impl Signers {
    /// `object` is the commit, or an annotated tag of it. Such a tag is checked in its stead.
    pub(super) fn verify(
        &self,
        repository: &Path,
        object: &str,
        commit: &str,
        window: Window,
    ) -> Result<(), Error> {
        let home = tempfile::tempdir().map_err(Error::io("making a keyring"))?;
        let settings = "no-autostart\ntrust-model always\n";
        std::fs::write(home.path().join("gpg.conf"), settings)
            .map_err(Error::io("making a keyring"))?;
        if !self.keyring.is_empty() {
            let mut import = Invocation::gpg(&["--batch", "--import"]);
            import
                .env("GNUPGHOME", home.path())
                .bytes(self.keyring.join("\n").as_bytes(), window)?;
        }
        let git = |arguments: &[&str]| {
            Invocation::new(repository, arguments).env("GNUPGHOME", home.path()).text(window)
        };

        if !commit.starts_with(&object.to_lowercase()) {
            self.verify_tag(&git(&["cat-file", "tag", object])?, home.path(), window)
                .ok_or_else(|| Error::Unsigned(format!("tag {object}")))?;
            if !self.whole_history {
                return Ok(());
            }
        }
        let count = if self.whole_history { "--max-count=-1" } else { "--max-count=1" };
        let log = git(&["log", "-z", count, "--format=%H,%G?,%GK,%P,%B", commit])?;
        let commits = log.split('\0').filter_map(|entry| {
            let [hash, verdict, key, parents, message] =
                entry.splitn(5, ',').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let signed = matches!(verdict, "G" | "U") && self.allows(key);
            let last = !self.whole_history || message.to_lowercase().contains(SEAL);
            Some((hash, signed.then_some(if last { "" } else { parents })))
        });
        let commits: HashMap<_, _> = commits.collect();
        let (mut pending, mut seen) = (vec![commit], HashSet::new());
        while let Some(hash) = pending.pop() {
            let parents = commits
                .get(hash)
                .copied()
                .flatten()
                .ok_or_else(|| Error::Unsigned(format!("commit {hash}")))?;
            pending.extend(parents.split_whitespace().filter(|parent| seen.insert(*parent)));
        }
        Ok(())
    }

    /// git reports a tag's key only in prose, so gpg is asked directly.
    fn verify_tag(&self, tag: &str, home: &Path, window: Window) -> Option<()> {
        let (signed, signature) = tag.split_at(tag.rfind("-----BEGIN PGP SIGNATURE-----")?);
        let file = home.join("tag.asc");
        std::fs::write(&file, signature).ok()?;
        let mut gpg =
            Invocation::gpg(&["--batch", "--status-fd=1", "--verify", file.to_str()?, "-"]);
        let report = gpg.env("GNUPGHOME", home).bytes(signed.as_bytes(), window).ok()?;
        let report = String::from_utf8_lossy(&report);
        let key = report
            .lines()
            .find_map(|line| line.strip_prefix("[GNUPG:] GOODSIG ")?.split(' ').next())?;
        self.allows(key).then_some(())
    }

    fn allows(&self, key: &str) -> bool {
        let id = |key: &str| Some(key.get(key.len().checked_sub(16)?..)?.to_uppercase());
        id(key).is_some_and(|own| {
            self.allowed.iter().any(|allowed| id(allowed).as_ref() == Some(&own))
        })
    }
}
