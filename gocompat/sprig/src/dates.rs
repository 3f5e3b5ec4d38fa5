//! Dates and durations.

use std::rc::Rc;

use go_template::Function;

use crate::Host;

pub fn function(_name: &str, _host: &Rc<dyn Host>) -> Option<Function> {
    None
}
