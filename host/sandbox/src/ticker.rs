use std::io;
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(20);

/// The work of a sandbox's background thread, without which no module could be stopped. It returns
/// when the sandbox is dropped, and may be run again after a panic.
pub type Tick = Box<dyn FnMut() + Send>;

/// Interrupts running modules now and then, so that their time can be checked.
/// It sleeps for good while none is running.
pub(crate) struct Ticker {
    /// Held by the thread, by the ticker, and by each running module.
    holders: Arc<()>,
    thread: Arc<OnceLock<Thread>>,
}

impl Ticker {
    pub(crate) fn start(
        engines: [Engine; 2],
        spawn: impl FnOnce(Tick) -> io::Result<()>,
    ) -> io::Result<Self> {
        let ticker = Self { holders: Arc::new(()), thread: Arc::default() };
        let (holders, own) = (ticker.holders.clone(), ticker.thread.clone());
        spawn(Box::new(move || {
            own.get_or_init(thread::current);
            loop {
                match Arc::strong_count(&holders) {
                    1 => return,
                    2 => thread::park(),
                    _ => {}
                }
                // Even if the call that woke it is over, or each short call would wake it anew.
                thread::sleep(TICK);
                engines.iter().for_each(Engine::increment_epoch);
            }
        }))?;
        ticker.thread.wait();
        Ok(ticker)
    }

    /// Ticks until the result is dropped.
    pub(crate) fn run(&self) -> Arc<()> {
        let running = self.holders.clone();
        self.thread.wait().unpark();
        running
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        drop(std::mem::take(&mut self.holders));
        self.thread.get().into_iter().for_each(Thread::unpark);
    }
}
