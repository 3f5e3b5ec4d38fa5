//! One request over the network.

use std::fs::File;
use std::io::{Read, Write};

use quick_cache::sync::Cache;
use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use reqwest::{Certificate, Identity, NoProxy, Proxy};

use super::{Error, Request, Response, too_slow};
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
    /// A proxy's URL and the hosts that go round it. Without one, the environment's is used.
    pub proxy: Option<(String, String)>,
    /// Speak nothing but HTTP/2, as gRPC needs.
    pub http2: bool,
    pub avoid_link_local: bool,
}

/// A reply whose body has yet to be read.
pub struct Incoming {
    pub head: Response,
    reply: reqwest::blocking::Response,
    window: Window,
}

pub(super) struct Clients {
    /// Each is made on first use, since it loads the system's certificates.
    made: Cache<Fingerprint, Client>,
    body_limit: usize,
}

impl Clients {
    pub(super) fn new(body_limit: usize) -> Self {
        Self { made: Cache::new(64), body_limit }
    }

    pub(super) fn exchange(
        &self,
        transport: &Transport,
        request: &Request,
        window: Window,
    ) -> Result<Response, Error> {
        self.open(transport, request, None, window)?.read(self.body_limit as u64).map_err(|error| {
            match error {
                Error::Oversize(_) => Error::TooLong(self.body_limit),
                other => other,
            }
        })
    }

    pub(super) fn open(
        &self,
        transport: &Transport,
        request: &Request,
        upload: Option<File>,
        window: Window,
    ) -> Result<Incoming, Error> {
        let mut urls = transport.proxy.iter().map(|(proxy, _)| proxy).chain([&request.url]);
        if transport.avoid_link_local && urls.any(|url| super::link_local::is_named_by(url)) {
            return Err(Error::Malformed(super::link_local::REFUSAL.into()));
        }
        let malformed = |error| Error::Malformed(cause(error));
        let client = self
            .made
            .get_or_insert_with(&Fingerprint::of(transport), || transport.client())
            .map_err(malformed)?;
        let method = request.method.parse().map_err(|_| Error::Malformed("its method".into()))?;
        let mut builder = client.request(method, &request.url).timeout(window.remaining());
        for (name, value) in &request.headers {
            // It would reach another site behind the origin that was granted.
            if name.eq_ignore_ascii_case("host") {
                return Err(Error::Malformed("it sets the Host header".into()));
            }
            builder = builder.header(name, value);
        }
        let body =
            upload.map_or_else(|| request.body.clone().into(), reqwest::blocking::Body::from);
        let built = builder.body(body).build().map_err(malformed)?;
        let reply = client.execute(built).map_err(|error| Error::Transport(cause(error)))?;
        let headers = reply.headers().iter().map(|(name, value)| {
            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
        });
        let head = Response {
            status: reply.status().as_u16(),
            headers: headers.collect(),
            body: Vec::new(),
        };
        Ok(Incoming { head, reply, window })
    }
}

impl Incoming {
    pub fn read(self, limit: u64) -> Result<Response, Error> {
        let mut body = Vec::new();
        let head = self.copy_to(&mut body, limit)?;
        Ok(Response { body, ..head })
    }

    /// The client's timeout starts anew with each read, so a trickle is checked against the deadline.
    pub fn copy_to(mut self, sink: &mut impl Write, limit: u64) -> Result<Response, Error> {
        let (mut length, mut piece) = (0, [0; 16 << 10]);
        let failed = |error| Error::Transport(innermost(&error));
        loop {
            let count = self.reply.read(&mut piece).map_err(failed)?;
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
    fn client(&self) -> reqwest::Result<Client> {
        let mut builder = Client::builder()
            .redirect(Policy::none())
            .user_agent(concat!("strew/", env!("CARGO_PKG_VERSION")))
            .tls_danger_accept_invalid_certs(self.insecure);
        if let Some(authorities) = self.authorities.as_ref().filter(|_| !self.insecure) {
            builder = builder.tls_certs_only(Certificate::from_pem_bundle(authorities.as_bytes())?);
        }
        if let Some(identity) = &self.identity {
            builder = builder.identity(Identity::from_pem(identity.as_bytes())?);
        }
        if let Some((proxy, except)) = &self.proxy {
            builder = builder.proxy(Proxy::all(proxy)?.no_proxy(NoProxy::from_string(except)));
        }
        if self.avoid_link_local {
            builder = builder.dns_resolver(std::sync::Arc::new(super::link_local::Resolver));
        }
        if self.http2 {
            builder = builder.http2_prior_knowledge();
        }
        builder.build()
    }
}

fn cause(error: reqwest::Error) -> String {
    innermost(&error.without_url())
}
