//! What the engine's unit tests share.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::ApiServer;

/// A loopback server that lists one ConfigMap, stores one Lease, and has silent watches.
pub(crate) struct FakeApiServer {
    address: SocketAddr,
    runtime: Runtime,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    lease: Value,
    requests: Vec<String>,
    idle_timeout: Option<Duration>,
}

impl Default for FakeApiServer {
    fn default() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, state) = (listener.local_addr().unwrap(), Arc::<Mutex<State>>::default());
        let stored = state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let stored = stored.clone();
                thread::spawn(move || serve(&stream, &stored));
            }
        });
        Self { address, runtime: Runtime::new().unwrap(), state }
    }
}

impl FakeApiServer {
    pub(crate) fn api(&self) -> ApiServer {
        self.api_on(&self.runtime)
    }

    pub(crate) fn api_on(&self, runtime: &Runtime) -> ApiServer {
        let _context = runtime.enter();
        let url = format!("http://{}", self.address).parse().unwrap();
        ApiServer::new(kube::Config::new(url)).unwrap()
    }

    pub(crate) fn lease(&self) -> Value {
        self.state.lock().lease.clone()
    }

    /// How many requests have had this text in their first line.
    pub(crate) fn requests_with(&self, text: &str) -> usize {
        self.state.lock().requests.iter().filter(|line| line.contains(text)).count()
    }

    /// Cuts the connection of each watch after this long, in the middle of its response.
    pub(crate) fn cut_watches_after(&self, idle: Duration) {
        self.state.lock().idle_timeout = Some(idle);
    }
}

fn serve(mut stream: &TcpStream, state: &Mutex<State>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).ok()?;
        if !body.is_empty() {
            state.lock().lease = serde_json::from_slice(&body).unwrap();
        }
        state.lock().requests.push(head.first()?.clone());
        let reply = match head.first()? {
            request if request.contains("watch=true") => {
                stream.write_all(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n").ok()?;
                let Some(idle) = state.lock().idle_timeout else { continue };
                thread::sleep(idle);
                return None;
            }
            request if request.contains("/leases") => state.lock().lease.clone(),
            request if request.contains("/configmaps") => {
                let item =
                    json!({"metadata": {"name": "a", "namespace": "n", "resourceVersion": "1"}});
                json!({"metadata": {"resourceVersion": "1"}, "items": [item]})
            }
            _ => json!({"resources": [
                {"kind": "ConfigMap", "name": "configmaps", "namespaced": true},
                {"kind": "Lease", "name": "leases", "namespaced": true},
            ]}),
        };
        let (code, body) = (if reply.is_null() { 404 } else { 200 }, reply.to_string());
        write!(stream, "HTTP/1.1 {code} \r\ncontent-length: {}\r\n\r\n{body}", body.len()).ok()?;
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
