//! A module's HTTP requests. Each origin that one is redirected to needs a grant too.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use url::Url;

use crate::grants::Access;
use crate::instance::Instance;
use crate::limits::Exceeded;
use crate::{Call, Error, HttpRequest, HttpResponse, Limits, Session};

const REDIRECTS: usize = 10;
const MOST_REQUESTS: usize = 1000;

impl Instance {
    pub(crate) fn open_session(
        &mut self,
        provider: String,
        settings: String,
    ) -> Result<Option<Session>, Error> {
        self.read(Access::Credentials, |host| host.open(&provider, &settings))
    }

    pub(crate) fn send_request(&mut self, request: HttpRequest) -> Result<HttpResponse, Error> {
        send(&self.call, &self.limits, request)
    }

    /// One failure spoils the evaluation, so no request is started after it.
    pub(crate) fn send_requests(
        &mut self,
        requests: Vec<HttpRequest>,
    ) -> wasmtime::Result<Vec<Result<HttpResponse, Error>>> {
        if requests.len() > MOST_REQUESTS {
            return Err(Exceeded::Requests(MOST_REQUESTS).into());
        }
        let (call, limits) = (&self.call, &self.limits);
        let (bytes, failure) = (AtomicUsize::new(0), OnceLock::<Error>::new());
        let counted = |response: HttpResponse| {
            let total =
                bytes.fetch_add(response.body.len(), Ordering::Relaxed) + response.body.len();
            match total > limits.output {
                true => call.note(Err(Error::invalid(Exceeded::Replies(limits.output)))),
                false => Ok(response),
            }
        };
        let attempt = |request: &HttpRequest| {
            failure.get().cloned().map_or(Ok(()), Err)?;
            let response = send(call, limits, request.clone()).and_then(counted);
            response.inspect_err(|error| _ = failure.set(error.clone()))
        };
        Ok(call.host().send_each(&requests, &attempt))
    }
}

fn send(call: &Call, limits: &Limits, request: HttpRequest) -> Result<HttpResponse, Error> {
    // In the first contract a session is a small number, which another module may have opened.
    if request.session.is_some() {
        call.note(call.permit(Access::Credentials))?;
    }
    call.note(follow_redirects(request, |url, request| {
        call.read(limits, Access::Http(url), |host| host.send(request))
    }))
}

/// `send` makes one request, once it has checked the grant for its URL.
pub(crate) fn follow_redirects(
    mut request: HttpRequest,
    mut send: impl FnMut(&Url, &HttpRequest) -> Result<HttpResponse, Error>,
) -> Result<HttpResponse, Error> {
    let mut url = parse_url(&request.url)?;
    for _ in 0..=REDIRECTS {
        request.url = url.to_string();
        let response = send(&url, &request)?;
        let location = response.headers.iter().find(|(name, _)| name == "location");
        let (301..=303 | 307 | 308, Some((_, location))) = (response.status, location) else {
            return Ok(response);
        };
        let next = url.join(location).map_err(malformed)?;
        if next.origin() != url.origin() {
            // Any header may be a credential.
            request.headers.retain(|(name, _)| name.eq_ignore_ascii_case("accept"));
        }
        if response.status <= 303 && request.method != "HEAD" {
            (request.method, request.body) = ("GET".to_owned(), Vec::new());
        }
        url = next;
    }
    Err(Error::unavailable(format_args!("a request was redirected more than {REDIRECTS} times")))
}

pub(crate) fn parse_url(url: &str) -> Result<Url, Error> {
    Url::parse(url).map_err(malformed)
}

fn malformed(error: url::ParseError) -> Error {
    Error::invalid(format_args!("a request's URL is wrong: {error}"))
}
