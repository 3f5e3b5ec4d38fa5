use std::time::Duration;

use clap::{Args, value_parser};
use strew_engine::Source;

use crate::application::live;
use crate::argocd::glob;

/// The controller's settings that change only how it works.
#[derive(Args, Clone)]
#[command(next_help_heading = "ApplicationSets")]
pub struct Tuning {
    /// Other namespaces whose sets are reconciled: names, globs or /regexps/
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',', value_parser = NamespacePattern::parse)]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_NAMESPACES")]
    pub(crate) applicationset_namespaces: Vec<NamespacePattern>,

    /// How many sets are reconciled at once
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u16).range(1..))]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_CONCURRENT_RECONCILIATIONS")]
    pub(crate) concurrent_reconciliations: u16,

    /// How many Applications of one set are written at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=200))]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_CONCURRENT_APPLICATION_UPDATES")]
    pub(crate) concurrent_application_updates: u16,

    /// How many webhook events are handled at once
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = value_parser!(u16).range(1..=1000))]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_WEBHOOK_PARALLELISM_LIMIT")]
    pub(crate) webhook_parallelism_limit: u16,

    /// How many Applications a set's status lists; 0 is all
    #[arg(long, value_name = "N", default_value_t = 5000)]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_MAX_RESOURCES_STATUS_COUNT")]
    pub(crate) max_resources_status_count: usize,

    /// How often git is polled for a generator without requeueAfterSeconds
    #[arg(long, value_name = "DURATION", default_value = "3m", value_parser = humantime::parse_duration)]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_REQUEUE_AFTER")]
    pub(crate) requeue_after: Duration,

    /// How often each set is evaluated though nothing has changed; 0 is never
    #[arg(long, value_name = "DURATION", default_value = "10h", value_parser = humantime::parse_duration)]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_CACHE_SYNC_PERIOD")]
    pub(crate) cache_sync_period: Duration,

    /// Labels of sets to publish in the metric argocd_appset_labels
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    pub(crate) metrics_applicationset_labels: Vec<String>,

    /// Publish metrics of the requests to GitHub
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_GITHUB_API_METRICS")]
    pub(crate) enable_github_api_metrics: Option<bool>,
}

impl Tuning {
    /// The one namespace to watch, given Argo CD's, unless sets may be in others too.
    pub(crate) fn watched_namespace<'a>(&self, own: &'a str) -> Option<&'a str> {
        self.applicationset_namespaces.is_empty().then_some(own)
    }

    /// The Applications that the controller watches, given Argo CD's namespace.
    pub fn application_source(&self, namespace: &str) -> Source {
        live::source(self.watched_namespace(namespace))
    }
}

#[derive(Clone)]
pub(crate) enum NamespacePattern {
    Glob(String),
    Regexp(Box<fancy_regex::Regex>),
}

impl NamespacePattern {
    fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        match text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
            // Argo CD's documentation excludes a namespace with a look-ahead.
            Some(regexp) => fancy_regex::Regex::new(regexp)
                .map(|regexp| Self::Regexp(regexp.into()))
                .map_err(|error| error.to_string()),
            None => Ok(Self::Glob(text.into())),
        }
    }

    pub(crate) fn matches(&self, namespace: &str) -> bool {
        match self {
            Self::Glob(pattern) => glob(pattern, namespace),
            Self::Regexp(regexp) => regexp.is_match(namespace).unwrap_or(false),
        }
    }
}
