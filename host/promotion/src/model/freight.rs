use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use go_kargo::{Artifacts, FreightReference, Origin, go_structs};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;
use strew_engine::{Object, Write};
use strew_sandbox::Error;

use super::{GoDuration, Time, created, malformed};
use crate::{FREIGHT, Result, keys, names};

/// One piece of Freight. It has no spec: its fields are at the top.
#[derive(Clone)]
pub struct Freight {
    pub object: Arc<Object>,
    pub alias: String,
    pub origin: Origin,
    pub contents: Artifacts,
    /// When it was discovered, or else created.
    pub discovered_at: Option<Time>,
    pub status: FreightStatus,
}

go_structs! {
    /// The marks that Stages have put on Freight, each by the Stage's name.
    pub struct FreightStatus {
        currently_in: BTreeMap<String, CurrentStage>,
        verified_in: BTreeMap<String, VerifiedStage>,
        approved_for: BTreeMap<String, ApprovedStage>,
    }
    pub struct CurrentStage { since: Option<Time> }
    pub struct VerifiedStage { verified_at: Option<Time>, longest_soak: Option<GoDuration> }
    pub struct ApprovedStage { approved_at: Option<Time> }
}

impl Freight {
    pub fn parse(object: Arc<Object>) -> Result<Self> {
        Ok(Self {
            alias: field(&object, "alias")?,
            origin: field(&object, "origin")?,
            contents: Artifacts {
                commits: field(&object, "commits")?,
                images: field(&object, "images")?,
                charts: field(&object, "charts")?,
                artifacts: field(&object, "artifacts")?,
            },
            discovered_at: discovered_at(&object)?,
            status: object.status()?,
            object,
        })
    }

    /// Parses each object, the newest first. A malformed one keeps its place in that order, so that
    /// the caller can tell whether it matters.
    pub fn newest_first(mut objects: Vec<Arc<Object>>) -> Vec<Result<Self>> {
        objects.sort_by_cached_key(|object| {
            let time = discovered_at(object).unwrap_or_else(|_| created(object));
            Reverse((time, object.name().to_owned()))
        });
        objects.into_iter().map(Self::parse).collect()
    }

    /// Makes Freight that is complete, so that it needs no webhook.
    pub(crate) fn compose(
        project: &str,
        origin: &Origin,
        contents: &Artifacts,
        alias: &str,
    ) -> Object {
        let mut freight = Object::blank(FREIGHT, project, &names::freight(origin, contents));
        freight.metadata.labels.insert(keys::ALIAS, alias);
        freight.set("alias", &alias);
        freight.set("origin", origin);
        freight.set("discoveredAt", &strew_engine::now());
        for (kind, list) in json!(contents).as_object().into_iter().flatten() {
            freight.set(kind, list);
        }
        freight
    }

    pub(crate) fn reference(&self) -> FreightReference {
        FreightReference {
            name: self.name().to_owned(),
            origin: self.origin.clone(),
            contents: self.contents.clone(),
        }
    }

    /// The write that gives it a status, unless it has that one. It touches only the marks that
    /// differ, since other Stages write theirs at the same time.
    pub fn status_write(&self, status: &FreightStatus) -> Option<Write> {
        // A map that is left out, or newly there, would be removed or written whole.
        let whole = |FreightStatus { currently_in, verified_in, approved_for }: &FreightStatus| json!({"currentlyIn": currently_in, "verifiedIn": verified_in, "approvedFor": approved_for});
        Write::status(&self.object, &whole(&self.status), &whole(status))
    }

    /// The write that approves it for a Stage, unless it is approved already.
    pub fn approval(&self, stage: &str, now: Timestamp) -> Option<Write> {
        let mut status = self.status.clone();
        let approval = ApprovedStage { approved_at: Some(now.into()) };
        status.approved_for.entry(stage.to_owned()).or_insert(approval);
        self.status_write(&status)
    }
}

fn discovered_at(freight: &Object) -> Result<Option<Time>> {
    Ok(field::<Option<Time>>(freight, "discoveredAt")?.or_else(|| created(freight)))
}

fn field<'a, T: Deserialize<'a> + Default>(freight: &'a Object, name: &str) -> Result<T> {
    freight.get(name).map_err(|error| malformed(freight, Error::invalid(error).context(name)))
}

impl Deref for Freight {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.object
    }
}
