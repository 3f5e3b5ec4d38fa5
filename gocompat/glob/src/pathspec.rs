//! The files that `git ls-files -- PATTERN` lists, from the repository's root.

use crate::clean::clean;
use crate::wildmatch::Wildmatch;

/// The longest pathspec, in bytes: as long as a path may be on Linux.
pub const MAX_PATHSPEC_BYTES: usize = 4096;

/// One git pathspec. Unless its magic says `glob`, `*` crosses `/`.
#[derive(Clone, Debug)]
pub struct Pathspec {
    path: String,
    magic: Magic,
    /// Where the first wildcard stands in `path`, and the pattern from there on.
    wildcards: Option<(usize, Wildmatch)>,
}

/// A pathspec that git refuses, in git's words, or one that paths alone cannot answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadPathspec {
    #[error(
        "empty string is not a valid pathspec. please use . instead if you meant to match all paths"
    )]
    Empty,
    #[error("'{0}' is outside repository")]
    OutsideRepository(String),
    #[error("Invalid pathspec magic '{magic}' in '{pathspec}'")]
    InvalidMagic { magic: String, pathspec: String },
    #[error("Unimplemented pathspec magic '{magic}' in '{pathspec}'")]
    UnimplementedMagic { magic: char, pathspec: String },
    #[error("Missing ')' at the end of pathspec magic in '{0}'")]
    UnclosedMagic(String),
    #[error("{0}: 'literal' and 'glob' are incompatible")]
    LiteralGlob(String),
    #[error("pathspec magic '{0}' is not supported: select the files by path")]
    UnsupportedMagic(String),
    #[error("pathspec is longer than {MAX_PATHSPEC_BYTES} bytes")]
    TooLong,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Magic {
    top: bool,
    literal: bool,
    exclude: bool,
    pub glob: bool,
    pub icase: bool,
}

impl Pathspec {
    pub fn parse(pathspec: &str) -> Result<Self, BadPathspec> {
        let (magic, path) = match pathspec.as_bytes() {
            [] => return Err(BadPathspec::Empty),
            _ if pathspec.len() > MAX_PATHSPEC_BYTES => return Err(BadPathspec::TooLong),
            [b':', b'(', ..] => long_magic(pathspec)?,
            [b':', ..] => short_magic(pathspec)?,
            _ => (Magic::default(), pathspec),
        };
        if magic.literal && magic.glob {
            return Err(BadPathspec::LiteralGlob(pathspec.into()));
        }
        // git leaves a path from the top as it is.
        let path = if magic.top { path.into() } else { normalize(path)? };
        let first_wildcard = path.find(['*', '?', '[', '\\']).filter(|_| !magic.literal);
        let wildcards =
            first_wildcard.and_then(|at| Some((at, Wildmatch::parse(&path[at..], magic)?)));
        Ok(Self { path, magic, wildcards })
    }

    /// Whether git lists the file at `path`.
    pub fn matches(&self, path: &str) -> bool {
        let path = path.as_bytes();
        // Wildcards or not, the text may name the file itself or a directory above it.
        let is_named = self.strip(self.path.len(), path).is_some_and(|rest| {
            matches!(rest, [] | [b'/', ..]) || matches!(self.path.as_bytes(), [] | [.., b'/'])
        });
        let is_matched = |(at, pattern): &(usize, Wildmatch)| {
            self.strip(*at, path).is_some_and(|rest| pattern.matches(rest))
        };
        (is_named || self.wildcards.as_ref().is_some_and(is_matched)) != self.magic.exclude
    }

    /// What follows in `path`, if it starts with our first `length` bytes.
    fn strip<'a>(&self, length: usize, path: &'a [u8]) -> Option<&'a [u8]> {
        let (ours, (theirs, rest)) =
            (&self.path.as_bytes()[..length], path.split_at_checked(length)?);
        (ours == theirs || self.magic.icase && ours.eq_ignore_ascii_case(theirs)).then_some(rest)
    }
}

fn normalize(path: &str) -> Result<String, BadPathspec> {
    let cleaned = clean(path).filter(|_| !path.starts_with('/'));
    let cleaned = cleaned.ok_or_else(|| BadPathspec::OutsideRepository(path.into()))?;
    let is_directory = matches!(path.rsplit('/').next(), Some("" | "." | ".."));
    Ok(if is_directory && !cleaned.is_empty() { cleaned + "/" } else { cleaned })
}

/// Reads `:(word,word)path`.
fn long_magic(pathspec: &str) -> Result<(Magic, &str), BadPathspec> {
    let (words, path) = match pathspec[2..].split_once(')') {
        Some((words, path)) => (words, Some(path)),
        None => (&pathspec[2..], None),
    };
    let mut magic = Magic::default();
    for word in words.split(',') {
        match word {
            "" | "attr" => {}
            "top" => magic.top = true,
            "literal" => magic.literal = true,
            "exclude" => magic.exclude = true,
            "glob" => magic.glob = true,
            "icase" => magic.icase = true,
            _ if word.starts_with("attr:") || word.starts_with("prefix:") => {
                return Err(BadPathspec::UnsupportedMagic(word.into()));
            }
            _ => {
                return Err(BadPathspec::InvalidMagic {
                    magic: word.into(),
                    pathspec: pathspec.into(),
                });
            }
        }
    }
    Ok((magic, path.ok_or_else(|| BadPathspec::UnclosedMagic(pathspec.into()))?))
}

/// Reads `:!/:path`.
fn short_magic(pathspec: &str) -> Result<(Magic, &str), BadPathspec> {
    let path = pathspec[1..].trim_start_matches(['/', '!', '^']);
    let signs = &pathspec[..pathspec.len() - path.len()];
    if let Some(magic) = path.chars().next().filter(|&sign| "\"#%&',-;<=>@_`~".contains(sign)) {
        return Err(BadPathspec::UnimplementedMagic { magic, pathspec: pathspec.into() });
    }
    let magic =
        Magic { top: signs.contains('/'), exclude: signs.contains(['!', '^']), ..Magic::default() };
    Ok((magic, path.strip_prefix(':').unwrap_or(path)))
}
