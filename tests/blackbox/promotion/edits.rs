//! The steps that edit a file change what was asked and nothing else, or fail.

use super::*;

/// A file, a key in it, the new value as YAML, and the file afterwards. The step must fail where
/// the file stays as it is.
type Case = (&'static str, &'static str, &'static str, &'static str);

const PLACES: &[Case] = &[
    ("image:\n  tag:\nreplicas: 1\n", "image.tag", "1.1.0", "image:\n  tag: 1.1.0\nreplicas: 1\n"),
    ("tags:\n-\n- b\n", "tags.0", "a", "tags:\n- a\n- b\n"),
    (
        "a: {\n  tag: 1.0.0, pull: Always\n  }\n",
        "a.tag",
        "1.1.0",
        "a: {\n  tag: 1.1.0, pull: Always\n  }\n",
    ),
    (
        "a: {é: 'it''s', b: \"\\\"\", c: 1}\n",
        "a.b",
        "'x, y'",
        "a: {é: 'it''s', b: \"x, y\", c: 1}\n",
    ),
    ("a: one\n  two\nb: 1\n", "a", "new", "a: new\nb: 1\n"),
    ("a: 'it''s\n  two'\nb: 1\n", "a", "new", "a: new\nb: 1\n"),
    ("a: |\n  one\n  two\n\n# Kept.\nb: 1\n", "a", "new", "a: new\n\n# Kept.\nb: 1\n"),
    ("a: &tag old\nb: *tag\n", "a", "new", "a: &tag new\nb: *tag\n"),
    ("a: old\n---\na: old\n", "a", "new", "a: new\n---\na: old\n"),
    ("a: old\na: other\n", "a", "new", "a: old\na: other\n"),
    ("a: {b, c: 1}\n", "a.b", "new", "a: {b, c: 1}\n"),
];

const VALUES: &[Case] = &[
    ("a: old\n", "a", "'fix #42'", "a: \"fix #42\"\n"),
    ("a: old\n", "a", "\"one\\nb: two\"", "a: \"one\\nb: two\"\n"),
    ("a: old\n", "a", "'yes'", "a: \"yes\"\n"),
    ("a: old\n", "a", "12345678", "a: 12345678\n"),
    ("a: old\n", "a", "{b: [1]}", "a: {\"b\":[1]}\n"),
];

const JSON: &[Case] = &[
    (r#"{"a": 1, "b": [ ]}"#, "b.1.c", "x", r#"{"a": 1, "b": [null,{"c":"x"}]}"#),
    (r#"{"a": 1}"#, "a", "9007199254740993", r#"{"a": 9007199254740993}"#),
    (r#"{"a": 1} {"a": 2}"#, "a", "3", r#"{"a": 1} {"a": 2}"#),
];

const TOML: &[Case] = &[
    ("a = \"\"\"\nold\"\"\" # Kept.\nb = 1\n", "a", "new", "a = 'new' # Kept.\nb = 1\n"),
    ("a = 1\n", "a", "9007199254740993", "a = 1\n"),
];

#[test]
fn an_edit_of_yaml_reads_back_as_asked_or_leaves_the_file_alone() {
    check("yaml", &[PLACES, VALUES].concat());
}

#[test]
fn an_edit_of_json_reads_back_as_asked_or_leaves_the_file_alone() {
    check("json", JSON);
}

#[test]
fn an_edit_of_toml_reads_back_as_asked_or_leaves_the_file_alone() {
    check("toml", TOML);
}

fn check(format: &str, cases: &[Case]) {
    let world = World::default();
    let clone = "{uses: git-clone, config: {repoURL: $GIT, checkout: [{branch: main, path: src}]}}";
    let mut steps = vec![clone.to_owned()];
    for (index, (file, key, value, _)) in cases.iter().enumerate() {
        world.repository.0.write(&format!("{index}.{format}"), file);
        let config =
            format!("{{path: src/{index}.{format}, updates: [{{key: {key}, value: {value}}}]}}");
        steps.push(format!("{{uses: {format}-update, continueOnError: true, config: {config}}}"));
    }
    world.repository.commit(&[]);
    steps.push("{uses: git-commit, config: {path: src, message: Done}}".into());
    steps.push("{uses: git-push, config: {path: src, targetBranch: edited}}".into());

    let project = Project::new(&world);
    let _controller = project.start();
    let status =
        project.await_success(&attempt(&project, "test", &format!("[{}]", steps.join(", "))));
    let files = world.files("edited");
    let wrong = cases.iter().enumerate().filter_map(|(index, (before, .., after))| {
        let (file, step) =
            (&files[format!("{index}.{format}")], &status["stepExecutionMetadata"][index + 1]);
        let is_right = *file == format!("100644 {after}")
            && (step["status"] == "Succeeded") == (before != after);
        (!is_right)
            .then(|| format!("{before:?} became {file}: {} {}", step["status"], step["message"]))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}
