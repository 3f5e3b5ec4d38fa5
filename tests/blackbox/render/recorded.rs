use strew_test_support::cases::Suite;

#[test]
fn our_cases_render_as_argo_cd_reconciles_them() {
    let suite = Suite::own();
    suite.assert_as_recorded(&suite.render());
}

#[test]
fn upstreams_examples_and_a_real_fleet_render_as_argo_cd_reconciles_them() {
    strew_test_support::needed_upstream();
    let real_world = Suite::real_world();
    let results = real_world.render();
    assert_eq!(results.len(), 17);
    for (set, result) in &results {
        assert!(
            result["failed"] == false && result["applications"] != serde_json::json!({}),
            "{set}"
        );
    }
    real_world.assert_as_recorded(&results);
    let examples = Suite::examples();
    examples.assert_as_recorded(&examples.render());
}
