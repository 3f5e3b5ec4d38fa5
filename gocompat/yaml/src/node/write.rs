use std::fmt::{self, Display};

use super::{Body, Node};

/// The whole document, with two spaces to a level and lists level with their keys.
impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut lines = if self.is_block() { self.block() } else { self.after("") };
        lines.extend(self.comments.below.iter().cloned());
        lines.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

impl Node {
    fn is_block(&self) -> bool {
        match &self.body {
            Body::List(items) => !self.is_flow && !items.is_empty(),
            Body::Map(entries) => !self.is_flow && !entries.is_empty(),
            _ => false,
        }
    }

    fn block(&self) -> Vec<String> {
        let with_comments = |holder: &Self, lines: Vec<String>| {
            [holder.comments.above.clone(), lines, holder.comments.below.clone()].concat()
        };
        match &self.body {
            Body::List(items) => {
                items.iter().flat_map(|item| with_comments(item, item.as_item())).collect()
            }
            Body::Map(entries) => entries
                .iter()
                .flat_map(|(key, value)| with_comments(key, value.under(key)))
                .collect(),
            _ => Vec::new(),
        }
    }

    fn as_item(&self) -> Vec<String> {
        if !self.is_block() {
            return self.after("-");
        }
        let mut lines = indented(self.block());
        match self.properties.as_str() {
            "" => lines[0].replace_range(..1, "-"),
            properties => lines.insert(0, format!("- {properties}")),
        }
        lines
    }

    fn under(&self, key: &Self) -> Vec<String> {
        let lead = format!("{}:", key.flow());
        let comment = key.comments.beside.as_deref().unwrap_or_default();
        match self.body {
            Body::Empty => vec![words([&lead, &self.properties, comment])],
            _ if !self.is_block() => self.after(&lead),
            Body::List(_) => {
                [vec![words([&lead, &self.properties, comment])], self.block()].concat()
            }
            _ => [vec![words([&lead, &self.properties, comment])], indented(self.block())].concat(),
        }
    }

    /// A node that starts on the line of its key or dash.
    fn after(&self, lead: &str) -> Vec<String> {
        let written = match &self.body {
            Body::Scalar { written, .. } => words([&self.properties, written]),
            _ => self.flow(),
        };
        let mut lines = written.split('\n');
        let first = words([
            lead,
            lines.next().unwrap_or_default(),
            self.comments.beside.as_deref().unwrap_or_default(),
        ]);
        [vec![first], indented(lines.map(String::from).collect())].concat()
    }

    fn flow(&self) -> String {
        let member = |node: &Self| match node.text() {
            Some(text)
                if node.written() == text && text.contains([',', '[', ']', '{', '}', ':', '?']) =>
            {
                format!("'{}'", text.replace('\'', "''"))
            }
            _ => node.flow(),
        };
        let content = match &self.body {
            Body::Empty => String::new(),
            Body::Scalar { text, written } if written.contains('\n') => go_strconv::quote(text),
            Body::Scalar { written, .. } => written.clone(),
            Body::Alias(name) => format!("*{name}"),
            Body::List(items) => {
                format!("[{}]", items.iter().map(member).collect::<Vec<_>>().join(", "))
            }
            Body::Map(entries) => {
                let entries = entries
                    .iter()
                    .map(|(key, value)| format!("{}: {}", member(key), member(value)));
                format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
        };
        words([&self.properties, &content])
    }
}

fn words<const N: usize>(all: [&str; N]) -> String {
    all.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn indented(lines: Vec<String>) -> Vec<String> {
    lines.into_iter().map(|line| if line.is_empty() { line } else { format!("  {line}") }).collect()
}
