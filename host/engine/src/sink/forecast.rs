//! What a preview expects of another controller, such as a scheduler, before parents are evaluated.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::Object;

/// The clusters that one object, such as a Placement, would choose.
pub struct Forecast {
    pub subject: Arc<Object>,
    pub outlook: Outlook,
    /// As predicted, or else as they are known to be. Sorted.
    pub clusters: Vec<String>,
    /// What the other controller would write. Parents read these in place of the known ones.
    pub objects: Vec<Arc<Object>>,
    /// Whether there is neither a prediction nor a known decision.
    pub is_blind: bool,
    /// A digest of the subject's known decisions.
    pub known: u64,
    /// A digest of the fleet that it was made for.
    pub fleet: u64,
    pub assumptions: BTreeSet<String>,
    pub warnings: BTreeSet<String>,
    /// When explaining: the clusters that are not chosen, by the reason.
    pub left_out: BTreeMap<String, Vec<String>>,
}

/// How far a forecast can be trusted. Each text says why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outlook {
    Exact,
    /// The choice also rests on history, and on what other subjects choose.
    Estimate,
    /// The other controller would take its decisions away.
    Misconfigured(String),
    /// The other controller leaves its decisions as they are.
    Skipped(String),
    /// strew cannot tell what the other controller would do.
    Unknown(String),
    /// Nothing is known of the clusters.
    NoFleet,
}

impl Forecast {
    /// Why a cluster is not chosen, as a sentence about the subject.
    pub fn why_not(&self, cluster: &str) -> Option<String> {
        let subject = &self.subject;
        match &self.outlook {
            _ if self.clusters.iter().any(|chosen| chosen == cluster) => None,
            Outlook::Misconfigured(cause) => Some(format!("{subject} is misconfigured: {cause}")),
            Outlook::Skipped(cause) => Some(format!("{subject} keeps its decisions, as {cause}")),
            Outlook::Unknown(cause) => Some(format!("{subject} cannot be predicted: {cause}")),
            _ => {
                let mut reasons = self.left_out.iter();
                let (reason, _) = reasons.find(|(_, all)| all.iter().any(|it| it == cluster))?;
                Some(format!("{subject} {reason}"))
            }
        }
    }
}
