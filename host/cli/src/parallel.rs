//! Runs work that may call modules, which need deep stacks.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, ScopedJoinHandle};

use anyhow::Result;

use crate::progress;

/// The work waits on git and on tools as much as it computes, so a small machine has this many too.
const MIN_THREADS: usize = 8;

/// Gives the results in the items' order. `doing` labels the progress bar.
pub fn in_parallel<T: Sync, R: Send>(
    doing: &'static str,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Result<Vec<R>> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let (next, bar) = (AtomicUsize::new(0), progress::bar(doing, items.len()));
    let take_turns = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let done = indexes.map_while(|index| Some((index, work(items.get(index)?))));
        done.inspect(|_| bar.inc(1)).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let threads = (0..cores.max(MIN_THREADS).min(items.len()))
            .map(|_| deep_thread().spawn_scoped(scope, take_turns))
            .collect::<Result<Vec<_>, _>>()?;
        anyhow::Ok(threads.into_iter().flat_map(join).collect::<Vec<_>>())
    })?;
    bar.finish_and_clear();
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    thread::scope(|scope| Ok(join(deep_thread().spawn_scoped(scope, work)?)))
}

fn deep_thread() -> thread::Builder {
    thread::Builder::new().stack_size(strew_sandbox::THREAD_STACK)
}

fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
