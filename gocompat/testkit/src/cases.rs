use std::path::Path;
use std::{env, fs};

use crate::{Answer, Json, Oracle, difference, take_answer};

const SHOWN_DIFFERENCES: usize = 20;

/// Checks `run` against a file of JSON lines, each a request with Go's `output` or `error`.
///
/// With `RECORD=1` in the environment, the answers are first written afresh by the oracle, so a
/// new case needs only its request.
///
/// # Panics
///
/// If any answer differs or is missing, or the file is empty.
pub fn check_cases(path: impl AsRef<Path>, run: impl Fn(&Json) -> Answer) {
    let path = path.as_ref();
    if env::var_os("RECORD").is_some() {
        record(path);
    }
    let cases = read(path);
    assert!(!cases.is_empty(), "{} has no cases", path.display());
    let differs = |(request, expected): &(Json, Option<Answer>)| {
        let Some(expected) = expected else { panic!("{request} has no answer; set RECORD=1") };
        let actual = run(request);
        (actual != *expected).then(|| difference(request, expected, &actual))
    };
    let differences: Vec<_> = cases.iter().filter_map(differs).collect();
    assert!(
        differences.is_empty(),
        "{} of {} cases in {} differ from Go:\n{}",
        differences.len(),
        cases.len(),
        path.display(),
        differences[..differences.len().min(SHOWN_DIFFERENCES)].concat(),
    );
}

/// The requests in a file of cases.
pub fn read_requests(path: impl AsRef<Path>) -> Vec<Json> {
    read(path.as_ref()).into_iter().map(|(request, _)| request).collect()
}

fn read(path: &Path) -> Vec<(Json, Option<Answer>)> {
    let lines = fs::read_to_string(path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    let case = |line| {
        let mut request = serde_json::from_str(line).unwrap_or_else(|e| panic!("{line}: {e}"));
        let answer = take_answer(&mut request);
        (request, answer)
    };
    lines.lines().map(case).collect()
}

fn record(path: &Path) {
    let mut oracle = Oracle::start();
    let mut lines = String::new();
    for request in read_requests(path) {
        let (key, answer) = match oracle.ask(&request) {
            Ok(output) => ("output", output),
            Err(error) => ("error", error.into()),
        };
        // The answer goes last, where a reader looks for it.
        let mut line = request.to_string();
        line.pop();
        lines += &format!("{line},\"{key}\":{answer}}}\n");
    }
    fs::write(path, lines).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
}
