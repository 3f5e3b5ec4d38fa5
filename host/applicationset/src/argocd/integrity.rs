//! Who must have signed the commits that a project's sets read.

use serde::{Deserialize, Serialize};
use strew_engine::Reader;
use strew_sandbox::Error;
use strew_sources::git::Signers;

use super::config_map;

/// As an AppProject holds it, and as the repo-server is sent it.
#[derive(Clone, Serialize, Deserialize, prost::Message)]
pub struct Integrity {
    #[prost(message, optional, tag = "1")]
    pub git: Option<Policies>,
}

#[derive(Clone, Serialize, Deserialize, prost::Message)]
pub struct Policies {
    #[prost(message, repeated, tag = "1")]
    policies: Vec<Policy>,
}

#[derive(Clone, Serialize, Deserialize, prost::Message)]
struct Policy {
    #[prost(message, repeated, tag = "1")]
    repos: Vec<Pattern>,
    #[prost(message, optional, tag = "2")]
    gpg: Option<Gpg>,
}

#[derive(Clone, Serialize, Deserialize, prost::Message)]
struct Pattern {
    #[prost(string, tag = "1")]
    url: String,
}

#[derive(Clone, Serialize, Deserialize, prost::Message)]
struct Gpg {
    #[prost(string, tag = "1")]
    mode: String,
    #[prost(string, repeated, tag = "3")]
    keys: Vec<String>,
}

impl Integrity {
    /// What the older `signatureKeys` means: one of them has signed the tip of every repository.
    pub fn of_keys(keys: Vec<String>) -> Self {
        let policy = Policy {
            repos: vec![Pattern { url: "*".into() }],
            gpg: Some(Gpg { mode: "head".into(), keys }),
        };
        Self { git: Some(Policies { policies: vec![policy] }) }
    }

    pub fn signers(
        &self,
        reader: &Reader,
        namespace: &str,
        url: &str,
    ) -> Result<Option<Signers>, Error> {
        let mut policies =
            self.git.iter().flat_map(|git| &git.policies).filter(|policy| policy.covers(url));
        let gpg = policies.next().and_then(|policy| policy.gpg.as_ref());
        if policies.next().is_some() {
            return Err(Error::invalid(
                "several of the project's sourceIntegrity policies match the repository",
            ));
        }
        let Some(Gpg { mode, keys }) = gpg.filter(|gpg| gpg.mode != "none") else {
            return Ok(None);
        };
        if !matches!(&**mode, "head" | "strict") {
            return Err(Error::invalid(format_args!(
                "the project's GPG mode {mode:?} is not none, head or strict"
            )));
        }
        let keyring = config_map(reader, namespace, "argocd-gpg-keys-cm")?;
        let keyring = keyring.iter().map(|(_, key)| key.to_owned()).collect();
        Ok(Some(Signers { keyring, allowed: keys.clone(), whole_history: mode == "strict" }))
    }
}

impl Policy {
    fn covers(&self, url: &str) -> bool {
        let patterns = || self.repos.iter().map(|pattern| pattern.url.as_str());
        patterns().any(|pattern| !pattern.starts_with('!') && super::glob(pattern, url))
            && !patterns()
                .filter_map(|pattern| pattern.strip_prefix('!'))
                .any(|pattern| super::glob(pattern, url))
    }
}
