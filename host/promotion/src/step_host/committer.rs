//! Who commits, and with what key.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use go_kargo::go_structs;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use strew_engine::{Key, Kind, Object, Source};
use strew_sandbox::Error;
use strew_sandbox::step::Author;
use strew_sources::git::Invocation;

use super::{StepHost, about};
use crate::lookup::{Lookup, existence};
use crate::model::{Reference, spec_of};
use crate::{CLUSTER_CONFIG, Result};

#[derive(Clone, Serialize, Deserialize)]
pub struct Committer {
    name: String,
    email: String,
    /// A GnuPG home that has one key, and that key's fingerprint.
    key: Option<(PathBuf, String)>,
}

go_structs! {
    struct ClusterConfig { git_client: Option<GitClient> }
    struct GitClient { name: String, email: String, signing_key_secret: Option<Reference> }
}

impl Committer {
    pub fn signs(&self) -> bool {
        self.key.is_some()
    }

    pub fn act_in(&self, git: &mut Invocation) {
        git.config("user.name", &self.name).config("user.email", &self.email);
        if let Some((home, fingerprint)) = &self.key {
            git.env("GNUPGHOME", home).config("user.signingKey", fingerprint);
            git.config("commit.gpgSign", "true").config("tag.gpgSign", "true");
        }
    }
}

impl StepHost {
    pub(super) fn committer(&self, author: Option<Author>) -> Result<Committer> {
        let Author { name, email, signing_key } =
            author.map_or_else(|| self.default_author(), Ok)?;
        let key =
            signing_key.filter(|key| !key.is_empty()).map(|key| self.import(&key)).transpose()?;
        let or = |given: String, default: &String| {
            if given.is_empty() { default.clone() } else { given }
        };
        Ok(Committer {
            name: or(name, &self.services.settings.git_name),
            email: or(email, &self.services.settings.git_email),
            key,
        })
    }

    fn default_author(&self) -> Result<Author> {
        let (settings, lookup) =
            (&self.services.settings, Lookup { reader: &self.reader, project: &self.project });
        let config = lookup.get(CLUSTER_CONFIG, "cluster", existence)?;
        let config = config.map(|config| spec_of::<ClusterConfig>(&config)).transpose()?;
        let client = config.and_then(|config| config.git_client).unwrap_or_default();
        let signing_key = match (client.signing_key_secret, &settings.git_signing_key_path) {
            (Some(Reference { name, .. }), _) => {
                let namespace = &settings.system_resources_namespace;
                let secret = self.reader.get(
                    &Source::new(Kind::SECRET, Some(namespace)).named(&name),
                    Key::new(namespace, &name),
                    Object::same_content,
                )?;
                let key = secret.and_then(|secret| secret.decoded("data").remove("signingKey"));
                Some(key.ok_or_else(|| {
                    Error::unavailable(format_args!(
                        "there is no Secret {namespace}/{name} with the key signingKey"
                    ))
                })?)
            }
            (None, path) => {
                path.as_ref().map(std::fs::read).transpose().map_err(about("the signing key"))?
            }
        };
        Ok(Author {
            name: client.name,
            email: client.email,
            signing_key: signing_key.map(|key| String::from_utf8_lossy(&key).into()),
        })
    }

    fn import(&self, key: &str) -> Result<(PathBuf, String)> {
        // Short, since the agent's socket is in it. The agent ends when it is removed.
        let home = self.root.join(format!("{:.8}", hex::encode(Sha256::digest(key))));
        DirBuilder::new()
            .mode(0o700)
            .recursive(true)
            .create(&home)
            .map_err(about("the signing key"))?;
        let gpg = |arguments: &[&str], input: &str| {
            let output =
                Invocation::isolated("gpg", &home, &home, &[&["--batch"], arguments].concat())
                    .env("GNUPGHOME", &home)
                    .bytes(input.as_bytes(), self.reader.window());
            output
                .map(|output| String::from_utf8_lossy(&output).into_owned())
                .map_err(|error| self.sanitize(error).context("the signing key"))
        };
        gpg(&["--import"], key)?;
        let listing = gpg(&["--list-secret-keys", "--with-colons"], "")?;
        let fingerprint = listing
            .lines()
            .find_map(|line| line.strip_prefix("fpr:"))
            .map(|rest| rest.trim_matches(':'));
        let fingerprint =
            fingerprint.ok_or_else(|| Error::invalid("the signing key is not a private key"))?;
        gpg(&["--import-ownertrust"], &format!("{fingerprint}:6:\n"))?;
        Ok((home, fingerprint.to_owned()))
    }
}
