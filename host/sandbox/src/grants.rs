use std::sync::Arc;

use serde::Deserialize;
use url::Url;

use crate::{Error, Query};

/// All that restricts a custom module.
#[derive(Clone, Default)]
pub struct Permit {
    pub grants: Grants,
    /// None for a module of the operator's.
    pub tenancy: Option<Tenancy>,
}

/// A tenant writes its own grants, so these bound them.
#[derive(Clone)]
pub struct Tenancy {
    /// The only one whose objects it may read.
    pub namespace: String,
    pub ceiling: Arc<Grants>,
}

/// What a custom module may read: the `grants` of its `module.yaml`. With none, it can only compute.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Grants {
    objects: Vec<ObjectGrant>,
    secret_data: bool,
    clusters: bool,
    credentials: bool,
    dns: bool,
    git: Vec<String>,
    http: Vec<Origin>,
    // The rest mean something only to a step.
    push: Vec<String>,
    patch: Vec<ObjectGrant>,
    tools: Vec<Tool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tool {
    Helm,
    Kustomize,
    Oci,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct ObjectGrant {
    api_version: String,
    kind: String,
    /// None is every namespace, and is what a cluster-scoped kind needs.
    namespaces: Option<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
struct Origin(url::Origin);

impl TryFrom<String> for Origin {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // A path would promise a restriction that is not enforced.
        match Url::parse(&text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") && url.path() == "/" => {
                Ok(Self(url.origin()))
            }
            _ => Err(format!("{text:?} is not an origin, such as https://inventory.example.com")),
        }
    }
}

/// Whether a module is shown what Secrets hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretData {
    Shown,
    Hidden,
}

