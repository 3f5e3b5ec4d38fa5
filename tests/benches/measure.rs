//! Times a command, and prints its time, CPU and memory.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use strew_test_support::spread;
use wait4::Wait4;

pub const RUNS: usize = 5;

/// Gives the median time. The first run compiles modules, and is not counted. `prepare` comes before
/// each run.
pub fn measure(
    what: &str,
    command: &mut Command,
    out: &Path,
    code: i32,
    prepare: impl Fn(),
) -> Duration {
    let run = |_| {
        prepare();
        let started = Instant::now();
        let mut child =
            command.stdout(File::create(out).unwrap()).stderr(Stdio::null()).spawn().unwrap();
        let usage = child.wait4().unwrap();
        assert_eq!(usage.status.code(), Some(code), "{command:?}");
        (started.elapsed(), usage.rusage.utime + usage.rusage.stime, usage.rusage.maxrss)
    };
    let runs: Vec<_> = (0..=RUNS).map(run).collect();
    let (time, cpu) =
        (spread(runs[1..].iter().map(|run| run.0)), spread(runs[1..].iter().map(|run| run.1)));
    let peak = runs[1..].iter().map(|run| run.2).max().unwrap() >> 20;
    println!(
        "{what}: {:.2?} ({:.2?} to {:.2?}), {:.2?} of CPU, at most {peak} MiB",
        time[1], time[0], time[2], cpu[1]
    );
    time[1]
}
