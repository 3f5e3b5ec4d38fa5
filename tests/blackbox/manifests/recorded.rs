use std::fs;

use strew_test_support::sources::{Suite, render};
use strew_test_support::*;

#[test]
fn each_case_gives_the_manifests_that_argo_cd_gave() {
    Suite::assert_as_recorded(&Suite::default().results(render));
}

#[test]
fn the_kinds_that_are_assumed_are_those_of_a_real_api_server() {
    let snapshot = Namespace::default().strew(&["snapshot", "--apis=applicationset"], &[]);
    let objects = snapshot.exits(0).objects();
    let served = objects.iter().find_map(|object| object["data"]["apiVersions"].as_str()).unwrap();
    // The tests' CRDs are there too.
    let is_built_in = |line: &&str| {
        let group = line.split('/').next().unwrap();
        !group.contains('.') || group.ends_with(".k8s.io")
    };
    let assumed = fs::read_to_string(project("host/manifests/src/built-in-kinds.txt")).unwrap();
    assert_eq!(Vec::from_iter(assumed.lines()), Vec::from_iter(served.lines().filter(is_built_in)));
}
