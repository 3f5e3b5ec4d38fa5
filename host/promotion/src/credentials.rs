//! Finds how a Project logs in to a repository.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use go_kargo::urls::{self, ImageName};
use go_labels::Selector;
use go_regexp::Regexp;
use strew_engine::{Filter, Kind, Object, Reader, Source};
use strew_sandbox::Error;
use strew_sources::http::{self, Aws, CloudIdentity, GitHubApp, Service};
use strew_sources::{git, registry};

use crate::services::Services;
use crate::{Result, keys};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Git,
    Image,
    Helm,
}

/// One Project's credentials. Whatever it hands out, its reader masks from then on.
#[derive(Clone, Copy)]
pub struct Keyring<'a> {
    pub services: &'a Services,
    pub reader: &'a Reader,
    pub project: &'a str,
}

#[derive(Default)]
struct Credential {
    data: BTreeMap<String, Vec<u8>>,
    /// For a GitHub App: which Project may reach which repositories.
    scopes: Option<String>,
}

type Password = (String, String);

impl Keyring<'_> {
    pub fn remote(self, url: &str, insecure: bool) -> Result<git::Remote> {
        let is_http = url.starts_with("https://") || url.starts_with("http://");
        let login = match is_http {
            true => self
                .password(Use::Git, url)?
                .map(|(username, password)| git::Login::Password { username, password }),
            false => self.find(Use::Git, url)?.text("sshPrivateKey").map(git::Login::SshKey),
        };
        // Kargo has nowhere to keep host keys, so its users have none to check against.
        let credentials = git::Credentials {
            login: login.unwrap_or_default(),
            insecure: insecure || !is_http,
            ..Default::default()
        };
        Ok(git::Remote { url: url.to_owned(), credentials })
    }

    /// The OCI repository of a reference, with its login, and its tag or digest if it has one.
    pub fn repository(
        self,
        kind: Use,
        reference: &str,
        insecure: bool,
    ) -> Result<(registry::Repository, Option<String>)> {
        let bare = reference.trim_start_matches("oci://");
        let ImageName { registry, path, version } = ImageName::parse(bare)
            .ok_or_else(|| Error::invalid(format_args!("{reference:?} does not name an image")))?;
        let named = if version.is_some() { &format!("{registry}/{path}") } else { bare };
        let login = self.password(
            kind,
            &if kind == Use::Helm { format!("oci://{named}") } else { named.to_owned() },
        )?;
        Ok((registry::Repository { registry, path, login, insecure }, version))
    }

    pub fn password(self, kind: Use, url: &str) -> Result<Option<Password>> {
        let (credential, normal) = (self.find(kind, url)?, kind.normalize(url));
        let (http, window) = (&self.services.engine.http, self.reader.window());
        let refused = |error: http::Error| {
            Error::unavailable(error).context(format_args!("cannot get a password for {normal}"))
        };
        let password =
            if let Some(pair) = credential.text("username").zip(credential.text("password")) {
                Some(pair)
            } else if kind == Use::Git {
                let token = credential
                    .github_app(self.project, &normal)?
                    .map(|(app, api)| http.github_token(&app, &api, window));
                token.transpose().map_err(refused)?.map(|token| ("kargo".to_owned(), token))
            } else {
                let identity = credential
                    .cloud_identity(self.project, &normal)
                    .filter(CloudIdentity::is_available);
                identity
                    .map(|identity| http.registry_login(&identity, window))
                    .transpose()
                    .map_err(refused)?
            };
        Ok(password.inspect(|(_, secret)| self.reader.hide(secret.as_bytes())))
    }

    fn find(self, kind: Use, url: &str) -> Result<Credential> {
        let settings = &self.services.settings;
        if url.starts_with("http://") && settings.allow_credentials_over_http != Some(true) {
            return Ok(Credential::default());
        }
        for store in [&self.services.engine.store].into_iter().chain(&self.services.fallback) {
            for namespace in
                [self.project].into_iter().chain(settings.shared_resources_namespace.as_deref())
            {
                let source = Source::new(Kind::SECRET, Some(namespace))
                    .labelled(Selector::equals(keys::CREDENTIAL_TYPE, kind.label()));
                let secrets =
                    self.reader.list_of(&store.open(&source), Filter::All, Object::same_content)?;
                if let Some(found) =
                    secrets.iter().map(Credential::of).find(|it| it.is_for(kind, url))
                {
                    return Ok(found);
                }
            }
        }
        Ok(Credential::default())
    }
}

