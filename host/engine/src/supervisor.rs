//! Starts the background threads and tasks of a controller, and notices when one stops.
//!
//! Work that stops is started again after a back-off. If it keeps stopping, or must not be started
//! again, it has [failed](failures): the process is then unhealthy until it is replaced. There is
//! one supervisor for the process, as there is one liveness probe.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{io, thread};

use futures::FutureExt;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::backoff::{Backoff, Retries};

const BACKOFF: Backoff =
    Backoff { first: Duration::from_millis(100), longest: Duration::from_secs(2) };
/// Work that stops again after this many restarts in a row has failed.
const MAX_RESTARTS: u32 = 5;
/// Work that has run for this long starts a new count.
const STABLE_AFTER: Duration = Duration::from_secs(60);

static FAILURES: LazyLock<watch::Sender<Vec<Failure>>> = LazyLock::new(Default::default);
static RESTARTS: LazyLock<Family<[(&str, String); 1], Counter>> = LazyLock::new(Default::default);

/// When a task that has stopped is started again, as in a Pod's `restartPolicy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restart {
    /// The task should never end.
    Always,
    /// The task ends when its work is done.
    OnPanic,
    /// The task should never end, and may leave state behind that cannot be trusted if it does.
    Never,
}

/// Background work that has stopped for good.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{name} has stopped for good: {exit}")]
pub struct Failure {
    name: String,
    exit: Exit,
}

/// How a run of some work came to an end.
#[derive(Clone, Debug, thiserror::Error)]
enum Exit {
    #[error("it ended")]
    Returned,
    #[error(transparent)]
    Panicked(Panic),
}

/// A panic that was caught. Its message may quote a Secret, so only the panic hook prints it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("it panicked")]
pub(crate) struct Panic;

/// Runs `work` on a thread of its own, and again as `restart` says. The thread's stack is deep
/// enough to call modules.
pub fn spawn_thread(
    name: impl Into<String>,
    restart: Restart,
    mut work: impl FnMut() + Send + 'static,
) -> io::Result<()> {
    let mut supervised = Supervised::new(name.into(), restart);
    let thread = thread::Builder::new().name(supervised.name.clone());
    let thread = thread.stack_size(strew_sandbox::THREAD_STACK).spawn(move || {
        loop {
            let started = Instant::now();
            let outcome = catch_panic(&mut work);
            let Some(delay) = supervised.on_exit(outcome, started.elapsed()) else { return };
            thread::sleep(delay);
        }
    });
    thread.map(drop)
}

/// Runs the future that `work` makes as a task, and a new one as `restart` says. Aborting the task
/// is no failure.
pub fn spawn_task<F: Future<Output = ()> + Send + 'static>(
    name: impl Into<String>,
    restart: Restart,
    runtime: &Handle,
    mut work: impl FnMut() -> F + Send + 'static,
) -> JoinHandle<()> {
    let mut supervised = Supervised::new(name.into(), restart);
    runtime.spawn(async move {
        loop {
            let started = Instant::now();
            let run = AssertUnwindSafe(async { work().await }).catch_unwind();
            let outcome = run.await.map_err(Panic::from);
            let Some(delay) = supervised.on_exit(outcome, started.elapsed()) else { return };
            tokio::time::sleep(delay).await;
        }
    })
}

/// Starts the thread that enforces the modules' time limits. It ends with its sandbox.
pub fn spawn_ticker(tick: strew_sandbox::Tick) -> io::Result<()> {
    spawn_thread("ticker", Restart::OnPanic, tick)
}

/// The work that has stopped for good. The process is healthy while there is none.
pub fn failures() -> Vec<Failure> {
    FAILURES.borrow().clone()
}

/// Waits until some work has stopped for good.
pub async fn first_failure() -> Failure {
    let mut failures = FAILURES.subscribe();
    loop {
        if let Some(first) = failures.borrow_and_update().first() {
            return first.clone();
        }
        // The sender is static, so the channel never closes.
        failures.changed().await.ok();
    }
}

/// Keeps a panic to one piece of work, so that a bad input cannot use up a thread's restarts.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(Panic::from)
}

pub(crate) fn register_metrics(registry: &mut Registry) {
    let help = "Restarts of background threads and tasks";
    registry.register("strew_task_restarts", help, RESTARTS.clone());
}

