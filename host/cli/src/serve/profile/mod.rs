//! CPU and heap profiles, in the form that `go tool pprof` reads.

mod format;
pub mod heap;

use std::path::{Path, PathBuf};
use std::time::Duration;

use axum::Router;
use axum::extract::{RawQuery, Request};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::IntoResponse;
use axum::routing::get;

use self::format::{Frame, Profile};

const SAMPLES_PER_SECOND: i32 = 100;
const DEFAULT_SECONDS: u64 = 30;
const MAX_SECONDS: u64 = 600;

/// If there is a file to `switch` them, they are served only while it says `true`.
pub fn profiles(switch: Option<PathBuf>) -> Router {
    // What is allocated at the start is often most of what stays.
    is_on(switch.as_deref());
    let guard = move |request: Request, next: Next| {
        let on = is_on(switch.as_deref());
        async move {
            match on {
                true => next.run(request).await,
                false => (StatusCode::UNAUTHORIZED, "profiles are switched off").into_response(),
            }
        }
    };
    Router::new()
        .route("/debug/pprof/", get(async || "profile?seconds=N\nheap\n"))
        .route("/debug/pprof/profile", get(cpu))
        .route("/debug/pprof/heap", get(async || blocking(|| Ok(heap::profile())).await))
        .route_layer(from_fn(guard))
}

fn is_on(switch: Option<&Path>) -> bool {
    let on = switch
        .is_none_or(|file| std::fs::read_to_string(file).is_ok_and(|text| text.trim() == "true"));
    heap::sample(on);
    on
}

async fn cpu(RawQuery(query): RawQuery) -> Result<Vec<u8>, (StatusCode, String)> {
    let seconds = query
        .iter()
        .flat_map(|query| query.split('&'))
        .find_map(|pair| pair.strip_prefix("seconds=")?.parse().ok());
    blocking(move || {
        // A signal that interrupts one of these cannot unwind safely.
        let profiler = pprof::ProfilerGuardBuilder::default()
            .blocklist(&["libc", "libgcc", "pthread", "vdso"]);
        let profiler = profiler.frequency(SAMPLES_PER_SECOND).build()?;
        std::thread::sleep(Duration::from_secs(
            seconds.unwrap_or(DEFAULT_SECONDS).min(MAX_SECONDS),
        ));
        let mut profile = Profile::new("cpu", "nanoseconds");
        for (stack, count) in profiler.report().build()?.data {
            let frames = stack.frames.iter().flatten().map(|symbol| Frame {
                function: symbol.name(),
                file: symbol.filename().into_owned(),
                line: symbol.lineno(),
            });
            profile.add(frames, count as i64 * 1_000_000_000 / i64::from(SAMPLES_PER_SECOND));
        }
        Ok(profile)
    })
    .await
}

async fn blocking(
    take: impl FnOnce() -> anyhow::Result<Profile> + Send + 'static,
) -> Result<Vec<u8>, (StatusCode, String)> {
    let profile = tokio::task::spawn_blocking(take).await.unwrap_or_else(|panic| Err(panic.into()));
    profile
        .map(Profile::encode)
        .map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
}
