use go_regexp::Regexp;
use serde::Deserialize;

/// A filter's regular expression, which may match anywhere.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(Regexp);

impl TryFrom<String> for Pattern {
    type Error = go_regexp::Error;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        Regexp::new(pattern).map(Self)
    }
}

impl Pattern {
    /// Whether one of the texts matches. Where there is no pattern, anything passes.
    pub fn admits<'a>(pattern: &Option<Self>, texts: impl IntoIterator<Item = &'a String>) -> bool {
        pattern.as_ref().is_none_or(|Self(own)| texts.into_iter().any(|text| own.is_match(text)))
    }
}
