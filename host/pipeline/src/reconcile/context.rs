//! What one reconcile of any of the three controllers works with.

use std::time::Duration;

use strew_engine::{Engine, Events, Writer};

use super::Operator;
use crate::blueprint::Blueprint;
use crate::lookup::Lookup;
use crate::spec::Pipeline;

pub type Context<'a> = strew_engine::Context<'a, Operator>;

pub trait Consult {
    fn lookup(&self) -> Lookup<'_>;
    fn blueprint<'p>(&'p self, pipeline: &'p Pipeline) -> Blueprint<'p>;
}

impl Consult for Context<'_> {
    fn lookup(&self) -> Lookup<'_> {
        Lookup { reader: &self.reader, territory: &self.operator.territory }
    }

    fn blueprint<'p>(&'p self, pipeline: &'p Pipeline) -> Blueprint<'p> {
        let Operator { engine, options, .. } = &**self.operator;
        Blueprint { engine, options, reader: &self.reader, pipeline }
    }
}

impl strew_engine::Operator for Operator {
    /// Nothing is watched on a Stage's cluster, so no change there announces the end of a fault.
    const OUTAGE_BACKOFF: Duration = Duration::from_secs(15);

    fn api(&self) -> &str {
        "pipeline"
    }

    fn events(&self) -> Option<&Events> {
        Some(&self.events)
    }

    fn engine(&self) -> &Engine {
        &self.engine
    }

    fn writer(&self) -> &Writer {
        &self.writer
    }
}
