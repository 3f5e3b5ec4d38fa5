//! Seeded hub templates over `fromYaml`, `lookup` and `toYaml`.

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

/// What follows the kind and the namespace in a lookup of ConfigMaps.
const LOOKUPS: [&str; 8] = [
    r#""a""#,
    r#""a-b""#,
    r#""absent""#,
    r#""" "tier""#,
    r#""" "tier=web""#,
    r#""" "tier in (web, db)" "!odd""#,
    r#""" "tier,tier!=web""#,
    r#""" "tier=none""#,
];
/// What is done with the result, which is in `$l`. None shows what only a server gives an object.
const LOOKUP_USES: [&str; 8] = [
    "{{hub $l.data | toYaml | b64enc hub}}",
    "{{hub $l.data.doc | fromYaml | toYaml | b64enc hub}}",
    "{{hub $l.metadata.labels | print | b64enc hub}}",
    "{{hub $l.kind hub}}-{{hub empty $l hub}}-{{hub empty $l.items hub}}",
    "{{hub $l.items | len hub}}",
    "{{hub range $l.items hub}}{{hub .kind hub}}-{{hub .metadata.name hub}}_{{hub end hub}}",
    "{{hub range $l.items hub}}{{hub .data.doc | fromYaml | print | b64enc hub}}{{hub end hub}}",
    r#"{{hub printf "%T %T" $l $l.items | b64enc hub}}"#,
];

/// None depends on a cluster, or on any object but the [`strew_test_support::hub::looked_up`].
pub fn templates(count: u64) -> Vec<String> {
    let random = (0..count).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        format!("{{{{hub $d := fromYaml `{}` hub}}}}x{}", map(&mut rng, 2), pick(&mut rng, &USES))
    });
    let lookups = (0..count / 2).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let (what, then) = (pick(rng, &LOOKUPS), pick(rng, &LOOKUP_USES));
        format!(r#"{{{{hub $l := lookup "v1" "ConfigMap" "" {what} hub}}}}x{then}"#)
    });
    let all = CHOSEN.map(String::from).into_iter().chain(random).chain(lookups);
    let mut seen = std::collections::HashSet::new();
    all.filter(|template| seen.insert(template.clone())).collect()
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
