use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use parking_lot::Mutex;
use strew_test_support::faults::*;

/// Random runs that share one sequence of edits.
const RUNS_OF_A_SEQUENCE: usize = 20;

/// A run spends most of its time waiting for retries.
const RUNS_AT_ONCE: usize = 10;

pub const APIS: [&str; 4] = ["applicationset", "policy", "pipeline", "promotion"];

/// How often each fault struck, or None if the run failed.
type Verdict = Option<BTreeMap<Fault, usize>>;

pub fn run(apis: &[String], runs: u64) {
    let world = Promotions::world();
    let failures = apis.iter().map(|api| match api.as_str() {
        "applicationset" => try_api(api, runs, Sets::default),
        "policy" => try_api(api, runs, Policies::default),
        "pipeline" => try_api(api, runs, Pipelines::default),
        _ => try_api(api, runs, || Promotions::new(&world)),
    });
    assert_eq!(failures.sum::<usize>(), 0);
}

/// Gives the number of runs that failed.
fn try_api<S: Scenario>(api: &str, runs: u64, scene: impl Fn() -> S + Sync) -> usize {
    let first = Reference::of(&scene(), 1);
    let kills = first.writes.min(runs as usize);
    let seeds: Vec<_> = (kills as u64..runs).collect();
    let mut verdicts = Vec::new();
    for seeds in seeds.chunks(RUNS_OF_A_SEQUENCE) {
        let reference = Reference::of(&scene(), seeds[0]);
        let mischief = seeds.iter().map(|&seed| Mischief::Random { seed });
        verdicts.extend(replay(&reference, &scene, mischief));
        eprintln!("{api}: {} runs so far", verdicts.len());
    }
    verdicts.extend(replay(&first, &scene, (1..=kills).map(Mischief::KillAtWrite)));

    let failures = verdicts.iter().filter(|verdict| verdict.is_none()).count();
    let mut faults = BTreeMap::<Fault, usize>::new();
    for (fault, count) in verdicts.into_iter().flatten().flatten() {
        *faults.entry(fault).or_default() += count;
    }
    println!(
        "{api}: {kills} runs with one kill and {} random ones, {failures} failed; {faults:?}",
        seeds.len()
    );
    failures
}

fn replay<S: Scenario>(
    reference: &Reference,
    scene: &(impl Fn() -> S + Sync),
    mischief: impl Iterator<Item = Mischief> + Send,
) -> Vec<Verdict> {
    let queue = Mutex::new(mischief);
    let run = |it| catch_unwind(AssertUnwindSafe(|| reference.replay(&scene(), it))).ok();
    let work = || std::iter::from_fn(|| queue.lock().next()).map(run).collect::<Vec<_>>();
    thread::scope(|scope| {
        let workers = [(); RUNS_AT_ONCE].map(|()| scope.spawn(work));
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}
