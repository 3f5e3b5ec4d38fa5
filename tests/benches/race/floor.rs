//! The least that any controller must do: send the objects, and the Events that client-go would,
//! and receive a watch of them. A bare client does that on one thread, and parses nothing.

use std::fs;
use std::thread;

use reqwest::{Client, Method, RequestBuilder, Response};
use serde_json::{Value, json};
use strew_test_support::*;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::meter::{ADDED, CONCURRENT_WRITES, Changes, Cost, Meter, latest_version};

pub const NAME: &str = "a bare client";
/// The burst of Events that client-go allows one object.
const EVENTS_OF_A_PARENT: usize = 25;
/// It sends them one at a time, and drops those that find this many waiting.
const EVENT_QUEUE: usize = 1000;

/// Creates each parent's children, where `child` gives one's collection and body. `watched` is a
/// collection that has them all.
pub fn create(
    home: &Namespace,
    watched: &str,
    [parents, children]: [usize; 2],
    child: impl Fn(usize, usize) -> (String, Value),
) -> Cost {
    let (bare, plane, count) = (BareClient::new(home), home.plane, parents * children);
    let mut writers = Vec::from_iter((0..CONCURRENT_WRITES).map(|_| Vec::new()));
    for number in 0..count {
        let (parent, place) = (number / children, number % children);
        let event = (place < EVENTS_OF_A_PARENT).then(|| bare.post(event(home, parent)));
        writers[number % CONCURRENT_WRITES].push((bare.post(child(parent, place)), event));
    }

    let watch = bare.watch(watched);
    let (mut changes, meter) = (Changes::of(plane, watched), Meter::start(plane, None));
    let (end, cpu) = thread::scope(|scope| {
        let end = scope.spawn(|| changes.await_count(count, ADDED));
        let cpu = cpu_seconds_of(async { _ = tokio::join!(write(writers), receive(watch, count)) });
        (end.join().unwrap(), cpu)
    });
    Cost { cpu, ..meter.stop(end, None, 0) }
}

/// Receives the watch of a collection while someone else makes this many changes to it.
pub fn follow(home: &Namespace, watched: &str, count: usize, change: impl FnOnce() + Send) -> Cost {
    let (watch, meter) = (BareClient::new(home).watch(watched), Meter::start(home.plane, None));
    let cpu = thread::scope(|scope| {
        scope.spawn(change);
        cpu_seconds_of(receive(watch, count))
    });
    Cost { cpu, ..meter.stop(std::time::Instant::now(), None, count) }
}

/// Makes requests ready, so that only sending them is measured.
struct BareClient<'a> {
    client: Client,
    plane: &'a ControlPlane,
    token: String,
}

impl<'a> BareClient<'a> {
    fn new(home: &Namespace<'a>) -> Self {
        // Not the administrator, whom the API server never makes wait.
        home.powerful_kubeconfig("controller");
        let client = Client::builder().tls_danger_accept_invalid_certs(true).no_proxy();
        let client = client.http1_only().build().unwrap();
        Self { client, plane: home.plane, token: home.token_of("controller") }
    }

    fn post(&self, (path, body): (String, Value)) -> RequestBuilder {
        self.request(Method::POST, &path).json(&body)
    }

    fn watch(&self, path: &str) -> RequestBuilder {
        let version = latest_version(self.plane, path);
        self.request(Method::GET, &format!("{path}?watch=true&resourceVersion={version}"))
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.plane.url)).bearer_auth(&self.token)
    }
}

/// Each writer has its children, and perhaps an Event for each.
async fn write(writers: Vec<Vec<(RequestBuilder, Option<RequestBuilder>)>>) {
    let ((events, mut queue), mut tasks) = (mpsc::channel(EVENT_QUEUE), JoinSet::new());
    for (children, events) in writers.into_iter().zip(std::iter::repeat(events)) {
        tasks.spawn(async move {
            for (child, event) in children {
                send(child).await.bytes().await.unwrap();
                event.into_iter().for_each(|event| _ = events.try_send(event));
            }
        });
    }
    while let Some(event) = queue.recv().await {
        send(event).await.bytes().await.unwrap();
    }
    tasks.join_all().await;
}

async fn receive(watch: RequestBuilder, mut count: usize) {
    let mut watch = send(watch).await;
    while count > 0 {
        let chunk = watch.chunk().await.unwrap().expect("the watch keeps up");
        count -= chunk.iter().filter(|&&byte| byte == b'\n').count();
    }
}

async fn send(request: RequestBuilder) -> Response {
    request.send().await.unwrap().error_for_status().unwrap()
}

/// Does all of the work on this thread, whose CPU time the kernel counts apart.
fn cpu_seconds_of(work: impl Future<Output = ()>) -> f64 {
    let used = || {
        let counters = fs::read_to_string("/proc/thread-self/schedstat").unwrap();
        counters.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let before = used();
    runtime.block_on(work);
    used() - before
}

fn event(home: &Namespace, parent: usize) -> (String, Value) {
    let event = json!({
        "metadata": {"generateName": format!("p{parent}.")},
        "involvedObject": {"namespace": home.name, "name": format!("p{parent}")},
        "reason": "created",
        "message": "created a child",
    });
    (home.path("Event"), event)
}
