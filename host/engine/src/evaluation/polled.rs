//! Reads of git and HTTP. Each leaves a way to tell, without a module, whether its answer changed.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use strew_sandbox::{Error, File, HttpRequest, HttpResponse};
use strew_sources::git::{self, Git, Snapshot};
use strew_sources::{Window, http};

use super::GitAccess;
use crate::Reader;

/// As for Argo CD's plugins.
const HTTP_INTERVAL: Duration = Duration::from_secs(30 * 60);

pub(super) fn directories(
    git: &Arc<Git>,
    reader: &Reader,
    access: GitAccess,
    revision: &str,
) -> Result<Vec<String>, Error> {
    let hidden_too = access.hidden_directories;
    read_git(git, reader, access, revision, move |snapshot, _| {
        let visible =
            |path: &&str| hidden_too || !path.split('/').any(|name| name.starts_with('.'));
        Ok(snapshot.directories().filter(visible).map(str::to_owned).collect())
    })
}

pub(super) fn files(
    git: &Arc<Git>,
    reader: &Reader,
    access: GitAccess,
    revision: &str,
    pattern: &str,
) -> Result<Vec<File>, Error> {
    let (pattern, globbing) = (pattern.to_owned(), access.globbing);
    let files = read_git(git, reader, access, revision, move |snapshot, window| {
        snapshot.files(&pattern, globbing, window)
    })?;
    Ok(files.iter().cloned().map(|git::File { path, content }| File { path, content }).collect())
}

fn read_git<T: Hash>(
    git: &Arc<Git>,
    reader: &Reader,
    GitAccess { remote, submodules, interval, .. }: GitAccess,
    revision: &str,
    ask: impl Fn(&Snapshot, Window) -> Result<T, git::Error> + Send + 'static,
) -> Result<T, Error> {
    let failed = |cause: git::Error| {
        let message = format!("cannot read repository {}: {cause}", git::redact(&remote.url));
        if cause.is_transient() { Error::unavailable(message) } else { Error::invalid(message) }
    };
    let snapshot = git.snapshot(&remote, revision, submodules, reader.window()).map_err(failed)?;
    let answer = ask(&snapshot, reader.window()).map_err(failed)?;

    let (git, revision) = (git.clone(), revision.to_owned());
    let (mut commit, seen) = (snapshot.commit().to_owned(), fingerprint(&answer));
    reader.poll(interval, move |window| {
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
    request: &HttpRequest,
) -> Result<HttpResponse, Error> {
    let HttpRequest { method, url, headers, body } = request.clone();
    let origin =
        url::Url::parse(&url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
    let request = http::Request { method, url, headers, body };
    let response = http.send(&request, reader.window()).map_err(|cause| {
        let message = format!("a request to {origin} failed: {cause}");
        match cause {
            http::Error::Malformed(_) | http::Error::TooLong(_) => Error::invalid(message),
            http::Error::Transport(_) | http::Error::Unavailable(_) => Error::unavailable(message),
        }
    })?;

    let (http, seen) = (http.clone(), gist(&response));
    reader.poll(HTTP_INTERVAL, move |window| {
        !http.send(&request, window).is_ok_and(|response| gist(&response) == seen)
    });
    let http::Response { status, headers, body } = response;
    Ok(HttpResponse { status, headers, body })
}

/// Most headers differ in every reply. These say where the rest of the answer is.
fn gist(response: &http::Response) -> u64 {
    const KEPT: [&str; 4] = ["location", "link", "x-next-page", "x-total-count"];
    let headers = response.headers.iter().filter(|(name, _)| KEPT.contains(&name.as_str()));
    fingerprint(&(response.status, &response.body, headers.collect::<Vec<_>>()))
}

fn fingerprint(answer: &impl Hash) -> u64 {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    HASHER.hash_one(answer)
}
