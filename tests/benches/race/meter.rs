//! Measures from outside, by the kernel's and the API server's counters, so both sides alike.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::iter::successors;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use reqwest::Method;
use serde_json::Value;
use strew_test_support::*;

/// As many as the controllers are raised to.
pub const CONCURRENT_WRITES: usize = 40;
/// What a watch says of a new object.
pub const ADDED: &str = "\"ADDED\"";

#[derive(Debug, Default)]
pub struct Cost {
    pub seconds: f64,
    pub cpu: f64,
    /// Since the process started, in MiB.
    pub memory: f64,
    /// What it ends with of files, such as its program, in MiB. The kernel may drop these pages.
    pub mapped: f64,
    /// About the kinds that controllers work on, by anyone but the benchmark.
    pub requests: f64,
    pub writes: f64,
}

pub struct Meter<'a> {
    plane: &'a ControlPlane,
    requests: [f64; 2],
    cpu: f64,
    pub started: Instant,
}

impl<'a> Meter<'a> {
    /// Without a controller, the one that is started next counts from its birth.
    pub fn start(plane: &'a ControlPlane, controller: Option<&Controller>) -> Self {
        let (requests, cpu) = (requests(plane), controller.map_or(0.0, Controller::cpu_seconds));
        Self { plane, requests, cpu, started: Instant::now() }
    }

    /// `own` is the number of writes that the benchmark made meanwhile.
    pub fn stop(self, end: Instant, controller: Option<&Controller>, own: usize) -> Cost {
        let mapped = |it: &Controller| it.memory("RssFile:") + it.memory("RssShmem:");
        let (cpu, memory, mapped) = controller
            .map(|it| (it.cpu_seconds() - self.cpu, it.peak_memory(), mapped(it)))
            .unwrap_or_default();
        let now = requests(self.plane);
        let [requests, writes] = [0, 1].map(|it| now[it] - self.requests[it] - own as f64);
        Cost { seconds: (end - self.started).as_secs_f64(), cpu, memory, mapped, requests, writes }
    }
}

/// All of them but watches, and the writes among them.
fn requests(plane: &ControlPlane) -> [f64; 2] {
    let text = plane.open("/metrics", "text/plain").text().unwrap();
    let subjects = [
        "argoproj.io\"",
        "open-cluster-management.io\"",
        "kargo.akuity.io\"",
        "edp.epam.com\"",
        "\"namespaces\"",
        "\"rolebindings\"",
        "\"events\"",
        "\"secrets\"",
        "\"configmaps\"",
    ];
    let lines = text.lines().filter(|line| line.starts_with("apiserver_request_total"));
    let lines = lines.filter(|line| subjects.iter().any(|subject| line.contains(subject)));
    let text = lines.collect::<Vec<_>>().join("\n");
    let sum = |verbs: &[&str]| -> f64 {
        let count =
            |verb| sum_of_series(&text, "apiserver_request_total", &format!("verb=\"{verb}\""));
        verbs.iter().map(count).sum()
    };
    let writes = sum(&["POST", "PUT", "PATCH", "APPLY", "DELETE"]);
    [writes + sum(&["GET", "LIST"]), writes]
}

/// A watch of a collection's metadata, from now on.
pub struct Changes<'a> {
    plane: &'a ControlPlane,
    path: String,
    version: String,
    events: Lines<BufReader<reqwest::blocking::Response>>,
}

impl<'a> Changes<'a> {
    pub fn of(plane: &'a ControlPlane, path: &str) -> Self {
        Self::since(plane, path, &latest_version(plane, path))
    }

    fn since(plane: &'a ControlPlane, path: &str, version: &str) -> Self {
        let form = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
        let watch = plane.open(&format!("{path}?watch=true&resourceVersion={version}"), form);
        let events = BufReader::new(watch).lines();
        Self { plane, path: path.into(), version: version.into(), events }
    }

    /// Gives the moment of the last of this many events that have these words.
    pub fn await_count(&mut self, mut count: usize, words: &str) -> Instant {
        while count > 0 {
            // The API server ends a watch that falls behind.
            let Some(event) = self.events.next().transpose().unwrap() else {
                *self = Self::since(self.plane, &self.path, &self.version);
                continue;
            };
            let (_, version) = event.split_once("\"resourceVersion\":\"").expect(&event);
            self.version = version.split('"').next().unwrap().into();
            count -= usize::from(event.contains(words));
        }
        Instant::now()
    }
}

pub fn latest_version(plane: &ControlPlane, collection: &str) -> String {
    let list = plane.expect(Method::GET, &format!("{collection}?limit=1"), &Value::Null);
    list["metadata"]["resourceVersion"].as_str().unwrap().into()
}

/// Waits until it has used almost no CPU for two seconds. Gives the moment at which it last did.
pub fn await_rest(controller: &Controller) -> Instant {
    let (mut cpu, mut busy) = (controller.cpu_seconds(), Instant::now());
    while busy.elapsed() < Duration::from_secs(2) {
        sleep(Duration::from_millis(20));
        if controller.cpu_seconds() - cpu > 0.035 {
            (cpu, busy) = (controller.cpu_seconds(), Instant::now());
        }
    }
    busy
}

/// Does some work, and gives the most memory that a controller and its child processes were seen to
/// have resident meanwhile, in MiB. A page that they share counts once.
pub fn peak_with_children(controller: &Controller, work: impl FnOnce() + Send) -> f64 {
    let read = |pid: u32, file: &str| fs::read_to_string(format!("/proc/{pid}/{file}")).ok();
    let parent = |pid| read(pid, "stat")?.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok();
    let share = |pid| {
        let text = read(pid, "smaps_rollup")?;
        text.split_once("Pss:")?.1.split_whitespace().next()?.parse::<f64>().ok()
    };
    let program = |pid: u32| fs::read_link(format!("/proc/{pid}/exe")).ok();
    let sample = || {
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let pids = processes.filter_map(|it| it.file_name().to_str()?.parse::<u32>().ok());
        let is_child = |pid: &u32| {
            successors(parent(*pid), |pid| parent(*pid)).any(|pid| pid == controller.pid())
        };
        // Until a child has started its own program, the memory that it shows is its parent's.
        let children = pids.filter(is_child);
        let children = children.filter(|pid| program(*pid) != program(controller.pid()));
        controller.memory("VmRSS:") + children.filter_map(share).sum::<f64>() / 1024.0
    };
    thread::scope(|scope| {
        let (work, mut peak) = (scope.spawn(work), 0.0_f64);
        while !work.is_finished() {
            peak = peak.max(sample());
            sleep(Duration::from_millis(50));
        }
        peak.max(controller.peak_memory())
    })
}

/// Does something for each number below `count`, many at a time.
pub fn in_parallel(count: usize, act: impl Fn(usize) + Sync) {
    thread::scope(|scope| {
        for first in 0..CONCURRENT_WRITES {
            let act = &act;
            scope.spawn(move || (first..count).step_by(CONCURRENT_WRITES).for_each(act));
        }
    });
}
