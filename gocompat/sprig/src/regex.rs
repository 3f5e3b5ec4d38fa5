//! Regular expressions.

use go_template::Function;

pub fn function(_name: &str) -> Option<Function> {
    None
}
