//! Gathers all that a Jsonnet file may import. An import's path is always a literal, so the text
//! shows it.

use std::collections::BTreeMap;

use serde::Serialize;
use strew_sources::git::{Content, Node};

use super::source::Planning;
use crate::fetch::{parent, relative, window};
use crate::source::{Jsonnet, JsonnetVariable};
use crate::{Error, Result};

/// What the module `jsonnet` is given, but with contents yet to be read.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Bundle<C = Code> {
    files: BTreeMap<String, File<C>>,
    ext_vars: Variables,
    tlas: Variables,
}

type Variables = BTreeMap<String, Variable>;

#[derive(Serialize)]
struct File<C> {
    content: C,
    /// The file that each of its imports leads to.
    imports: BTreeMap<String, String>,
}

#[derive(Serialize)]
pub enum Code {
    /// Its content is among the inputs, and so in their digest.
    Stored(#[serde(skip)] Content),
    Inline(String),
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
enum Variable {
    Text(String),
    /// The name, among the files, of its code.
    Code(String),
}

impl Planning<'_> {
    pub(super) fn bundle(&mut self, path: &str, options: &Jsonnet) -> Result<Bundle> {
        let mut search = vec![self.folder.to_owned()];
        for library in &options.libs {
            let outside =
                || Error::invalid(format_args!("the library {library} is outside the repository"));
            search.push(relative("", library).ok_or_else(outside)?);
        }
        // The last library is tried first.
        search.reverse();

        let mut pending = Vec::from_iter(self.stored(path).map(|code| (path.to_owned(), code)));
        let ext_vars = self.variables(&options.ext_vars, "extvar", &mut pending);
        let tlas = self.variables(&options.tlas, "top-level-arg", &mut pending);
        let mut files = BTreeMap::new();
        while let Some((path, content)) = pending.pop() {
            if files.contains_key(&path) {
                continue;
            }
            let (text, mut imports) = (content.read()?, BTreeMap::new());
            for literal in imports_in(&String::from_utf8_lossy(&text)) {
                self.inputs.is_uncertain |= literal.is_none();
                let Some(literal) = literal.filter(|it| !it.starts_with('/')) else { continue };
                let folders = [parent(&path)].into_iter().chain(search.iter().map(String::as_str));
                let mut candidates = folders.filter_map(|folder| relative(folder, literal));
                if let Some((target, code)) =
                    candidates.find_map(|it| Some((it.clone(), self.stored(&it)?)))
                {
                    imports.insert(literal.to_owned(), target.clone());
                    pending.push((target, code));
                }
            }
            files.insert(path, File { content, imports });
        }
        Ok(Bundle { files, ext_vars, tlas })
    }

    fn stored(&mut self, path: &str) -> Option<Code> {
        match self.inputs.add(self.tree, path)? {
            (_, Node::File(content)) => Some(Code::Stored(content.clone())),
            _ => None,
        }
    }

    /// The code of a variable joins `files`, since it may import too.
    fn variables(
        &self,
        given: &[JsonnetVariable],
        kind: &str,
        files: &mut Vec<(String, Code)>,
    ) -> Variables {
        let last_of_each: BTreeMap<_, _> = given.iter().map(|it| (&it.name, it)).collect();
        let variables = last_of_each.into_values().map(|JsonnetVariable { name, value, code }| {
            if !code {
                return (name.clone(), Variable::Text(self.expand(value)));
            }
            let file = format!("<{kind}:{name}>");
            files.push((file.clone(), Code::Inline(self.expand(value))));
            (name.clone(), Variable::Code(file))
        });
        variables.collect()
    }
}

impl Bundle {
    /// As the module takes it: each byte of a file is the character of that number.
    pub fn to_json(&self) -> Result<String> {
        let read = |(path, file): (&String, &File<Code>)| {
            let content: String = file.content.read()?.into_iter().map(char::from).collect();
            Ok((path.clone(), File { content, imports: file.imports.clone() }))
        };
        let files = self.files.iter().map(read).collect::<Result<_>>()?;
        let bundle = Bundle { files, ext_vars: self.ext_vars.clone(), tlas: self.tlas.clone() };
        serde_json::to_string(&bundle).map_err(Error::local)
    }
}

impl Code {
    fn read(&self) -> Result<Vec<u8>> {
        match self {
            Self::Stored(content) => content.read(window()).map_err(Error::local),
            Self::Inline(text) => Ok(text.clone().into_bytes()),
        }
    }
}

/// The path of whatever looks like an import. None stands for one that only a parser could read.
fn imports_in(text: &str) -> impl Iterator<Item = Option<&str>> {
    text.match_indices("import").filter_map(|(start, word)| {
        let rest = &text[start + word.len()..];
        let rest = ["str", "bin"].iter().find_map(|it| rest.strip_prefix(it)).unwrap_or(rest);
        let rest = rest.trim_start().trim_start_matches('@');
        match rest.chars().next()? {
            quote @ ('"' | '\'') => {
                let (path, after) = rest[1..].split_once(quote)?;
                Some((!path.contains('\\') && !after.starts_with(quote)).then_some(path))
            }
            '/' | '#' => Some(None),
            _ => None,
        }
    })
}
