//! Finds what a notice concerns, and has that looked at again.

use std::collections::BTreeMap;
use std::sync::Arc;

use go_kargo::urls;
use strew_engine::{Filter, Index, Object, Reader};

use super::Receivers;
use super::delivery::Push;
use crate::lookup::{everywhere, existence};
use crate::model::{ImageStrategy, Promotion, PromotionPhase, Subscription, WarehouseSpec};
use crate::warehouse::{CommitFilter, check_chart, check_image};
use crate::{PROMOTION, Result, Settings, WAREHOUSE, requests};

static BY_URL: Index = Index { name: "subscribed URL", values: subscribed_urls };

static BY_PULL_REQUEST: Index = Index {
    name: "awaited pull request",
    values: |object| {
        let Ok(Promotion { spec, status, .. }) = Promotion::parse(Arc::new(object.clone())) else {
            return Vec::new();
        };
        let begun = spec.steps.iter().take(status.current_step + 1);
        let waiting = begun
            .filter(|it| status.phase == PromotionPhase::Running && it.uses == "git-wait-for-pr");
        waiting
            .filter_map(|it| Some(status.state.get(&it.r#as)?["pr"]["url"].as_str()?.to_owned()))
            .collect()
    },
};

impl Receivers {
    /// Says of each object whether it could be marked.
    pub(super) fn refresh(&self, objects: &[Arc<Object>]) -> Vec<bool> {
        let refresh = |object: &Arc<Object>| match self.0.writer.write(&requests::refresh(object)) {
            Ok(()) => {
                tracing::info!("refreshed {object}");
                true
            }
            Err(error) => {
                tracing::error!("cannot refresh {object}: {error}");
                false
            }
        };
        objects.iter().map(refresh).collect()
    }
}

/// The Warehouses, of one Project or of all, that could discover what was pushed.
pub(super) fn subscribers(
    reader: &Reader,
    settings: &Settings,
    project: Option<&str>,
    push: &Push,
) -> Result<Vec<Arc<Object>>> {
    let mut found = BTreeMap::new();
    for url in &push.urls {
        let subscribed = reader.list(
            &everywhere(WAREHOUSE),
            Filter::Indexed(&BY_URL, url.clone()),
            existence,
        )?;
        for warehouse in subscribed.into_iter().filter(|it| is_within(project, it)) {
            let all = warehouse.spec::<WarehouseSpec>()?.subscriptions;
            // One that is at fault is refreshed too, and then reports that itself.
            let wants = |it: &Subscription| {
                push.names.is_empty() || admits(it, settings, push).unwrap_or(true)
            };
            if all.iter().filter(|it| normal_url(it) == *url).any(wants) {
                found.insert(warehouse.key(), warehouse);
            }
        }
    }
    Ok(found.into_values().collect())
}

/// The running Promotions that wait for a pull request.
pub(super) fn waiting_for(
    reader: &Reader,
    project: Option<&str>,
    url: &str,
) -> Result<Vec<Arc<Object>>> {
    let filter = Filter::Indexed(&BY_PULL_REQUEST, url.to_owned());
    let mut waiting = reader.list(&everywhere(PROMOTION), filter, existence)?;
    waiting.retain(|promotion| is_within(project, promotion));
    Ok(waiting)
}

pub(super) fn is_within(project: Option<&str>, object: &Object) -> bool {
    project.is_none_or(|project| project == object.namespace())
}

pub(super) fn subscribed_urls(warehouse: &Object) -> Vec<String> {
    let spec = warehouse.spec::<WarehouseSpec>();
    spec.iter().flat_map(|spec| &spec.subscriptions).map(normal_url).collect()
}

fn normal_url(subscription: &Subscription) -> String {
    match subscription {
        Subscription::Git(git) => urls::git(&git.common.repo_url),
        Subscription::Image(image) => urls::image(&image.common.repo_url),
        Subscription::Chart(chart) => urls::chart(&chart.common.repo_url),
    }
}

fn admits(
    subscription: &Subscription,
    settings: &Settings,
    Push { names, paths, .. }: &Push,
) -> Result<bool> {
    Ok(match subscription {
        Subscription::Git(git) => {
            let filter = CommitFilter::new(git)?;
            names.iter().any(|reference| filter.follows(reference))
                && (paths.is_empty() || paths.iter().any(|path| filter.concerns(path)))
        }
        Subscription::Image(image) if image.image_selection_strategy == ImageStrategy::Digest => {
            names.contains(&image.constraint)
        }
        Subscription::Image(image) => {
            let filter = check_image(image, settings)?;
            names.iter().any(|tag| filter.admits(tag))
        }
        Subscription::Chart(chart) => {
            let filter = check_chart(chart)?;
            // A tag cannot hold a plus.
            names.iter().any(|tag| filter.admits(&tag.replace('_', "+")))
        }
    })
}
