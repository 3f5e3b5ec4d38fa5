//! Stands between strew and the API server, notes each write, and misbehaves when told to.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{Method, header};
use axum::response::Response;
use futures::stream;
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::{ControlPlane, Server};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// The request is answered with this status, and goes no further.
    Refusal(u16),
    /// The write is made, and the connection is cut before the answer.
    LostReply,
    /// The write is made, and strew is killed before the answer.
    Kill,
    DelayedEvent,
    /// The watch is cut in place of the event.
    DroppedEvent,
    /// The watch ends with 410 in place of the event.
    ExpiredWatch,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Mischief {
    #[default]
    None,
    KillAtWrite(usize),
    KillAtEveryWrite,
    /// Any fault, for one in five requests and events.
    Random {
        seed: u64,
    },
    /// Each watch gets the plain 429 of the API server's own throttling.
    ThrottleWatches {
        retry_after: Duration,
    },
}

/// A write that was sent. Events and Leases do not count.
#[derive(Clone, Debug)]
pub struct Sent {
    pub at: Instant,
    pub method: Method,
    pub path: String,
    pub body: String,
}

pub struct Proxy {
    server: Server,
    shared: Arc<Shared>,
}

struct Shared {
    target: String,
    client: reqwest::Client,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    mischief: Mischief,
    dice: fastrand::Rng,
    victim: Option<Pid>,
    writes: Vec<Sent>,
    /// The path of each watch, and when it was asked for.
    watches: Vec<(String, Instant)>,
    faults: BTreeMap<Fault, usize>,
}

impl Proxy {
    pub fn to(plane: &ControlPlane) -> Self {
        let client = reqwest::Client::builder().tls_danger_accept_invalid_certs(true).no_proxy();
        let (target, client) = (plane.url.clone(), client.build().unwrap());
        let shared = Arc::new(Shared { target, client, ledger: Mutex::default() });
        Self {
            server: Server::http(Router::new().fallback(relay).with_state(shared.clone())),
            shared,
        }
    }

    /// A copy of a kubeconfig that leads here.
    pub fn kubeconfig(&self, plane: &ControlPlane, direct: &Path) -> PathBuf {
        let mut config: Value = serde_json::from_slice(&std::fs::read(direct).unwrap()).unwrap();
        config["clusters"][0]["cluster"] = json!({"server": self.server.url});
        let path = plane.scratch();
        std::fs::write(&path, config.to_string()).unwrap();
        path
    }

    pub fn misbehave(&self, mischief: Mischief) {
        let mut ledger = self.shared.ledger.lock();
        ledger.mischief = mischief;
        if let Mischief::Random { seed } = mischief {
            ledger.dice.seed(seed);
        }
    }

    /// Names the process that a kill is for.
    pub fn aim_at(&self, pid: Option<u32>) {
        self.shared.ledger.lock().victim = pid.and_then(|pid| Pid::from_raw(pid.cast_signed()));
    }

    pub fn writes(&self) -> Vec<Sent> {
        self.shared.ledger.lock().writes.clone()
    }

    /// When each watch of a resource, such as `secrets`, was asked for.
    pub fn watches_of(&self, resource: &str) -> Vec<Instant> {
        let ledger = self.shared.ledger.lock();
        let watches = ledger.watches.iter().filter(|(path, _)| path.ends_with(resource));
        watches.map(|(_, at)| *at).collect()
    }

    pub fn faults(&self) -> BTreeMap<Fault, usize> {
        self.shared.ledger.lock().faults.clone()
    }
}

impl Ledger {
    /// One of these faults, if it is time for one.
    fn draw(&mut self, possible: &[Fault]) -> Option<Fault> {
        let kill = possible.contains(&Fault::Kill).then_some(Fault::Kill);
        let fault = match self.mischief {
            Mischief::None | Mischief::ThrottleWatches { .. } => None,
            Mischief::KillAtWrite(nth) => kill.filter(|_| self.writes.len() == nth),
            Mischief::KillAtEveryWrite => kill,
            Mischief::Random { .. } if self.dice.u8(..5) > 0 => None,
            Mischief::Random { .. } => self.dice.choice(possible).copied(),
        };
        fault.inspect(|fault| *self.faults.entry(*fault).or_default() += 1)
    }
}

