use std::io::Write;
use std::path::Path;

use tempfile::TempDir;

use super::command::Invocation;
use super::{Error, Remote, Signers, User, url};
use crate::{Redactor, http};

/// How to get into a repository, and how to know its server. It has no `Debug`, on purpose.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Credentials {
    pub login: Login,
    /// A certificate and its key, in PEM.
    pub client_certificate: Option<(String, String)>,
    /// Certificates to trust in place of the system's, in PEM.
    pub authorities: Option<String>,
    pub known_hosts: Option<String>,
    /// Accept any certificate or host key.
    pub insecure: bool,
    pub proxy: Option<String>,
    pub no_proxy: Option<String>,
    /// Who must have signed what is read.
    pub signers: Option<Signers>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Login {
    #[default]
    Anonymous,
    /// Given when the server asks for it.
    Password {
        username: String,
        password: String,
    },
    /// Given with the first request, for servers that would ask for something else.
    EagerPassword {
        username: String,
        password: String,
    },
    Bearer(String),
    SshKey(String),
}

impl Credentials {
    /// Finds what these credentials, and the URL itself, give a server to repeat.
    fn redactor(&self, url: &str) -> Redactor {
        let mut redactor = Redactor::default();
        self.proxy.as_deref().into_iter().chain([url]).for_each(|url| redactor.add_url(url));
        match &self.login {
            Login::Bearer(token) => redactor.add(&line(token)),
            Login::Password { username, password }
            | Login::EagerPassword { username, password } => {
                redactor.add_login(&line(username), &line(password));
            }
            Login::Anonymous | Login::SshKey(_) => {}
        }
        redactor
    }

    /// What may be used for a submodule. A password goes to no origin but its own.
    pub fn for_submodule(&self, parent: &str, submodule: &str) -> Self {
        if url::http_origin(parent) == url::http_origin(submodule) {
            // The parent's signature vouches for the commit that it pins.
            return Self { signers: None, ..self.clone() };
        }
        let Self { known_hosts, proxy, no_proxy, .. } = self.clone();
        Self { known_hosts, proxy, no_proxy, ..Self::default() }
    }
}

/// Makes `origin` mean the remote. Nothing of it goes on the command line, where another process
/// could read it or git could take it for an option. Keys live in the returned directory.
pub fn connect(git: &mut Invocation, remote: &Remote, user: User) -> Result<TempDir, Error> {
    let files = tempfile::tempdir().map_err(Error::io("making a directory for keys"))?;
    git.config("remote.origin.url", &remote.url).hide(&remote.url, url::redact(&remote.url));
    let credentials = &remote.credentials;
    git.redactor = credentials.redactor(&remote.url);
    if user == User::Tenants {
        // `file` would open other tenants' mirrors.
        git.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git").config("credential.helper", "");
    }
    if user == User::Person && credentials.proxy.is_some() {
        // Whoever wrote the files chose the proxy, and must not be handed the person's own logins.
        git.env("HOME", files.path()).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_ASKPASS", "");
        git.config("credential.helper", "");
    }
    match url::http_origin(&remote.url) {
        Some(origin) => over_http(git, &origin, credentials, files.path())?,
        None if user == User::Tenants || credentials.login != Login::Anonymous => {
            over_ssh(git, credentials, files.path())?;
        }
        None => {}
    }
    Ok(files)
}

fn over_http(
    git: &mut Invocation,
    origin: &str,
    credentials: &Credentials,
    files: &Path,
) -> Result<(), Error> {
    // A transfer that has stalled for two minutes would otherwise hold its worker to the deadline.
    git.config("http.lowSpeedLimit", "1").config("http.lowSpeedTime", "120");
    let mut authorize = |value: String| {
        // git would send the header on to wherever it is redirected.
        git.config("http.followRedirects", "false");
        git.config("http.extraHeader", format!("Authorization: {value}"));
    };
    match &credentials.login {
        Login::Bearer(token) => authorize(format!("Bearer {}", line(token))),
        Login::EagerPassword { username, password } => {
            authorize(http::basic(&line(username), &line(password)));
        }
        Login::Password { username, password } => {
            let helper = r#"!f() { printf 'username=%s\npassword=%s\n' "$STREW_USERNAME" "$STREW_PASSWORD"; }; f"#;
            git.config("credential.helper", "")
                .config(format!("credential.{origin}.helper"), helper);
            git.env("STREW_USERNAME", line(username)).env("STREW_PASSWORD", line(password));
        }
        Login::Anonymous | Login::SshKey(_) => {}
    }
    if let Some((certificate, key)) = &credentials.client_certificate {
        git.env("GIT_SSL_CERT", save(files, "client.crt", certificate)?);
        git.env("GIT_SSL_KEY", save(files, "client.key", key)?);
    }
    if let Some(authorities) = &credentials.authorities {
        git.env("GIT_SSL_CAINFO", save(files, "ca.crt", authorities)?);
    }
    if credentials.insecure {
        git.env("GIT_SSL_NO_VERIFY", "true");
    }
    if let Some(proxy) = &credentials.proxy {
        git.config("http.proxy", proxy).hide(proxy, url::redact(proxy));
        git.env("no_proxy", credentials.no_proxy.as_deref().unwrap_or_default());
    }
    Ok(())
}

/// The first line of a value, since one that was encoded with `echo | base64` ends in a newline.
fn line(text: &str) -> String {
    text.lines().next().unwrap_or_default().to_owned()
}

fn over_ssh(git: &mut Invocation, credentials: &Credentials, files: &Path) -> Result<(), Error> {
    if credentials.proxy.is_some() {
        return Err(Error::Git("a proxy cannot be used for a repository read over SSH".into()));
    }
    let mut ssh = "ssh -F /dev/null -o BatchMode=yes -o IdentityAgent=none -o IdentitiesOnly=yes \
                   -o LogLevel=ERROR -o UpdateHostKeys=no"
        .to_owned();
    if let Login::SshKey(key) = &credentials.login {
        git.env("STREW_SSH_KEY", save(files, "key", key)?);
        ssh += r#" -i "$STREW_SSH_KEY""#;
    } else {
        ssh += " -o IdentityFile=none";
    }
    if credentials.insecure {
        ssh += " -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null";
    } else {
        ssh += " -o StrictHostKeyChecking=yes";
        if let Some(known_hosts) = &credentials.known_hosts {
            git.env("STREW_KNOWN_HOSTS", save(files, "known_hosts", known_hosts)?);
            ssh += r#" -o "UserKnownHostsFile=\"$STREW_KNOWN_HOSTS\"""#;
        }
    }
    git.env("GIT_SSH_COMMAND", ssh).env("GIT_SSH_VARIANT", "ssh");
    Ok(())
}

/// ssh refuses a key that others can read, that has CRLF line ends, or that lacks its last newline.
fn save(directory: &Path, name: &str, text: &str) -> Result<std::path::PathBuf, Error> {
    let path = directory.join(name);
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(directory)?;
        text.lines().try_for_each(|line| writeln!(file, "{line}"))?;
        file.persist(&path).map_err(|error| error.error)
    };
    write().map_err(Error::io("saving a key"))?;
    Ok(path)
}
