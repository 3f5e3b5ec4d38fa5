//! Removes the work directories that an earlier process left, since they may hold secrets.
//!
//! Every replica does so, whether it leads or not: another replica may be the one that ends the
//! Promotion. A directory that this process makes needs no sweeper, as its [`WorkDir`] removes it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;
use std::{io, thread};

use strew_engine::{Engine, Filter, Object};

use super::work_dir::{self, WorkDir};
use crate::PROMOTION;
use crate::lookup::everywhere;
use crate::model::PromotionStatus;

/// Starts a thread that runs until each leftover directory's Promotion has ended or gone.
pub fn start(engine: &Arc<Engine>) {
    let started = work_dir::list().and_then(|leftovers| {
        if !leftovers.is_empty() {
            let engine = engine.clone();
            thread::Builder::new().name("sweeper".into()).spawn(move || run(&engine, leftovers))?;
        }
        Ok(())
    });
    if let Err(error) = started {
        tracing::warn!("cannot sweep the work directories of earlier Promotions: {error}");
    }
}

fn run(engine: &Arc<Engine>, mut leftovers: BTreeSet<PathBuf>) {
    let sweeper = thread::current();
    let wake = Arc::new(move || sweeper.unpark());
    loop {
        let reader = engine.reader(Instant::now(), wake.clone());
        // A listing that failed says nothing about which Promotions have gone.
        if let Ok(all) = reader.list(&everywhere(PROMOTION), Filter::All, Object::same_content) {
            let resumable = all.iter().filter(|promotion| {
                leftovers.contains(&WorkDir::path_of(promotion)) && may_resume(promotion)
            });
            let needed = resumable.map(|promotion| WorkDir::path_of(promotion)).collect();
            leftovers.difference(&needed).for_each(|path| sweep(path));
            leftovers = needed;
        }
        if leftovers.is_empty() {
            return;
        }
        let _subscription = reader.finish();
        thread::park();
    }
}

/// A Promotion whose status cannot be read is not known to have ended.
fn may_resume(promotion: &Object) -> bool {
    !promotion.metadata.is_terminating()
        && !promotion.status::<PromotionStatus>().is_ok_and(|status| status.phase.is_terminal())
}

/// A directory that is in use is left to the process that uses it.
fn sweep(path: &Path) {
    let shown = path.display();
    match work_dir::remove_if_unused(path) {
        Ok(true) => tracing::info!("removed {shown}, whose Promotion has ended or gone"),
        Ok(false) => tracing::debug!("left {shown} to the process that is using it"),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => tracing::warn!("cannot remove the work directory {shown}: {error}"),
    }
}