async fn relay(State(shared): State<Arc<Shared>>, request: Parts, body: Bytes) -> Response {
    use Fault::*;
    let path = request.uri.path().to_owned();
    let is_aside = path.contains("/events") || path.contains("/leases");
    let is_watch = request.uri.query().is_some_and(|query| query.contains("watch=true"));
    let (fault, victim) = {
        let mut ledger = shared.ledger.lock();
        if is_watch {
            ledger.watches.push((path.clone(), Instant::now()));
            if let Mischief::ThrottleWatches { retry_after } = ledger.mischief {
                let reply = Response::builder().header(header::RETRY_AFTER, retry_after.as_secs());
                return reply.status(429).body("Too many requests".into()).unwrap();
            }
        }
        let fault = if is_aside {
            None
        } else if request.method == Method::GET {
            ledger.draw(&[Refusal(429), Refusal(500)])
        } else {
            let (method, body) = (request.method.clone(), String::from_utf8_lossy(&body).into());
            ledger.writes.push(Sent { at: Instant::now(), method, path, body });
            ledger.draw(&[Refusal(409), Refusal(429), Refusal(500), LostReply, Kill])
        };
        (fault, ledger.victim)
    };
    if let Some(Refusal(code)) = fault {
        return reply(code, status(code).to_string().into());
    }
    let mut headers = request.headers;
    headers.remove(header::HOST);
    let onward = shared.client.request(request.method, format!("{}{}", shared.target, request.uri));
    // In a task of its own, a write goes on when its sender dies.
    let Ok(Ok(answer)) = tokio::spawn(onward.headers(headers).body(body).send()).await else {
        return reply(502, status(502).to_string().into());
    };
    if fault == Some(Kill) {
        // A process that has been replaced meanwhile is dead already, and its ID may be another's.
        let current = shared.ledger.lock().victim.take_if(|now| Some(*now) == victim);
        current.into_iter().for_each(|pid| kill_process(pid, Signal::KILL).unwrap());
    }
    let code = answer.status().as_u16();
    reply(
        code,
        match fault {
            Some(_) => Body::from_stream(stream::iter([Err::<Bytes, _>("the reply is lost")])),
            None if is_watch && code == 200 => events(shared, answer),
            None => answer.bytes().await.unwrap_or_default().into(),
        },
    )
}

/// Passes a watch on, an event at a time.
fn events(shared: Arc<Shared>, watch: reqwest::Response) -> Body {
    let next = move |open: Option<(reqwest::Response, Vec<u8>)>| {
        let shared = shared.clone();
        async move {
            use Fault::*;
            let (mut watch, mut pending) = open?;
            while !pending.contains(&b'\n') {
                pending.extend(watch.chunk().await.ok()??);
            }
            let rest = pending.split_off(pending.iter().position(|byte| *byte == b'\n')? + 1);
            let (fault, delay) = {
                let mut ledger = shared.ledger.lock();
                (ledger.draw(&[DelayedEvent, DroppedEvent, ExpiredWatch]), ledger.dice.u64(..400))
            };
            match fault {
                Some(DroppedEvent) => return None,
                Some(ExpiredWatch) => {
                    let line = format!("{}\n", json!({"type": "ERROR", "object": status(410)}));
                    return Some((Ok::<_, Infallible>(line.into_bytes()), None));
                }
                Some(_) => tokio::time::sleep(Duration::from_millis(delay)).await,
                None => {}
            }
            Some((Ok(pending), Some((watch, rest))))
        }
    };
    Body::from_stream(stream::unfold(Some((watch, Vec::new())), next))
}

fn status(code: u16) -> Value {
    json!({"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "reason": "Injected", "message": "a fault was injected"})
}

fn reply(code: u16, body: Body) -> Response {
    Response::builder()
        .status(code)
        .header(header::CONTENT_TYPE, "application/json")
        .body(body)
        .unwrap()
}
