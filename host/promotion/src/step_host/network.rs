use std::io::{self, Seek};
use std::time::{Duration, Instant};

use strew_sandbox::step::RequestOptions;
use strew_sandbox::{Error, HttpRequest, HttpResponse};
use strew_sources::Window;
use strew_sources::http::{self, Proxy, Request, Response, Transport};
use url::Url;

use super::{StepHost, about};
use crate::Result;
use crate::credentials::{Use, api_beside};

impl StepHost {
    pub(super) fn send(
        &self,
        request: &HttpRequest,
        options: &RequestOptions,
    ) -> Result<HttpResponse> {
        let HttpRequest { method, url, headers, body, .. } = request.clone();
        let mut request = Request { method, url, headers, body };
        if let Some(repository) = &options.credentials_of {
            request.headers.extend(
                self.login(repository, &request.url)?
                    .map(|login| ("Authorization".to_owned(), login)),
            );
        }
        let proxy = options.proxy.clone().map_or(Proxy::Environment, Proxy::Always);
        let transport = Transport {
            insecure: options.insecure,
            proxy,
            avoid_link_local: true,
            ..Transport::default()
        };
        let (window, timeout) =
            (self.reader.window(), Duration::from_millis(options.timeout_milliseconds.into()));
        let window = Window { deadline: window.deadline.min(Instant::now() + timeout), ..window };

        let failed = |error: http::Error| {
            self.sanitize(error)
                .context(format_args!("a request to {} failed", http::origin(&request.url)))
        };
        let (client, root) = (self.services.engine.http.clone(), self.root.clone());
        let (account, sent) = (self.project.clone(), request.clone());
        let (own, output_limit) = (options.clone(), self.services.engine.modules.limits().output);
        let exchange = move || {
            let incoming = match (&own.credentials_of, &own.save_to) {
                // The step's own expressions say what each reply means, and whether to ask again.
                (None, None) => client.open_once(&transport, &sent, window),
                (repository, _) => {
                    client.open(&transport, (account, repository), &sent, None, window)
                }
            }?;
            if own.save_to.is_none() || !(200..300).contains(&incoming.head.status) {
                return Ok((incoming.read(u64::from(own.limit).min(output_limit as u64))?, None));
            }
            // Half a download must not pass for the file.
            let mut whole =
                tempfile::tempfile_in(root).map_err(|it| http::Error::Transport(it.to_string()))?;
            Ok((incoming.copy_to(&mut whole, own.limit.into())?, Some(whole)))
        };
        let reply = self.reader.cancellation().detach(self.reader.window().deadline, exchange);
        let (response, download) =
            reply.ok_or_else(|| Error::unavailable("the step was stopped"))?.map_err(failed)?;
        if let Some((mut whole, path)) = download.zip(options.save_to.as_ref()) {
            let mut file = self.create(path, None)?;
            whole.rewind().and_then(|()| io::copy(&mut whole, &mut file)).map_err(about(path))?;
        }
        let Response { status, headers, body } = match options.credentials_of {
            Some(_) => response.without_credentials_of(&request),
            None => response,
        };
        Ok(HttpResponse { status, headers, body })
    }

    /// The `Authorization` header for a repository's own API. No other target gets one.
    fn login(&self, repository: &str, target: &str) -> Result<Option<String>> {
        let normal = Url::parse(&go_kargo::urls::git(repository))
            .map_err(|_| Error::invalid("credentials-of is not a URL"))?;
        let (host, target) = (normal.host_str().unwrap_or_default(), http::origin(target));
        let own =
            if normal.scheme() == "ssh" { format!("https://{host}") } else { normal.to_string() };
        if ![Some(own), api_beside(host)].iter().flatten().any(|api| http::origin(api) == target) {
            return Ok(None);
        }
        Ok(self.keyring().password(Use::Git, repository)?.map(|(_, token)| {
            match normal.path().contains("/_git/") {
                // Azure DevOps takes a token only as a password.
                true => http::basic("", &token),
                false => format!("Bearer {token}"),
            }
        }))
    }
}