/// The record of one thread or task.
struct Supervised {
    name: String,
    restart: Restart,
    retries: Retries,
}

impl Supervised {
    fn new(name: String, restart: Restart) -> Self {
        Self { name, restart, retries: Retries::new(BACKOFF) }
    }

    /// Reports the end of a run, and gives the delay before the next if there is to be one.
    fn on_exit(&mut self, outcome: Result<(), Panic>, uptime: Duration) -> Option<Duration> {
        let exit = match outcome {
            Ok(()) if self.restart == Restart::OnPanic => return None,
            Ok(()) => Exit::Returned,
            Err(panic) => Exit::Panicked(panic),
        };
        if uptime >= STABLE_AFTER {
            self.retries.reset();
        }
        if self.restart == Restart::Never || self.retries.failures == MAX_RESTARTS {
            let failure = Failure { name: self.name.clone(), exit };
            tracing::error!("{failure}");
            FAILURES.send_modify(|failures| failures.push(failure));
            return None;
        }
        tracing::error!("restarting {}: {exit}", self.name);
        RESTARTS.get_or_create(&[("task", self.name.clone())]).inc();
        Some(self.retries.next_delay())
    }
}

impl From<Box<dyn Any + Send>> for Panic {
    fn from(_payload: Box<dyn Any + Send>) -> Self {
        Self
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use std::sync::mpsc;

    use super::*;

    /// What the supervisor says of this work, if it has stopped for good.
    pub(crate) fn failure_of(name: &str) -> Option<String> {
        failures().iter().find(|failure| failure.name == name).map(Failure::to_string)
    }

    pub(crate) fn restarts_of(name: &str) -> u64 {
        RESTARTS.get_or_create(&[("task", name.to_owned())]).get()
    }

    #[test]
    fn a_thread_that_panics_or_returns_is_started_again() {
        let ((started, starts), mut runs) = (mpsc::channel(), 0);
        let work = move || {
            runs += 1;
            started.send(runs).unwrap();
            match runs {
                1 => panic!("a bug"),
                2 => {}
                _ => loop {
                    thread::park();
                },
            }
        };
        spawn_thread("flaky", Restart::Always, work).unwrap();

        assert_eq!(starts.iter().take(3).collect::<Vec<_>>(), [1, 2, 3]);
        assert_eq!((restarts_of("flaky"), failure_of("flaky")), (2, None));
    }

    #[test]
    fn a_thread_that_is_meant_to_end_is_started_again_only_after_a_panic() {
        let ((started, starts), mut runs) = (mpsc::channel(), 0);
        let work = move || {
            runs += 1;
            started.send(runs).unwrap();
            assert!(runs > 1, "a bug");
        };
        spawn_thread("spare", Restart::OnPanic, work).unwrap();

        assert_eq!(starts.iter().collect::<Vec<_>>(), [1, 2]);
        assert_eq!((restarts_of("spare"), failure_of("spare")), (1, None));
    }

    #[tokio::test]
    async fn a_task_that_keeps_panicking_fails_by_name_and_without_its_message() {
        let work = || async { panic!("s3cret") };
        spawn_task("doomed", Restart::Always, &Handle::current(), work).await.unwrap();

        assert_eq!(restarts_of("doomed"), u64::from(MAX_RESTARTS));
        assert_eq!(failure_of("doomed").unwrap(), "doomed has stopped for good: it panicked");
        assert_eq!(first_failure().await.name, failures()[0].name);
    }

    #[tokio::test]
    async fn a_task_that_is_done_or_aborted_has_not_failed() {
        let runtime = Handle::current();
        spawn_task("done", Restart::OnPanic, &runtime, || async {}).await.unwrap();
        let aborted = spawn_task("aborted", Restart::Never, &runtime, std::future::pending);
        aborted.abort();

        assert!(aborted.await.unwrap_err().is_cancelled());
        assert_eq!([failure_of("done"), failure_of("aborted")], [None, None]);
    }

    #[test]
    fn work_that_runs_for_a_while_between_panics_is_never_given_up() {
        let mut supervised = Supervised::new("rare".into(), Restart::Always);
        for _ in 0..MAX_RESTARTS * 2 {
            assert!(supervised.on_exit(Err(Panic), STABLE_AFTER).is_some());
        }
    }
}
