use std::time::Duration;

use parking_lot::Mutex;

use super::{ApiError, ApiServer};
use crate::Kind;

const POLL: Duration = Duration::from_secs(5);

/// The kinds that a controller would have used, had their CRDs been there when it started.
#[derive(Default)]
pub struct Awaited(Mutex<Vec<(ApiServer, Kind)>>);

impl Awaited {
    /// Whether a server has a kind. If not, it is awaited from now on.
    pub async fn is_offered(&self, api: &ApiServer, kind: &Kind) -> Result<bool, ApiError> {
        match api.is_namespaced(kind).await {
            Err(ApiError::NoSuchKind(_)) => {
                tracing::info!(
                    "doing without {kind} of {} until its CRD is installed",
                    kind.group()
                );
                self.0.lock().push((api.clone(), kind.clone()));
                Ok(false)
            }
            found => found.map(|_| true),
        }
    }

    /// Returns once one of them is there.
    pub async fn arrival(&self) -> Kind {
        loop {
            tokio::time::sleep(POLL).await;
            let awaited = self.0.lock().clone();
            for (api, kind) in awaited {
                if api.is_namespaced(&kind).await.is_ok() {
                    return kind;
                }
            }
        }
    }
}
