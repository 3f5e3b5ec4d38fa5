//! A file of the input, and places in it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

/// The first line of what `strew snapshot` prints.
pub const SNAPSHOT_HEADER: &str = "# A snapshot by strew.";

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
    pub origin: Origin,
    /// Its real path. For a copy from an earlier revision, that of the file that it stands for.
    pub path: Option<PathBuf>,
    excerpts: OnceLock<Excerpts>,
}

/// What diagnostics need of a file. It is worked out for the first, since there may be thousands.
pub(super) struct Excerpts {
    pub lines: Vec<String>,
    pub is_json: bool,
    pub is_for_strew: bool,
    pub mentions_argo: bool,
    pub mentions_api_version: bool,
    mentions_secret: bool,
    /// By a document's line, and a pointer into it.
    positions: Mutex<HashMap<(usize, String), go_yaml::Position>>,
}

/// How a file came to be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// It lies in a directory that the user named, or an Application renders it.
    Found,
    Named,
    /// The user named it, and a directory too. It may be a snapshot that has no header.
    BesideDirectory,
    Snapshot,
}

/// What keeps a whole file from being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Obstacle {
    GitCrypt,
    LfsPointer,
    MixedEncodings,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::GitCrypt => "git-crypt has encrypted it; run `git-crypt unlock`",
            Self::LfsPointer => "it is a pointer of Git LFS; run `git lfs pull`",
            Self::MixedEncodings => {
                "it holds UTF-16 that no byte order mark announces, or both UTF-8 and UTF-16, as \
                 after `>>` in PowerShell; save all of it as UTF-8"
            }
        })
    }
}

/// Where an object is written.
#[derive(Clone)]
pub struct Location {
    pub file: Arc<File>,
    /// The line on which its document starts.
    pub line: usize,
    /// Where it is in the document, if that is a `List`.
    pub pointer: String,
    /// Whether its text must be kept out of messages.
    pub secret: bool,
}

impl File {
    pub fn new(name: String, bytes: Vec<u8>, origin: Origin) -> Self {
        let mut file = Self {
            name,
            bytes: with_line_feeds(bytes),
            origin,
            path: None,
            excerpts: OnceLock::new(),
        };
        if file.text().starts_with(SNAPSHOT_HEADER) {
            file.origin = Origin::Snapshot;
        }
        file
    }

    pub fn at(self, path: Option<PathBuf>) -> Self {
        Self { path, ..self }
    }

    /// Whether any other file's definition of an object wins over this one's.
    pub fn yields(&self) -> bool {
        matches!(self.origin, Origin::BesideDirectory | Origin::Snapshot)
    }

    /// Whether the user meant it to be read, so that any fault in it matters.
    pub fn is_meant(&self) -> bool {
        self.origin != Origin::Found
    }

    /// Why its text is not what its author wrote, if it is not.
    pub(super) fn obstacle(&self) -> Option<Obstacle> {
        let has = |text: &[u8]| self.bytes.windows(text.len()).any(|window| window == text);
        match encoding_rs::Encoding::for_bom(&self.bytes) {
            _ if self.bytes.starts_with(b"\0GITCRYPT") => Some(Obstacle::GitCrypt),
            _ if self.bytes.starts_with(b"version https://git-lfs.") => Some(Obstacle::LfsPointer),
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => {
                has(b"apiVersion").then_some(Obstacle::MixedEncodings)
            }
            _ => (self.bytes.contains(&0) && has(b"k\0i\0n\0d\0"))
                .then_some(Obstacle::MixedEncodings),
        }
    }

    /// Counted from 1.
    pub fn line(&self, number: usize) -> Option<String> {
        self.excerpts().lines.get(number.checked_sub(1)?).cloned()
    }

    pub(super) fn excerpts(&self) -> &Excerpts {
        self.excerpts.get_or_init(|| {
            let text = self.text();
            Excerpts {
                lines: text.lines().map(str::to_owned).collect(),
                is_json: text.trim_start().starts_with(['{', '['])
                    && !text.trim_start().starts_with("{{"),
                is_for_strew: super::manifest::is_for_strew(self),
                mentions_argo: text.contains("argoproj.io"),
                mentions_api_version: text.contains("\"apiVersion\""),
                mentions_secret: mentions_secret(&text),
                positions: Mutex::default(),
            }
        })
    }

    pub(super) fn text(&self) -> Cow<'_, str> {
        encoding_rs::UTF_8.decode(&self.bytes).0
    }
}

impl Excerpts {
    /// The indexes of the lines from the separator at or before a line to the one after it.
    fn document_around(&self, line: usize) -> std::ops::Range<usize> {
        let (before, after) = self.lines.split_at(line.min(self.lines.len()));
        let is_separator = |line: &String| {
            line.strip_prefix("---")
                .is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
        };
        let end = before.len() + after.iter().position(is_separator).unwrap_or(after.len());
        before.iter().rposition(is_separator).unwrap_or(0)..end
    }
}

impl Location {
    /// The place of an item of the list that is here.
    pub(super) fn within(&self, steps: &str) -> Self {
        Self { pointer: format!("{}{steps}", self.pointer), ..self.clone() }
    }

    /// A line of the object's file, unless it may hold a part of a Secret.
    pub fn quotable_line(&self, number: usize) -> Option<String> {
        let (line, file) = (self.file.line(number)?, self.file.excerpts());
        // Only the items of a List and the values of a JSON stream can share a line. Then a brace
        // closes on it before another opens, and is no template's.
        let may_share = !self.pointer.is_empty() || file.is_json;
        let is_shared =
            line.replace("{{", "").split_once('}').is_some_and(|(_, rest)| rest.contains('{'));
        let is_secret = self.secret || (may_share && is_shared && file.mentions_secret);
        (!is_secret).then_some(line)
    }

    /// Where a part of the object is, or failing that, where the object starts.
    pub fn position(&self, pointer: &str) -> go_yaml::Position {
        let (file, pointer) = (self.file.excerpts(), format!("{}{pointer}", self.pointer));
        *file.positions.lock().entry((self.line, pointer)).or_insert_with_key(|(line, pointer)| {
            let document = file.document_around(*line);
            let (skipped, text) = (document.start, file.lines[document].join("\n"));
            match go_yaml::locate(text.as_bytes(), line - skipped, pointer) {
                Some(found) => go_yaml::Position { line: found.line + skipped, ..found },
                None => go_yaml::Position { line: *line, column: 1 },
            }
        })
    }
}

pub(super) fn mentions_secret(text: &str) -> bool {
    text.as_bytes().windows("secret".len()).any(|word| word.eq_ignore_ascii_case(b"secret"))
}

/// YAML takes a lone carriage return for a line's end, but documents are split at line feeds, so
/// all but the first would be lost.
fn with_line_feeds(bytes: Vec<u8>) -> Vec<u8> {
    match std::str::from_utf8(&bytes) {
        Ok(text) if text.contains("\r---") => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        _ => bytes,
    }
}
