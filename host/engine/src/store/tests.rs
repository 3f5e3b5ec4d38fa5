use std::sync::Arc;
use std::time::{Duration, Instant};

use go_labels::Selector;
use serde_json::json;

use super::*;
use crate::reads::Waker;
use crate::supervisor::tests::failure_of;
use crate::testing::{FakeApiServer, eventually};
use crate::{Key, Kind};

static BY_TEAM: Index = Index {
    name: "team",
    values: |object| object.metadata.labels.get("team").map(str::to_owned).into_iter().collect(),
};

fn object(name: &str, team: &str, version: u64) -> Object {
    let metadata = json!({
        "name": name, "namespace": "n", "uid": name, "labels": {"team": team},
        "resourceVersion": version.to_string(),
    });
    Object::parse(Kind::CONFIG_MAP, &json!({"metadata": metadata}).to_string()).unwrap()
}

fn listed(objects: Vec<Object>) -> Arc<Informer> {
    let informer = Informer::new(Source::new(Kind::CONFIG_MAP, None));
    informer.replace(objects, 10);
    informer
}

struct Read {
    names: Result<Vec<String>, String>,
    waker: Arc<Waker>,
    _registration: Registration,
}

fn read(informer: &Arc<Informer>, filter: Filter) -> Read {
    let waker = Waker::new(Arc::new(|| {}));
    let (answer, _registration) =
        informer.read(filter, Object::same_content, waker.clone(), Instant::now());
    let names = answer.map(|found| found.iter().map(|object| object.name().to_owned()).collect());
    Read { names: names.map_err(|error| error.to_string()), waker, _registration }
}

fn names(informer: &Arc<Informer>) -> Vec<String> {
    read(informer, Filter::All).names.unwrap()
}

#[test]
fn a_change_wakes_only_the_reads_whose_answer_it_changes() {
    let informer = listed(vec![object("a", "red", 1), object("b", "blue", 2)]);
    let by_label = |team| read(&informer, Filter::Labels(Selector::equals("team", team)));
    let by_index = |team: &str| read(&informer, Filter::Indexed(&BY_TEAM, team.into()));
    let by_name = |name| read(&informer, Filter::Key(Key::new("n", name)));
    let concerned =
        [by_label("red"), by_label("green"), by_index("red"), by_index("green"), by_name("a")];
    let others = [by_label("blue"), by_index("blue"), by_name("b"), by_name("absent")];

    informer.observe(object("a", "green", 11), true);

    assert!(concerned.iter().all(|read| read.waker.is_stale()));
    assert!(others.iter().all(|read| !read.waker.is_stale()));
    assert_eq!(by_index("green").names.unwrap(), ["a"]);
    assert!(by_index("red").names.unwrap().is_empty());
}

#[test]
fn an_absent_object_wakes_its_reader_when_it_appears() {
    let informer = listed(vec![]);
    let absent = read(&informer, Filter::Key(Key::new("n", "a")));
    informer.observe(object("a", "red", 11), true);
    assert!(absent.waker.is_stale());
}

#[test]
fn a_new_version_or_listing_of_the_same_content_wakes_nobody() {
    let informer = listed(vec![object("a", "red", 1)]);
    let all = read(&informer, Filter::All);
    informer.observe(object("a", "red", 11), true);
    informer.fail("an outage");
    informer.replace(vec![object("a", "red", 11)], 12);
    assert!(!all.waker.is_stale());
}

#[test]
fn an_unlisted_or_failed_source_is_an_error_until_it_recovers() {
    let informer = Informer::new(Source::new(Kind::CONFIG_MAP, None));
    assert!(read(&informer, Filter::All).names.unwrap_err().contains("not listed them yet"));
    informer.fail("forbidden");
    let failed = read(&informer, Filter::All);
    assert_eq!(failed.names, Err("cannot read ConfigMap objects: forbidden".into()));

    informer.replace(vec![], 10);
    assert!(failed.waker.is_stale());
}

#[test]
fn a_lagging_watch_or_listing_does_not_undo_an_own_write() {
    let informer = listed(vec![object("a", "red", 1)]);
    informer.remember(&object("a", "blue", 20));
    informer.remember(&object("b", "blue", 21));
    informer.observe(object("a", "green", 11), true);
    informer.observe(object("b", "old", 12), false);
    informer.replace(vec![object("a", "green", 11)], 13);

    let blue = read(&informer, Filter::Labels(Selector::equals("team", "blue")));
    assert_eq!(blue.names.unwrap(), ["a", "b"]);
}

#[test]
fn a_late_reply_to_a_write_does_not_bring_back_a_deleted_object() {
    let informer = listed(vec![]);
    informer.observe(object("a", "red", 11), true);
    informer.observe(object("a", "red", 12), false);
    informer.remember(&object("a", "red", 11));
    assert!(names(&informer).is_empty());
}

#[test]
fn a_listing_from_a_restored_server_is_believed() {
    let informer = listed(vec![object("a", "red", 9)]);
    informer.replace(vec![object("b", "red", 2)], 3);
    assert_eq!(names(&informer), ["b"]);
}

#[test]
fn files_never_look_empty_to_a_reader_that_arrives_while_they_are_filled_in() {
    let objects = (0..2000).map(|n| object(&format!("o{n}"), "red", 1)).collect();
    let (store, start) = (Store::of_files(objects, None), std::sync::Barrier::new(8));
    std::thread::scope(|threads| {
        for _ in 0..8 {
            threads.spawn(|| {
                start.wait();
                assert!(store.describes(&Source::new(Kind::CONFIG_MAP, None)));
            });
        }
    });
}

#[test]
fn a_watch_that_panics_fails_the_process_and_its_informer_stops_answering() {
    let server = FakeApiServer::default();
    let informer = Informer::new(Source::new(Kind::CONFIG_MAP, Some("doomed")));
    // Followers are called once the listing is in the cache, which is then synced.
    informer.follow(|_, _| panic!("a bug"));
    watch::start(server.api(), std::slice::from_ref(&informer));

    eventually(|| failure_of("the watch of ConfigMap objects in namespace doomed").is_some());
    assert!(!informer.is_synced());
    assert!(read(&informer, Filter::All).names.unwrap_err().contains("has stopped"));
}

#[test]
fn informers_that_share_a_watch_keep_their_own_namespaces_and_transforms() {
    static RENAMED: CacheTransform =
        CacheTransform { name: "renamed", apply: |object, _| object.metadata.name = "b".into() };
    let server = FakeApiServer::default();
    let store = Store::watching(server.api());
    let sources = [
        Source::new(Kind::CONFIG_MAP, Some("n")).transformed(&RENAMED),
        Source::new(Kind::CONFIG_MAP, Some("other")),
        Source::new(Kind::CONFIG_MAP, None),
    ];
    let alone = Source::new(Kind::SECRET, None);
    let shared = store.share_watches([&sources[..], std::slice::from_ref(&alone)].concat());

    eventually(|| shared.iter().all(|informer| informer.is_synced()));
    assert_eq!(sources.map(|source| names(&store.open(&source))), [vec!["b"], vec![], vec!["a"]]);
    assert!(!store.is_open(&alone));
}

#[test]
fn idle_watches_that_a_load_balancer_cuts_are_made_again_without_a_list() {
    let server = FakeApiServer::default();
    server.cut_watches_after(Duration::from_secs(2));
    let informer = Store::watching(server.api()).open(&Source::new(Kind::CONFIG_MAP, None));

    // Four failures would have been followed by a list.
    eventually(|| server.requests_with("watch=true") > 4);
    assert_eq!(server.requests_with("limit="), 1);
    assert!(informer.is_synced());
}
