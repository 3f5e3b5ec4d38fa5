//! Requests to a registry, with the login that it asks for.

use std::fs::File;
use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use serde::Deserialize;
use url::Url;

use super::{Client, Error, PlainHttp, Repository, manifest, parse};
use crate::http::{self, Incoming, Request, Response, Transport};
use crate::{RateLimiter, Window};

/// Of a manifest, a configuration or a page of tags.
const MAX_DOCUMENT: u64 = 16 << 20;
/// A token lasts a minute unless it says otherwise.
const SESSION: Duration = Duration::from_secs(50);
const REDIRECTS: usize = 10;

#[derive(Clone)]
pub(super) struct Session {
    /// The repository's, with a final slash.
    root: Url,
    authorization: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Token {
    token: String,
    access_token: String,
}

/// One piece of work's use of one repository.
pub(super) struct Access<'a> {
    client: &'a Client,
    repository: &'a Repository,
    actions: &'static str,
    window: Window,
}

impl Client {
    pub(super) fn reading<'a>(&'a self, repository: &'a Repository, window: Window) -> Access<'a> {
        Access { client: self, repository, actions: "pull", window }
    }

    pub(super) fn writing<'a>(&'a self, repository: &'a Repository, window: Window) -> Access<'a> {
        Access { actions: "push,pull", ..self.reading(repository, window) }
    }

    /// Follows the redirects of a read. The login goes to the first origin only.
    pub(super) fn follow(
        &self,
        mut request: Request,
        login: Option<&(String, String)>,
        insecure: bool,
        upload: Option<&File>,
        window: Window,
    ) -> Result<Incoming, Error> {
        let transport = Transport { insecure, avoid_link_local: true, ..Transport::default() };
        for _ in 0..REDIRECTS {
            let reply = self.http.open(&transport, login, &request, upload, window)?;
            let location =
                reply.head.header("location").filter(|_| (300..400).contains(&reply.head.status));
            let Some(location) = location.filter(|_| matches!(&*request.method, "GET" | "HEAD"))
            else {
                return Ok(reply);
            };
            let next =
                Url::parse(&request.url).and_then(|url| url.join(location)).map_err(malformed)?;
            if http::origin(next.as_str()) != http::origin(&request.url) {
                request.headers.retain(|(name, _)| name != "authorization");
            }
            request.url = next.into();
        }
        Err(Error::Unusable(format!("a request was redirected more than {REDIRECTS} times")))
    }
}

