//! The pause, which stops every write for a parent.
//!
//! It is looked up just before each request, by the scope that all of a reconcile's writes share.

use crate::Object;

/// On a parent: if `true`, nothing is written for it.
pub const PAUSE_ANNOTATION: &str = "strew.dev/paused";

pub fn is_paused(parent: &Object) -> bool {
    parent.annotation(PAUSE_ANNOTATION).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}
