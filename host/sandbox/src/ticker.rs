use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(20);

/// Interrupts running modules now and then, so that their time can be checked.
/// It sleeps for good while none is running.
pub(crate) struct Ticker {
    thread: Thread,
    /// Held by the thread, by the ticker, and by each running module.
    holders: Arc<()>,
}

impl Ticker {
    pub(crate) fn start(engines: [Engine; 2]) -> std::io::Result<Self> {
        let holders = Arc::new(());
        let watched = holders.clone();
        let tick = move || {
            loop {
                match Arc::strong_count(&watched) {
                    1 => return,
                    2 => thread::park(),
                    _ => {}
                }
                // Even if the call that woke it is over, or each short call would wake it anew.
                thread::sleep(TICK);
                engines.iter().for_each(Engine::increment_epoch);
            }
        };
        let thread = thread::Builder::new().name("ticker".into()).spawn(tick)?.thread().clone();
        Ok(Self { thread, holders })
    }

    /// Ticks until the result is dropped.
    pub(crate) fn run(&self) -> Arc<()> {
        let running = self.holders.clone();
        self.thread.unpark();
        running
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        drop(std::mem::take(&mut self.holders));
        self.thread.unpark();
    }
}
