//! The user's own logins to registries, as Docker keeps them.

use anyhow::{Context, Result, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use strew_sources::registry::Login;

pub fn to_registry(host: &str) -> Result<Login> {
    use CredentialRetrievalError::{
        ConfigNotFound, ConfigReadError, HelperFailure, NoCredentialConfigured,
    };
    let name = strew_sources::registry::login_name(host);
    match docker_credential::get_credential(name) {
        Ok(DockerCredential::UsernamePassword(user, password)) => Ok(Some((user, password))),
        Ok(DockerCredential::IdentityToken(_)) => {
            bail!("Docker's login to {host} is an identity token: log in with a name and password")
        }
        Err(ConfigNotFound | ConfigReadError | NoCredentialConfigured | HelperFailure { .. }) => {
            Ok(None)
        }
        Err(other) => Err(other).context("cannot read Docker's logins"),
    }
}
