//! A Policy's side of a staged rollout: its waves, its old revisions, and what a replica's
//! compliance says of the revision that it has.

mod revisions;
mod stamp;
mod waves;

use std::sync::Arc;

use strew_engine::{Engine, Evaluation, Gated, Key, Object, Reader};
use strew_sandbox::{Error, Target};

pub use self::revisions::{Revision, Revisions};
pub use self::stamp::{Progress, STAMP, Stamp};
pub use self::waves::waves;
use crate::cache;
use crate::replica::scopes::Hub;

/// A root, as gates are shown it.
pub struct GatedRoot<'a> {
    pub engine: &'a Arc<Engine>,
    pub policy: &'a Object,
}

impl Gated for GatedRoot<'_> {
    fn parent(&self) -> &Object {
        self.policy
    }

    fn evaluation(&self, reader: &Arc<Reader>) -> Evaluation {
        Evaluation::new(self.engine, reader, self.policy, Hub::default())
    }

    fn cluster_of(&self, reader: &Reader, name: &str) -> Result<Option<Target>, Error> {
        let found = reader.get(&cache::clusters(), Key::new("", name), cache::same_labels)?;
        let labels = found.map(|cluster| cluster.metadata.labels.pairs()).unwrap_or_default();
        Ok(Some(Target { name: name.to_owned(), labels }))
    }
}
