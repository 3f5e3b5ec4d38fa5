//! Kubernetes label selectors, and the rules for names, label keys and label values.

mod selector;
mod syntax;

pub use selector::{Condition, InvalidSelector, LabelSelector, Requirement, Selector, strict};
pub use syntax::{is_label_key, is_label_value, is_subdomain};
