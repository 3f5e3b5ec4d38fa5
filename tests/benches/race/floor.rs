//! The least that any controller must do: send the objects, and the Events that client-go would.

use reqwest::blocking::Client;
use serde_json::{Value, json};
use strew_test_support::*;

use crate::meter::{ADDED, Changes, Cost, Meter, in_parallel};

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
    child: impl Fn(usize, usize) -> (String, Value) + Sync,
) -> Cost {
    // Not the administrator, whom the API server never makes wait.
    home.powerful_kubeconfig("controller");
    let (plane, token) = (home.plane, home.token_of("controller"));
    let client = Client::builder().tls_danger_accept_invalid_certs(true).no_proxy().http1_only();
    let client = client.build().unwrap();
    let post = |(path, body): (String, Value)| {
        let request = client.post(format!("{}{path}", plane.url)).bearer_auth(&token);
        request.json(&body).send().unwrap().error_for_status().unwrap().bytes().unwrap();
    };

    let (mut changes, meter) = (Changes::of(plane, watched), Meter::start(plane, None));
    let end = std::thread::scope(|scope| {
        let watch = scope.spawn(|| changes.await_count(parents * children, ADDED));
        let (events, queue) = std::sync::mpsc::sync_channel(EVENT_QUEUE);
        scope.spawn(|| queue.into_iter().for_each(|event| post((home.path("Event"), event))));
        in_parallel(parents * children, |number| {
            let (parent, place) = (number / children, number % children);
            post(child(parent, place));
            if place < EVENTS_OF_A_PARENT {
                events.try_send(event(home, parent)).ok();
            }
        });
        watch.join().unwrap()
    });
    meter.stop(end, None, 0)
}

fn event(home: &Namespace, parent: usize) -> Value {
    json!({
        "metadata": {"generateName": format!("p{parent}.")},
        "involvedObject": {"namespace": home.name, "name": format!("p{parent}")},
        "reason": "created",
        "message": "created a child",
    })
}
