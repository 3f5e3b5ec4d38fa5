//! Discovers images and charts.

use std::cmp::Reverse;

use go_kargo::{DiscoveredCharts, DiscoveredImage, DiscoveredImages, urls::ImageName};
use go_semver::Version;
use strew_sandbox::Error;
use strew_sources::registry::{Freshness, Image, Platform};

use super::tags::{TagFilter, Versions};
use crate::credentials::{Keyring, Use};
use crate::model::{ChartSubscription, ImageStrategy, ImageSubscription};
use crate::settings::CacheByTag;
use crate::{Result, Settings};

pub struct ImageFilter {
    tags: TagFilter,
    platform: Option<Platform>,
    freshness: Freshness,
}

pub fn check_image(subscription: &ImageSubscription, settings: &Settings) -> Result<ImageFilter> {
    let ImageSubscription { common, image_selection_strategy: strategy, constraint, .. } =
        subscription;
    if ImageName::parse(&common.repo_url.to_lowercase()).is_none_or(|name| name.version.is_some()) {
        return Err(Error::invalid(
            "repoURL must be a valid image repository URL, with no scheme, tag or digest",
        ));
    }
    if !subscription.semver_constraint.is_empty() {
        return Err(Error::invalid("an image's semverConstraint is now called constraint"));
    }
    let freshness = match (strategy, settings.cache_by_tag_policy, subscription.cache_by_tag) {
        (ImageStrategy::Digest, ..) if constraint.is_empty() => {
            return Err(Error::invalid(
                "constraint must be set when imageSelectionStrategy is Digest",
            ));
        }
        (ImageStrategy::Digest, ..)
        | (_, CacheByTag::Forbid, _)
        | (_, CacheByTag::Allow, false) => Freshness::Mutable,
        (_, CacheByTag::Require, false) => {
            return Err(Error::invalid(
                "cacheByTag is required by this controller; it is safe only if tags never move",
            ));
        }
        _ => Freshness::Fixed,
    };
    let platform = match subscription.platform.splitn(3, '/').collect::<Vec<_>>()[..] {
        [""] => None,
        [os, architecture, ref variant @ ..] => Some(Platform {
            os: os.into(),
            architecture: architecture.into(),
            variant: variant.concat(),
        }),
        _ => return Err(Error::invalid("platform must be in format <os>/<arch>")),
    };
    Ok(ImageFilter {
        tags: TagFilter::new(common, (*strategy == ImageStrategy::SemVer).then_some(constraint))?,
        platform,
        freshness,
    })
}

pub fn images(keyring: Keyring, subscription: &ImageSubscription) -> Result<DiscoveredImages> {
    let ImageSubscription { common, image_selection_strategy: strategy, .. } = subscription;
    let filter = check_image(subscription, &keyring.services.settings)?;
    let (repository, _) =
        keyring.repository(Use::Image, &common.repo_url.to_lowercase(), common.insecure)?;
    let (client, window) = (&keyring.services.registries, keyring.reader.window());
    let listed = match strategy {
        ImageStrategy::Digest => [subscription.constraint.clone()].into(),
        _ => client.tags(&repository, window).map_err(Error::unavailable)?,
    };
    let mut tags: Vec<_> = listed
        .iter()
        .filter(|tag| *strategy == ImageStrategy::Digest || filter.tags.admits(tag))
        .collect();
    filter.tags.sort(&mut tags, |tag| tag);

    let wanted = if *strategy == ImageStrategy::NewestBuild { usize::MAX } else { common.limit() };
    let (mut found, mut rest) = (Vec::new(), &tags[..]);
    while found.len() < wanted && !rest.is_empty() {
        let batch;
        (batch, rest) = rest.split_at(rest.len().min(wanted - found.len()));
        let images = client.images(&repository, batch, filter.freshness, window);
        for (tag, image) in batch.iter().zip(images.map_err(Error::unavailable)?) {
            let Some(image) = image else {
                tracing::info!("{} has no image for the tag {tag:?}", common.repo_url);
                continue;
            };
            // Images that inherit one label from their base are told apart by when they were built.
            found.extend(filter.describe(tag, &image).map(|it| ((image.created, image.built), it)));
        }
    }
    if *strategy == ImageStrategy::NewestBuild {
        found.sort_by_key(|(age, _)| Reverse(*age));
    }
    let references =
        found.into_iter().take(common.limit()).map(|(_, described)| described).collect();
    Ok(DiscoveredImages {
        repo_url: common.repo_url.clone(),
        platform: subscription.platform.clone(),
        references,
    })
}

impl ImageFilter {
    pub fn admits(&self, tag: &str) -> bool {
        self.tags.admits(tag)
    }

    fn describe(&self, tag: &str, image: &Image) -> Option<DiscoveredImage> {
        let mut annotations = image.annotations.clone();
        if let Some(wanted) = &self.platform {
            annotations
                .extend(image.platforms.iter().find(|(platform, _)| platform == wanted)?.1.clone());
        }
        let created_at = image.created.map(|time| format!("{time:.0}"));
        Some(DiscoveredImage {
            tag: tag.to_owned(),
            digest: image.digest.clone(),
            annotations,
            created_at,
        })
    }
}

pub fn check_chart(
    ChartSubscription { common, name, semver_constraint }: &ChartSubscription,
) -> Result<TagFilter> {
    match (common.repo_url.split_once("://").unwrap_or_default().0, name.is_empty()) {
        ("oci", true) | ("http" | "https", false) => {
            Ok(Versions::new(semver_constraint, false)?.into())
        }
        ("oci", false) => Err(Error::invalid("name must be empty if repoURL starts with oci://")),
        ("http" | "https", true) => {
            Err(Error::invalid("name must be non-empty if repoURL starts with http:// or https://"))
        }
        _ => Err(Error::invalid("repoURL must be a valid Helm repository URL")),
    }
}

pub fn charts(keyring: Keyring, subscription: &ChartSubscription) -> Result<DiscoveredCharts> {
    let (filter, ChartSubscription { common, name, semver_constraint }) =
        (check_chart(subscription)?, subscription.clone());
    let (client, window, url) =
        (&keyring.services.registries, keyring.reader.window(), &common.repo_url);
    let mut versions: Vec<String> = if url.starts_with("oci://") {
        let tags = client
            .tags(&keyring.repository(Use::Helm, url, common.insecure)?.0, window)
            .map_err(Error::unavailable)?;
        // A tag cannot hold a plus.
        tags.iter()
            .map(|tag| tag.replace('_', "+"))
            .filter(|tag| Version::parse_strict(tag).is_ok())
            .collect()
    } else {
        client
            .chart_releases(
                url,
                &name,
                keyring.password(Use::Helm, url)?.as_ref(),
                common.insecure,
                window,
            )
            .map_err(Error::unavailable)?
            .into_iter()
            .map(|release| release.version)
            .collect()
    };
    versions.retain(|version| filter.admits(version));
    filter.sort(&mut versions, |version| version);
    versions.truncate(common.limit());
    Ok(DiscoveredCharts { repo_url: common.repo_url, name, semver_constraint, versions })
}
