//! A kubeconfig that a tenant wrote.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strew_engine::{Object, Writer};
use strew_sandbox::Error;

use super::{Data, Tls, encode, entry};

/// These would have strew run a program, or send its own files to whichever server is named.
const LOCAL_SETTINGS: [&str; 6] = [
    "exec",
    "auth-provider",
    "tokenFile",
    "client-certificate",
    "client-key",
    "certificate-authority",
];

/// The cluster and the user of its current context.
pub struct Kubeconfig {
    cluster: Value,
    user: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct File {
    current_context: Option<String>,
    contexts: Option<Vec<Entry>>,
    clusters: Option<Vec<Entry>>,
    users: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    #[serde(default, alias = "context", alias = "cluster", alias = "user")]
    settings: Value,
}

impl Kubeconfig {
    pub fn of(secret: &Object) -> Result<Self, Error> {
        Self::parse(&entry(secret, "config")?).map_err(|error| error.context(secret))
    }

    pub(super) fn parse(text: &[u8]) -> Result<Self, Error> {
        let file = go_yaml::from_slice(text).ok().and_then(|file| File::deserialize(file).ok());
        let file = file.ok_or_else(malformed)?;
        let find = |entries: Option<Vec<Entry>>, name: Option<&str>| {
            Some(entries?.into_iter().find(|entry| Some(&*entry.name) == name)?.settings)
        };
        let context = find(file.contexts, file.current_context.as_deref());
        let context =
            context.ok_or_else(|| Error::invalid("its kubeconfig has no current context"))?;
        let cluster = find(file.clusters, context["cluster"].as_str());
        let cluster = cluster.filter(|cluster| cluster["server"].is_string());
        let cluster =
            cluster.ok_or_else(|| Error::invalid("its kubeconfig's context has no server"))?;
        let user = find(file.users, context["user"].as_str()).unwrap_or_default();
        match LOCAL_SETTINGS.iter().find(|key| !user[key].is_null() || !cluster[key].is_null()) {
            None => Ok(Self { cluster, user }),
            Some(key) => Err(Error::invalid(format_args!(
                "its kubeconfig uses {key}, which reaches outside the Secret: embed the credentials"
            ))),
        }
    }

    /// Sends nothing yet.
    pub fn connect(&self, home: &Writer) -> Result<Writer, Error> {
        let file = serde_json::json!({
            "current-context": "only",
            "contexts": [{"name": "only", "context": {"cluster": "only", "user": "only"}}],
            "clusters": [{"name": "only", "cluster": self.cluster}],
            "users": [{"name": "only", "user": self.user}],
        });
        let file = kube::config::Kubeconfig::deserialize(file).map_err(|_| malformed())?;
        home.for_cluster(file)
            .map_err(|error| Error::invalid(error).context("its kubeconfig is unusable"))
    }

    /// The data of the Secret by which Argo CD knows the cluster.
    pub fn for_argo_cd(&self, name: &str) -> Data {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Config {
            #[serde(skip_serializing_if = "Option::is_none")]
            bearer_token: Option<String>,
            tls_client_config: Tls,
        }
        let text =
            |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let config = Config {
            bearer_token: text(&self.user["token"]),
            tls_client_config: Tls {
                insecure: self.cluster["insecure-skip-tls-verify"] == true,
                ca_data: text(&self.cluster["certificate-authority-data"]),
            },
        };
        let config = serde_json::to_string(&config).unwrap_or_default();
        let server = self.cluster["server"].as_str().unwrap_or_default();
        encode([("name", name), ("server", server), ("config", &config)])
    }
}

fn malformed() -> Error {
    Error::invalid("its config is not a kubeconfig")
}