impl Credential {
    fn of(secret: &Arc<Object>) -> Self {
        Self {
            data: secret.decoded("data"),
            scopes: secret.annotation(keys::GITHUB_TOKEN_SCOPES).map(str::to_owned),
        }
    }

    /// A value, without the newline that `echo | base64` leaves at its end.
    fn text(&self, key: &str) -> Option<String> {
        Some(String::from_utf8_lossy(self.data.get(key)?).trim_end_matches(['\r', '\n']).to_owned())
    }

    /// A key file that may have been encoded once more.
    fn file(&self, key: &str) -> Option<Vec<u8>> {
        self.text(key)
            .map(|text| BASE64_STANDARD.decode(&text).unwrap_or_else(|_| text.into_bytes()))
    }

    fn is_for(&self, kind: Use, url: &str) -> bool {
        let normal = kind.normalize(url);
        self.text("repoURL").is_some_and(|own| match self.text("repoURLIsRegex").as_deref() {
            Some("true") => Regexp::new(own)
                .is_ok_and(|regexp| regexp.is_match(url) || regexp.is_match(&normal)),
            _ => kind.normalize(&own) == normal,
        })
    }

    fn github_app(&self, project: &str, url: &str) -> Result<Option<(GitHubApp, Service)>> {
        let given = |key| self.text(key).filter(|text| !text.is_empty());
        let id = given("githubAppClientID").or_else(|| given("githubAppID"));
        let (Some(id), Some(installation), Some(key), [_, _, host, .., _, repository]) = (
            id,
            given("githubAppInstallationID"),
            self.file("githubAppPrivateKey"),
            &url.split('/').collect::<Vec<_>>()[..],
        ) else {
            return Ok(None);
        };
        if let Some(scopes) = self.scopes.as_deref().filter(|scopes| !scopes.is_empty()) {
            let scopes: BTreeMap<String, Vec<String>> = serde_json::from_str(scopes)
                .map_err(|error| Error::invalid(error).context(keys::GITHUB_TOKEN_SCOPES))?;
            if !scopes
                .get(project)
                .is_some_and(|allowed| allowed.iter().any(|name| name == repository))
            {
                return Ok(None);
            }
        }
        let installation = installation
            .parse()
            .map_err(|_| Error::invalid("githubAppInstallationID is not a number"))?;
        let app = GitHubApp {
            id,
            private_key: String::from_utf8_lossy(&key).into(),
            installation: Some(installation),
            account: String::new(),
            repository: Some(repository.to_string()),
        };
        let url = api_beside(host).unwrap_or_else(|| format!("{}/api/v3", http::origin(url)));
        Ok(Some((app, Service { url, ..Service::default() })))
    }

    fn cloud_identity(&self, project: &str, url: &str) -> Option<CloudIdentity> {
        let (host, own) = (url.split_once('/')?.0, format!("kargo-project-{project}"));
        match host.split('.').collect::<Vec<_>>()[..] {
            [account, "dkr", "ecr", region, "amazonaws", "com"] if account.len() == 12 => Some(
                match (
                    self.text("awsRegion"),
                    self.text("awsAccessKeyID").zip(self.text("awsSecretAccessKey")),
                ) {
                    (Some(region), key @ Some(_)) => {
                        CloudIdentity::Aws(Aws { service: "ecr", region, role: None, key })
                    }
                    _ => CloudIdentity::AwsRole { region: region.to_owned(), role: own },
                },
            ),
            [.., "gcr", "io"] | [_, "pkg", "dev"] => Some(
                self.file("gcpServiceAccountKey")
                    .map_or(CloudIdentity::GoogleAccount(own), CloudIdentity::GoogleKey),
            ),
            [_, "azurecr", "io"] => Some(CloudIdentity::Azure(format!("https://{host}"))),
            _ => None,
        }
    }
}

/// The origin of a git host's API, where that is not the host's own.
pub fn api_beside(host: &str) -> Option<String> {
    (matches!(host, "github.com" | "bitbucket.org") || host.ends_with(".ghe.com"))
        .then(|| format!("https://api.{host}"))
}

impl Use {
    fn label(self) -> &'static str {
        match self {
            Self::Git => "git",
            Self::Image => "image",
            Self::Helm => "helm",
        }
    }

    fn normalize(self, url: &str) -> String {
        match self {
            Self::Git => urls::git(url),
            Self::Image => urls::image(url),
            Self::Helm => urls::chart(url),
        }
    }
}
