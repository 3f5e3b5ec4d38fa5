//! What the engine's unit tests share.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use tokio::runtime::Runtime;

use crate::ApiServer;

/// A loopback server that has one ConfigMap, and whose watches stay silent.
pub(crate) struct FakeApiServer {
    address: SocketAddr,
    runtime: Runtime,
}

impl Default for FakeApiServer {
    fn default() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                thread::spawn(move || answer(&stream));
            }
        });
        Self { address, runtime: Runtime::new().unwrap() }
    }
}

impl FakeApiServer {
    pub(crate) fn api(&self) -> ApiServer {
        let _runtime = self.runtime.enter();
        let url = format!("http://{}", self.address).parse().unwrap();
        ApiServer::new(kube::Config::new(url)).unwrap()
    }
}

fn answer(mut stream: &TcpStream) {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    for request in lines.filter(|line| line.starts_with("GET ")) {
        let body = if request.contains("watch=true") {
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            continue;
        } else if request.contains("/configmaps") {
            let item = json!({"metadata": {"name": "a", "resourceVersion": "1"}});
            json!({"metadata": {"resourceVersion": "1"}, "items": [item]})
        } else {
            json!({"groupVersion": "v1", "resources": [{
                "kind": "ConfigMap", "name": "configmaps", "singularName": "configmap",
                "namespaced": true, "verbs": ["list", "watch"],
            }]})
        };
        let body = body.to_string();
        write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
    }
}

/// Waits until the condition holds.
#[track_caller]
pub(crate) fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(150), "gave up waiting");
        thread::sleep(Duration::from_millis(10));
    }
}
