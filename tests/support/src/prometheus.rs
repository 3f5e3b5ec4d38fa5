//! A real Prometheus, which scrapes what a test publishes.

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{Daemon, Folder, Server, becomes, eventually, free_port, program};

pub struct Prometheus {
    pub url: String,
    published: Arc<Mutex<String>>,
    _daemon: Daemon,
    _parts: (Server, Folder),
}

impl Default for Prometheus {
    fn default() -> Self {
        let (published, folder) = (Arc::new(Mutex::new(String::new())), Folder::with(&[]));
        let text = published.clone();
        let target =
            Server::http(Router::new().route("/metrics", get(async move || text.lock().clone())));
        let targets = json!([{"targets": [target.url.trim_start_matches("http://")]}]);
        let config = json!({"scrape_configs": [{"job_name": "test", "scrape_interval": "200ms", "static_configs": targets}]});
        let (address, log) = (format!("127.0.0.1:{}", free_port()), folder.path().join("log"));
        let mut command = program("prometheus");
        command.arg("--config.file").arg(folder.write("config.yaml", config.to_string()));
        command.arg("--storage.tsdb.path").arg(folder.path().join("data"));
        let daemon = Daemon::start(command.args(["--web.listen-address", &address]), &log);
        let url = format!("http://{address}");
        eventually(|| {
            let ready = reqwest::blocking::get(format!("{url}/-/ready"));
            ready.and_then(|it| it.error_for_status()).map_err(|_| std::fs::read_to_string(&log))
        });
        Self { url, published, _daemon: daemon, _parts: (target, folder) }
    }
}

impl Prometheus {
    pub fn await_no_result(&self, metric: &str) {
        let reply = || reqwest::blocking::get(format!("{}/api/v1/query?query={metric}", self.url));
        becomes(|| reply().unwrap().json::<Value>().unwrap()["data"]["result"].take(), json!([]));
    }

    /// Replaces the series that are scraped, which are given in the text format.
    pub fn publish(&self, series: &str) {
        *self.published.lock() = format!("{series}\n");
    }
}
