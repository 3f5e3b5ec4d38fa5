//! Removes the work directories that an earlier process left, since they may hold secrets.
//!
//! Every replica does so, whether it leads or not: another replica may be the one that ends the
//! Promotion. A directory that this process makes needs no sweeper, as its [`WorkDir`] removes it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;
use std::{io, thread};

use strew_engine::supervisor::Restart;
use strew_engine::{Engine, Filter, Object, Reads, supervisor};

use super::work_dir::{self, WorkDir};
use crate::PROMOTION;
use crate::lookup::everywhere;
use crate::model::PromotionStatus;

/// Starts a thread that removes each leftover directory once its Promotion has ended or gone.
pub fn start(engine: &Arc<Engine>) {
    let started = work_dir::list().and_then(|mut leftovers| {
        if leftovers.is_empty() {
            return Ok(());
        }
        let engine = engine.clone();
        supervisor::spawn_thread("sweeper", Restart::Always, move || {
            loop {
                let _subscription = (!leftovers.is_empty()).then(|| sweep(&engine, &mut leftovers));
                thread::park();
            }
        })
    });
    if let Err(error) = started {
        tracing::warn!("cannot sweep the work directories of earlier Promotions: {error}");
    }
}

/// Removes the leftovers that no Promotion needs. While the reads that it gives are kept, a change
/// of any Promotion unparks this thread.
fn sweep(engine: &Engine, leftovers: &mut BTreeSet<PathBuf>) -> Reads {
    let sweeper = thread::current();
    let reader = engine.reader(Instant::now(), Arc::new(move || sweeper.unpark()));
    // A listing that failed says nothing about which Promotions have gone.
    if let Ok(mut all) = reader.list(&everywhere(PROMOTION), Filter::All, Object::same_content) {
        all.retain(|it| leftovers.contains(&WorkDir::path_of(it)) && may_resume(it));
        let needed = all.iter().map(|promotion| WorkDir::path_of(promotion)).collect();
        leftovers.difference(&needed).for_each(|path| remove(path));
        *leftovers = needed;
    }
    reader.finish()
}

/// A Promotion whose status cannot be read is not known to have ended.
fn may_resume(promotion: &Object) -> bool {
    !promotion.metadata.is_terminating()
        && !promotion.status::<PromotionStatus>().is_ok_and(|status| status.phase.is_terminal())
}

/// A directory that is in use is left to the process that uses it.
fn remove(path: &Path) {
    let shown = path.display();
    match work_dir::remove_if_unused(path) {
        Ok(true) => tracing::info!("removed {shown}, whose Promotion has ended or gone"),
        Ok(false) => tracing::debug!("left {shown} to the process that is using it"),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => tracing::warn!("cannot remove the work directory {shown}: {error}"),
    }
}
