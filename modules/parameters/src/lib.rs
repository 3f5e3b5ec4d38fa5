//! What Argo CD's generators share: parameter sets, their `values`, and child generators.

mod child;
mod flatten;
mod interpolate;
mod nested;
mod set;
mod values;

pub use child::Child;
pub use flatten::{flatten, go_string};
pub use interpolate::Interpolated;
pub use set::ParameterSet;
use strew_sdk::{Context, Dialect};
pub use values::Values;

/// The cluster that Argo CD runs in, which needs no Secret.
pub const LOCAL_NAME: &str = "in-cluster";
pub const LOCAL_SERVER: &str = "https://kubernetes.default.svc";

pub fn is_go(context: &Context) -> bool {
    matches!(context.dialect, Dialect::Go(_))
}

/// Reads `requeueAfterSeconds`, for which anything below 1 means never.
pub fn refresh_seconds(requeue_after_seconds: Option<i64>) -> Option<u32> {
    requeue_after_seconds.map(|seconds| seconds.clamp(0, u32::MAX.into()) as u32)
}

/// One step of a JSON pointer.
pub fn step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}
