//! Random trees of files, and patterns that nearly match them.

use go_testkit::{Json, Pick, Rng, json};

const PATTERNS_PER_CASE: usize = 25;

const NAMES: &[&str] =
    &["a", "a", "b", "b", "ab", "A", "1", ".", "-", "é", "€", "*", "[", "]", "!", " "];

const WILDCARDS: &[&str] = &[
    "*",
    "*",
    "*",
    "**",
    "**",
    "***",
    "?",
    "??",
    "[ab]",
    "[!a]",
    "[^a]",
    "[a-c]",
    "[b-a]",
    "[A-Z]",
    "[a-]",
    "[]a]",
    "[é-€]",
    "[\\]]",
    "[+-\\a]",
    "[[:alpha:]]",
    "[![:upper:][:digit:]]",
    "[[:x:]]",
    "\\*",
    "\\[",
];

const STRAYS: &[&str] = &[
    "[", "]", "\\", "-", "^", "/", "/", "//", "./", "/.", "/../", "**/", "/**", "\\/", "[/]",
    "\\a", "{", "}", ",",
];

const MAGIC: &[&str] = &[
    ":(glob)",
    ":(glob)",
    ":(glob)",
    ":(icase)",
    ":(literal)",
    ":(top)",
    ":(exclude)",
    ":(icase,glob,)",
    ":!",
    ":^",
    ":/",
    ":/!:",
    ":",
    "::",
    ":()",
    ":(literal,glob)",
    ":(x)",
    ":(top",
    ":#",
];

pub fn case(rng: &mut Rng) -> Json {
    let op = rng.pick(&["glob.path", "glob.doublestar", "glob.pathspec"]);
    let files = files(rng);
    let patterns = std::iter::repeat_with(|| {
        let file = &files[rng.usize(..files.len())];
        let pattern = disguise(rng, file);
        match op {
            "glob.doublestar" if rng.bool() || splits_a_class(&pattern) => with_braces(rng, file),
            "glob.pathspec" => {
                let magic = if rng.bool() { rng.pick(MAGIC) } else { "" };
                // git's complaint about an absolute path depends on the machine's directories.
                magic.to_owned() + pattern.trim_start_matches('/')
            }
            _ => pattern,
        }
    });
    let patterns: Vec<_> = patterns.take(PATTERNS_PER_CASE).collect();
    json!({"op": op, "files": files, "patterns": patterns})
}

pub fn files(rng: &mut Rng) -> Vec<String> {
    let name = |rng: &mut Rng| {
        rng.pick(&["a", "a", "b", "B", ".a"]).to_owned() + &rng.concatenation(NAMES, 1)
    };
    let mut files: Vec<String> = Vec::new();
    for _ in 0..12 {
        let path = (0..rng.u8(1..5)).map(|_| name(rng)).collect::<Vec<_>>().join("/");
        let is_within =
            |inner: &str, outer: &str| format!("{inner}/").starts_with(&format!("{outer}/"));
        if !files.iter().any(|file| is_within(file, &path) || is_within(&path, file)) {
            files.push(path);
        }
    }
    files
}

/// Replaces some stretches of `path` with wildcards, and now and then with nonsense.
fn disguise(rng: &mut Rng, mut path: &str) -> String {
    let mut pattern = String::new();
    while !path.is_empty() {
        let stretch;
        (stretch, path) = path.split_at(path.ceil_char_boundary(rng.pick(&[0, 1, 1, 1, 2, 4])));
        pattern += match rng.u8(..24) {
            0..5 => rng.pick(WILDCARDS),
            5 => rng.pick(STRAYS),
            _ => stretch,
        };
    }
    pattern
}

/// Puts braces into the names of `path`.
fn with_braces(rng: &mut Rng, path: &str) -> String {
    let names = path.split('/').enumerate().map(|(depth, name)| match rng.u8(..8) {
        0 => rng.pick(&["*", "**", "{**,a}", "{a/b,b/a}", "{,a/}b"]).to_owned(),
        // Further down, Go mixes up the matches of two groups in one name, in exponential time.
        1 if depth == 0 => rng.pick(&["{a,b}*{a,b}", "{.,a}", "{a/,b}"]).to_owned(),
        1..5 => alternatives(rng, name, depth == 0),
        _ => name.replace('[', "\\["),
    });
    names.collect::<Vec<_>>().join("/")
}

fn alternatives(rng: &mut Rng, name: &str, may_nest: bool) -> String {
    let (head, tail) = name.split_at(name.floor_char_boundary(rng.usize(..=name.len())));
    let own = if may_nest && rng.one_in(3) {
        alternatives(rng, tail, true)
    } else {
        tail.replace('[', "\\[")
    };
    let mut choices = [own.as_str(), rng.pick(&["", "a", "*", "?", "[ab]", "\\*"])];
    rng.shuffle(&mut choices);
    format!("{}{{{}}}", head.replace('[', "?"), choices.join(","))
}

/// Whether a class runs across a slash, which doublestar refuses or not by what files there are.
fn splits_a_class(pattern: &str) -> bool {
    let pattern = pattern.replace("\\]", "");
    let directories = pattern.rsplit_once('/').map_or("", |(directories, _)| directories);
    directories.split('/').any(|name| name.rfind('[') > name.rfind(']'))
}
