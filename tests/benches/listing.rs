//! Lists a large GitHub organisation from a slow server. See docs/explanation/performance.md.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use serde_json::json;
use strew_test_support::forge::{self, Forge, Repo};
use strew_test_support::*;

const REPOSITORIES: i64 = 2000;
const LATENCY: Duration = Duration::from_millis(100);

static IN_FLIGHT: AtomicUsize = AtomicUsize::new(0);
static MOST_IN_FLIGHT: AtomicUsize = AtomicUsize::new(0);

async fn slowly(request: Request, next: Next) -> axum::response::Response {
    MOST_IN_FLIGHT.fetch_max(IN_FLIGHT.fetch_add(1, Ordering::Relaxed) + 1, Ordering::Relaxed);
    tokio::time::sleep(LATENCY).await;
    let response = next.run(request).await;
    IN_FLIGHT.fetch_sub(1, Ordering::Relaxed);
    response
}

fn main() {
    let forge = Forge::on(|routes| Server::http(routes.layer(from_fn(slowly))));
    forge.world().repositories =
        (0..REPOSITORIES).map(|id| Repo::new(id, &format!("r{id}"))).collect();
    let github = json!({"api": format!("{}/github", forge::URL), "organization": "public"});
    let set = set("s", &json!({"scmProvider": {"github": github}}).to_string(), "{{.repository}}");
    let started = Instant::now();
    let outcome = Outcome::of_rendering(&stream([&forge.serving(&set)]), &[]);
    let time = started.elapsed();
    assert_eq!(outcome.exits(0).names().len(), REPOSITORIES as usize);
    println!(
        "{REPOSITORIES} repositories at {LATENCY:?} a request: {time:.1?}, {} requests, at most {} at once",
        forge.world().log.len(),
        MOST_IN_FLIGHT.load(Ordering::Relaxed)
    );
}
