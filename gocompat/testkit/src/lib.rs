//! Checks a library against the real Go one, through the program in `gocompat/oracle`.
//!
//! A crate under test supplies one function from a request to an [`Answer`]. Its tests pass that
//! to [`check_cases`], which needs no Go, and an example passes it to [`compare_with_go`] with a
//! generator of requests.

mod cases;
mod compare;
mod oracle;
#[cfg(feature = "template")]
pub mod template;

pub use cases::{check_cases, read_requests};
pub use compare::{Pick, compare_with_go};
pub use fastrand::Rng;
pub use oracle::Oracle;
pub use serde_json::{Value as Json, json};

/// An output, or the text of an error.
pub type Answer = Result<Json, String>;

/// A Go string as the oracle's `text` sends it: itself if it is UTF-8, else `{"hex": "..."}`.
pub fn text(bytes: &[u8]) -> Json {
    str::from_utf8(bytes).map_or_else(|_| json!({"hex": hex(bytes)}), Json::from)
}

/// Bytes in hexadecimal.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The inverse of [`hex`].
pub fn from_hex(digits: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).expect("hexadecimal digits");
    (0..digits.len()).step_by(2).map(byte).collect()
}

/// Takes the answer out of a committed case or a reply.
fn take_answer(object: &mut Json) -> Option<Answer> {
    let object = object.as_object_mut()?;
    match object.remove("error") {
        Some(error) => Some(Err(error.as_str()?.into())),
        None => object.remove("output").map(Ok),
    }
}

fn difference(request: &Json, expected: &Answer, actual: &Answer) -> String {
    let show = |answer: &Answer| match answer {
        Ok(output) => output.to_string(),
        Err(error) => format!("error {error}"),
    };
    format!("{request}\n    Go: {}\n  ours: {}\n", show(expected), show(actual))
}
