//! Seeded hub templates over `fromYaml` and `toYaml`.

use fastrand::Rng;

const KEYS: [&str; 8] = ["a", "b", "c10", "100", "9", "true", "1.5", r#""7""#];
const SCALARS: [&str; 14] = [
    "text",
    "1",
    "010",
    "1.0",
    "1e3",
    "yes",
    "~",
    r#""""#,
    r#""1""#,
    "2025-03-01",
    "2025-03-01T10:00:00+02:00",
    r#""2025-03-01""#,
    r#""\nfirst""#,
    r#""one\ntwo\n""#,
];
/// What is done with the document, which is in `$d`. Each gives one line that is safe in YAML.
const USES: [&str; 8] = [
    "{{hub $d | toYaml | b64enc hub}}",
    "{{hub $d | print | b64enc hub}}",
    "{{hub index $d 100 | toYaml | b64enc hub}}",
    r#"{{hub index $d "100" | toYaml | b64enc hub}}"#,
    r#"{{hub $d.a | printf "%T" | b64enc hub}}"#,
    r#"{{hub range $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}"#,
    "{{hub $d | toYaml | fromYaml | toYaml | b64enc hub}}",
    "{{hub $d | toJson | b64enc hub}}",
];
const CHOSEN: [&str; 6] = [
    "\nfirst {{hub .PolicyMetadata | len | empty hub}}",
    "\n\n  {{hub 1 hub}}\n",
    "\n{{hub 1 | toInt hub}}",
    r#"{{hub index (fromYaml "100: data") 100 hub}}"#,
    r#"{{hub (fromYaml "start: 2025-03-01").start | date "2006-01-02" hub}}"#,
    r#"{{hub (fromYaml "start: 2025-03-01 10:30:00").start.Unix hub}}"#,
];

/// None depends on a cluster or on another object.
pub fn templates(count: u64) -> Vec<String> {
    let random = (0..count).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        format!("{{{{hub $d := fromYaml `{}` hub}}}}x{}", map(&mut rng, 2), pick(&mut rng, &USES))
    });
    CHOSEN.map(String::from).into_iter().chain(random).collect()
}

fn map(rng: &mut Rng, depth: u8) -> String {
    let count = rng.usize(1..4);
    let keys = rng.choose_multiple(KEYS, count);
    let entries = keys.into_iter().map(|key| format!("{key}: {}", value(rng, depth - 1)));
    format!("{{{}}}", Vec::from_iter(entries).join(", "))
}

fn value(rng: &mut Rng, depth: u8) -> String {
    match rng.u8(..6) {
        0 if depth > 0 => map(rng, depth),
        1 => format!("[{}]", pick(rng, &SCALARS)),
        _ => pick(rng, &SCALARS).into(),
    }
}

fn pick(rng: &mut Rng, all: &[&'static str]) -> &'static str {
    all[rng.usize(..all.len())]
}
