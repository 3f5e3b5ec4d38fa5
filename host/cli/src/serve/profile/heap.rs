//! The allocator. While profiles are on, it notes who asked for one in every 512 KiB, as Go's does.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use backtrace::Backtrace;

use super::format::{Frame, Profile};

const INTERVAL: usize = 512 << 10;

static SAMPLING: AtomicBool = AtomicBool::new(false);
/// By address: how many bytes the sample stands for, and its stack.
type Samples = BTreeMap<usize, (usize, Backtrace)>;
static SAMPLES: Mutex<Samples> = Mutex::new(BTreeMap::new());
/// How many samples' addresses hash to each slot, so that most frees take no lock.
static SLOTS: [AtomicU32; 1 << 14] = [const { AtomicU32::new(0) }; _];

thread_local! {
    static SINCE_SAMPLE: Cell<usize> = const { Cell::new(0) };
    /// The bookkeeping allocates too, and must not come back here.
    static INSIDE: Cell<bool> = const { Cell::new(false) };
}

pub struct Allocator;

// SAFETY: every call is passed on to the system allocator unchanged.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        noted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        noted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        noted(unsafe { System.realloc(forgotten(block), layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(forgotten(block), layout) }
    }
}

pub(super) fn sample(on: bool) {
    if SAMPLING.swap(on, Relaxed) && !on {
        with_samples(|samples| {
            samples.clear();
            SLOTS.iter().for_each(|slot| slot.store(0, Relaxed));
        });
    }
}

pub(super) fn profile() -> Profile {
    let mut profile = Profile::new("inuse_space", "bytes");
    let samples = with_samples(|samples| samples.values().cloned().collect::<Vec<_>>());
    for (bytes, mut stack) in samples.into_iter().flatten() {
        stack.resolve();
        let frames = stack.frames().iter().flat_map(|frame| frame.symbols()).map(|symbol| Frame {
            function: symbol.name().map(|name| format!("{name:#}")).unwrap_or_default(),
            file: symbol.filename().map(|path| path.display().to_string()).unwrap_or_default(),
            line: symbol.lineno().unwrap_or(0),
        });
        let is_plumbing = |frame: &Frame| {
            ["profile::heap", "backtrace::", "__rust", "alloc::"]
                .iter()
                .any(|part| frame.function.contains(part))
        };
        profile.add(frames.skip_while(is_plumbing), bytes as i64);
    }
    profile
}

#[inline]
fn noted(block: *mut u8, size: usize) -> *mut u8 {
    if SAMPLING.load(Relaxed) && !block.is_null() {
        let since = SINCE_SAMPLE.get() + size;
        SINCE_SAMPLE.set(since % INTERVAL);
        if since >= INTERVAL {
            note(block.addr(), since - since % INTERVAL);
        }
    }
    block
}

#[cold]
fn note(address: usize, bytes: usize) {
    // The stack is taken first, since the unwinder has a lock of its own.
    if let Some(stack) = exclusively(Backtrace::new_unresolved) {
        with_samples(|samples| {
            samples.insert(address, (bytes, stack));
            slot(address).fetch_add(1, Relaxed);
        });
    }
}

#[inline]
fn forgotten(block: *mut u8) -> *mut u8 {
    if SAMPLING.load(Relaxed) && slot(block.addr()).load(Relaxed) > 0 {
        with_samples(|samples| {
            samples.remove(&block.addr()).map(|_| slot(block.addr()).fetch_sub(1, Relaxed))
        });
    }
    block
}

fn slot(address: usize) -> &'static AtomicU32 {
    &SLOTS[((address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 50) as usize]
}

fn with_samples<T>(work: impl FnOnce(&mut Samples) -> T) -> Option<T> {
    exclusively(|| work(&mut SAMPLES.lock().unwrap_or_else(PoisonError::into_inner)))
}

fn exclusively<T>(work: impl FnOnce() -> T) -> Option<T> {
    (!INSIDE.replace(true)).then(work).inspect(|_| INSIDE.set(false))
}
