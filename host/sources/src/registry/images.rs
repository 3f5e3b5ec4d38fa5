//! What a tag stands for.

use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use serde::Deserialize;

use super::manifest::{self, Annotations, Descriptor, Manifest};
use super::{Client, Error, Repository, parse};
use crate::http::Request;
use crate::{Window, concurrently};

const CREATION_KEYS: [&str; 2] =
    ["org.opencontainers.image.created", "org.label-schema.build-date"];

#[derive(Default)]
pub struct Image {
    pub digest: String,
    /// Of an index, that of its newest image.
    pub created: Option<Timestamp>,
    /// When its last layer was made. `created` may be a label that its base image gave it.
    pub built: Option<Timestamp>,
    pub annotations: Annotations,
    /// What it runs on, with the annotations that an index has for each.
    pub platforms: Vec<(Platform, Annotations)>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Platform {
    pub os: String,
    pub architecture: String,
    pub variant: String,
}

/// Whether a tag may have moved since it was last looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    Mutable,
    Fixed,
}

#[derive(Deserialize)]
struct Configuration {
    created: Option<String>,
    config: Option<Container>,
    #[serde(flatten)]
    platform: Platform,
}

#[derive(Deserialize)]
struct Container {
    #[serde(rename = "Labels")]
    labels: Option<Annotations>,
}

impl Client {
    /// What each tag stands for, or None if it is not there. If time runs out, the images that were
    /// read are remembered, so that the next try gets further.
    pub fn images(
        &self,
        repository: &Repository,
        tags: &[&String],
        freshness: Freshness,
        window: Window,
    ) -> Result<Vec<Option<Arc<Image>>>, Error> {
        let failure = OnceLock::new();
        let read = |tag: &&String| match self.image(repository, tag, freshness, window) {
            Ok(image) => Ok(Some(image)),
            Err(Error::Refused { status: 404, .. }) => Ok(None),
            Err(error) => Err(Error::Tag((*tag).clone(), error.into())),
        };
        let read = |tag| {
            failure.get().cloned().map_or(Ok(()), Err)?;
            read(tag).inspect_err(|error| _ = failure.set(error.clone()))
        };
        concurrently(tags.iter().collect(), read).into_iter().collect()
    }

    fn image(
        &self,
        repository: &Repository,
        tag: &str,
        freshness: Freshness,
        window: Window,
    ) -> Result<Arc<Image>, Error> {
        let still_serves = |asked, image: &Result<_, _>| {
            asked >= window.not_before || (freshness == Freshness::Fixed && image.is_ok())
        };
        self.images.get((repository, "tag", tag), still_serves, || {
            // Docker Hub counts a GET as a pull, but not a HEAD.
            let reading = self.reading(repository, window);
            let reply =
                reading.expect(Request::new("HEAD", manifest::place("manifests", tag)?), None)?;
            let digest = match reply.head.header("docker-content-digest") {
                Some(digest) => digest.to_owned(),
                None => manifest::digest(&reading.manifest(tag)?.bytes),
            };
            self.image_at(repository, &digest, window)
        })
    }

    /// A digest is checked against what it names, so an index cannot hold itself.
    fn image_at(
        &self,
        repository: &Repository,
        digest: &str,
        window: Window,
    ) -> Result<Arc<Image>, Error> {
        if !digest.starts_with("sha256:") {
            return Err(Error::Unusable(format!("{digest:?} is not a SHA-256 digest")));
        }
        self.images.once((repository, digest), || {
            let Manifest { config, manifests, annotations, .. } =
                self.reading(repository, window).manifest(digest)?;
            let mut image = Image { digest: digest.into(), annotations, ..Image::default() };
            match config {
                Some(config) => self.describe(&mut image, repository, &config, window)?,
                None => self.describe_index(&mut image, repository, manifests, window)?,
            }
            Ok(image.into())
        })
    }

    fn describe(
        &self,
        image: &mut Image,
        repository: &Repository,
        config: &Descriptor,
        window: Window,
    ) -> Result<(), Error> {
        let reply =
            self.reading(repository, window).get(&manifest::place("blobs", &config.digest)?)?;
        let Configuration { created, config, platform } =
            parse(&reply.body, "an image's configuration")?;
        let labels = config.and_then(|config| config.labels).unwrap_or_default();
        let claimed = [&image.annotations, &labels]
            .into_iter()
            .flat_map(|all| CREATION_KEYS.map(|key| all.get(key)));
        image.built = created.as_deref().and_then(rfc_3339);
        image.created = claimed.flatten().find_map(|text| rfc_3339(text)).or(image.built);
        image.platforms.push((platform, Annotations::new()));
        Ok(())
    }

    fn describe_index(
        &self,
        index: &mut Image,
        repository: &Repository,
        members: Vec<Descriptor>,
        window: Window,
    ) -> Result<(), Error> {
        // Attestations are for no platform.
        let is_real = |it: &Descriptor| {
            [&it.platform.os, &it.platform.architecture]
                .iter()
                .all(|it| !matches!(it.as_str(), "" | "unknown"))
        };
        for Descriptor { digest, platform, annotations, .. } in members.into_iter().filter(is_real)
        {
            let member = self.image_at(repository, &digest, window)?;
            index.created = index.created.max(member.created);
            index.built = index.built.max(member.built);
            index.platforms.push((platform, annotations));
        }
        match index.platforms.is_empty() {
            true => {
                Err(Error::Unusable("empty V2 manifest list or OCI index is not supported".into()))
            }
            false => Ok(()),
        }
    }
}

/// Go takes no other form of a time, though jiff would.
fn rfc_3339(text: &str) -> Option<Timestamp> {
    let with_offset = text.strip_suffix('Z').map_or(text.into(), |utc| format!("{utc}+00:00"));
    Timestamp::strptime("%Y-%m-%dT%H:%M:%S%.f%:z", with_offset).ok()
}
