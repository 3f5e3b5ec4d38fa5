//! The programs that tests need, and the report of the tests that had to do without.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io, thread};

use parking_lot::Mutex;

use crate::project;

/// With it, a test whose program cannot be had fails.
const REQUIRE: &str = "STREW_REQUIRE_PROGRAMS";

/// What `scripts/provision` has said of each group: its folder, or why there is none.
static GROUPS: Mutex<BTreeMap<String, Result<PathBuf, String>>> = Mutex::new(BTreeMap::new());
/// The folders of the single programs that have been asked for.
static FOLDERS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
/// The names of the tests that were not run, by the reason.
static NOT_RUN: Mutex<BTreeMap<String, BTreeSet<String>>> = Mutex::new(BTreeMap::new());

thread_local!(static IS_IN_TEST: Cell<bool> = const { Cell::new(false) });

/// Ends a test that lacks something, and says what.
struct Lack(String);

/// A program of one of the groups that `scripts/provision` finds or fetches. If that cannot be had,
/// the test ends here, and is reported as not run.
pub fn provision(group: &str, program: &str) -> PathBuf {
    let provided = folder_of(group).join(program);
    if provided.exists() { provided } else { program.into() }
}

/// A single program that `scripts/provision` knows. From now on it is on the [`path`] too.
pub fn program(name: &str) -> Command {
    let folder = folder_of(name);
    let command = Command::new(folder.join(name));
    FOLDERS.lock().insert(folder);
    command
}

/// The `PATH`, and then the programs that have been fetched.
pub fn path() -> OsString {
    let usual = env::var_os("PATH").unwrap();
    env::join_paths(env::split_paths(&usual).chain(FOLDERS.lock().iter().cloned())).unwrap()
}

/// The same, with Helm and Kustomize at its front.
pub fn path_with_tools() -> OsString {
    let tools = [provision("kubernetes", "helm"), provision("tools", "kustomize")];
    let folders = tools.iter().filter_map(|tool| tool.parent()).map(Path::to_owned);
    env::join_paths(folders.chain(env::split_paths(&path()))).unwrap()
}

/// Other projects' CRDs and examples, if `STREW_UPSTREAM` says where they are.
pub fn upstream() -> Option<PathBuf> {
    env::var_os("STREW_UPSTREAM").map(PathBuf::from)
}

/// The same, for a test that is not run without them.
pub fn needed_upstream() -> PathBuf {
    upstream().unwrap_or_else(|| give_up("STREW_UPSTREAM is not set".into()))
}

/// Runs a test's body. One that lacks something passes, and is named when the last test has ended.
pub fn unless_lacking(test: impl FnOnce()) {
    IS_IN_TEST.set(true);
    let Err(panic) = catch_unwind(AssertUnwindSafe(test)) else { return };
    let Lack(reason) = *panic.downcast().unwrap_or_else(|other| resume_unwind(other));
    let mut not_run = NOT_RUN.lock();
    if not_run.is_empty() {
        // SAFETY: the function takes no arguments, and lives as long as the process.
        #[allow(unsafe_code)]
        unsafe {
            libc::atexit(report)
        };
    }
    not_run.entry(reason).or_default().insert(thread::current().name().unwrap_or_default().into());
}

fn folder_of(group: &str) -> PathBuf {
    let ask = || {
        let mut script = Command::new("sh");
        let output = script.arg(project("scripts/provision")).arg(group).output().unwrap();
        // Past the harness, which would hide what is being fetched.
        io::stderr().write_all(&output.stderr).unwrap();
        let [folder, messages] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        match output.status.success() {
            true => Ok(folder.trim_end().into()),
            false => Err(messages.lines().last().unwrap_or(group).to_owned()),
        }
    };
    let answer = GROUPS.lock().entry(group.into()).or_insert_with(ask).clone();
    answer.unwrap_or_else(|reason| {
        assert!(env::var_os(REQUIRE).is_none(), "{REQUIRE} is set, and {reason}");
        give_up(reason)
    })
}

fn give_up(reason: String) -> ! {
    // A benchmark has no harness to catch it.
    assert!(IS_IN_TEST.get(), "{reason}");
    resume_unwind(Box::new(Lack(reason)))
}

extern "C" fn report() {
    for (reason, tests) in &*NOT_RUN.lock() {
        eprintln!("NOT RUN, though counted as passed, since {reason}:");
        tests.iter().for_each(|test| eprintln!("    {test}"));
    }
    eprintln!("docs/explanation/testing.md says what the tests need.");
}
