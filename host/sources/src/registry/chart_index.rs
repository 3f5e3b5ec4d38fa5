//! Reads the versions and URLs out of a repository's `index.yaml`.
//!
//! An index can be tens of megabytes, nearly all of it descriptions, so it is read as a stream of
//! events and no tree is built.

use std::collections::BTreeMap;

use saphyr_parser::{Event, Parser, StrInput};
use serde::Deserialize;

/// Each chart's releases.
pub(super) type Index = BTreeMap<String, Vec<ChartRelease>>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChartRelease {
    pub version: String,
    /// Where its archive is. It may be relative to the repository.
    pub url: Box<str>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Encoding(#[from] std::str::Utf8Error),
    #[error(transparent)]
    Yaml(#[from] saphyr_parser::ScanError),
    #[error("line {} is not what JSON for an index has there", .0.line())]
    Json(#[from] serde_json::Error),
    #[error("it has no entries")]
    NoEntries,
    #[error("a version or URL lies behind a YAML alias")]
    Alias,
}

#[derive(Deserialize)]
struct JsonIndex {
    entries: Option<BTreeMap<String, Option<Vec<Option<JsonRelease>>>>>,
}

#[derive(Deserialize)]
struct JsonRelease {
    version: Option<String>,
    urls: Option<Vec<String>>,
}

/// `helm repo index --json` writes JSON under the same name.
pub(super) fn parse(bytes: &[u8]) -> Result<Index, Error> {
    let text = str::from_utf8(bytes)?.trim_start_matches('\u{feff}');
    let mut index = if text.starts_with('{') { from_json(text) } else { from_yaml(text) }?;
    index.values_mut().for_each(|releases| releases.retain(|it| !it.version.is_empty()));
    Ok(index)
}

fn from_json(text: &str) -> Result<Index, Error> {
    let release = |JsonRelease { version, urls }| ChartRelease {
        version: version.unwrap_or_default(),
        url: urls.into_iter().flatten().next().unwrap_or_default().into(),
    };
    let charts = serde_json::from_str::<JsonIndex>(text)?.entries.ok_or(Error::NoEntries)?;
    let releases = |all: Option<Vec<_>>| all.into_iter().flatten().flatten().map(release).collect();
    Ok(charts.into_iter().map(|(name, all)| (name, releases(all))).collect())
}

fn from_yaml(text: &str) -> Result<Index, Error> {
    let (mut events, mut index) = (Events(Parser::new_from_str(text)), None);
    let mut root = events.next()?;
    while matches!(root, Event::StreamStart | Event::DocumentStart(_)) {
        root = events.next()?;
    }
    events.each_entry(root, |events, key, value| match key {
        "entries" => {
            let index = index.insert(Index::new());
            events.each_entry(value, |events, chart, releases| {
                let all = index.entry(chart.into()).or_default();
                events.each_item(releases, |events, it| events.release(it).map(|it| all.push(it)))
            })
        }
        _ => events.skip(value),
    })?;
    index.ok_or(Error::NoEntries)
}

/// Each method that takes a node's first event reads to the end of that node.
struct Events<'a>(Parser<'a, StrInput<'a>>);

impl<'a> Events<'a> {
    fn release(&mut self, start: Event<'a>) -> Result<ChartRelease, Error> {
        let (mut version, mut urls) = (String::new(), Vec::new());
        self.each_entry(start, |events, key, value| match key {
            "version" => events.text(value).map(|text| version = text),
            "urls" => events.each_item(value, |events, it| events.text(it).map(|it| urls.push(it))),
            "<<" => Err(Error::Alias),
            _ => events.skip(value),
        })?;
        Ok(ChartRelease { version, url: urls.into_iter().next().unwrap_or_default().into() })
    }

    fn each_entry(
        &mut self,
        start: Event<'a>,
        mut read: impl FnMut(&mut Self, &str, Event<'a>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if !matches!(start, Event::MappingStart(..)) {
            return self.text(start).map(drop);
        }
        while let Some(key) = self.next_within()? {
            let (key, value) = (self.text(key)?, self.next()?);
            read(self, &key, value)?;
        }
        Ok(())
    }

    fn each_item(
        &mut self,
        start: Event<'a>,
        mut read: impl FnMut(&mut Self, Event<'a>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if !matches!(start, Event::SequenceStart(..)) {
            return self.text(start).map(drop);
        }
        while let Some(item) = self.next_within()? {
            read(self, item)?;
        }
        Ok(())
    }

    /// Empty unless the node is a scalar.
    fn text(&mut self, start: Event<'a>) -> Result<String, Error> {
        match start {
            Event::Scalar(text, ..) => Ok(text.into()),
            Event::Alias(_) => Err(Error::Alias),
            other => self.skip(other).map(|()| String::new()),
        }
    }

    fn skip(&mut self, start: Event<'a>) -> Result<(), Error> {
        let opens = |it: &Event| matches!(it, Event::MappingStart(..) | Event::SequenceStart(..));
        let mut depth = usize::from(opens(&start));
        while depth > 0 {
            match self.next_within()? {
                Some(event) => depth += usize::from(opens(&event)),
                None => depth -= 1,
            }
        }
        Ok(())
    }

    /// None at the end of a collection.
    fn next_within(&mut self) -> Result<Option<Event<'a>>, Error> {
        let ends =
            |it: &Event| matches!(it, Event::MappingEnd | Event::SequenceEnd | Event::StreamEnd);
        Ok(Some(self.next()?).filter(|event| !ends(event)))
    }

    fn next(&mut self) -> Result<Event<'a>, Error> {
        Ok(self.0.next().transpose()?.map_or(Event::StreamEnd, |(event, _)| event))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_reads_the_same_in_yaml_and_json() {
        let yaml = "apiVersion: v1\nentries:\n  none:\n  web:\n  - dependencies:\n    - version: 9.x\n    \
                    urls: [a.tgz, b.tgz]\n    version: 1.10\n  - name: unversioned\n  - version: 2.0.0\n";
        let json = r#"{"entries": {"none": null, "web": [{"version": "1.10", "urls": ["a.tgz"]}, null, {"version": "2.0.0"}]}}"#;
        let release =
            |version: &str, url: &str| ChartRelease { version: version.into(), url: url.into() };
        let web = vec![release("1.10", "a.tgz"), release("2.0.0", "")];
        let expected = Index::from([("none".into(), Vec::new()), ("web".into(), web)]);
        for text in [yaml, json] {
            assert_eq!(parse(text.as_bytes()).unwrap(), expected);
        }
    }

    #[test]
    fn what_is_no_index_is_not_taken_for_an_empty_one() {
        for text in ["", "<html>", "{}", "entries: [", "a: &v 1\nentries: {web: [version: *v]}"] {
            assert!(parse(text.as_bytes()).is_err(), "{text}");
        }
    }
}
