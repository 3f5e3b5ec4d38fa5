//! Programs that work on the workspace. Each needs its name under the `tools` grant.

use serde::{Deserialize, Serialize};

#[doc(hidden)]
pub use crate::Error;
use crate::{Result, imports};

/// The cluster that a chart is rendered for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Platform {
    /// By default, Helm's choice.
    pub kube_version: Option<String>,
    /// Those that it has besides the usual ones.
    pub api_versions: Vec<String>,
}

/// A chart, and how to render it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Release {
    /// Its folder in the workspace.
    pub chart: String,
    /// The release's name.
    pub name: String,
    /// The release's namespace.
    pub namespace: String,
    /// Later ones win.
    pub values_files: Vec<String>,
    /// Each is `key=value`, as `--set` takes it.
    pub values: Vec<String>,
    /// As `--set-literal` takes them.
    pub literal_values: Vec<String>,
    /// Whether its CRDs are in the result.
    pub include_crds: bool,
    /// Whether its hooks are.
    pub hooks: bool,
    /// Whether its tests are.
    pub tests: bool,
    /// The cluster that it is for.
    pub platform: Platform,
}

/// `helm`: gives a chart's manifests.
pub fn helm_template(release: &Release) -> Result<String> {
    imports::tools::helm_template(release)
}

/// `helm`: fetches a chart's dependencies, as its lock file has them or else to `update` it.
pub fn helm_dependencies(chart: &str, update: bool) -> Result<()> {
    imports::tools::helm_dependencies(chart, update)
}

/// `kustomize`: gives the manifests. It may use Helm, but no plugin.
pub fn kustomize_build(path: &str, platform: &Platform) -> Result<String> {
    imports::tools::kustomize_build(path, platform)
}

/// `oci`: saves an artifact's first layer, or its first of a media type, of at most 100 MiB.
/// A reference that starts with `oci://` takes the credentials of a chart.
pub fn oci_download(
    reference: &str,
    media_type: Option<&str>,
    path: &str,
    insecure: bool,
) -> Result<()> {
    imports::tools::oci_download(reference, media_type, path, insecure)
}

/// `oci`: copies an artifact and gives its new digest. An annotation whose key starts with `index:`
/// is for the index, and any other for each manifest.
pub fn oci_copy(
    source: &str,
    destination: &str,
    annotations: &[(String, String)],
    insecure: bool,
) -> Result<String> {
    imports::tools::oci_copy(source, destination, annotations, insecure)
}
