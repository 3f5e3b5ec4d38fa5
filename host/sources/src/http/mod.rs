//! HTTP requests, under one policy for retries, rate limits, proxies and trust. Redirects are left
//! to the caller, who must validate each origin.
//!
//! Equal requests with equal credentials share an answer, and one that has aged is asked for again
//! on condition that it has changed.

mod aws;
mod cloud;
mod github_app;
mod jwt;
mod leases;
mod link_local;
mod proxy;
mod retry;
mod transport;
mod trust;

use std::fs::File;
use std::hash::Hash;
use std::io::Seek;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::*;
use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::sync::Cache;

pub use self::aws::Aws;
pub use self::cloud::CloudIdentity;
pub use self::github_app::GitHubApp;
use self::leases::Leases;
pub use self::proxy::Proxy;
use self::retry::Retries;
use self::transport::Clients;
pub use self::transport::{Incoming, Transport};
use crate::{Fingerprint, Redactor, Window};

/// Answers are kept up to this many bytes in all.
const KEPT_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Request {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

/// A server, and how to get into it. The default is any server, anonymously.
#[derive(Default)]
pub struct Service {
    /// The login goes only to this URL's origin.
    pub url: String,
    pub login: Login,
    pub transport: Transport,
    pub timeout: Option<Duration>,
    pub observer: Option<Box<Observer>>,
}

/// Is shown each request that reaches the network, the head of its reply if it got one, and how long it took.
pub type Observer = dyn Fn(&Request, Option<&Response>, Duration) + Send + Sync;

/// It has no `Debug`, on purpose.
#[derive(Default, Hash)]
pub enum Login {
    #[default]
    Anonymous,
    Header(&'static str, String),
    GitHubApp(GitHubApp),
    Aws(Aws),
}

/// No message holds the URL, whose query may be a token.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the request is malformed: {0}")]
    Malformed(String),
    #[error("{0}")]
    Transport(String),
    /// The server answered, but not with TLS or not with a certificate that is trusted.
    #[error("{0}")]
    Tls(String),
    #[error("the server replied {0}")]
    Unavailable(u16),
    #[error("the rate limit is used up, and strew waits for as long as the server asks")]
    Throttled,
    #[error("cannot log in: {0}")]
    Login(String),
    #[error("cannot log in: {0} replied 403")]
    LoginDenied(String),
    #[error("the reply is longer than {0} bytes (--max-output)")]
    TooLong(usize),
    #[error("the reply exceeds the limit of {0} bytes")]
    Oversize(u64),
}

pub struct Http {
    clients: Clients,
    retries: Retries,
    body_limit: usize,
    answers: Cache<Fingerprint, Answer, BySize>,
    /// Held while a request is under way, so that those who come meanwhile share its answer.
    locks: Cache<Fingerprint, Arc<Mutex<()>>>,
    github_tokens: Leases<String>,
    aws_keys: Leases<aws::Keys>,
    registry_logins: Leases<(String, String)>,
}

#[derive(Clone)]
struct Answer {
    asked: Instant,
    response: Arc<Response>,
}

#[derive(Clone)]
struct BySize;

impl Weighter<Fingerprint, Answer> for BySize {
    fn weight(&self, _: &Fingerprint, Answer { response, .. }: &Answer) -> u64 {
        (response.body.len() + 128 * (1 + response.headers.len())) as u64
    }
}

impl Http {
    pub fn new(body_limit: usize) -> Self {
        Self {
            clients: Clients::new(),
            retries: Retries::default(),
            body_limit,
            answers: Cache::with_weighter(1024, KEPT_BYTES, BySize),
            locks: Cache::new(1024),
            github_tokens: Leases::new(),
            aws_keys: Leases::new(),
            registry_logins: Leases::new(),
        }
    }

    pub fn send(
        &self,
        service: &Service,
        request: &Request,
        window: Window,
    ) -> Result<Arc<Response>, Error> {
        let login = if origin(&request.url) == origin(&service.url) {
            &service.login
        } else {
            &Login::Anonymous
        };
        let key = Fingerprint::of((login, &service.transport, request));
        let lock = self.locks.get_or_insert_with(&key, || Ok(Arc::default()))?;
        let _held = lock.try_lock_until(window.deadline).ok_or_else(too_slow)?;

        let (asked, mut request) = (Instant::now(), request.clone());
        let earlier = match self.answers.get(&key) {
            Some(answer) if answer.asked >= window.not_before => return Ok(answer.response),
            earlier => earlier
                .map(|answer| answer.response)
                .filter(|kept| kept.status == 200 && request.method == "GET"),
        };
        if let Some(tag) = earlier.as_ref().and_then(|earlier| earlier.header("etag")) {
            request.headers.push(("if-none-match".into(), tag.into()));
        }
        let ask = || {
            self.exchange(
                service,
                &self.authorize(login, service, request.clone(), window)?,
                window,
            )
        };
        let mut response = ask()?;
        // A token may be revoked before its time.
        if response.status == 401 && matches!(login, Login::GitHubApp(_)) {
            response = ask()?;
        }
        let response = match (response.status, earlier) {
            (304, Some(earlier)) => Arc::new(earlier.renewed_by(response)),
            (status @ 500.., _) => return Err(Error::Unavailable(status)),
            _ => Arc::new(response),
        };
        self.answers.insert(key, Answer { asked, response: response.clone() });
        Ok(response)
    }

    /// One request that is shared with nobody, and whose body may be a file. `account` tells apart
    /// those whose rate limits are separate.
    pub fn open(
        &self,
        transport: &Transport,
        account: impl Hash,
        request: &Request,
        upload: Option<&File>,
        window: Window,
    ) -> Result<Incoming, Error> {
        self.persist(account, request, window, || {
            let from_start = |mut file: &File| file.rewind().and_then(|()| file.try_clone());
            let upload = upload.map(from_start).transpose();
            let upload = upload.map_err(|error| Error::Transport(error.to_string()))?;
            self.clients.open(transport, request, upload, window)
        })
    }

    /// One request that is sent exactly once, for a caller who handles every reply.
    pub fn open_once(
        &self,
        transport: &Transport,
        request: &Request,
        window: Window,
    ) -> Result<Incoming, Error> {
        self.clients.open(transport, request, None, window)
    }

    /// Forgets the borrowed credential that a server has refused in this `Authorization` header.
    fn forget_login(&self, header: &str) {
        let is_basic = |(user, password): &(String, String)| header == basic(user, password);
        self.github_tokens.forget_where(|token| header.ends_with(token));
        self.aws_keys.forget_where(|keys| keys.have_signed(header));
        self.registry_logins.forget_where(is_basic);
    }

    fn persist(
        &self,
        account: impl Hash,
        request: &Request,
        window: Window,
        send: impl Fn() -> Result<Incoming, Error>,
    ) -> Result<Incoming, Error> {
        let account = Fingerprint::of((account, origin(&request.url)));
        let reply = self.retries.send(account, request, window, send)?;
        if let Some(header) = request.header("authorization").filter(|_| reply.head.status == 401) {
            self.forget_login(header);
        }
        Ok(reply)
    }

    fn authorize(
        &self,
        login: &Login,
        service: &Service,
        request: Request,
        window: Window,
    ) -> Result<Request, Error> {
        Ok(match login {
            Login::Anonymous => request,
            Login::Header(name, value) => request.with(name, value),
            Login::GitHubApp(app) => request.with(
                "authorization",
                &format!("token {}", self.github_token(app, service, window)?),
            ),
            Login::Aws(aws) => {
                aws.sign(request, &self.aws_keys(aws, window)?, jiff::Timestamp::now())
            }
        })
    }

    fn exchange(
        &self,
        service: &Service,
        request: &Request,
        mut window: Window,
    ) -> Result<Response, Error> {
        window.deadline = (service.timeout.and_then(|timeout| Instant::now().checked_add(timeout)))
            .map_or(window.deadline, |own| own.min(window.deadline));
        let send = || {
            let started = Instant::now();
            let reply = self.clients.open(&service.transport, request, None, window);
            if let Some(observe) = &service.observer {
                observe(request, reply.as_ref().ok().map(|it| &it.head), started.elapsed());
            }
            reply
        };
        match self.persist(&service.login, request, window, send)?.read(self.body_limit as u64) {
            Ok(response) => Ok(response.without_credentials_of(request)),
            Err(Error::Oversize(_)) => Err(Error::TooLong(self.body_limit)),
            Err(other) => Err(other),
        }
    }
}

impl Request {
    pub fn new(method: &str, url: String) -> Self {
        Self { method: method.into(), url, ..Self::default() }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// Masks the request's credentials wherever the server has repeated them, since a reply goes
    /// to a module. In a successful reply a short one stays: it may be a name by chance.
    pub fn without_credentials_of(self, request: &Request) -> Self {
        let mut redactor = Redactor::default();
        request.headers.iter().for_each(|(name, value)| redactor.add_header(name, value));
        if self.status < 400 {
            redactor.keep_distinctive();
        }
        let headers = self.headers.into_iter().map(|(name, value)| (name, redactor.redact(&value)));
        Self {
            headers: headers.collect(),
            body: redactor.redact_bytes(self.body),
            status: self.status,
        }
    }

    /// A page may be unchanged while another has appeared after it, so a 304's headers count.
    fn renewed_by(&self, mut unchanged: Self) -> Self {
        let kept = self.headers.iter().filter(|(name, _)| unchanged.header(name).is_none());
        unchanged.headers.extend(kept.cloned().collect::<Vec<_>>());
        Self { headers: unchanged.headers, ..self.clone() }
    }
}

impl Login {
    /// An empty token is no login. One encoded with `echo | base64` ends in a newline.
    pub fn token(header: &'static str, prefix: &str, token: &str) -> Self {
        match token.trim() {
            "" => Self::Anonymous,
            token => Self::Header(header, format!("{prefix}{token}")),
        }
    }

    pub fn bearer(token: &str) -> Self {
        Self::token("authorization", "Bearer ", token)
    }

    pub fn basic(user: &str, password: &str) -> Self {
        Self::Header("authorization", basic(user, password))
    }
}

impl Error {
    /// Whether trying again, with nothing else changed, could help.
    pub fn is_transient(&self) -> bool {
        !matches!(self, Self::Malformed(_) | Self::TooLong(_) | Self::Oversize(_))
    }
}

/// `scheme://host:port`, which is all of a URL that is safe to show.
pub fn origin(url: &str) -> String {
    url::Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}

fn too_slow() -> Error {
    Error::Transport("the reply took too long".into())
}

/// The `Authorization` header for a name and password.
pub fn basic(user: &str, password: &str) -> String {
    let pair = format!("{user}:{}", password.trim_end_matches(['\r', '\n']));
    format!("Basic {}", BASE64_STANDARD.encode(pair))
}

/// An environment variable, unless it is empty.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
