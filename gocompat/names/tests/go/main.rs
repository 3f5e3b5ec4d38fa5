mod oracle;

use go_names::normalize;
use go_testkit::Rng;

#[test]
fn names_are_cleaned_as_in_go() {
    go_testkit::check_cases("tests/go/cases.jsonl", oracle::answer);
}

#[test]
fn normalizing_twice_changes_nothing() {
    for seed in 0..2000 {
        let once = normalize(oracle::case(&mut Rng::with_seed(seed))["name"].as_str().unwrap());
        assert_eq!(normalize(&once), once);
    }
}
