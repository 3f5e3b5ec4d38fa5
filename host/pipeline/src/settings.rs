use clap::{Args, ValueEnum};

/// The settings that change what the ApplicationSet holds.
#[derive(Args, Clone)]
#[command(next_help_heading = "Pipelines")]
#[group(id = "pipeline")]
pub struct Options {
    /// The custom module that makes ApplicationSets and their elements [default: the built-in]
    #[arg(long, value_name = "NAME", env = "STREW_PIPELINE_MODULE")]
    pub(crate) pipeline_module: Option<String>,
}

/// The settings that change how a Stage's namespace is prepared.
#[derive(Args, Clone)]
#[command(next_help_heading = "Pipelines")]
pub struct Provisioning {
    /// On OpenShift, a Stage's namespace is requested as a project
    #[arg(long, default_value = "kubernetes", env = "PLATFORM_TYPE")]
    pub(crate) platform_type: Platform,

    /// Create and delete Stages' namespaces, or else only check that they exist [default: true]
    #[arg(long, env = "MANAGE_NAMESPACE")]
    manage_namespace: Option<bool>,

    /// With `capsule`, the log says that Capsule makes a new namespace the tenant's
    #[arg(long, value_name = "NAME", default_value = "none", env = "TENANCY_ENGINE")]
    pub(crate) tenancy_engine: String,

    /// How the Secret regcred reaches a Stage's namespace
    #[arg(long, default_value = "none", env = "SECRET_MANAGER")]
    pub(crate) secret_manager: SecretManager,

    /// A group that administers Stages' namespaces [default: NAMESPACE-oidc-admins]
    #[arg(long, value_name = "GROUP", env = "OIDC_ADMIN_GROUP_NAME")]
    oidc_admin_group_name: Option<String>,

    /// Another such group [default: NAMESPACE-oidc-developers]
    #[arg(long, value_name = "GROUP", env = "OIDC_DEVELOPER_GROUP_NAME")]
    oidc_developer_group_name: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Platform {
    Kubernetes,
    Openshift,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum SecretManager {
    /// It does not
    None,
    /// strew copies it
    Own,
    /// The External Secrets Operator syncs it
    Eso,
}

impl Provisioning {
    pub(crate) fn manages_namespaces(&self) -> bool {
        self.manage_namespace != Some(false)
    }

    /// Who administers the namespaces of the Stages in `tenant`.
    pub(crate) fn admin_groups(&self, tenant: &str) -> [String; 2] {
        [(&self.oidc_admin_group_name, "admins"), (&self.oidc_developer_group_name, "developers")]
            .map(|(given, role)| given.clone().unwrap_or_else(|| format!("{tenant}-oidc-{role}")))
    }
}
