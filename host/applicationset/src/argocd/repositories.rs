//! Finds the credentials for a git repository, as Argo CD does.

use strew_engine::{Filter, Index, Reader};
use strew_sandbox::Error;
use strew_sources::git::{self, Credentials, Login};
use strew_sources::http::{GitHubApp, Http, Service, Transport};

use super::{Data, same_data, secrets, setting};

const TOKEN_USER: &str = "x-access-token";
const LOGIN_KEYS: [&str; 7] = [
    "username",
    "password",
    "bearerToken",
    "sshPrivateKey",
    "tlsClientCertData",
    "githubAppPrivateKey",
    "azureServicePrincipalClientSecret",
];
/// What a `repo-creds` Secret cannot set for a repository.
const OWN_KEYS: [&str; 2] = ["insecure", "insecureIgnoreHostKey"];

static BY_URL: Index = Index { name: "url", values: |secret| vec![url_of(&Data::of(secret))] };

/// A repository, and what Argo CD's Secrets say of it.
pub struct Repository {
    pub(super) url: String,
    pub(super) data: Data,
}

impl Repository {
    pub fn find(reader: &Reader, namespace: &str, url: &str, project: &str) -> Result<Self, Error> {
        let wanted = git::normalize(url);
        let mut data = repository(reader, namespace, &wanted, project)?;
        if LOGIN_KEYS.iter().all(|key| data.text(key).is_empty())
            && !data.flag("useAzureWorkloadIdentity")?
        {
            let inherited = template(reader, namespace, &wanted)?.0.into_iter();
            for (key, value) in inherited.filter(|(key, _)| !OWN_KEYS.contains(&key.as_str())) {
                if data.text(&key).is_empty() {
                    data.0.insert(key, value);
                }
            }
        }
        Ok(Self { url: url.to_owned(), data })
    }

    /// For reading it directly.
    pub fn credentials(
        &self,
        http: &Http,
        reader: &Reader,
        namespace: &str,
    ) -> Result<Credentials, Error> {
        let Self { url, data } = self;
        let config = |name, key: &str| setting(reader, namespace, name, key);
        let (authorities, known_hosts) = match (git::host_of(url), git::normalize(url)) {
            (Some(host), url) if url.starts_with("https://") => {
                (config("argocd-tls-certs-cm", &host)?, None)
            }
            (_, url) if url.starts_with("http://") => (None, None),
            _ => (None, config("argocd-ssh-known-hosts-cm", "ssh_known_hosts")?),
        };
        let mut credentials = Credentials {
            client_certificate: data.given("tlsClientCertData").zip(data.given("tlsClientCertKey")),
            authorities,
            known_hosts,
            insecure: data.flag("insecure")? || data.flag("insecureIgnoreHostKey")?,
            proxy: data.given("proxy"),
            no_proxy: data.given("noProxy"),
            ..Credentials::default()
        };
        credentials.login = (self.login(&credentials, http, reader))
            .map_err(|error| error.context(format_args!("repository {}", git::redact(url))))?;
        Ok(credentials)
    }

    fn login(&self, route: &Credentials, http: &Http, reader: &Reader) -> Result<Login, Error> {
        let data = &self.data;
        let username = data.given("username").unwrap_or_else(|| TOKEN_USER.to_owned());
        match (data.given("password"), data.given("bearerToken"), data.given("sshPrivateKey")) {
            (Some(password), ..) if data.flag("forceHttpBasicAuth")? => {
                return Ok(Login::EagerPassword { username, password });
            }
            (_, Some(token), _) => return Ok(Login::Bearer(token)),
            (Some(password), ..) => return Ok(Login::Password { username, password }),
            (.., Some(key)) => return Ok(Login::SshKey(key)),
            _ => {}
        }
        let owner =
            self.url.rsplit(['/', ':']).filter(|part| !part.is_empty()).nth(1).unwrap_or_default();
        if let Some(app) = github_app(data, owner)? {
            let api =
                data.given("githubAppEnterpriseBaseUrl").unwrap_or("https://api.github.com".into());
            let Credentials { authorities, insecure, proxy, no_proxy, .. } = route.clone();
            let proxy = strew_sources::http::Proxy::of(proxy, no_proxy);
            let transport = Transport { authorities, insecure, proxy, ..Transport::default() };
            let service =
                Service { url: api.trim_end_matches('/').into(), transport, ..Service::default() };
            let password =
                http.github_token(&app, &service, reader.window()).map_err(Error::unavailable)?;
            return Ok(Login::Password { username: TOKEN_USER.into(), password });
        }
        let cloud_keys = ["gcpServiceAccountKey", "azureServicePrincipalClientSecret"];
        if data.flag("useAzureWorkloadIdentity")?
            || cloud_keys.iter().any(|key| data.given(key).is_some())
        {
            return Err(Error::invalid(
                "only the repo-server can log in with a cloud identity: give --argocd-repo-server",
            ));
        }
        Ok(Login::Anonymous)
    }
}

