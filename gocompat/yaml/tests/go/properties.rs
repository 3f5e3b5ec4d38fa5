use go_testkit::Rng;
use go_yaml::{documents, from_slice, locate, to_string};
use serde_json::json;

use crate::{answer, generate};

fn seeds() -> impl Iterator<Item = Rng> {
    (0..2000).map(Rng::with_seed)
}

#[test]
fn every_request_gets_an_output_or_a_message() {
    for mut rng in seeds() {
        let request = generate::case(&mut rng);
        assert_ne!(answer::answer(&request), Err(String::new()), "{request}");
    }
}

#[test]
fn writing_loses_nothing_that_was_read() {
    for mut rng in seeds() {
        let Ok(value) = from_slice(generate::value(&mut rng, 3).to_string().as_bytes()) else {
            continue;
        };
        let yaml = to_string(&value);
        // Go leaves a `<<` key unquoted, which makes it a merge, and drops the sign of zero.
        if !yaml.contains("<<:") && !value.to_string().contains("-0.0") {
            assert_eq!(from_slice(yaml.as_bytes()), Ok(value), "{yaml}");
        }
    }
}

#[test]
fn strings_that_go_refuses_or_alters_are_kept() {
    let value = json!({"k".repeat(2000): ["a\u{85}b", "\u{7f}\u{9f}\u{ffff}"]});
    assert_eq!(from_slice(to_string(&value).as_bytes()), Ok(value));
}

#[test]
fn documents_come_in_order_and_can_be_located() {
    for mut rng in seeds() {
        let file = generate::stream(&mut rng);
        let lines: Vec<_> = documents(&file).flatten().map(|document| document.line).collect();
        assert!(lines.is_sorted(), "{}", file.escape_ascii());
        for line in lines {
            let found = locate(&file, line, "");
            assert!(found.is_none_or(|position| position.line <= line), "{}", file.escape_ascii());
        }
    }
}

#[test]
fn keys_whose_order_has_cycles_are_all_written() {
    let keys = (0..300).flat_map(|n| [n.to_string(), format!("{n}a")]);
    let value = keys.map(|key| (key, json!(0))).collect();
    assert_eq!(from_slice(to_string(&value).as_bytes()), Ok(value));
}
