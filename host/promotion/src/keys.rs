//! Kargo's labels and annotations.

pub const ABORT: &str = "kargo.akuity.io/abort";
pub const ALIAS: &str = "kargo.akuity.io/alias";
pub const ARGOCD_CONTEXT: &str = "kargo.akuity.io/argocd-context";
pub const CONTROLLER: &str = "kargo.akuity.io/controller";
pub const CREATE_ACTOR: &str = "kargo.akuity.io/create-actor";
pub const CREDENTIAL_TYPE: &str = "kargo.akuity.io/cred-type";
pub const FINALIZER: &str = "kargo.akuity.io/finalizer";
pub const FREIGHT_COLLECTION: &str = "kargo.akuity.io/freight-collection";
pub const GITHUB_TOKEN_SCOPES: &str = "kargo.akuity.io/github-token-scopes";
pub const HOLD: &str = "kargo.akuity.io/auto-promotion-hold";
pub const KEEP_NAMESPACE: &str = "kargo.akuity.io/keep-namespace";
pub const PROJECT: &str = "kargo.akuity.io/project";
pub const PROMOTION: &str = "kargo.akuity.io/promotion";
pub const REFRESH: &str = "kargo.akuity.io/refresh";
pub const REPLICATE_TO: &str = "kargo.akuity.io/replicate-to";
pub const REPLICATED_AT: &str = "kargo.akuity.io/replicated-at";
pub const REPLICATED_FROM: &str = "kargo.akuity.io/replicated-from";
pub const REPLICATED_SHA: &str = "kargo.akuity.io/replicated-sha";
pub const RESUME: &str = "kargo.akuity.io/auto-promotion-resume";
pub const REVERIFY: &str = "kargo.akuity.io/reverify";
pub const ROLLBACK: &str = "kargo.akuity.io/rollback";
pub const SHARD: &str = "kargo.akuity.io/shard";
pub const STAGE: &str = "kargo.akuity.io/stage";

/// strew's own, on a rollback: the name of the Freight that failed.
pub const ROLLBACK_OF: &str = "strew.dev/rollback-of";