/// Something that a module asks to do.
#[derive(Clone, Copy)]
pub(crate) enum Access<'a> {
    Objects(&'a Query),
    SecretData,
    /// The cluster or the live state of an object that a transform has been handed.
    Candidate,
    Clusters,
    Credentials,
    Dns,
    Git(&'a str),
    Http(&'a Url),
    Push(&'a str),
    Patch(&'a Query),
    Tool(Tool),
}

impl Permit {
    /// The one place where a module's request is allowed or refused.
    pub(crate) fn check(&self, module: &str, access: Access) -> Result<(), Error> {
        if !self.grants.allow(access) {
            return Err(Error::denied(format_args!(
                "module {module} lacks a grant: add `{}` under grants in its module.yaml",
                access.grant()
            )));
        }
        self.tenancy.iter().try_for_each(|tenancy| tenancy.check(module, access))
    }
}

impl Tenancy {
    /// Fetching a module from a registry is a request on the tenant's behalf too.
    pub fn check_registry(&self, module: &str, registry: &Url) -> Result<(), Error> {
        self.check(module, Access::Http(registry))
    }

    fn check(&self, module: &str, access: Access) -> Result<(), Error> {
        match access {
            Access::Objects(query) | Access::Patch(query)
                if query.namespace.as_ref() != Some(&self.namespace) =>
            {
                Err(Error::denied(format_args!(
                    "module {module} is a tenant's, and may read objects only in namespace {}",
                    self.namespace
                )))
            }
            _ if self.ceiling.allow(access) => Ok(()),
            _ => Err(Error::denied(format_args!(
                "module {module} asks for more than tenants may have: the operator can add `{}` \
                 to --tenant-grants",
                access.grant()
            ))),
        }
    }
}

impl Grants {
    /// Adds the origin of a URL, and logins there. A malformed URL adds nothing.
    pub fn with_service(mut self, url: &str) -> Self {
        self.http.extend(Url::parse(url).map(|url| Origin(url.origin())));
        Self { credentials: true, ..self }
    }

    fn allow(&self, access: Access) -> bool {
        match access {
            Access::Objects(query) => self.objects.iter().any(|grant| grant.covers(query)),
            Access::SecretData => self.secret_data,
            Access::Candidate => true,
            Access::Clusters => self.clusters,
            Access::Credentials => self.credentials,
            Access::Dns => self.dns,
            Access::Git(url) => {
                self.git.iter().chain(&self.push).any(|granted| covers_repository(granted, url))
            }
            Access::Push(url) => self.push.iter().any(|granted| covers_repository(granted, url)),
            Access::Patch(query) => self.patch.iter().any(|grant| grant.covers(query)),
            Access::Tool(tool) => self.tools.contains(&tool),
            Access::Http(url) => self.http.iter().any(|granted| granted.0 == url.origin()),
        }
    }
}

impl ObjectGrant {
    fn covers(&self, query: &Query) -> bool {
        let in_reach = match (&self.namespaces, &query.namespace) {
            (None, _) => true,
            (Some(granted), Some(namespace)) => granted.contains(namespace),
            (Some(_), None) => false,
        };
        in_reach && self.api_version == query.api_version && self.kind == query.kind
    }
}

/// A grant is one repository, or ends in `/` and is every repository under it.
fn covers_repository(granted: &str, url: &str) -> bool {
    let plain = |path: &str| !path.contains("..") && !path.contains(['%', '\\', '?', '#', '@']);
    match url.strip_prefix(granted) {
        Some(rest) if granted.ends_with('/') => plain(rest) && !granted.ends_with("//"),
        _ => url.trim_end_matches(".git") == granted.trim_end_matches(".git"),
    }
}

impl Access<'_> {
    /// The grant that would allow this, as `module.yaml` spells it.
    fn grant(self) -> String {
        match self {
            Self::Objects(query) | Self::Patch(query) => {
                let Query { api_version, kind, namespace } = query;
                let name = if matches!(self, Self::Patch(_)) { "patch" } else { "objects" };
                let within = namespace.as_ref().map(|name| format!(", namespaces: [{name}]"));
                let within = within.unwrap_or_default();
                format!("{name}: [{{apiVersion: {api_version}, kind: {kind}{within}}}]")
            }
            Self::SecretData => "secretData: true".to_owned(),
            Self::Candidate | Self::Clusters => "clusters: true".to_owned(),
            Self::Credentials => "credentials: true".to_owned(),
            Self::Dns => "dns: true".to_owned(),
            Self::Git(url) => format!("git: [{url:?}]"),
            Self::Push(url) => format!("push: [{url:?}]"),
            Self::Tool(tool) => format!("tools: [{tool:?}]").to_lowercase(),
            Self::Http(url) => format!("http: [{:?}]", url.origin().ascii_serialization()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn grants(written: serde_json::Value) -> Grants {
        serde_json::from_value(written).unwrap()
    }

    #[test]
    fn an_origin_is_its_scheme_host_and_port() {
        let grants = grants(json!({"http": ["https://inventory.example.com"]}));
        let allowed = |url| grants.allow(Access::Http(&Url::parse(url).unwrap()));
        assert!(allowed("https://INVENTORY.example.com:443/hosts?page=2"));
        assert!(!allowed("http://inventory.example.com/"));
        assert!(!allowed("https://inventory.example.com:8443/"));
        assert!(!allowed("https://inventory.example.com.other.test/"));
        assert!(!allowed("https://inventory.example.com@other.test/"));
    }

    #[test]
    fn a_grant_with_a_path_is_refused() {
        let written = json!({"http": ["https://inventory.example.com/hosts"]});
        let error = serde_json::from_value::<Grants>(written).unwrap_err();
        assert!(error.to_string().contains("is not an origin"), "{error}");
    }

    #[test]
    fn a_repository_prefix_cannot_be_climbed_out_of() {
        let grants =
            grants(json!({"git": ["https://git.test/team/", "https://git.test/solo.git"]}));
        let allowed = |url| grants.allow(Access::Git(url));
        assert!(allowed("https://git.test/team/apps.git") && allowed("https://git.test/solo"));
        assert!(!allowed("https://git.test/team/../other/apps.git"));
        assert!(!allowed("https://git.test/team/%2e%2e/other/apps.git"));
        assert!(!allowed("https://git.test/solo-two.git"));
    }

    #[test]
    fn named_namespaces_do_not_allow_a_query_of_all() {
        let grants =
            grants(json!({"objects": [{"apiVersion": "v1", "kind": "Pod", "namespaces": ["a"]}]}));
        let allowed = |namespace: Option<&str>| {
            let namespace = namespace.map(str::to_owned);
            let query = Query { api_version: "v1".into(), kind: "Pod".into(), namespace };
            grants.allow(Access::Objects(&query))
        };
        assert_eq!([Some("a"), Some("b"), None].map(allowed), [true, false, false]);
    }
}
