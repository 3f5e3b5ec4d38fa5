//! Logs in as an installation of a GitHub App.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Error, Http, Request, Service};
use crate::{Fingerprint, Window};

const PAGE: usize = 100;
const PAGES: usize = 1000;

#[derive(Hash)]
pub struct GitHubApp {
    /// The App's ID, or its client ID.
    pub id: String,
    /// In PEM.
    pub private_key: String,
    /// If it is not given, it is the one on `account`.
    pub installation: Option<u64>,
    pub account: String,
    /// The one repository that its tokens are to be good for, if not for all.
    pub repository: Option<String>,
}

#[derive(Deserialize)]
struct Installation {
    id: u64,
    account: Option<Account>,
}

#[derive(Deserialize)]
struct Account {
    login: Option<String>,
}

#[derive(Deserialize)]
struct Grant {
    token: String,
    expires_at: String,
}

impl Http {
    /// A token for the installation, from the API at `service`.
    pub fn github_token(
        &self,
        app: &GitHubApp,
        service: &Service,
        window: Window,
    ) -> Result<String, Error> {
        self.github_tokens.get(Fingerprint::of((app, &service.url)), window, || {
            let proof = format!("Bearer {}", app.jwt(Timestamp::now())?);
            let ask = |method, path: String| {
                let scope = app.repository.as_ref().filter(|_| method == "POST");
                let body = scope
                    .map(|name| json!({"repositories": [name]}).to_string().into())
                    .unwrap_or_default();
                let request = Request {
                    body,
                    ..Request::new(method, format!("{}/app/installations{path}", service.url))
                };
                self.exchange(
                    service,
                    &request
                        .with("authorization", &proof)
                        .with("accept", "application/vnd.github+json"),
                    window,
                )
            };
            let installation = match app.installation {
                Some(id) => id,
                None => app
                    .discover(|page| parse(ask("GET", format!("?per_page={PAGE}&page={page}"))?))?,
            };
            let Grant { token, expires_at } =
                parse(ask("POST", format!("/{installation}/access_tokens"))?)?;
            Ok((token, expires_at.parse().unwrap_or_default()))
        })
    }
}

impl GitHubApp {
    fn discover(
        &self,
        page: impl Fn(usize) -> Result<Vec<Installation>, Error>,
    ) -> Result<u64, Error> {
        for number in 1..=PAGES {
            let installations = page(number)?;
            let found = installations.iter().find(|each| {
                let login = each.account.as_ref().and_then(|account| account.login.as_ref());
                login.is_some_and(|login| login.eq_ignore_ascii_case(&self.account))
            });
            match found {
                Some(installation) => return Ok(installation.id),
                None if installations.len() < PAGE => break,
                None => {}
            }
        }
        Err(Error::Login(format!("GitHub App {} is not installed on {}", self.id, self.account)))
    }

    /// It starts a minute early, against clock drift, and GitHub lets it last ten at most.
    fn jwt(&self, now: Timestamp) -> Result<String, Error> {
        let claims =
            json!({"iss": self.id, "iat": now.as_second() - 60, "exp": now.as_second() + 300});
        super::jwt::sign(&claims, &self.private_key)
            .ok_or_else(|| Error::Login("githubAppPrivateKey is not an RSA key in PEM".into()))
    }
}

fn parse<T: DeserializeOwned>(response: super::Response) -> Result<T, Error> {
    let parsed = serde_json::from_slice(&response.body).ok().filter(|_| response.status < 300);
    parsed.ok_or_else(|| Error::Login(format!("GitHub replied {} to the App", response.status)))
}
