//! The functions that rest on other libraries, against answers from Go.

mod generate;
mod limits;
mod render;

use std::{env, fs};

use go_testkit::{Json, Rng, check_cases, json, read_requests};

fn cases(name: &str) -> String {
    format!("{}/tests/libraries/cases/{name}.jsonl", env!("CARGO_MANIFEST_DIR"))
}

macro_rules! answers_as_go_does {
    ($($name:ident)+) => {
        mod answers_as_go_does {$(
            #[test]
            fn $name() {
                super::check_cases(super::cases(stringify!($name)), super::render::answer);
            }
        )+}
    };
}

answers_as_go_does!(crypto dates decimal encodings random regex semver urls);

/// Each case holds what we made from its seed, and Go's verdict on that.
#[test]
fn keys_certificates_and_hashes_are_those_that_go_verified() {
    let path = cases("generated");
    if env::var_os("RECORD").is_some() {
        let requests = read_requests(&path).into_iter().map(render::for_verifying);
        fs::write(&path, requests.map(|request| format!("{request}\n")).collect::<String>())
            .unwrap();
    }
    check_cases(path, render::answer);
}

#[test]
fn random_calls_never_panic_and_only_fail_while_executing() {
    for seed in 0..3000 {
        let request = generate::request(&mut Rng::with_seed(seed));
        if let Err(error) = render::answer(&request) {
            assert!(error.contains("executing"), "{request}: {error}");
        }
    }
}

fn run(template: &str) -> Result<Json, String> {
    render::answer(&json!({"template": template}))
}

#[test]
fn decimal_operations_undo_each_other() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let [a, b] = [(); 2].map(|()| format!("{}.{:03}", rng.i16(..), rng.u16(1..1000)));
        let template = format!(
            "{{{{ eq {a} (subf (addf {a} {b}) {b}) }}}} {{{{ eq (mulf {a} {b}) (mulf {b} {a}) }}}} \
             {{{{ eq {a} (divf (mulf {a} 12.5) 12.5) }}}}"
        );
        assert_eq!(run(&template), Ok(json!("true true true")), "{template}");
    }
}

#[test]
fn a_version_cannot_be_overwritten() {
    let error = run(r#"{{ (semver "1").Scan "2" }}"#).unwrap_err();
    assert!(error.ends_with("a version cannot be changed in place"), "{error}");
}
