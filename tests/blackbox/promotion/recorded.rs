//! The expected values are what Kargo's own controller made of the same input.

use strew_test_support::kargo::cases;

use super::*;

#[track_caller]
pub fn assert_as_recorded(name: &str, found: &Value) {
    let expected = serde_json::from_slice(&std::fs::read(cases::recording(name)).unwrap()).unwrap();
    let differences = differences(&expected, found);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn warehouses_discover_what_kargo_does() {
    let world = World::default();
    cases::stock(&world);
    let project = Project::new(&world);
    let _controller = project.start();
    assert_as_recorded("warehouses", &cases::warehouses(&project).0);
}

#[test]
fn steps_end_and_push_as_kargos_do() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    assert_as_recorded("promotions", &cases::promotions(&project));
}

#[test]
fn freight_is_named_as_kargo_names_it() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    assert_as_recorded("names", &cases::names(&project));
}
