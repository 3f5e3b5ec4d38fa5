//! Errors for people: each names its file and object, and shows the line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use go_yaml::Position;
use strew_sources::git::redact;

use crate::escape;
use crate::input::Location;

#[derive(Clone)]
pub struct Diagnostic {
    message: String,
    spots: Vec<Spot>,
    help: Vec<String>,
}

#[derive(Clone)]
struct Spot {
    file: String,
    path: Option<PathBuf>,
    position: Position,
    /// None if it must not be shown.
    line: Option<String>,
}

impl Diagnostic {
    pub fn new(message: String) -> Self {
        Self { message: escape::lines(&message).into_owned(), spots: Vec::new(), help: Vec::new() }
    }

    /// Points at a part of a document, and perhaps at a place within that part's text.
    pub fn at(
        self,
        place: &Location,
        pointer: &str,
        within: Option<strew_sandbox::Position>,
    ) -> Self {
        let position = place.position(pointer);
        let position = within.map_or(position, |within| inside(place, position, within));
        self.at_position(place, position)
    }

    pub fn at_position(mut self, place: &Location, position: Position) -> Self {
        let line = place.quotable_line(position.line);
        // Some people write a token into a repository's URL.
        let line = line.map(|line| line.split(' ').map(redact).collect::<Vec<_>>().join(" "));
        self.spots.push(Spot {
            file: escape::line(&place.file.name),
            path: place.file.path.clone(),
            position,
            line,
        });
        self
    }

    pub fn help(mut self, advice: impl Into<String>) -> Self {
        self.help.push(escape::lines(&advice.into()).into_owned());
        self
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    /// The name of each file that it is about, by its real path.
    pub fn files(&self) -> BTreeMap<&Path, &str> {
        self.spots.iter().filter_map(|it| Some((it.path.as_deref()?, &*it.file))).collect()
    }

    pub fn advice(&self) -> Option<&str> {
        self.help.first().map(String::as_str)
    }

    pub fn print(&self) {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        for Spot { file, position, line, .. } in &self.spots {
            group = match line {
                Some(line) => {
                    let start = line.char_indices().nth(position.column.saturating_sub(1));
                    let start = escape::lines(&line[..start.map_or(0, |(offset, _)| offset)]).len();
                    let line = escape::lines(line);
                    let fault = AnnotationKind::Primary.span(start..line.len());
                    group.element(
                        Snippet::source(line)
                            .path(file)
                            .line_start(position.line)
                            .annotation(fault),
                    )
                }
                None => group
                    .element(Origin::path(file).line(position.line).char_column(position.column)),
            };
        }
        print(group.elements(self.help.iter().map(|advice| Level::HELP.message(advice))));
    }
}

pub fn remark(is_warning: bool, text: &str) {
    print(Group::with_title(
        if is_warning { Level::WARNING } else { Level::NOTE }.primary_title(escape::lines(text)),
    ));
}

fn print(group: Group) {
    crate::progress::above(|| anstream::eprintln!("{}", Renderer::styled().render(&[group])));
}

/// Only a literal block's lines are the file's own, so in any other string the start has to do.
fn inside(place: &Location, start: Position, within: strew_sandbox::Position) -> Position {
    let line = |number| place.file.line(number).unwrap_or_default();
    if line(start.line).chars().nth(start.column.saturating_sub(1)) != Some('|') {
        return start;
    }
    let first = line(start.line + 1);
    let indent = first.len() - first.trim_start().len();
    Position { line: start.line + within.line as usize, column: indent + within.column as usize }
}
