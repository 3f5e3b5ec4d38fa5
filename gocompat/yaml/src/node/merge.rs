//! kyaml's `merge2`, for documents that have no schema.

use super::{Body, Node};

impl Node {
    /// Maps are merged key by key, a null removes its key, and anything else replaces what was
    /// there. The error is the path at which the two differ in kind.
    pub fn merge(&mut self, patch: &Self) -> Result<(), String> {
        if self.is_null() {
            *self = patch.clone();
            self.drop_nulls();
            return Ok(());
        }
        match (&mut self.body, &patch.body) {
            (Body::Map(entries), Body::Map(changes)) => {
                if entries.is_empty() {
                    self.is_flow = patch.is_flow;
                }
                merge_entries(entries, changes)?;
            }
            (Body::List(items), Body::List(others)) => {
                if items.is_empty() {
                    self.is_flow = patch.is_flow;
                }
                items.clone_from(others);
            }
            // The new value is written in the old one's quotes.
            (Body::Scalar { written: old, .. }, Body::Scalar { text, written }) => {
                let written = match (old.chars().next(), written.starts_with(['"', '\''])) {
                    _ if text.contains('\n') => written.clone(),
                    (Some('"'), _) => go_strconv::quote(text),
                    (Some('\''), _) => format!("'{}'", text.replace('\'', "''")),
                    (_, true) => Self::string(text).written().to_owned(),
                    (_, false) => written.clone(),
                };
                self.body = Body::Scalar { text: text.clone(), written };
                self.comments.beside.clone_from(&patch.comments.beside);
            }
            _ => return Err(String::new()),
        }
        Ok(())
    }

    fn is_null(&self) -> bool {
        self.text().is_some() && matches!(self.written(), "" | "~" | "null" | "Null" | "NULL")
    }

    fn drop_nulls(&mut self) {
        if let Body::Map(entries) = &mut self.body {
            entries.retain(|(_, value)| !value.is_null());
            entries.iter_mut().for_each(|(_, value)| value.drop_nulls());
        }
    }
}

/// New keys come last, sorted. A key that has no value at all is lost.
fn merge_entries(entries: &mut Vec<(Node, Node)>, changes: &[(Node, Node)]) -> Result<(), String> {
    let mut changes: Vec<_> = changes.iter().collect();
    changes.sort_by_key(|(key, _)| key.text());
    for (key, change) in changes {
        let place =
            entries.iter().position(|(own, _)| own.text() == key.text()).unwrap_or_else(|| {
                entries.push((key.clone(), Node::default()));
                entries.len() - 1
            });
        match change.is_null() {
            true => entries[place].1 = Node::default(),
            false => entries[place]
                .1
                .merge(change)
                .map_err(|path| format!(".{}{path}", key.text().unwrap_or_default()))?,
        }
    }
    entries.retain(|(_, value)| !matches!(value.body, Body::Empty));
    Ok(())
}
