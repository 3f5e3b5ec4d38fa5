//! A set, as gates are shown it.

use std::sync::Arc;

use strew_engine::{Engine, Evaluation, Gated, Object, Reader};
use strew_sandbox::{Error, Target};

use super::{SetScope, clusters};
use crate::Settings;
use crate::application::Wanted;

pub struct GatedSet<'a> {
    pub engine: &'a Arc<Engine>,
    pub settings: &'a Arc<Settings>,
    pub set: &'a Object,
    /// Gives the Applications, sorted by name. A freeze is asked about none of them.
    pub wanted: &'a dyn Fn() -> &'a [Wanted],
}

impl Gated for GatedSet<'_> {
    fn parent(&self) -> &Object {
        self.set
    }

    fn evaluation(&self, reader: &Arc<Reader>) -> Evaluation {
        SetScope::evaluation(self.engine, self.settings, reader, self.set, "")
    }

    fn cluster_of(&self, reader: &Reader, application: &str) -> Result<Option<Target>, Error> {
        let Some(wanted) = Wanted::named((self.wanted)(), application) else { return Ok(None) };
        clusters::target(reader, &self.settings.namespace, &wanted.target.destination)
    }
}
