//! Lenient parsing and constraints are checked against Go through `go-sprig`.

use go_semver::{Constraints, Version};
use go_testkit::{Pick, Rng, check_cases};

#[test]
fn strict_parsing_answers_as_go_does() {
    check_cases(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/strict.jsonl"), |request| {
        let version = Version::parse_strict(request["version"].as_str().unwrap());
        version.map(|version| version.to_string().into()).map_err(|error| error.to_string())
    });
}

fn versions() -> Vec<Version> {
    let mut rng = Rng::with_seed(1);
    let mut text = || format!("v1{}", rng.concatenation(&[".0", ".2", ".10", "-a", "-1", "+b"], 5));
    (0..200).filter_map(|_| Version::parse(&text()).ok()).collect()
}

#[test]
fn the_canonical_form_is_strict_and_equal() {
    for version in versions() {
        assert_eq!(Version::parse_strict(&version.to_string()), Ok(version));
    }
}

#[test]
fn a_lower_bound_admits_exactly_the_later_versions() {
    let versions = versions();
    for bound in versions.iter().filter(|bound| !bound.prerelease().is_empty()) {
        let constraints = Constraints::parse(&format!(">= {bound}")).unwrap();
        for version in &versions {
            assert_eq!(constraints.check(version), version >= bound, "{version} >= {bound}");
        }
    }
}
