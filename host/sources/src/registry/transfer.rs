//! Downloads and copies. A blob passes through a file, never through memory.

use std::fs::File;
use std::io::{self, Seek, Write};

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::manifest::{self, Descriptor, Manifest};
use super::session::Access;
use super::{Client, Error, Repository, parse};
use crate::Window;
use crate::http::Request;

/// A repository, and a tag or digest in it.
pub type Reference<'a> = (&'a Repository, &'a str);

/// What a manifest says of its contents.
pub struct Artifact {
    pub digest: String,
    /// The media type of its configuration, which tells a Helm chart.
    pub config: String,
    /// The media type of each layer.
    pub layers: Vec<String>,
}

impl Client {
    pub fn artifact(
        &self,
        (repository, version): Reference,
        window: Window,
    ) -> Result<Artifact, Error> {
        let Manifest { config, layers, bytes, .. } =
            self.reading(repository, window).manifest(version)?;
        Ok(Artifact {
            digest: manifest::digest(&bytes),
            config: config.unwrap_or_default().media_type,
            layers: layers.into_iter().flatten().map(|layer| layer.media_type).collect(),
        })
    }

    /// Gives a file that holds the first layer, or the first of a media type.
    pub fn download(
        &self,
        (repository, version): Reference,
        media_type: Option<&str>,
        limit: u64,
        window: Window,
    ) -> Result<File, Error> {
        let reading = self.reading(repository, window);
        let mut manifest = reading.manifest(version)?;
        if let Some(usual) = manifest
            .manifests
            .iter()
            .find(|it| it.platform.os == "linux" && it.platform.architecture == "amd64")
        {
            manifest = reading.manifest(&usual.digest)?;
        }
        match manifest
            .layers
            .iter()
            .flatten()
            .find(|layer| media_type.is_none_or(|wanted| wanted == layer.media_type))
        {
            Some(layer) if layer.size <= limit => reading.blob(layer),
            Some(layer) => Err(Error::Unusable(format!(
                "layer size {} exceeds maximum allowed size of {limit} bytes",
                layer.size
            ))),
            None => Err(Error::Unusable(format!(
                "no layer found with media type {:?}",
                media_type.unwrap_or("any")
            ))),
        }
    }

    /// Gives the copy's digest. The limit is on what goes to another repository.
    pub fn copy(
        &self,
        (source, version): Reference,
        (destination, tag): Reference,
        annotations: &[(String, String)],
        limit: u64,
        window: Window,
    ) -> Result<String, Error> {
        let (reading, writing) = (self.reading(source, window), self.writing(destination, window));
        let top = reading.manifest(version)?;
        let members = top
            .manifests
            .iter()
            .map(|member| reading.manifest(&member.digest))
            .collect::<Result<Vec<_>, _>>()?;
        let blobs: Vec<_> = members.iter().chain([&top]).flat_map(Manifest::blobs).collect();
        if (&source.registry, &source.path) != (&destination.registry, &destination.path) {
            let size = blobs.iter().fold(0, |sum: u64, blob| sum.saturating_add(blob.size));
            if size > limit {
                return Err(Error::Unusable(format!(
                    "compressed artifact size {size} exceeds maximum allowed size of {limit} bytes"
                )));
            }
            blobs.into_iter().try_for_each(|blob| writing.receive(blob, || reading.blob(blob)))?;
        }
        let mut stored = Vec::new();
        for member in &members {
            let bytes = revised(member, annotations, &[])?;
            stored.push((
                writing.store(&member.media_type, &manifest::digest(&bytes), &bytes)?,
                bytes.len(),
            ));
        }
        writing.store(&top.media_type, tag, &revised(&top, annotations, &stored)?)
    }

    /// Whether the registry does without TLS, which Helm has to be told.
    pub fn is_plain_http(&self, repository: &Repository, window: Window) -> Result<bool, Error> {
        self.reading(repository, window).is_plain_http()
    }
}

impl Access<'_> {
    /// It is checked against its digest, and fetched by that alone: a descriptor can name other
    /// servers to ask.
    pub(super) fn blob(&self, blob: &Descriptor) -> Result<File, Error> {
        let request = Request::new("GET", manifest::place("blobs", &blob.digest)?);
        let reply = self.expect(request.with("accept-encoding", "identity"), None)?;
        let mut file = Hashing(tempfile::tempfile().map_err(unusable)?, Sha256::new());
        reply.copy_to(&mut file, blob.size)?;
        let Hashing(mut file, hash) = file;
        manifest::verify(&blob.digest, &format!("sha256:{}", hex::encode(hash.finalize())))?;
        file.rewind().map(|()| file).map_err(unusable)
    }

    /// Uploads a blob, unless the repository has it.
    pub(super) fn receive(
        &self,
        blob: &Descriptor,
        content: impl FnOnce() -> Result<File, Error>,
    ) -> Result<(), Error> {
        let known =
            self.send(Request::new("HEAD", manifest::place("blobs", &blob.digest)?), None)?;
        if known.head.status == 200 {
            return Ok(());
        }
        let file = content()?;
        let opened = self.expect(Request::new("POST", "blobs/uploads/".into()), None)?;
        let place = opened
            .head
            .header("location")
            .ok_or(Error::Unusable("the registry names no place to upload to".into()))?;
        let url =
            format!("{place}{}digest={}", if place.contains('?') { '&' } else { '?' }, blob.digest);
        self.expect(
            Request::new("PUT", url).with("content-type", "application/octet-stream"),
            Some(&file),
        )
        .map(drop)
    }

    /// Gives its digest.
    pub(super) fn store(
        &self,
        media_type: &str,
        version: &str,
        bytes: &[u8],
    ) -> Result<String, Error> {
        let request = Request {
            body: bytes.into(),
            ..Request::new("PUT", manifest::place("manifests", version)?)
        };
        self.expect(request.with("content-type", media_type), None).map(|_| manifest::digest(bytes))
    }
}

/// With its share of the annotations, and its members' new digests and sizes. If that changes
/// nothing it keeps its bytes, and so its digest and signatures.
fn revised(
    manifest: &Manifest,
    annotations: &[(String, String)],
    members: &[(String, usize)],
) -> Result<Vec<u8>, Error> {
    let original: Value = parse(&manifest.bytes, "a manifest")?;
    let mut revised = original.clone();
    for (key, value) in annotations {
        let key = match (manifest.config.is_some(), key.strip_prefix("index:")) {
            (false, Some(key)) => key,
            (true, None) => key.strip_prefix("manifest:").unwrap_or(key),
            _ => continue,
        };
        revised["annotations"][key] = value.as_str().into();
    }
    for (index, (digest, size)) in members.iter().enumerate() {
        revised["manifests"][index]["digest"] = digest.as_str().into();
        revised["manifests"][index]["size"] = (*size).into();
    }
    Ok(if revised == original { manifest.bytes.clone() } else { revised.to_string().into() })
}

struct Hashing(File, Sha256);

impl Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|written| self.1.update(&bytes[..*written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub(super) fn unusable(error: io::Error) -> Error {
    Error::Unusable(format!("cannot keep a blob: {error}"))
}
