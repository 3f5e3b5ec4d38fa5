//! A receiver as a ProjectConfig or the ClusterConfig lists it, and the address that it gets.

use std::collections::BTreeMap;

use go_kargo::go_structs;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use strew_engine::{Key, Object};
use strew_sandbox::Error;
use url::Url;

use super::generic::Action;
use crate::model::Reference;
use crate::{Result, Settings};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReceiversSpec {
    pub webhook_receivers: Vec<Receiver>,
}

#[derive(Deserialize)]
#[serde(try_from = "Written")]
pub struct Receiver {
    pub name: String,
    pub(super) sender: Sender,
    pub(super) options: Options,
}

#[derive(Deserialize)]
struct Written {
    name: String,
    #[serde(flatten)]
    senders: BTreeMap<Sender, Options>,
}

/// Who calls a receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Sender {
    Artifactory,
    Azure,
    Bitbucket,
    DockerHub,
    Generic,
    Gitea,
    GitHub,
    GitLab,
    Harbor,
    Quay,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Options {
    secret_ref: Reference,
    /// Artifactory's.
    pub virtual_repo_name: String,
    /// A generic receiver's.
    pub actions: Vec<Action>,
}

go_structs! {
    /// An entry of `status.webhookReceivers`.
    pub struct Address { name: String, path: String, url: String }
    struct Published { webhook_receivers: Vec<Address> }
}

/// Where the Secrets of a config's receivers are.
pub fn secrets_namespace<'a>(config: &'a Object, settings: &'a Settings) -> &'a str {
    match config.namespace() {
        "" => &settings.system_resources_namespace,
        project => project,
    }
}

impl Receiver {
    pub fn secret_name(&self) -> &str {
        &self.options.secret_ref.name
    }

    /// An empty one is refused, since anyone could work out its path and forge its signature.
    pub fn secret_in(&self, secret: Option<&Object>, key: &Key) -> Result<Vec<u8>> {
        let field = match self.sender {
            Sender::Artifactory | Sender::GitLab => "secret-token",
            Sender::Harbor => "auth-header",
            _ => "secret",
        };
        let secret =
            secret.ok_or_else(|| Error::invalid(format_args!("there is no Secret {key}")))?;
        let value = secret.decoded("data").remove(field).filter(|value| !value.is_empty());
        value.ok_or_else(|| Error::invalid(format_args!("Secret {key} has no value for {field:?}")))
    }

    /// The project is empty for the ClusterConfig's.
    pub fn address(&self, base: &Url, project: &str, secret: &[u8]) -> Address {
        let mut url = base.clone();
        url.set_path(
            &(base.path().trim_end_matches('/').to_owned() + &self.suffix(project, secret)),
        );
        Address { name: self.name.clone(), path: url.path().to_owned(), url: url.into() }
    }

    /// Kargo's formula, so that the hooks that senders have survive a swap.
    pub(super) fn suffix(&self, project: &str, secret: &[u8]) -> String {
        let digest = Sha256::digest([project.as_bytes(), self.name.as_bytes(), secret].concat());
        format!("/{}/{}", self.sender.name(), hex::encode(digest))
    }
}

impl TryFrom<Written> for Receiver {
    type Error = String;

    fn try_from(Written { name, mut senders }: Written) -> Result<Self, String> {
        match (senders.pop_first(), senders.is_empty()) {
            (Some((sender, options)), true) => Ok(Self { name, sender, options }),
            _ => Err(format!("receiver {name:?} must be of exactly one kind")),
        }
    }
}

impl Sender {
    pub(super) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Address {
    pub(super) fn published_in(config: &Object) -> Vec<Self> {
        // The config's own reconcile reports a status that is malformed.
        config.status::<Published>().map(|it| it.webhook_receivers).unwrap_or_default()
    }
}
