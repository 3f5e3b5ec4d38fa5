//! Manifests, and the digests that tie them to what they name.

use std::collections::BTreeMap;

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::session::Access;
use super::{Error, parse};

pub(super) const OCI_MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
pub(super) const MEDIA_TYPES: [&str; 4] = [
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
    OCI_MANIFEST,
    "application/vnd.docker.distribution.manifest.v2+json",
];

pub(super) type Annotations = BTreeMap<String, String>;

/// An image's manifest, which has a `config`, or an index of them.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Manifest {
    pub config: Option<Descriptor>,
    pub layers: Option<Vec<Descriptor>>,
    pub manifests: Vec<Descriptor>,
    pub annotations: Annotations,
    #[serde(skip)]
    pub media_type: String,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Descriptor {
    pub media_type: String,
    pub digest: String,
    pub size: u64,
    pub platform: super::Platform,
    pub annotations: Annotations,
}

impl Access<'_> {
    /// By tag or digest.
    pub(super) fn manifest(&self, version: &str) -> Result<Manifest, Error> {
        let reply = self.get(&place("manifests", version)?)?;
        let media_type = reply
            .header("content-type")
            .and_then(|it| it.split(';').next())
            .unwrap_or_default()
            .to_owned();
        if !MEDIA_TYPES.contains(&media_type.as_str()) {
            return Err(Error::Unusable(format!("unknown artifact type: {media_type}")));
        }
        verify(version, &digest(&reply.body))?;
        let manifest = parse(&reply.body, "a manifest")?;
        Ok(Manifest { media_type, bytes: reply.body, ..manifest })
    }
}

impl Manifest {
    pub(super) fn blobs(&self) -> impl Iterator<Item = &Descriptor> {
        self.config.iter().chain(self.layers.iter().flatten())
    }
}

/// A server chooses these, so none may lead to another repository.
pub(super) fn place(kind: &str, version: &str) -> Result<String, Error> {
    let is_plain = !version.starts_with('.')
        && version.chars().all(|it| it.is_ascii_alphanumeric() || "_-.:".contains(it));
    is_plain
        .then(|| format!("{kind}/{version}"))
        .ok_or_else(|| Error::Unusable(format!("{version:?} is no tag or digest")))
}

pub(super) fn digest(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

pub(super) fn verify(asked: &str, got: &str) -> Result<(), Error> {
    match asked.starts_with("sha256:") && asked != got {
        true => {
            Err(Error::Unusable(format!("what the server gave for {asked} has another digest")))
        }
        false => Ok(()),
    }
}
