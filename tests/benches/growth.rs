//! Whether the cost of a command grows only with its output, on shapes of input that invite more.
//! See docs/explanation/performance.md.

use std::fs::{self, File};
use std::process::{Command, ExitCode};
use std::time::Duration;

use serde_json::{Value, json};
use strew_test_support::*;
use wait4::Wait4;

const RUNS: usize = 3;
/// The most that ten times the input may cost.
const GOAL: f64 = 12.0;
const URL: &str = "https://git.example.com/apps.git";

/// Makes a job of a size.
type Make = fn(usize) -> Job;

/// A command on an input of some size, and how to tell that it has done its job.
struct Job {
    folder: Repository,
    arguments: Vec<&'static str>,
    code: i32,
    /// A text, and how often the command prints it.
    prints: (String, usize),
}

fn main() -> ExitCode {
    let cases: [(&str, usize, Make); 9] = [
        ("a matrix of directories and each one's file", 500, |size| matrix(size, "false")),
        ("the same, with the new globbing", 500, |size| matrix(size, "true")),
        ("`explain` of one Application among N sets and N clusters", 150, |size| {
            Job::on(&a_set_each(size), &["explain", "app/s7-c7"], 0, "is made by", 1)
        }),
        ("`explain` of one that is absent", 150, |size| {
            Job::on(&a_set_each(size), &["explain", "app/s7-c8"], 1, "none of the", 1)
        }),
        ("`explain` of one cluster", 150, |size| {
            Job::on(&a_set_each(size), &["explain", "cluster/c7"], 0, "not from", size - 1)
        }),
        ("`render` of N sets that each select one of N clusters", 300, |size| {
            Job::on(&a_set_each(size), &["render"], 0, "kind: Application\n", size)
        }),
        ("two sets whose names all clash", 300, clashing),
        ("failing sets in one file", 100, failing),
        ("malformed documents in an unrelated file", 500, malformed),
    ];
    let mut meets_goal = true;
    for (what, size, job) in cases {
        let [small, large] = [size, 10 * size].map(|size| job(size).cpu());
        let ratio = large.div_duration_f64(small);
        println!("| {what} | {size}, {} | {small:.0?}, {large:.0?} | {ratio:.1} |", 10 * size);
        meets_goal &= ratio <= GOAL;
    }
    ExitCode::from(u8::from(!meets_goal))
}

fn matrix(size: usize, has_new_globbing: &str) -> Job {
    let git =
        |what: Value| json!({"git": with(what, &format!("{{repoURL: '{URL}', revision: HEAD}}"))});
    let generators = [
        git(json!({"directories": [{"path": "apps/*"}]})),
        git(json!({"pathParamPrefix": "file", "files": [{"path": "{{.path.path}}/config.json"}]})),
    ];
    let matrix = json!({"matrix": {"generators": generators}}).to_string();
    let settings =
        json!({"applicationsetcontroller.enable.new.git.file.globbing": has_new_globbing});
    let objects = [set("s", &matrix, "{{.id}}"), config_map("argocd-cmd-params-cm", settings)];
    let job = Job::on(&objects, &["render"], 0, "kind: Application\n", size);
    for id in 0..size {
        job.folder
            .0
            .write(&format!("apps/{id}/config.json"), json!({"id": id.to_string()}).to_string());
    }
    job.folder.git(&["remote", "add", "origin", URL]);
    job
}

fn a_set_each(size: usize) -> Vec<Value> {
    let pair = |number| {
        let selector = format!("clusters: {{selector: {{matchLabels: {{env: e{number}}}}}}}");
        let set = set(&format!("s{number}"), &selector, "{{.name}}");
        [cluster(&format!("c{number}"), &format!("e{number}")), set]
    };
    (0..size).flat_map(pair).collect()
}

fn clashing(size: usize) -> Job {
    let elements = Vec::from_iter((0..size).map(|id| json!({"id": id.to_string()})));
    let list = json!({"list": {"elements": elements}}).to_string();
    let sets = ["one", "other"].map(|name| {
        with(set(name, &list, ""), "spec: {template: {metadata: {name: 'app-{{.id}}'}}}")
    });
    Job::on(&sets, &["render"], 1, "error: ", size)
}

fn failing(size: usize) -> Job {
    let set = |number| set(&format!("s{number}"), "list: {elements: [{}]}", "{{fail \"no\"}}");
    Job::on(&Vec::from_iter((0..size).map(set)), &["render"], 1, "error: ", size)
}

fn malformed(size: usize) -> Job {
    let mut job = Job::on(&[list_set("s", &["a"])], &["render"], 0, "kind: Application\n", 1);
    job.folder.0.write("other/notes.yaml", "---\nkey: [unclosed\n".repeat(size));
    job.arguments.push("other");
    job
}

impl Job {
    fn on(
        objects: &[Value],
        command: &[&'static str],
        code: i32,
        text: &str,
        count: usize,
    ) -> Self {
        let folder = Repository::with(&[("fleet.yaml", &stream(objects))]);
        let arguments = [command, &["fleet.yaml"]].concat();
        Self { folder, arguments, code, prints: (text.into(), count) }
    }

    /// The median, after a run that fills the cache.
    fn cpu(&self) -> Duration {
        let scratch = Folder::with(&[]);
        let output = scratch.path().join("output");
        let run = |command: &mut Command| {
            let file = File::create(&output).unwrap();
            let mut child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
            let (usage, printed) = (child.wait4().unwrap(), fs::read_to_string(&output).unwrap());
            let found = (usage.status.code(), printed.matches(&self.prints.0).count());
            assert_eq!(found, (Some(self.code), self.prints.1), "{command:?}: {printed:.2000}");
            usage.rusage.utime + usage.rusage.stime
        };
        let runs =
            (0..=RUNS).map(|_| run(strew().current_dir(self.folder.path()).args(&self.arguments)));
        spread(Vec::from_iter(runs).into_iter().skip(1))[1]
    }
}
