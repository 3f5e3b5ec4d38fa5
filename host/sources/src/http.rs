//! Single HTTP requests. Redirects are left to the caller, who must vet each origin.

use std::io::Read;
use std::sync::OnceLock;

use reqwest::blocking::Client;
use reqwest::redirect::Policy;

use crate::Window;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

/// No message holds the URL, whose query may be a token.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the request is malformed: {0}")]
    Malformed(String),
    #[error("{0}")]
    Transport(String),
    #[error("the server replied {0}")]
    Unavailable(reqwest::StatusCode),
    #[error("the reply is longer than {0} bytes (--max-output)")]
    TooLong(usize),
}

pub struct Http {
    /// Made on first use, since it loads the system's certificates.
    client: OnceLock<Result<Client, String>>,
    body_limit: usize,
}

impl Http {
    pub fn new(body_limit: usize) -> Self {
        Self { client: OnceLock::new(), body_limit }
    }

    pub fn send(&self, request: &Request, window: Window) -> Result<Response, Error> {
        let client = self.client.get_or_init(|| {
            let agent = concat!("strew/", env!("CARGO_PKG_VERSION"));
            Client::builder().redirect(Policy::none()).user_agent(agent).build().map_err(cause)
        });
        let client = client.as_ref().map_err(|cause| Error::Transport(cause.clone()))?;
        let method = request.method.parse().map_err(|_| Error::Malformed("its method".into()))?;
        let mut builder = client.request(method, &request.url).timeout(window.remaining());
        for (name, value) in &request.headers {
            // It would reach another site behind the origin that was granted.
            if name.eq_ignore_ascii_case("host") {
                return Err(Error::Malformed("it sets the Host header".into()));
            }
            builder = builder.header(name, value);
        }
        let built = builder.body(request.body.clone()).build();
        let built = built.map_err(|error| Error::Malformed(cause(error)))?;
        let mut response = client.execute(built).map_err(|error| Error::Transport(cause(error)))?;

        let status = response.status();
        if status.is_server_error() || status == reqwest::StatusCode::TOO_MANY_REQUESTS {
            return Err(Error::Unavailable(status));
        }
        let headers = response.headers().iter().map(|(name, value)| {
            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
        });
        let headers = headers.collect();
        Ok(Response { status: status.as_u16(), headers, body: self.body(&mut response, window)? })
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
                Ok(_) if window.remaining().is_zero() => {
                    return Err(Error::Transport("the reply took too long".into()));
                }
                Ok(count) => body.extend(&piece[..count]),
                Err(error) => return Err(Error::Transport(innermost(&error))),
            }
        }
    }
}

fn cause(error: reqwest::Error) -> String {
    innermost(&error.without_url())
}

fn innermost(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
