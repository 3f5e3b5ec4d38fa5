//! The guards, and the previews of what they would do, asked the same of each API.

mod fleets;
mod prediction;
mod table;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use strew_test_support::*;

/// Children are numbered from 0 up to this.
const SIZE: usize = 8;

/// What a parent is to want.
#[derive(Clone, Debug)]
struct Desired {
    children: Vec<usize>,
    /// A change of it changes every child.
    revision: &'static str,
    is_paused: bool,
}

/// One parent under one API. Its brake holds more than 2 deletions that are more than half.
trait Fleet: Default {
    /// The parent's kind and name.
    const PARENT: (&str, &str);

    fn home(&self) -> &Namespace<'static>;
    fn start(&self, flags: &[&str]) -> Controller;
    fn manifests(&self, desired: &Desired) -> Vec<Value>;
    /// The resourceVersion of each object that the parent has made, by `namespace/name`.
    fn versions(&self) -> BTreeMap<String, String>;
    /// The message of the hold in the parent's status, or nothing.
    fn hold(&self) -> String;

    fn apply(&self, desired: &Desired) {
        self.home().apply(&self.manifests(desired));
    }

    /// How many of the wished-for children there are.
    fn size(&self) -> usize {
        self.versions().len()
    }

    /// A parent with all of its children, and the controller that has made them.
    fn full(flags: &[&str]) -> (Self, Controller) {
        let fleet = Self::default();
        fleet.apply(&Desired::first(SIZE));
        let controller = fleet.start(flags);
        becomes(|| fleet.size(), SIZE);
        (fleet, controller)
    }

    #[track_caller]
    fn await_hold(&self, words: &str) {
        eventually(|| Some(self.hold()).filter(|it| it.contains(words)).ok_or_else(|| self.hold()));
    }

    /// Runs the command that the status gives.
    fn release(&self) {
        self.home().kubectl(self.hold().split_once("run: kubectl ").unwrap().1);
    }
}

impl Desired {
    fn first(count: usize) -> Self {
        Self { children: (0..count).collect(), revision: "one", is_paused: false }
    }

    /// The parent, with the annotations that steer it.
    fn steer(&self, parent: Value) -> Value {
        let paused = self.is_paused.then_some("true");
        let parent = annotated(parent, "strew.dev/deletion-brake", "2,50%");
        with(
            parent,
            &json!({"metadata": {"annotations": {"strew.dev/paused": paused}}}).to_string(),
        )
    }
}