/// The URL of the repository that has a name, as a chart's dependency would write it.
pub(super) fn url_by_name(
    reader: &Reader,
    namespace: &str,
    name: &str,
) -> Result<Option<String>, Error> {
    let named = all(reader, namespace)?.into_iter().find(|data| data.text("name") == name);
    Ok(named.map(|data| data.text("url")))
}

/// The project and the URL of each repository that belongs to one.
pub fn repositories_of_projects(
    reader: &Reader,
    namespace: &str,
) -> Result<Vec<(String, String)>, Error> {
    let all = all(reader, namespace)?;
    Ok(all.iter().filter_map(|data| data.given("project").zip(data.given("url"))).collect())
}

fn all(reader: &Reader, namespace: &str) -> Result<Vec<Data>, Error> {
    let secrets = reader.list(&secrets(namespace, "repository"), Filter::All, same_data)?;
    Ok(secrets.iter().map(|secret| Data::of(secret)).collect())
}

/// The GitHub App that a Secret holds, as it is installed on an account.
pub(super) fn github_app(data: &Data, account: &str) -> Result<Option<GitHubApp>, Error> {
    let installation = data.number("githubAppInstallationID")?.filter(|&id| id > 0);
    let app = data.number("githubAppID")?.zip(data.given("githubAppPrivateKey"));
    Ok(app.map(|(id, private_key)| GitHubApp {
        id: id.to_string(),
        private_key,
        installation,
        account: account.into(),
        repository: None,
    }))
}

/// The `repository` Secret for the URL and project, or else the one that names no project.
fn repository(reader: &Reader, namespace: &str, url: &str, project: &str) -> Result<Data, Error> {
    let found = reader.list(
        &secrets(namespace, "repository"),
        Filter::Indexed(&BY_URL, url.into()),
        same_data,
    )?;
    let of = |project| {
        found.iter().map(|secret| Data::of(secret)).find(|data| data.text("project") == project)
    };
    Ok(of(project).or_else(|| of("")).unwrap_or_default())
}

/// The `repo-creds` Secret whose URL is the longest prefix.
fn template(reader: &Reader, namespace: &str, url: &str) -> Result<Data, Error> {
    let all = reader.list(&secrets(namespace, "repo-creds"), Filter::All, same_data)?;
    let candidates =
        all.iter().rev().map(|secret| Data::of(secret)).filter(|data| covers(&url_of(data), url));
    Ok(candidates.max_by_key(|data| url_of(data).len()).unwrap_or_default())
}

/// A prefix that ends with a host's name is not a prefix of another host's.
fn covers(prefix: &str, url: &str) -> bool {
    let address = prefix.split_once("://").map_or(prefix, |(_, address)| address);
    let Some(rest) = url.strip_prefix(prefix).filter(|_| !prefix.is_empty()) else { return false };
    let rest_of_authority = rest.split('/').next().unwrap_or_default();
    let is_port =
        |text: &str| text.strip_prefix(':').is_some_and(|port| port.parse::<u16>().is_ok());
    address.is_empty()
        || address.contains('/')
        || rest_of_authority.is_empty()
        || is_port(rest_of_authority)
}

fn url_of(data: &Data) -> String {
    git::normalize(&data.text("url"))
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn a_template_for_one_host_is_not_sent_to_a_longer_name() {
        assert!(covers("https://git.test", "https://git.test/team/apps"));
        assert!(covers("https://git.test", "https://git.test:8443/team/apps"));
        assert!(covers("https://git.test/te", "https://git.test/team/apps"));
        assert!(!covers("https://git.test", "https://git.test.other.test/apps"));
        assert!(!covers("https://git.test", "https://git.test:x@other.test/apps"));
        assert!(!covers("", "https://git.test/apps"));
    }
}
