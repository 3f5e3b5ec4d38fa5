use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use go_kargo::{Artifacts, FreightReference, Origin, go_structs};
use serde::Deserialize;
use strew_engine::{Object, Write};
use strew_sandbox::Error;

use super::{GoDuration, age, created, status_of};
use crate::{FREIGHT, Result, keys, names};

/// It has no spec: its fields are at the top.
#[derive(Clone)]
pub struct Freight {
    pub object: Arc<Object>,
    pub alias: String,
    pub origin: Origin,
    pub contents: Artifacts,
    pub discovered_at: String,
    pub status: FreightStatus,
}

go_structs! {
    /// Each is by the name of a Stage.
    pub struct FreightStatus {
        currently_in: BTreeMap<String, CurrentStage>,
        verified_in: BTreeMap<String, Verified>,
        approved_for: BTreeMap<String, Approved>,
    }
    pub struct CurrentStage { since: String }
    pub struct Verified { verified_at: String, longest_soak: Option<GoDuration> }
    pub struct Approved { approved_at: String }
}

impl Freight {
    pub fn parse(object: Arc<Object>) -> Result<Self> {
        fn field<'a, T: Deserialize<'a> + Default>(object: &'a Object, name: &str) -> Result<T> {
            object
                .get(name)
                .map_err(|error| Error::invalid(format_args!("{object}: {name}: {error}")))
        }
        let discovered_at: Option<String> = field(&object, "discoveredAt")?;
        Ok(Self {
            alias: field(&object, "alias")?,
            origin: field(&object, "origin")?,
            contents: Artifacts {
                commits: field(&object, "commits")?,
                images: field(&object, "images")?,
                charts: field(&object, "charts")?,
                artifacts: field(&object, "artifacts")?,
            },
            discovered_at: discovered_at.unwrap_or_else(|| created(&object).to_owned()),
            status: status_of(&object)?,
            object,
        })
    }

    /// Complete, so that it needs no webhook.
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
        for (kind, list) in serde_json::json!(contents).as_object().into_iter().flatten() {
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

    /// The write that makes an edit, if it is one. It touches no other Stage's entries.
    pub fn status_edit(&self, edit: impl FnOnce(&mut FreightStatus)) -> Option<Write> {
        let mut status = self.status.clone();
        edit(&mut status);
        // A map that is left out, or newly there, would be removed or written whole.
        let whole = |it: &FreightStatus| serde_json::json!({"currentlyIn": it.currently_in, "verifiedIn": it.verified_in, "approvedFor": it.approved_for});
        Write::status(&self.object, &whole(&self.status), &whole(&status))
    }

    pub fn approval(&self, stage: &str) -> Option<Write> {
        self.status_edit(|status| {
            status
                .approved_for
                .entry(stage.to_owned())
                .or_insert_with(|| Approved { approved_at: strew_engine::now() });
        })
    }

    /// How much longer it must stay in a Stage. None if no amount of waiting is enough.
    pub(crate) fn soak_left(&self, stage: &str, required: Duration) -> Option<Duration> {
        match self.status.verified_in.get(stage)?.longest_soak.unwrap_or_default() {
            GoDuration(longest) if longest >= required => Some(Duration::ZERO),
            _ => Some(required.saturating_sub(age(&self.status.currently_in.get(stage)?.since))),
        }
    }
}

impl FreightStatus {
    pub(crate) fn leave(&mut self, stage: &str) {
        if let Some((stay, verified)) =
            self.currently_in.remove(stage).zip(self.verified_in.get_mut(stage))
        {
            verified.longest_soak =
                Some(GoDuration(age(&stay.since).max(verified.longest_soak.unwrap_or_default().0)));
        }
    }
}

impl Deref for Freight {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.object
    }
}
