//! A command's notes and warnings. Each distinct one is printed once.

use std::collections::BTreeSet;
use std::fmt::{Debug, Write};

use parking_lot::Mutex;
use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::layer::Context;
use tracing_subscriber::prelude::*;

use crate::diagnostic;

static PRINTED: Mutex<BTreeSet<Remark>> = Mutex::new(BTreeSet::new());
static HELD: Mutex<Option<Held>> = Mutex::new(None);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Remark {
    is_warning: bool,
    text: String,
}

/// Remarks on work that may turn out not to count. They are lost unless they are released.
#[derive(Default)]
pub struct Held(BTreeSet<Remark>);

struct Remarks;

pub fn install() {
    tracing_subscriber::registry().with(Remarks).with(super::own_events(Level::INFO)).init();
}

/// Holds back the remarks of every thread while some work is done.
pub fn hold<T>(work: impl FnOnce() -> T) -> (T, Held) {
    *HELD.lock() = Some(Held::default());
    (work(), HELD.lock().take().unwrap_or_default())
}

/// The warnings that have been printed, for a report to repeat.
pub fn warnings() -> Vec<String> {
    PRINTED.lock().iter().filter(|it| it.is_warning).map(|it| it.text.clone()).collect()
}

impl Held {
    pub fn release(&self) {
        self.0.iter().for_each(Remark::print);
    }
}

impl Remark {
    fn print(&self) {
        if PRINTED.lock().insert(self.clone()) {
            diagnostic::remark(self.is_warning, &self.text);
        }
    }
}

impl<S: Subscriber> Layer<S> for Remarks {
    fn on_event(&self, event: &Event, _: Context<S>) {
        let mut text = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| match field.name() {
            "message" => drop(write!(text, "{value:?}")),
            name => drop(write!(text, " ({name} {value:?})")),
        });
        let remark = Remark { is_warning: *event.metadata().level() <= Level::WARN, text };
        // A source is read only once, so a remark on it would not be made again.
        let is_on_source = event.metadata().target().starts_with("strew_sources");
        match HELD.lock().as_mut() {
            Some(held) if !is_on_source => _ = held.0.insert(remark),
            _ => remark.print(),
        }
    }
}
