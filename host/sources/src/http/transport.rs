//! One request over the network.

use std::fs::File;
use std::io::{Cursor, Read, Write};
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use quick_cache::sync::Cache;
use reqwest::blocking::Client;
use reqwest::redirect::Policy;

use super::{Error, Proxy, Request, Response, link_local, too_slow, trust};
use crate::{Fingerprint, Window, innermost};

/// How to reach a server, and how to know it. It has no `Debug`, on purpose.
#[derive(Clone, Default, Hash)]
pub struct Transport {
    /// Certificates to trust in place of the system's, in PEM.
    pub authorities: Option<String>,
    /// Accept any certificate.
    pub insecure: bool,
    /// A client certificate and its key, in PEM.
    pub identity: Option<String>,
    pub proxy: Proxy,
    /// Speak nothing but HTTP/2, as gRPC needs.
    pub http2: bool,
    pub avoid_link_local: bool,
}

/// A reply whose body has yet to be read.
pub struct Incoming {
    pub head: Response,
    /// Who sent it, which after a redirect is not who was asked.
    pub origin: String,
    body: Box<dyn Read + Send>,
    window: Window,
}

/// Each is made on first use, since it loads the system's certificates.
pub(super) struct Clients(Cache<Fingerprint, Client>);

impl Clients {
    pub(super) fn new() -> Self {
        Self(Cache::new(64))
    }

    pub(super) fn open(
        &self,
        transport: &Transport,
        request: &Request,
        upload: Option<File>,
        window: Window,
    ) -> Result<Incoming, Error> {
        if transport.avoid_link_local {
            link_local::refuse(&request.url)?;
        }
        let client =
            self.0.get_or_insert_with(&Fingerprint::of(transport), || transport.client())?;
        let method = request.method.parse().map_err(|_| Error::Malformed("its method".into()))?;
        let mut builder = client.request(method, &request.url).timeout(window.remaining());
        for (name, value) in &request.headers {
            // It would reach another site behind the origin that was granted.
            if name.eq_ignore_ascii_case("host") {
                return Err(Error::Malformed("it sets the Host header".into()));
            }
            builder = builder.header(name, value);
        }
        // As in Go, only a reply that strew itself asked to have compressed is unpacked.
        let asks_for_gzip = request.method != "HEAD"
            && ["accept-encoding", "range"].iter().all(|name| request.header(name).is_none());
        if asks_for_gzip {
            builder = builder.header("accept-encoding", "gzip");
        }
        let body =
            upload.map_or_else(|| request.body.clone().into(), reqwest::blocking::Body::from);
        let built = builder.body(body).build().map_err(malformed)?;
        let reply = client.execute(built).map_err(|error| match is_about_tls(&error) {
            true => Error::Tls(cause(error)),
            false => Error::Transport(cause(error)),
        })?;
        let headers = reply.headers().iter().map(|(name, value)| {
            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
        });
        let mut head = Response {
            status: reply.status().as_u16(),
            headers: headers.collect(),
            body: Vec::new(),
        };
        let is_packed = asks_for_gzip
            && head.header("content-encoding").is_some_and(|it| it.eq_ignore_ascii_case("gzip"))
            && reply.content_length() != Some(0);
        let mut body: Box<dyn Read + Send> = Box::new(reply);
        if is_packed {
            head.headers.retain(|(name, _)| name != "content-encoding" && name != "content-length");
            body = Box::new(MultiGzDecoder::new(body));
        }
        Ok(Incoming { head, origin: super::origin(&request.url), body, window })
    }
}

impl Incoming {
    /// The start of the body, which is still there to be read afterwards.
    pub(super) fn peek(&mut self, limit: u64) -> Result<Vec<u8>, Error> {
        let mut start = Vec::new();
        (&mut self.body).take(limit).read_to_end(&mut start).map_err(failed)?;
        let rest = std::mem::replace(&mut self.body, Box::new(std::io::empty()));
        self.body = Box::new(Cursor::new(start.clone()).chain(rest));
        Ok(start)
    }

    pub fn read(self, limit: u64) -> Result<Response, Error> {
        let mut body = Vec::new();
        let head = self.copy_to(&mut body, limit)?;
        Ok(Response { body, ..head })
    }

    /// The client's timeout starts anew with each read, so a trickle is checked against the deadline.
    pub fn copy_to(mut self, sink: &mut impl Write, limit: u64) -> Result<Response, Error> {
        let (mut length, mut piece) = (0, [0; 16 << 10]);
        loop {
            let count = self.body.read(&mut piece).map_err(failed)?;
            length += count as u64;
            match count {
                0 => return Ok(self.head),
                _ if length > limit => return Err(Error::Oversize(limit)),
                _ if self.window.remaining().is_zero() => return Err(too_slow()),
                _ => sink.write_all(&piece[..count]).map_err(failed)?,
            }
        }
    }
}

impl Transport {
    fn client(&self) -> Result<Client, Error> {
        let routes = self.proxy.routes()?;
        let mut builder = Client::builder()
            .redirect(Policy::none())
            .user_agent(concat!("strew/", env!("CARGO_PKG_VERSION")))
            .tls_danger_accept_invalid_certs(self.insecure);
        if self.avoid_link_local {
            routes.proxies().try_for_each(|proxy| link_local::refuse(proxy.as_str()))?;
            builder = builder.dns_resolver(Arc::new(link_local::Resolver));
        }
        builder = builder.proxy(reqwest::Proxy::custom(move |target| routes.proxy_for(target)));
        if let Some(authorities) = self.authorities.as_ref().filter(|_| !self.insecure) {
            let mut tls = trust::config(authorities, self.identity.as_deref())?;
            tls.alpn_protocols = vec!["h2".into()];
            tls.alpn_protocols.extend((!self.http2).then(|| "http/1.1".into()));
            builder = builder.tls_backend_preconfigured(tls);
        } else if let Some(identity) = &self.identity {
            let identity = reqwest::Identity::from_pem(identity.as_bytes()).map_err(malformed)?;
            builder = builder.identity(identity);
        }
        if self.http2 {
            builder = builder.http2_prior_knowledge();
        }
        builder.build().map_err(malformed)
    }
}

fn cause(error: reqwest::Error) -> String {
    innermost(&error.without_url())
}

fn malformed(error: reqwest::Error) -> Error {
    Error::Malformed(cause(error))
}

fn failed(error: std::io::Error) -> Error {
    Error::Transport(innermost(&error))
}

/// An I/O error leaves what it wraps out of its chain of sources.
fn is_about_tls(error: &(dyn std::error::Error + 'static)) -> bool {
    match error.downcast_ref::<std::io::Error>() {
        Some(wrapper) => wrapper.get_ref().is_some_and(|inner| is_about_tls(inner)),
        None => error.is::<rustls::Error>() || error.source().is_some_and(is_about_tls),
    }
}
