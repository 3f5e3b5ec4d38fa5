//! Reads of git and HTTP. Each leaves a way to tell, without a module, whether its answer changed.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use strew_sandbox::{Error, File, HttpRequest, HttpResponse, Repository};
use strew_sources::git::{self, Git, Remote, Snapshot, Submodules};
use strew_sources::{Window, http};

use super::{GitAccess, GitRoute};
use crate::Reader;
use crate::reads::Citation;

pub(super) fn directories(
    git: &Arc<Git>,
    reader: &Reader,
    GitAccess { route, interval }: GitAccess,
    repository: &Repository,
) -> Result<Vec<String>, Error> {
    let (url, revision) = (git::redact(&repository.url), repository.revision.clone());
    match route {
        GitRoute::Relayed(mut relay) => {
            repeat(reader, url, interval, move |window| relay.directories(&revision, window))
        }
        GitRoute::Direct { remote, submodules, hidden_directories, .. } => {
            let visible = move |path: &&str| {
                hidden_directories || !path.split('/').any(|name| name.starts_with('.'))
            };
            read_git(git, reader, (*remote, revision, submodules), interval, move |snapshot, _| {
                Ok(snapshot.directories().filter(visible).map(str::to_owned).collect())
            })
        }
    }
}

pub(super) fn files(
    git: &Arc<Git>,
    reader: &Reader,
    GitAccess { route, interval }: GitAccess,
    repository: &Repository,
    pattern: &str,
) -> Result<Vec<File>, Error> {
    let (url, revision) = (git::redact(&repository.url), repository.revision.clone());
    let pattern = pattern.to_owned();
    let files = match route {
        GitRoute::Relayed(mut relay) => {
            repeat(reader, url, interval, move |window| relay.files(&revision, &pattern, window))?
        }
        GitRoute::Direct { remote, submodules, globbing, .. } => {
            let ask = move |snapshot: &Snapshot, window| snapshot.files(&pattern, globbing, window);
            read_git(git, reader, (*remote, revision, submodules), interval, ask)?.to_vec()
        }
    };
    Ok(files.into_iter().map(|git::File { path, content }| File { path, content }).collect())
}

/// Asks now, and again at each poll.
fn repeat<T: Hash>(
    reader: &Reader,
    url: String,
    interval: Duration,
    mut ask: impl FnMut(Window) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let answer = ask(reader.window())?;
    let seen = fingerprint(&answer);
    reader.poll(url, interval, move |window| {
        !ask(window).is_ok_and(|again| fingerprint(&again) == seen)
    });
    Ok(answer)
}

/// Asks now, and again at each poll that finds a new commit.
fn read_git<T: Hash>(
    git: &Arc<Git>,
    reader: &Reader,
    (remote, revision, submodules): (Remote, String, Submodules),
    interval: Duration,
    ask: impl Fn(&Snapshot, Window) -> Result<T, git::Error> + Send + 'static,
) -> Result<T, Error> {
    let failed = |cause: git::Error| {
        let message = format!("cannot read repository {}: {cause}", git::redact(&remote.url));
        if cause.is_transient() { Error::unavailable(message) } else { Error::invalid(message) }
    };
    let snapshot = git.snapshot(&remote, &revision, submodules, reader.window()).map_err(failed)?;
    let answer = ask(&snapshot, reader.window()).map_err(failed)?;

    let (git, url) = (git.clone(), git::redact(&remote.url));
    reader.cite(&Arc::new(Citation(format!("{url} at {}", snapshot.commit()))));
    let (mut commit, seen) = (snapshot.commit().to_owned(), fingerprint(&answer));
    reader.poll(url, interval, move |window| {
        let Ok(snapshot) = git.snapshot(&remote, &revision, submodules, window) else {
            return true;
        };
        let moved =
            std::mem::replace(&mut commit, snapshot.commit().to_owned()) != snapshot.commit();
        moved && !ask(&snapshot, window).is_ok_and(|answer| fingerprint(&answer) == seen)
    });
    Ok(answer)
}

pub(super) fn send(
    http: &Arc<http::Http>,
    reader: &Reader,
    service: Arc<http::Service>,
    request: &HttpRequest,
    interval: Duration,
) -> Result<HttpResponse, Error> {
    let HttpRequest { method, url, headers, body, .. } = request.clone();
    let (http, request) = (http.clone(), http::Request { method, url, headers, body });
    let Gist(response) = repeat(reader, http::origin(&request.url), interval, move |window| {
        http.send(&service, &request, window).map(Gist).map_err(|cause| {
            let message = format!("a request to {} failed: {cause}", http::origin(&request.url));
            if cause.is_transient() { Error::unavailable(message) } else { Error::invalid(message) }
        })
    })?;
    let http::Response { status, headers, body } = Arc::unwrap_or_clone(response);
    Ok(HttpResponse { status, headers, body })
}

/// A response, hashed without the headers that differ in every reply.
struct Gist(Arc<http::Response>);

impl Hash for Gist {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // These say where the rest of the answer is.
        let paging = ["location", "link", "x-next-page", "x-total", "x-total-count"];
        (self.0.status, &self.0.body, paging.map(|name| self.0.header(name))).hash(state);
    }
}

fn fingerprint(answer: &impl Hash) -> u64 {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    HASHER.hash_one(answer)
}
