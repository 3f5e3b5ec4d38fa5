//! Ends work before its deadline.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How often work that waits looks whether it is still wanted.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// Tells work that its result is no longer wanted. Its clones are cancelled together.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Runs a call that cannot be interrupted on a thread of its own. If the work is cancelled
    /// first, this gives None, and leaves the call to end by itself.
    pub fn detach<T: Send + 'static>(
        &self,
        deadline: Instant,
        call: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (sender, result) = mpsc::channel();
        std::thread::spawn(move || sender.send(call()).ok());
        self.receive(&result, deadline).ok()
    }

    /// Waits for a message. Being cancelled counts as a timeout.
    pub(crate) fn receive<T>(
        &self,
        receiver: &Receiver<T>,
        deadline: Instant,
    ) -> Result<T, RecvTimeoutError> {
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            match receiver.recv_timeout(left.min(CHECK_INTERVAL)) {
                Err(RecvTimeoutError::Timeout) if !left.is_zero() && !self.is_cancelled() => {}
                outcome => return outcome,
            }
        }
    }
}
