use serde_json::{Value, json};
use strew_test_support::*;

use super::render;

fn printed(format: &str) -> String {
    render(&[list_set("z", &["b", "a"]), list_set("a", &["z"])], &["-o", format])
        .exits(0)
        .stdout
        .clone()
}

#[test]
fn json_is_one_list_of_what_yaml_prints() {
    let list: Value = serde_json::from_str(&printed("json")).unwrap();
    assert_eq!(
        list,
        json!({"apiVersion": "v1", "kind": "List", "items": documents(&printed("yaml"))})
    );
}

#[test]
fn an_empty_result_is_still_a_list() {
    let outcome = render(&[list_set("s", &[])], &["-o", "json"]);
    assert_eq!(
        serde_json::from_str::<Value>(&outcome.exits(0).stdout).unwrap()["items"],
        json!([])
    );
}

#[test]
fn names_are_sorted_and_spelt_as_kubectl_takes_them() {
    assert_eq!(
        printed("name"),
        ["a-z", "z-a", "z-b"].map(|name| format!("application.argoproj.io/{name}\n")).concat()
    );
}

#[test]
fn the_table_shows_parent_destination_and_source() {
    let table = printed("table");
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(rows[0], ["NAMESPACE", "NAME", "PARENT", "DESTINATION", "SOURCE"]);
    assert_eq!(rows[1], ["argocd", "a-z", "a", LOCAL_SERVER, "app"]);
    assert_eq!(rows.len(), 4);
}
