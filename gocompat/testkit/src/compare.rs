use std::env;
use std::process::ExitCode;

use crate::{Answer, Json, Oracle, Rng, difference};

const SHOWN_DIFFERENCES: u64 = 30;
/// Go walks maps in random order, so some requests have several right answers.
const ATTEMPTS: usize = 500;

/// The `main` of a differential test, which takes `[COUNT [FIRST_SEED]]` on its command line.
///
/// Each seed makes one request. `run` returns `None` for a request that must not reach Go, such as
/// one that passes a limit of ours.
pub fn compare_with_go(
    generate: impl Fn(&mut Rng) -> Json,
    run: impl Fn(&Json) -> Option<Answer>,
) -> ExitCode {
    let argument = |index, default: u64| {
        let given = env::args().nth(index);
        given.map_or(default, |number| number.parse().expect("usage: [COUNT [FIRST_SEED]]"))
    };
    let (count, first) = (argument(1, 100_000), argument(2, 0));
    let mut oracle = Oracle::start();
    let (mut skipped, mut errors, mut different) = (0, 0, 0);
    for seed in first..first + count {
        let request = generate(&mut Rng::with_seed(seed));
        let Some(actual) = run(&request) else {
            skipped += 1;
            continue;
        };
        errors += u64::from(actual.is_err());
        if !(0..ATTEMPTS).any(|_| oracle.ask(&request) == actual) {
            different += 1;
            println!("seed {seed}: {}", difference(&request, &oracle.ask(&request), &actual));
        }
        if different == SHOWN_DIFFERENCES {
            println!("stopped after {} requests", seed + 1 - first);
            return ExitCode::FAILURE;
        }
    }
    let compared = count - skipped;
    println!(
        "{compared} compared ({errors} of them errors), {skipped} skipped, {different} differ"
    );
    ExitCode::from(u8::from(different > 0))
}

/// Choices that generators make all the time.
pub trait Pick {
    /// One of `choices`.
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T;

    /// True about once in `times`.
    fn one_in(&mut self, times: u32) -> bool;

    /// Up to `most` of `pieces`, joined.
    fn concatenation(&mut self, pieces: &[&str], most: usize) -> String;
}

impl Pick for Rng {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.usize(..choices.len())]
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.u32(..times) == 0
    }

    fn concatenation(&mut self, pieces: &[&str], most: usize) -> String {
        (0..self.usize(..=most)).map(|_| self.pick(pieces)).collect()
    }
}
