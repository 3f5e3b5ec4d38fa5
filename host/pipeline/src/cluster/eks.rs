//! A kubeconfig for an EKS cluster, from the Secret by which Argo CD knows it.

use std::time::Duration;

use base64::prelude::*;
use serde::Deserialize;
use serde_json::json;
use strew_engine::Object;
use strew_sandbox::Error;
use strew_sources::Window;
use strew_sources::http::{Aws, Http};

use super::kubeconfig::Kubeconfig;
use super::{Data, Tls, encode, entry};

/// EKS honours a token for 15 minutes.
const LIFETIME: Duration = Duration::from_secs(14 * 60);
pub const RENEWAL: Duration = Duration::from_secs(10 * 60);
const USER: &str = "default-user";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    aws_auth_config: AwsAuth,
    #[serde(default)]
    tls_client_config: Tls,
}

#[derive(Deserialize)]
struct AwsAuth {
    #[serde(rename = "clusterName")]
    cluster: String,
    #[serde(rename = "roleARN")]
    role: Option<String>,
}

/// The kubeconfig with a new token, and the data of a Secret that holds it.
pub fn log_in(secret: &Object, http: &Http, window: Window) -> Result<(Kubeconfig, Data), Error> {
    let config = serde_json::from_slice::<Config>(&entry(secret, "config")?).ok();
    let Config { aws_auth_config: AwsAuth { cluster: name, role }, tls_client_config: tls } =
        config.filter(|config| !config.aws_auth_config.cluster.is_empty()).ok_or_else(|| {
            Error::invalid("its config must be JSON with awsAuthConfig.clusterName")
        })?;
    let mut cluster = json!({"server": String::from_utf8_lossy(&entry(secret, "server")?)});
    if let Some(authority) = tls.ca_data.filter(|data| !data.is_empty()) {
        cluster["certificate-authority-data"] = json!(authority);
    }
    if tls.insecure {
        cluster["insecure-skip-tls-verify"] = json!(true);
    }

    // Any region's STS can vouch for a token.
    let role = role.filter(|role| !role.is_empty());
    let sts = Aws::new("sts", None, role.clone())
        .or_else(|_| Aws::new("sts", Some("us-east-1".into()), role));
    let proof = sts.and_then(|sts| http.prove_identity(&sts, ("x-k8s-aws-id", &name), window));
    let proof = proof.map_err(|error| Error::unavailable(error).context("failed to get token"))?;
    let token = format!("k8s-aws-v1.{}", BASE64_URL_SAFE_NO_PAD.encode(proof));
    let expiry = format!("{:.0}", jiff::Timestamp::now() + LIFETIME);
    let text = go_yaml::to_string(&json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": name,
        "contexts": [{"name": name, "context": {"cluster": name, "user": USER}}],
        "clusters": [{"name": name, "cluster": cluster}],
        "users": [{"name": USER, "user": {"token": token}}],
        "extensions": [{"name": "irsa", "extension": {"tokenExpiration": expiry}}],
    }));
    Ok((Kubeconfig::parse(text.as_bytes())?, encode([("config", &text)])))
}
