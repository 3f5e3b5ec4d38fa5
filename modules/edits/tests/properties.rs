//! Seeded documents in mixed styles: an edit changes the value that it names, and no other.

use fastrand::Rng;
use serde_json::{Value, json};
use strew_edits::{json, toml, yaml};

const SEEDS: u64 = 2000;
const KEYS: [&str; 5] = ["image", "tag", "a-b", "é", "x y"];
const WORDS: [&str; 4] = ["one", "two words", "v1.2.3", "ü"];
const TRICKY: [&str; 20] = [
    "",
    " padded ",
    "1.0",
    "1e3",
    "0x10",
    "yes",
    "~",
    "fix #42",
    "a: b",
    "- a",
    "[a",
    "a, b}",
    "*a",
    "&a",
    "|",
    "it's \"so\"",
    "one\ntwo\n",
    "\n---\n",
    "2025-03-01",
    "\t<\\\u{85}\u{2028}",
];

fn tree(rng: &mut Rng, depth: u8) -> Value {
    let count = rng.usize(1..4);
    let child = |rng: &mut Rng| match rng.u8(..5) {
        0 | 1 if depth > 0 => tree(rng, depth - 1),
        2 => rng.u8(..).into(),
        _ => rng.choice(WORDS).into(),
    };
    match depth < 3 && rng.bool() {
        true => (0..count).map(|_| child(rng)).collect(),
        false => {
            rng.choose_multiple(KEYS, count).into_iter().map(|key| (key, child(rng))).collect()
        }
    }
}

/// The steps to one of a tree's scalars.
fn path(rng: &mut Rng, tree: &Value) -> Vec<String> {
    let (step, child) = match tree {
        Value::Object(map) => rng.choice(map).map(|(key, child)| (key.clone(), child)).unwrap(),
        Value::Array(items) => {
            rng.choice(0..items.len()).map(|index| (index.to_string(), &items[index])).unwrap()
        }
        _ => return Vec::new(),
    };
    [vec![step], path(rng, child)].concat()
}

fn check(
    write: fn(&mut Rng, &Value) -> String,
    read: fn(&str) -> Value,
    set: fn(&mut String, &str, &Value) -> Result<String, strew_edits::Error>,
) {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let mut expected = tree(rng, 3);
        let (before, path) = (write(rng, &expected), path(rng, &expected));
        assert_eq!(read(&before), expected, "seed {seed} is written wrongly:\n{before}");
        let value = match rng.u8(..6) {
            0 => json!(rng.bool()),
            1 => json!(f64::from(rng.i16(..)) + 0.5),
            _ => json!(rng.choice(TRICKY)),
        };
        let mut text = before.clone();
        let result = set(&mut text, &path.join("."), &value);
        let case = format!("seed {seed}, {path:?} = {value}, {result:?}:\n{before}\n{text}");
        *expected.pointer_mut(&format!("/{}", path.join("/"))).unwrap() = value;
        assert_eq!(read(&text), expected, "{case}");
        assert_eq!(text.matches("# Kept.").count(), before.matches("# Kept.").count(), "{case}");
    }
}

/// What follows a colon or a dash.
fn block_yaml(rng: &mut Rng, value: &Value, indent: usize) -> String {
    let margin = " ".repeat(indent);
    let (is_block, deeper) = (rng.u8(..4) > 0, indent + rng.usize(1..4));
    let entry = |rng: &mut Rng, head: &str, child: &Value| {
        let gap = rng.choice(["", "", "\n", "# Kept.\n"]).unwrap();
        format!("\n{gap}{margin}{head}{}", block_yaml(rng, child, deeper))
    };
    match value {
        Value::Object(map) if is_block => {
            map.iter().map(|(key, child)| entry(rng, &format!("{key}:"), child)).collect()
        }
        Value::Array(items) if is_block => items.iter().map(|it| entry(rng, "-", it)).collect(),
        Value::String(text) if !is_block => {
            format!(" {}\n{margin}{text}", rng.choice(["|-", ">-"]).unwrap())
        }
        _ => format!(" {}{}", flow_yaml(rng, value, &margin), rng.choice(["", " # A."]).unwrap()),
    }
}

fn flow_yaml(rng: &mut Rng, value: &Value, margin: &str) -> String {
    let space = if rng.u8(..3) == 0 { format!("\n {margin}") } else { " ".into() };
    let (comma, anchor) = (format!(",{space}"), rng.choice(["", "", "", "&a "]).unwrap());
    let body = match value {
        Value::Object(map) => {
            let entry = |(key, child)| format!("{key}: {}", flow_yaml(rng, child, margin));
            format!("{{{}}}", Vec::from_iter(map.iter().map(entry)).join(&comma))
        }
        Value::Array(items) => {
            let items = items.iter().map(|item| flow_yaml(rng, item, margin));
            format!("[{}]", Vec::from_iter(items).join(&comma))
        }
        Value::String(text) => {
            let (tag, quote) =
                rng.choice([("", ""), ("", "'"), ("", "\""), ("!!str ", "")]).unwrap();
            format!("{tag}{quote}{}{quote}", text.replace(' ', &space))
        }
        number => number.to_string(),
    };
    format!("{anchor}{body}")
}

fn inline_toml(rng: &mut Rng, value: &Value) -> String {
    match value {
        Value::Object(map) => {
            let entry = |(key, child)| format!("'{key}' = {}", inline_toml(rng, child));
            format!("{{ {} }}", Vec::from_iter(map.iter().map(entry)).join(", "))
        }
        Value::Array(items) => {
            let items = items.iter().map(|item| inline_toml(rng, item));
            format!("[{}]", Vec::from_iter(items).join(",\n# Kept.\n"))
        }
        Value::String(text) => {
            let quote = rng.choice(["'", "\"", "'''", "\"\"\""]).unwrap();
            format!("{quote}{text}{quote}")
        }
        number => number.to_string(),
    }
}

#[test]
fn an_edit_of_yaml_changes_one_value() {
    check(
        |rng, tree| block_yaml(rng, tree, 0) + "\n",
        |text| go_yaml::from_slice(text.as_bytes()).unwrap_or_default(),
        yaml::set,
    );
}

#[test]
fn an_edit_of_json_changes_one_value() {
    check(
        |rng, tree| if rng.bool() { format!("{tree:#}\n") } else { tree.to_string() },
        |text| serde_json::from_str(text).unwrap_or_default(),
        json::set,
    );
}

#[test]
fn an_edit_of_toml_changes_one_value() {
    check(
        |rng, tree| {
            let line = |(key, child)| format!("'{key}' = {} # Kept.\n", inline_toml(rng, child));
            tree.as_object().unwrap().iter().map(line).collect()
        },
        |text| serde_json::from_str(&toml::parse(text).unwrap().to_json().unwrap()).unwrap(),
        toml::set,
    );
}

#[test]
fn line_ends_that_were_converted_twice_change_no_other_value() {
    let mut text = "a: old\r\r\nb: 'one\r\r\n  two'\r\r\n".to_owned();
    yaml::set(&mut text, "a", &json!("new")).unwrap();
    assert_eq!(go_yaml::from_slice(text.as_bytes()).unwrap(), json!({"a": "new", "b": "one\ntwo"}));
}
