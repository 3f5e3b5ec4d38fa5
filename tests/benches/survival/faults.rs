use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use strew_test_support::faults::*;

/// Random runs that share one sequence of edits.
const RUNS_OF_A_SEQUENCE: usize = 20;

pub fn run(runs: u64) {
    let (share, world) = (runs.div_ceil(4), Promotions::world());
    let failures: usize = thread::scope(|scope| {
        let apis = [
            scope.spawn(|| try_api("applicationset", share, Sets::default)),
            scope.spawn(|| try_api("policy", share, Policies::default)),
            scope.spawn(|| try_api("pipeline", share, Pipelines::default)),
            scope.spawn(|| try_api("promotion", share, || Promotions::new(&world))),
        ];
        apis.map(|api| api.join().unwrap()).iter().sum()
    });
    assert_eq!(failures, 0);
}

/// Gives the number of runs that failed.
fn try_api<S: Scenario>(api: &str, runs: u64, scene: impl Fn() -> S) -> usize {
    let (mut faults, mut failures) = (BTreeMap::<Fault, usize>::new(), 0);
    let mut replay = |reference: &Reference, mischief| match catch_unwind(AssertUnwindSafe(|| {
        reference.replay(&scene(), mischief)
    })) {
        Ok(struck) => {
            struck.into_iter().for_each(|(it, count)| *faults.entry(it).or_default() += count)
        }
        Err(_) => failures += 1,
    };
    let first = Reference::of(&scene(), 1);
    let kills = first.writes.min(runs as usize);
    (1..=kills).for_each(|nth| replay(&first, Mischief::KillAtWrite(nth)));
    let seeds: Vec<_> = (kills as u64..runs).collect();
    for seeds in seeds.chunks(RUNS_OF_A_SEQUENCE) {
        let reference = Reference::of(&scene(), seeds[0]);
        seeds.iter().for_each(|&seed| replay(&reference, Mischief::Random { seed }));
        eprintln!("{api}: {} runs so far", seeds[0] + seeds.len() as u64);
    }
    println!(
        "{api}: {kills} runs with one kill and {} random ones, {failures} failed; {faults:?}",
        seeds.len()
    );
    failures
}
