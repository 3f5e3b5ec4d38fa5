//! Calls that no template can make. The functions are checked against Go through `go-sprig`.

use go_crypto::{Error, FUNCTIONS, Host, call};
use go_encoding::pem;
use serde_json::json;

struct Unused;

impl Host for Unused {
    fn unix_seconds(&mut self) -> i64 {
        unreachable!("a refused call needs no clock")
    }

    fn fill_random(&mut self, _: &mut [u8]) {
        unreachable!("a refused call needs no randomness")
    }
}

#[test]
fn every_listed_function_checks_its_arguments() {
    for name in FUNCTIONS {
        for arguments in [vec![], vec![json!(null)], vec![json!([256])]] {
            let error = call(name, &arguments, &mut Unused).unwrap_err();
            assert!(matches!(error, Error::Argument { position: 1, .. }), "{name}: {error}");
        }
    }
}

#[test]
fn other_names_are_refused() {
    let error = call("sha256sum", &[], &mut Unused).unwrap_err();
    assert_eq!(error.to_string(), r#"function "sha256sum" not defined"#);
}

#[test]
fn a_huge_rsa_key_is_refused() {
    let one = [2, 1, 1];
    let fields = [&one[..], &[2, 0x82, 8, 0], &[1; 0x800], &one.repeat(4)].concat();
    let key = [&[0x30, 0x82][..], &(fields.len() as u16).to_be_bytes(), &fields[..]].concat();
    let arguments = [json!("ca"), json!(1), json!(pem::encode("RSA PRIVATE KEY", &key))];
    let error = call("genCAWithKey", &arguments, &mut Unused).unwrap_err();
    assert!(error.to_string().ends_with("limit of 8192 bits"), "{error}");
}
