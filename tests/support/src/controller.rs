use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::LazyLock;

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::{becomes, eventually};

/// A running `strew run`. If the test fails, its log is shown.
pub struct Controller {
    child: Child,
    log: PathBuf,
    /// For a program that does not log it as strew does.
    metrics_address: Option<String>,
}

impl Controller {
    pub fn start(command: &mut Command, log: PathBuf) -> Self {
        let child = command.stderr(File::create(&log).unwrap()).spawn().unwrap();
        Self { child, log, metrics_address: None }
    }

    pub fn with_metrics_at(mut self, address: String) -> Self {
        self.metrics_address = Some(address);
        self
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    pub fn await_log(&self, text: &str) {
        becomes(|| self.log().contains(text), true);
    }

    pub fn await_ready(&self) {
        becomes(|| self.probe("/readyz"), 200);
    }

    pub fn probe(&self, path: &str) -> u16 {
        self.fetch("probes", path).status().as_u16()
    }

    /// The sum of the series of a metric whose labels include this text.
    pub fn metric(&self, name: &str, labels: &str) -> f64 {
        sum_of_series(&self.fetch("metrics", "/metrics").text().unwrap(), name, labels)
    }

    /// Waits until it has made this many reconciles and has nothing left to do.
    pub fn await_idle(&self, reconciles: u32) {
        becomes(|| self.metric("strew_reconciles_total", "") >= reconciles.into(), true);
        becomes(|| self.metric("strew_busy_units", ""), 0.0);
    }

    /// False too if it has yet to start, or has just died.
    pub fn is_idle(&mut self) -> bool {
        let is_serving = !self.has_exited() && self.log().contains("serving metrics");
        let reply = is_serving.then(|| self.request(Method::GET, "metrics", "/metrics").send());
        let text = reply.and_then(|reply| reply.ok()?.text().ok()).unwrap_or_default();
        let sum = |name| sum_of_series(&text, name, "");
        sum("strew_reconciles_total") > 0.0 && sum("strew_busy_units") == 0.0
    }

    /// Sends SIGTERM, and gives the exit code.
    pub fn terminate(mut self) -> Option<i32> {
        self.signal(Signal::TERM);
        self.await_exit()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn has_exited(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn await_exit(&mut self) -> Option<i32> {
        eventually(|| self.child.try_wait().unwrap().ok_or("it is still running")).code()
    }

    pub fn fetch(&self, server: &str, path: &str) -> reqwest::blocking::Response {
        self.request(Method::GET, server, path).send().unwrap()
    }

    /// `server` is `metrics`, `probes` or `webhooks`.
    pub fn request(&self, method: Method, server: &str, path: &str) -> RequestBuilder {
        static CLIENT: LazyLock<Client> =
            LazyLock::new(|| Client::builder().no_proxy().build().unwrap());
        CLIENT.request(method, format!("http://{}{path}", self.address(server)))
    }

    /// The most memory that it has had resident, in MiB.
    pub fn peak_memory(&self) -> f64 {
        self.memory("VmHWM:")
    }

    /// A line of the kernel's status of it, in MiB.
    pub fn memory(&self, heading: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let size = status.lines().find_map(|line| line.strip_prefix(heading)).unwrap();
        size.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
    }

    /// Its own and the kernel's on its behalf, with that of the children that have ended.
    pub fn cpu_seconds(&self) -> f64 {
        self.seconds_at(13) + self.children_cpu_seconds()
    }

    pub fn children_cpu_seconds(&self) -> f64 {
        self.seconds_at(15)
    }

    /// The sum of two fields of its `stat`: the ticks in a program, and those in the kernel.
    fn seconds_at(&self, field: usize) -> f64 {
        let counters = fs::read_to_string(format!("/proc/{}/stat", self.pid())).unwrap();
        let ticks = counters.split(' ').skip(field).take(2).map(|it| it.parse::<f64>().unwrap());
        ticks.sum::<f64>() / 100.0
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn address(&self, server: &str) -> String {
        if let ("metrics", Some(address)) = (server, &self.metrics_address) {
            return address.clone();
        }
        let announcement = eventually(|| {
            let log = self.log();
            let mut lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            lines.find(|line| line["message"] == format!("serving {server}")).ok_or(log.clone())
        });
        announcement["address"].as_str().unwrap().to_owned()
    }
}

impl Drop for Controller {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        if std::thread::panicking() {
            eprintln!("the controller's log:\n{}", self.log());
        }
    }
}

/// The sum of the series of a metric whose labels include this text.
pub fn sum_of_series(text: &str, name: &str, labels: &str) -> f64 {
    let series = text.lines().filter_map(|line| line.strip_prefix(name)?.rsplit_once(' '));
    series
        .filter(|(own, _)| own.contains(labels))
        .map(|(_, value)| value.parse::<f64>().unwrap())
        .sum()
}
