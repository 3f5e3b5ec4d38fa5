//! The fields of an Application, in the order in which Argo CD renders them.

use super::shape::Shape::{self, Any, Bool, IntOrString, Integer, List, Map, String, Struct};
use super::shape::{always, optional, pointer};

pub const STRINGS: Shape = List(&String);
const STRING_MAP: Shape = Map(&String);
const NAME_AND_VALUE: Shape = Struct(&[always("name", String), always("value", String)]);

pub const TEMPLATE: Shape = Struct(&[always("metadata", METADATA), always("spec", SPEC)]);

/// What a `templatePatch` can set.
pub const PATCHED: Shape =
    Struct(&[always("metadata", METADATA), always("spec", SPEC), pointer("operation", Any)]);

const METADATA: Shape = Struct(&[
    optional("name", String),
    optional("namespace", String),
    optional("labels", STRING_MAP),
    optional("annotations", STRING_MAP),
    optional("finalizers", STRINGS),
]);

pub const SPEC: Shape = Struct(&[
    pointer("source", SOURCE),
    always("destination", DESTINATION),
    always("project", String),
    pointer("syncPolicy", SYNC_POLICY),
    optional("ignoreDifferences", List(&IGNORED_DIFFERENCE)),
    optional("info", List(&NAME_AND_VALUE)),
    pointer("revisionHistoryLimit", Integer),
    optional("sources", List(&SOURCE)),
    pointer("sourceHydrator", HYDRATOR),
]);

const DESTINATION: Shape =
    Struct(&[optional("server", String), optional("namespace", String), optional("name", String)]);

const SOURCE: Shape = Struct(&[
    always("repoURL", String),
    optional("path", String),
    optional("targetRevision", String),
    pointer("helm", HELM),
    pointer("kustomize", KUSTOMIZE),
    pointer("directory", DIRECTORY),
    pointer("plugin", PLUGIN),
    optional("chart", String),
    optional("ref", String),
    optional("name", String),
    optional("tagPrefix", String),
]);

const HELM: Shape = Struct(&[
    optional("valueFiles", STRINGS),
    optional("parameters", List(&HELM_PARAMETER)),
    optional("releaseName", String),
    optional("values", String),
    optional(
        "fileParameters",
        List(&Struct(&[optional("name", String), optional("path", String)])),
    ),
    optional("version", String),
    optional("passCredentials", Bool),
    optional("ignoreMissingValueFiles", Bool),
    optional("skipCrds", Bool),
    pointer("valuesObject", Any),
    optional("namespace", String),
    optional("kubeVersion", String),
    optional("apiVersions", STRINGS),
    optional("skipTests", Bool),
    optional("skipSchemaValidation", Bool),
]);

const HELM_PARAMETER: Shape =
    Struct(&[optional("name", String), optional("value", String), optional("forceString", Bool)]);

const KUSTOMIZE: Shape = Struct(&[
    optional("namePrefix", String),
    optional("nameSuffix", String),
    optional("images", STRINGS),
    optional("commonLabels", STRING_MAP),
    optional("version", String),
    optional("commonAnnotations", STRING_MAP),
    optional("forceCommonLabels", Bool),
    optional("forceCommonAnnotations", Bool),
    optional("namespace", String),
    optional("commonAnnotationsEnvsubst", Bool),
    optional("replicas", List(&Struct(&[always("name", String), always("count", IntOrString)]))),
    optional("patches", List(&KUSTOMIZE_PATCH)),
    optional("components", STRINGS),
    optional("ignoreMissingComponents", Bool),
    optional("labelWithoutSelector", Bool),
    optional("kubeVersion", String),
    optional("apiVersions", STRINGS),
    optional("labelIncludeTemplates", Bool),
]);

const KUSTOMIZE_PATCH: Shape = Struct(&[
    optional("path", String),
    optional("patch", String),
    pointer("target", KUSTOMIZE_TARGET),
    optional("options", Map(&Bool)),
]);

const KUSTOMIZE_TARGET: Shape = Struct(&[
    optional("group", String),
    optional("version", String),
    optional("kind", String),
    optional("name", String),
    optional("namespace", String),
    optional("annotationSelector", String),
    optional("labelSelector", String),
]);

const DIRECTORY: Shape = Struct(&[
    optional("recurse", Bool),
    optional("jsonnet", JSONNET),
    optional("exclude", String),
    optional("include", String),
    optional("disableExtensionFilter", Bool),
]);

const JSONNET: Shape = Struct(&[
    optional("extVars", List(&JSONNET_VARIABLE)),
    optional("tlas", List(&JSONNET_VARIABLE)),
    optional("libs", STRINGS),
]);

const JSONNET_VARIABLE: Shape =
    Struct(&[always("name", String), always("value", String), optional("code", Bool)]);

const PLUGIN: Shape = Struct(&[
    optional("name", String),
    optional("env", List(&NAME_AND_VALUE)),
    optional("parameters", List(&PLUGIN_PARAMETER)),
]);

const PLUGIN_PARAMETER: Shape = Struct(&[
    always("name", String),
    pointer("string", String),
    pointer("map", STRING_MAP),
    pointer("array", STRINGS),
]);

const SYNC_POLICY: Shape = Struct(&[
    pointer("automated", AUTOMATED),
    optional("syncOptions", STRINGS),
    pointer("retry", RETRY),
    pointer(
        "managedNamespaceMetadata",
        Struct(&[optional("labels", STRING_MAP), optional("annotations", STRING_MAP)]),
    ),
]);

const AUTOMATED: Shape = Struct(&[
    pointer("prune", Bool),
    pointer("selfHeal", Bool),
    pointer("allowEmpty", Bool),
    pointer("enabled", Bool),
]);

const RETRY: Shape =
    Struct(&[optional("limit", Integer), pointer("backoff", BACKOFF), optional("refresh", Bool)]);

const BACKOFF: Shape = Struct(&[
    optional("duration", String),
    pointer("factor", Integer),
    optional("maxDuration", String),
]);

const IGNORED_DIFFERENCE: Shape = Struct(&[
    optional("group", String),
    always("kind", String),
    optional("name", String),
    optional("namespace", String),
    optional("jsonPointers", STRINGS),
    optional("jqPathExpressions", STRINGS),
    optional("managedFieldsManagers", STRINGS),
]);

const HYDRATOR: Shape = Struct(&[
    always("drySource", DRY_SOURCE),
    always("syncSource", SYNC_SOURCE),
    pointer("hydrateTo", Struct(&[always("targetBranch", String)])),
]);

const DRY_SOURCE: Shape = Struct(&[
    always("repoURL", String),
    always("targetRevision", String),
    always("path", String),
    pointer("helm", HELM),
    pointer("kustomize", KUSTOMIZE),
    pointer("directory", DIRECTORY),
    pointer("plugin", PLUGIN),
]);

const SYNC_SOURCE: Shape =
    Struct(&[always("targetBranch", String), always("path", String), optional("repoURL", String)]);
