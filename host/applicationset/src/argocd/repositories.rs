//! Finds the credentials for a git repository, as Argo CD does.

use strew_engine::{Filter, Index, Object, Reader};
use strew_sandbox::Error;
use strew_sources::git::{self, Credentials, Login};

use super::{Data, secrets, setting};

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

pub fn credentials(
    reader: &Reader,
    namespace: &str,
    url: &str,
    project: &str,
) -> Result<Credentials, Error> {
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

    let given = |key| Some(data.text(key)).filter(|text| !text.is_empty());
    let config = |name, key: &str| setting(reader, namespace, name, key);
    let (authorities, known_hosts) = match git::host_of(url) {
        Some(host) if wanted.starts_with("https://") => {
            (config("argocd-tls-certs-cm", &host)?, None)
        }
        _ if wanted.starts_with("http://") => (None, None),
        _ => (None, config("argocd-ssh-known-hosts-cm", "ssh_known_hosts")?),
    };
    Ok(Credentials {
        login: login(&data)
            .map_err(|error| error.context(format_args!("repository {}", git::redact(url))))?,
        client_certificate: given("tlsClientCertData").zip(given("tlsClientCertKey")),
        authorities,
        known_hosts,
        insecure: data.flag("insecure")? || data.flag("insecureIgnoreHostKey")?,
        proxy: given("proxy"),
        no_proxy: given("noProxy"),
    })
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

fn login(data: &Data) -> Result<Login, Error> {
    let given = |key| Some(data.text(key)).filter(|text| !text.is_empty());
    let username = given("username").unwrap_or_else(|| "x-access-token".to_owned());
    Ok(match (given("password"), given("bearerToken"), given("sshPrivateKey")) {
        (Some(password), ..) if data.flag("forceHttpBasicAuth")? => {
            Login::EagerPassword { username, password }
        }
        (_, Some(token), _) => Login::Bearer(token),
        (Some(password), ..) => Login::Password { username, password },
        (.., Some(key)) => Login::SshKey(key),
        _ if data.flag("useAzureWorkloadIdentity")?
            || [
                "githubAppPrivateKey",
                "gcpServiceAccountKey",
                "azureServicePrincipalClientSecret",
            ]
            .into_iter()
            .any(|key| given(key).is_some()) =>
        {
            return Err(Error::invalid(
                "strew cannot log in as a GitHub App or with a cloud identity",
            ));
        }
        _ => Login::Anonymous,
    })
}

impl Data {
    fn flag(&self, key: &str) -> Result<bool, Error> {
        let malformed =
            |_| Error::invalid(format_args!("{key} in a repository's Secret is not true or false"));
        self.0
            .get(key)
            .map_or(Ok(false), |text| go_strconv::parse_bool(text.trim_ascii()).map_err(malformed))
    }
}

fn url_of(data: &Data) -> String {
    git::normalize(&data.text("url"))
}

fn same_data(old: &Object, new: &Object) -> bool {
    old.raw("data") == new.raw("data")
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
