//! One loopback server that speaks each provider's API, as its documentation has it, about the
//! same repositories. Argo CD's own clients accept it: see the `differential` benchmark.

mod aws;
mod azure;
mod bitbucket;
mod github;
mod gitlab;
mod http;
mod world;

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderMap, Method, Uri};
use parking_lot::{Mutex, MutexGuard};
use serde_json::json;

pub use self::http::{Asked, Reply};
pub use self::world::{Pull, Repo, World};
use crate::Server;

/// What manifests call the server.
pub const URL: &str = "https://forge.example.com";
pub const TOKEN: &str = "t0ken";

pub struct Forge {
    pub server: Server,
    world: Arc<Mutex<World>>,
}

impl Forge {
    pub fn http() -> Self {
        Self::on(Server::http)
    }

    pub fn https() -> Self {
        Self::on(Server::https)
    }

    pub fn on(serve: impl FnOnce(Router) -> Server) -> Self {
        let world = Arc::new(Mutex::new(World::default()));
        let shared = world.clone();
        let handle = move |method: Method, uri: Uri, headers: HeaderMap, body: String| async move {
            let (asked, mut world) = (Asked::new(method, &uri, headers, body), shared.lock());
            let fault = world.fault.as_mut().and_then(|fault| fault(&asked));
            let reply = fault.unwrap_or_else(|| answer(&world, &asked));
            world.log.push((asked, reply.status));
            reply
        };
        Self { server: serve(Router::new().fallback(handle)), world }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock()
    }

    /// Has it answer in its own way whenever `fault` gives a reply.
    pub fn misbehave(&self, fault: impl FnMut(&Asked) -> Option<Reply> + Send + 'static) {
        self.world().fault = Some(Box::new(fault));
    }

    /// The manifest, with this server's address in place of [`URL`].
    pub fn serving(&self, object: &serde_json::Value) -> serde_json::Value {
        serde_json::from_str(&object.to_string().replace(URL, &self.server.url)).unwrap()
    }

    /// Points the providers that have no `api` field here, and keeps AWS clients off the network.
    pub fn environment(&self) -> [(&'static str, String); 5] {
        [
            ("BITBUCKET_API_BASE_URL", format!("{}/bitbucket/2.0", self.server.url)),
            ("AWS_ENDPOINT_URL", format!("{}/aws", self.server.url)),
            ("AWS_ACCESS_KEY_ID", aws::OWN_KEY.into()),
            ("AWS_SECRET_ACCESS_KEY", TOKEN.into()),
            ("AWS_EC2_METADATA_DISABLED", "true".into()),
        ]
    }
}

fn answer(world: &World, asked: &Asked) -> Reply {
    let path: Vec<_> = asked.path.iter().map(String::as_str).collect();
    // Other owners are public.
    if path.iter().any(|step| step.starts_with("acme")) && !asked.is_logged_in() {
        return Reply::status(401);
    }
    let reply = match path.as_slice() {
        ["github", "api", "v3", rest @ ..] => {
            github::answer(world, asked, rest).map(|reply| reply.tagged(asked))
        }
        ["gitea", "api", "v1", rest @ ..] => github::answer_as_gitea(world, asked, rest),
        ["gitlab", "api", "v4", rest @ ..] => {
            gitlab::answer(world, asked, rest).map(|reply| reply.tagged(asked))
        }
        ["stash", "rest", "api", "1.0", rest @ ..] => {
            bitbucket::answer_as_server(world, asked, rest)
        }
        ["bitbucket", "2.0", rest @ ..] => bitbucket::answer_as_cloud(world, asked, rest),
        ["azure", _, rest @ ..] => azure::answer(world, asked, rest),
        ["aws", ..] => aws::answer(world, asked),
        ["plugin", "api", "v1", "getparams.execute"] => Some(plugin(world, asked)),
        _ => None,
    };
    reply.unwrap_or_else(|| Reply::status(404))
}

/// Gives a row for each repository, with the request that it got.
fn plugin(world: &World, asked: &Asked) -> Reply {
    if asked.method != Method::POST || asked.header("authorization") != format!("Bearer {TOKEN}") {
        return Reply::status(403);
    }
    let rows = world.repositories.iter().map(|repo| {
        json!({"name": repo.name, "id": repo.id, "topics": repo.topics, "asked": asked.json()})
    });
    Reply::ok(json!({"output": {"parameters": rows.collect::<Vec<_>>()}}))
}
