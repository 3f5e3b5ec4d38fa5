//! Takes and renews the Lease on a thread, runtime and client that nothing else uses, so that no
//! large list or slow follower can cost a leader its Lease.

use std::io;
use std::sync::Arc;

use tokio::sync::SetOnce;

use super::{ApiError, ApiServer, Lease, LeaseLost};
use crate::supervisor::Restart;
use crate::{Key, supervisor};

/// This process's part in a leader election.
pub struct Election(Arc<Progress>);

/// What the Lease's thread and the process tell each other. Each happens at most once.
#[derive(Default)]
struct Progress {
    won: SetOnce<()>,
    lost: SetOnce<LeaseLost>,
    resigned: SetOnce<()>,
    released: SetOnce<Result<(), ApiError>>,
}

impl Election {
    /// Once the Lease is held, writes through `api` are fenced by it.
    pub fn start(api: &ApiServer, key: Key) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let mut lease = match api.on_runtime(runtime.handle()) {
            Ok(api) => Lease::new(api, key),
            Err(error) => {
                // The caller is async, where a runtime must not be dropped.
                runtime.shutdown_background();
                return Err(io::Error::other(error));
            }
        };
        let progress = Arc::<Progress>::default();
        let reported = progress.clone();
        supervisor::spawn_thread("lease", Restart::Always, move || {
            runtime.block_on(run(&mut lease, &reported))
        })?;
        Ok(Self(progress))
    }

    /// Waits until this process is the leader.
    pub async fn won(&self) {
        self.0.won.wait().await;
    }

    /// Waits until it no longer is. Its writes are refused by then.
    pub async fn lost(&self) -> LeaseLost {
        self.0.lost.wait().await.clone()
    }

    /// Lets the next leader start at once. Writing must have stopped.
    pub async fn resign(self) -> Result<(), ApiError> {
        self.0.resigned.set(()).ok();
        self.0.released.wait().await.clone()
    }
}

async fn run(lease: &mut Lease, progress: &Progress) {
    let lead = async {
        // A leader whose thread was restarted must find out whether it still leads.
        if !progress.won.initialized() {
            lease.acquire().await;
            progress.won.set(()).ok();
        }
        progress.lost.set(lease.hold().await).ok();
        progress.resigned.wait().await;
    };
    tokio::select! {
        () = lead => {}
        _ = progress.resigned.wait() => {}
    }
    progress.released.set(lease.release().await).ok();
    std::future::pending().await
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{FakeApiServer, eventually};

    #[test]
    fn the_lease_is_taken_renewed_and_released_while_the_main_runtime_is_stalled() {
        let server = FakeApiServer::default();
        // Nothing drives this runtime, so no request that it carries would ever be sent.
        let stalled = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let election = Election::start(&server.api_on(&stalled), Key::new("n", "leader")).unwrap();

        eventually(|| election.0.won.initialized());
        let taken = server.lease()["spec"].clone();
        eventually(|| server.lease()["spec"]["renewTime"] != taken["renewTime"]);
        assert_eq!(server.lease()["spec"]["holderIdentity"], taken["holderIdentity"]);

        tokio::runtime::Runtime::new().unwrap().block_on(election.resign()).unwrap();
        assert_eq!(server.lease()["spec"]["holderIdentity"], "");
    }
}
