//! What one turn of any of the three controllers works with.

pub use strew_engine::Halt;
use strew_engine::{Engine, Operating, Writer};

use super::Operator;
use crate::blueprint::Blueprint;
use crate::lookup::Lookup;
use crate::spec::Pipeline;

pub type Pass<'a> = strew_engine::Pass<'a, Operator>;

pub trait Consult {
    fn lookup(&self) -> Lookup<'_>;
    fn blueprint<'p>(&'p self, pipeline: &'p Pipeline) -> Blueprint<'p>;
}

impl Consult for Pass<'_> {
    fn lookup(&self) -> Lookup<'_> {
        Lookup { reader: &self.reader, territory: &self.operator.territory }
    }

    fn blueprint<'p>(&'p self, pipeline: &'p Pipeline) -> Blueprint<'p> {
        let Operator { engine, options, .. } = self.operator;
        Blueprint { engine, options, reader: &self.reader, pipeline }
    }
}

impl Operating for Operator {
    fn engine(&self) -> &Engine {
        &self.engine
    }

    fn writer(&self) -> &Writer {
        &self.writer
    }
}
