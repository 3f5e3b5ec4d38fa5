use go_glob::Doublestar;
use go_regexp::Regexp;
use strew_sandbox::Error;

use crate::Result;
use crate::names::clean_path;

/// A name or a directory, unless it starts with `glob:`, `regex:` or `regexp:`.
pub enum Pattern {
    Glob(Doublestar),
    Regexp(Regexp),
    Plain(String),
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Self> {
        match text.split_once(':') {
            Some(("glob", glob)) => Doublestar::parse(glob).map(Self::Glob).map_err(Error::invalid),
            Some(("regex" | "regexp", regexp)) => {
                Regexp::new(regexp).map(Self::Regexp).map_err(Error::invalid)
            }
            _ => Ok(Self::Plain(text.to_owned())),
        }
        .map_err(|error| error.context(format_args!("pattern {text:?}")))
    }

    pub fn matches_name(&self, name: &str) -> bool {
        match self {
            Self::Glob(glob) => glob.matches(name),
            Self::Regexp(regexp) => regexp.is_match(name),
            Self::Plain(own) => own == name,
        }
    }

    pub fn matches_path(&self, path: &str) -> bool {
        match self {
            Self::Plain(directory) => {
                !directory.starts_with('/')
                    && std::path::Path::new(path).starts_with(clean_path(directory))
            }
            _ => self.matches_name(path),
        }
    }
}
