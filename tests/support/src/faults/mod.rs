//! Plays a seeded sequence of edits once in peace, and then again among faults.

mod link;
mod proxy;
mod rollouts;
mod scenarios;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use axum::http::Method;
pub use fastrand::Rng;
use serde_json::Value;

pub use self::link::Link;
pub use self::proxy::{Fault, Mischief, Proxy, Sent};
pub use self::rollouts::{StagedPolicy, StagedSet};
pub use self::scenarios::{Pipelines, Policies, Promotions, Sets};
use crate::{Controller, Namespace, differences, eventually};

/// After the first, which sets the scene.
const EDITS: usize = 4;

/// One API's objects, in a namespace of their own, and what can be done to them.
pub trait Scenario {
    /// Whether the outcome depends on each edit being dealt with before the next.
    const IS_SEQUENTIAL: bool;

    fn namespace(&self) -> &Namespace<'_>;
    fn controller(&self) -> Command;
    /// Edit 0 sets the scene, with every child that a later one could take away.
    fn edit(&self, number: usize, dice: &mut Rng);
    /// Does what other controllers would, such as to report on the children.
    fn play(&self) {}
    /// Whether nothing is waiting for the clock.
    fn is_at_rest(&self) -> bool {
        true
    }
    /// What the controller has made, without times and other accidents.
    fn state(&self) -> Value;
}

/// What a sequence of edits comes to without faults.
pub struct Reference {
    seed: u64,
    /// After each edit: the state, and all that has been deleted so far.
    steps: Vec<(Value, BTreeSet<String>)>,
    pub writes: usize,
}

/// A controller behind a proxy, which is started again when it dies.
pub struct Supervised<'a> {
    pub proxy: Proxy,
    namespace: &'a Namespace<'a>,
    command: Command,
    running: Option<Controller>,
}

impl<'a> Supervised<'a> {
    pub fn new(namespace: &'a Namespace<'a>, mut command: Command) -> Self {
        let proxy = Proxy::to(namespace.plane);
        let direct = command.get_envs().find(|(name, _)| *name == "KUBECONFIG").unwrap().1.unwrap();
        let kubeconfig = proxy.kubeconfig(namespace.plane, Path::new(direct));
        command.env("KUBECONFIG", kubeconfig);
        Self { proxy, namespace, command, running: None }
    }

    /// Starts it, unless it is running.
    pub fn controller(&mut self) -> &mut Controller {
        self.running.take_if(Controller::has_exited);
        self.running.get_or_insert_with(|| {
            let controller = Controller::start(&mut self.command, self.namespace.plane.scratch());
            self.proxy.aim_at(Some(controller.pid()));
            controller
        })
    }

    /// Starts it anew and lets it look at everything. Gives the writes that it made.
    fn restart(&mut self) -> Vec<Sent> {
        self.proxy.aim_at(None);
        self.running = None;
        let before = self.proxy.writes().len();
        self.controller().await_ready();
        self.controller().await_idle(1);
        self.proxy.writes().split_off(before)
    }

    fn deleted(&self) -> BTreeSet<String> {
        let deletions = self.proxy.writes().into_iter().filter(|it| it.method == Method::DELETE);
        let name = |Sent { path, .. }| match path.rsplit_once('-') {
            // Its name ends in a part of its root's UID.
            Some((name, _)) if path.contains("/controllerrevisions/") => name.to_owned(),
            _ => path,
        };
        deletions.map(|it| name(it).replace(&self.namespace.name, "$HERE")).collect()
    }
}

impl Reference {
    pub fn of(scenario: &impl Scenario, seed: u64) -> Self {
        let mut strew = Supervised::new(scenario.namespace(), scenario.controller());
        let mut dice = Rng::with_seed(seed);
        let steps = (0..=EDITS).map(|number| {
            scenario.edit(number, &mut dice);
            // All is done once a controller that knows nothing finds nothing to do.
            eventually(|| {
                let (before, writes) = (state(scenario), strew.restart());
                let is_settled =
                    writes.is_empty() && state(scenario) == before && scenario.is_at_rest();
                is_settled.then(|| (before, strew.deleted())).ok_or(writes)
            })
        });
        Self { seed, steps: steps.collect(), writes: strew.proxy.writes().len() }
    }

    /// Makes the same edits in a new scene. Gives how often each fault struck.
    pub fn replay<S: Scenario>(&self, scenario: &S, mischief: Mischief) -> BTreeMap<Fault, usize> {
        let mut strew = Supervised::new(scenario.namespace(), scenario.controller());
        strew.proxy.misbehave(mischief);
        let mut dice = Rng::with_seed(self.seed);
        let context = format!("with the edits of seed {} and {mischief:?}", self.seed);
        for (number, (expected, deletable)) in self.steps.iter().enumerate() {
            scenario.edit(number, &mut dice);
            let is_hasty = matches!(mischief, Mischief::Random { seed } if seed >> number & 1 == 1);
            if is_hasty && !S::IS_SEQUENTIAL && (1..EDITS).contains(&number) {
                continue;
            }
            reach(scenario, &mut strew, expected, &format!("after edit {number}, {context}"));
            let deleted = strew.deleted();
            assert!(deleted.is_subset(deletable), "{context}, it deleted {deleted:?}");
        }
        // The state may have been met in passing, with events still on their way.
        strew.proxy.misbehave(Mischief::None);
        let (expected, deletable) = &self.steps[EDITS];
        eventually(|| {
            reach(scenario, &mut strew, expected, &context);
            let before = strew.proxy.writes().len();
            let is_idle = strew.controller().is_idle();
            (is_idle && state(scenario) == *expected && strew.proxy.writes().len() == before)
                .then_some(())
                .ok_or("it goes on writing")
        });
        assert!(strew.deleted().is_subset(deletable), "{context}, it deleted too much");
        let writes = strew.restart();
        assert!(writes.is_empty(), "{context}, there was more to write: {writes:#?}");
        strew.proxy.faults()
    }
}

fn reach(scenario: &impl Scenario, strew: &mut Supervised, expected: &Value, context: &str) {
    let mut seen = None;
    eventually(|| {
        // A look at the state takes many requests, so it waits for a lull.
        let (is_idle, writes) = (strew.controller().is_idle(), Some(strew.proxy.writes().len()));
        if std::mem::replace(&mut seen, writes) != writes || !is_idle {
            return Err((context, vec!["it is still at work".to_owned()]));
        }
        let differences = differences(expected, &state(scenario));
        differences.is_empty().then_some(()).ok_or((context, differences))
    });
}

fn state(scenario: &impl Scenario) -> Value {
    scenario.play();
    let text = scenario.state().to_string().replace(&scenario.namespace().name, "$HERE");
    serde_json::from_str(&text).unwrap()
}
