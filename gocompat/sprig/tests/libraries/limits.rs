//! Input past a limit is refused by name, even by the functions that hide Go's errors.

use crate::run;

fn assert_refused(action: &str, limit: &str) {
    let error = run(&format!("{{{{ {action} }}}}")).unwrap_err();
    assert!(error.ends_with(limit), "{action}: {error}");
}

#[test]
fn huge_patterns_are_refused() {
    for pattern in [
        r#"repeat 3000000 "a""#,
        r#"repeat 3000 "a{1000}""#,
        r#"repeat 1000000 "(""#,
        r#"repeat 5000 `\pL`"#,
        r#"print "[" (repeat 100000 "[:a")"#,
        r#"print (repeat 5000 "(?:") (repeat 5000 "a") (repeat 5000 ")")"#,
    ] {
        assert_refused(&format!("regexMatch ({pattern}) ``"), "limit of 2097152 instructions");
    }
}

#[test]
fn tracking_thousands_of_groups_is_refused() {
    let action = r#"regexReplaceAll (repeat 3000 "(a?)") "a" "$3000""#;
    assert_refused(action, "limit of 2097152 instructions");
    let action = r#"regexReplaceAll (repeat 100 "(?<n>a)") "a" (repeat 100000 "$n")"#;
    assert_refused(action, "limit of 2097152 instructions");
}

#[test]
fn huge_results_are_refused() {
    let action = r#"regexReplaceAll "" (repeat 100000 "a") (repeat 100000 "b")"#;
    assert_refused(action, "limit of 16777216 bytes");
    assert_refused(r#"regexFindAll "" (repeat 1100000 "a") -1"#, "limit of 1000000 items");
}

#[test]
fn huge_counts_are_refused() {
    for function in ["randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes"] {
        assert_refused(&format!("{function} 1000000000000"), "limit of 16 MiB");
    }
}

#[test]
fn huge_decimals_are_refused() {
    assert_refused(&format!("divf 1 {}", "1e-300 ".repeat(40)), "limit of 10000 digits");
    assert_refused(
        &format!("mulf 1 {}", "0.1234567890123456 ".repeat(700)),
        "limit of 10000 digits",
    );
}

#[test]
fn huge_constraints_are_refused() {
    assert_refused(r#"semverCompare (repeat 5000 "1 ") "1""#, "limit of 4096 bytes");
}