impl Access<'_> {
    /// A small document, at a place relative to the repository.
    pub(super) fn get(&self, place: &str) -> Result<Response, Error> {
        Ok(self.expect(Request::new("GET", place.into()), None)?.read(MAX_DOCUMENT)?)
    }

    /// Any status but 2xx is an error.
    pub(super) fn expect(
        &self,
        request: Request,
        upload: Option<&File>,
    ) -> Result<Incoming, Error> {
        let subject = request.url.split('?').next().unwrap_or_default().to_owned();
        let reply = self.send(request, upload)?;
        match reply.head.status {
            200..300 => Ok(reply),
            status => Err(Error::Refused { status, subject }),
        }
    }

    /// A registry may want a token only for some requests, or another scope for them, as ACR does
    /// for a list of tags. So a challenge is answered once.
    pub(super) fn send(&self, request: Request, upload: Option<&File>) -> Result<Incoming, Error> {
        let session = self.session()?;
        let reply = self.send_in(&session, request.clone(), upload)?;
        // Whoever a blob's download is redirected to has no claim to the login.
        let is_own = reply.origin == http::origin(session.root.as_str());
        let challenge =
            bearer_challenge(&reply.head).filter(|_| reply.head.status == 401 && is_own);
        let Some(challenge) = challenge else { return Ok(reply) };
        let is_newer = |_, kept: &Result<Session, _>| {
            kept.as_ref().is_ok_and(|kept| kept.authorization != session.authorization)
        };
        let answer = || self.answer(session.root.clone(), challenge);
        let renewed =
            self.client.sessions.get((self.repository, self.actions), is_newer, answer)?;
        self.send_in(&renewed, request, upload)
    }

    fn send_in(
        &self,
        Session { root, authorization }: &Session,
        mut request: Request,
        upload: Option<&File>,
    ) -> Result<Incoming, Error> {
        let url = root.join(&request.url).map_err(malformed)?;
        let authorization = authorization.clone().filter(|_| url.origin() == root.origin());
        request.headers.extend(authorization.map(|it| ("authorization".into(), it)));
        request.url = url.into();
        self.wait_for_turn();
        self.follow(request.with("accept", &manifest::MEDIA_TYPES.join(",")), upload)
    }

    pub(super) fn is_plain_http(&self) -> Result<bool, Error> {
        Ok(self.session()?.root.scheme() == "http")
    }

    fn session(&self) -> Result<Session, Error> {
        let still_serves =
            |asked: Instant, session: &Result<_, _>| session.is_ok() && asked.elapsed() < SESSION;
        self.client.sessions.get((self.repository, self.actions), still_serves, || self.log_in())
    }

    fn log_in(&self) -> Result<Session, Error> {
        let Repository { registry, path, .. } = self.repository;
        let greet = |scheme| {
            self.ask(Request::new("GET", format!("{scheme}://{registry}/v2/")))
                .map(|reply| (scheme, reply))
        };
        let (scheme, greeting) = match &self.client.plain_http {
            PlainHttp::Only(hosts) if hosts.contains(registry) => greet("http"),
            PlainHttp::Nearby if is_nearby(registry) => greet("https").or_else(|_| greet("http")),
            _ => greet("https"),
        }?;
        let root = Url::parse(&format!("{scheme}://{registry}/v2/{path}/")).map_err(malformed)?;
        match bearer_challenge(&greeting) {
            Some(challenge) => self.answer(root, challenge),
            None => Ok(Session { root, authorization: self.basic() }),
        }
    }

    /// Gets a token for the repository, and for whatever else the challenge names.
    fn answer(&self, root: Url, challenge: &str) -> Result<Session, Error> {
        let parameter =
            |name| Some(challenge.split_once(&format!("{name}=\""))?.1.split_once('"')?.0);
        let mut realm = Url::parse(parameter("realm").unwrap_or_default()).map_err(malformed)?;
        if realm.scheme() != "https" && root.scheme() == "https" {
            return Err(Error::Unusable("the registry wants a login without TLS".into()));
        }
        let own = format!("repository:{}:{}", self.repository.path, self.actions);
        let asked = parameter("scope").unwrap_or_default().split_whitespace();
        let scopes = asked.filter(|scope| *scope != own).chain([own.as_str()]);
        realm
            .query_pairs_mut()
            .extend_pairs(scopes.map(|scope| ("scope", scope)))
            .extend_pairs(parameter("service").map(|name| ("service", name)));
        let mut request = Request::new("GET", realm.into());
        request.headers.extend(self.basic().map(|it| ("authorization".into(), it)));
        let reply = self.ask(request)?;
        if reply.status != 200 {
            return Err(Error::Refused { status: reply.status, subject: "a token".into() });
        }
        let Token { token, access_token } = parse(&reply.body, "a token")?;
        let token = [token, access_token].into_iter().find(|token| !token.is_empty());
        Ok(Session { root, authorization: token.map(|token| format!("Bearer {token}")) })
    }

    fn basic(&self) -> Option<String> {
        self.repository.login.as_ref().map(|(user, password)| http::basic(user, password))
    }

    fn ask(&self, request: Request) -> Result<Response, Error> {
        Ok(self.follow(request, None)?.read(MAX_DOCUMENT)?)
    }

    fn follow(&self, request: Request, upload: Option<&File>) -> Result<Incoming, Error> {
        let Repository { login, insecure, .. } = self.repository;
        self.client.follow(request, login.as_ref(), *insecure, upload, self.window)
    }

    fn wait_for_turn(&self) {
        let mut limiters = self.client.limiters.lock();
        let rate_limiter = limiters
            .entry(self.repository.registry.clone())
            .or_insert_with(|| RateLimiter::new(self.client.requests_per_second, 10));
        let wait = rate_limiter
            .as_ref()
            .map(|rate_limiter| rate_limiter.reserve(Instant::now()))
            .unwrap_or_default();
        drop(limiters);
        std::thread::sleep(wait);
    }
}

fn bearer_challenge(reply: &Response) -> Option<&str> {
    reply.header("www-authenticate").filter(|it| it.to_lowercase().starts_with("bearer"))
}

/// As in Kargo, only such a registry may do without TLS.
fn is_nearby(registry: &str) -> bool {
    let host = registry
        .rsplit_once(':')
        .filter(|(_, port)| !port.ends_with(']'))
        .map_or(registry, |(host, _)| host);
    let is_private =
        host.parse().is_ok_and(|address: Ipv4Addr| address.is_loopback() || address.is_private());
    is_private
        || matches!(host, "localhost" | "[::1]")
        || host.ends_with(".local")
        || host.ends_with(".localhost")
}

fn malformed(error: url::ParseError) -> Error {
    Error::Unusable(format!("a URL of the registry is wrong: {error}"))
}
