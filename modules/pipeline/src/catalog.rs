//! What KubeRocketCI knows of a namespace's code: Codebases, GitServers and image streams.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use strew_sdk::host::objects::Query;
use strew_sdk::{Error, Result, ResultExt, Selector};

const GITOPS_LABELS: [(&str, &str); 2] =
    [("app.edp.epam.com/codebaseType", "system"), ("app.edp.epam.com/systemType", "gitops")];

pub struct Catalog<'a> {
    pub namespace: &'a str,
}

#[derive(Deserialize)]
pub struct Named<Spec> {
    metadata: Metadata,
    pub spec: Spec,
}

#[derive(Deserialize)]
struct Metadata {
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Codebase {
    r#type: String,
    default_branch: String,
    git_server: String,
    pub git_url_path: String,
    pub versioning: Versioning,
}

#[derive(Deserialize)]
pub struct Versioning {
    pub r#type: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GitServer {
    git_user: Option<String>,
    git_host: String,
    ssh_port: i32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ImageStream {
    image_name: String,
}

impl Catalog<'_> {
    pub fn codebase(&self, name: &str) -> Result<Named<Codebase>> {
        self.require("Codebase", name)
    }

    pub fn repository_url(&self, codebase: &Named<Codebase>) -> Result<String> {
        let server = self.require("GitServer", &codebase.spec.git_server);
        let GitServer { git_user, git_host, ssh_port } = server.context(codebase.title())?.spec;
        let user = git_user.as_deref().unwrap_or("git");
        Ok(format!("ssh://{user}@{git_host}:{ssh_port}{}", codebase.spec.git_url_path))
    }

    /// Every branch is built into the same repository, so the default one's stream will do.
    pub fn image_repository(&self, codebase: &Named<Codebase>) -> Result<String> {
        let name = format!("{}-{}", codebase.metadata.name, codebase.spec.default_branch);
        let stream = self.require::<ImageStream>("CodebaseImageStream", &name);
        Ok(stream.context(codebase.title())?.spec.image_name)
    }

    /// The repository that holds each Stage's own Helm values.
    pub fn gitops_url(&self) -> Result<String> {
        let labels = GITOPS_LABELS.iter().flat_map(|(key, value)| Selector::equals(key, value).0);
        let labels = Selector(labels.collect());
        let found = self.query("Codebase").list::<Named<Codebase>>(&labels);
        let fault = match found.context("the GitOps Codebase")?.as_slice() {
            [only] if only.spec.r#type == "system" => return self.repository_url(only),
            [only] => format!("GitOps {} must have spec.type system", only.title()),
            [] => format!("no GitOps codebases found: one Codebase needs the labels {labels}"),
            several => {
                let names: Vec<_> = several.iter().map(|each| &*each.metadata.name).collect();
                format!("found more than one GitOps codebase: {}", names.join(", "))
            }
        };
        Err(Error::invalid(fault))
    }

    fn require<Spec: DeserializeOwned>(&self, kind: &str, name: &str) -> Result<Named<Spec>> {
        let found = self.query(kind).get(name).context(format_args!("{kind} {name}"))?;
        let namespace = self.namespace;
        found.ok_or_else(|| {
            Error::invalid(format_args!("{kind} {name} not found in namespace {namespace}"))
        })
    }

    fn query(&self, kind: &str) -> Query {
        Query::new("v2.edp.epam.com/v1", kind).within(self.namespace)
    }
}

impl Named<Codebase> {
    pub fn title(&self) -> String {
        format!("Codebase {}", self.metadata.name)
    }
}
