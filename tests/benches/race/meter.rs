//! Measures from outside, by the kernel's and the API server's counters, so both sides alike.

use std::io::{BufRead, BufReader};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use reqwest::Method;
use serde_json::Value;
use strew_test_support::*;

/// As many as the controllers are raised to.
pub const CONCURRENT_WRITES: usize = 40;

#[derive(Debug, Default)]
pub struct Cost {
    pub seconds: f64,
    pub cpu: f64,
    /// Since the process started, in MiB.
    pub memory: f64,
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
        let (cpu, memory) = controller
            .map(|it| (it.cpu_seconds() - self.cpu, it.peak_memory()))
            .unwrap_or_default();
        let now = requests(self.plane);
        let [requests, writes] = [0, 1].map(|it| now[it] - self.requests[it] - own as f64);
        Cost { seconds: (end - self.started).as_secs_f64(), cpu, memory, requests, writes }
    }
}

/// All of them but watches, and the writes among them.
fn requests(plane: &ControlPlane) -> [f64; 2] {
    let text = plane.open("/metrics", "text/plain").text().unwrap();
    let subjects = [
        "argoproj.io\"",
        "open-cluster-management.io\"",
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
pub struct Changes(BufReader<reqwest::blocking::Response>);

impl Changes {
    pub fn of(plane: &ControlPlane, path: &str) -> Self {
        let list = plane.expect(Method::GET, &format!("{path}?limit=1"), &Value::Null);
        let version = list["metadata"]["resourceVersion"].as_str().unwrap();
        let path = format!("{path}?watch=true&resourceVersion={version}&timeoutSeconds=7200");
        let form = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
        Self(BufReader::new(plane.open(&path, form)))
    }

    /// Gives the moment of the last of this many events that have these words.
    pub fn await_count(&mut self, count: usize, words: &str) -> Instant {
        let events = (&mut self.0).lines().map(Result::unwrap);
        assert_eq!(events.filter(|event| event.contains(words)).take(count).count(), count);
        Instant::now()
    }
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

/// Does something for each number below `count`, many at a time.
pub fn in_parallel(count: usize, act: impl Fn(usize) + Sync) {
    thread::scope(|scope| {
        for first in 0..CONCURRENT_WRITES {
            let act = &act;
            scope.spawn(move || (first..count).step_by(CONCURRENT_WRITES).for_each(act));
        }
    });
}

/// One of the events that a controller's client lets through for a parent.
pub fn post_event(namespace: &Namespace, parent: &str) {
    let event = serde_json::json!({
        "metadata": {"generateName": parent},
        "involvedObject": {"namespace": namespace.name, "name": parent},
        "reason": "created",
        "message": "created a child",
    });
    namespace.plane.expect(Method::POST, &namespace.path("Event"), &event);
}
