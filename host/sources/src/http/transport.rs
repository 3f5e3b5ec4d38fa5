//! One request over the network.

use std::io::Read;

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
        let built = builder.body(request.body.clone()).build().map_err(malformed)?;
        let mut response = client.execute(built).map_err(|error| Error::Transport(cause(error)))?;
        let headers = response.headers().iter().map(|(name, value)| {
            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
        });
        let (status, headers) = (response.status().as_u16(), headers.collect());
        Ok(Response { status, headers, body: self.body(&mut response, window)? })
    }

    /// The client's timeout starts anew with each read, so a trickle is checked against the deadline.
    fn body(&self, response: &mut impl Read, window: Window) -> Result<Vec<u8>, Error> {
        let (mut body, mut piece) = (Vec::new(), [0; 16 << 10]);
        loop {
            match response.read(&mut piece) {
                Ok(0) => return Ok(body),
                Ok(count) if body.len() + count > self.body_limit => {
                    return Err(Error::TooLong(self.body_limit));
                }
                Ok(_) if window.remaining().is_zero() => return Err(too_slow()),
                Ok(count) => body.extend(&piece[..count]),
                Err(error) => return Err(Error::Transport(innermost(&error))),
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
        if self.http2 {
            builder = builder.http2_prior_knowledge();
        }
        builder.build()
    }
}

fn cause(error: reqwest::Error) -> String {
    innermost(&error.without_url())
}
