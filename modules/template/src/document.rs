//! A JSON document as runs of fixed text with templates between them.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use strew_sdk::{Error, Result, Row};

use crate::Language;

pub struct Document<L: Language> {
    holes: Vec<Hole<L>>,
    /// The JSON after the last hole.
    tail: Vec<u8>,
    /// Reused for each string of each row.
    scratch: Vec<u8>,
    /// The size of the last result, which the next is likely to be near.
    last_size: usize,
}

struct Hole<L: Language> {
    /// The JSON that comes before it.
    before: Vec<u8>,
    /// A string that does not parse fails each row, since with no rows it is no fault.
    text: Result<L::Text>,
    pointer: String,
}

impl<L: Language> Document<L> {
    pub fn parse(json: &str, language: &L) -> Result<Self> {
        let mut document =
            Self { holes: Vec::new(), tail: Vec::new(), scratch: Vec::new(), last_size: 0 };
        // Refuses what nests too deeply for the recursion below.
        serde_json::from_str::<strew_sdk::Value>(json)?;
        document.add(json.trim(), "", language)?;
        Ok(document)
    }

    /// Strings are filled in the document's order, which shows when one changes the row with `set`.
    pub fn render(&mut self, row: &Row) -> Result<String> {
        let data = L::load(row)?;
        let mut json = Vec::with_capacity(self.last_size + self.last_size / 8);
        for hole in &self.holes {
            self.scratch.clear();
            let text = hole.text.as_ref().map_err(Error::clone);
            let filled = text.and_then(|text| L::fill(text, &data, &mut self.scratch));
            filled.map_err(|error| error.at(&hole.pointer))?;
            json.extend_from_slice(&hole.before);
            write_string(&self.scratch, &mut json)?;
        }
        json.extend_from_slice(&self.tail);
        self.last_size = json.len();
        String::from_utf8(json).map_err(Error::invalid)
    }

    fn add(&mut self, json: &str, pointer: &str, language: &L) -> Result<()> {
        match json.as_bytes().first() {
            Some(b'"') => {
                self.add_string(&serde_json::from_str::<String>(json)?, pointer, language)?
            }
            Some(b'[') => {
                self.tail.push(b'[');
                for (index, item) in
                    serde_json::from_str::<Vec<&RawValue>>(json)?.iter().enumerate()
                {
                    self.tail.extend((index > 0).then_some(b','));
                    self.add(item.get(), &format!("{pointer}/{index}"), language)?;
                }
                self.tail.push(b']');
            }
            Some(b'{') => {
                self.tail.push(b'{');
                let Entries(entries) = serde_json::from_str(json)?;
                // Argo CD drops null entries as it renders.
                let entries = entries.iter().filter(|(_, value)| value.get() != "null");
                for (index, (key, value)) in entries.enumerate() {
                    let pointer =
                        format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
                    self.tail.extend((index > 0).then_some(b','));
                    self.add_string(key, &pointer, language)?;
                    self.tail.push(b':');
                    self.add(value.get(), &pointer, language)?;
                }
                self.tail.push(b'}');
            }
            // A number passes through float64, and so loses its digits past the 53rd bit.
            _ => {
                let number = json.parse().ok().and_then(go_strconv::format_float_json);
                self.tail.extend(number.as_deref().unwrap_or(json).bytes());
            }
        }
        Ok(())
    }

    fn add_string(&mut self, source: &str, pointer: &str, language: &L) -> Result<()> {
        if !source.contains("{{") {
            return write_string(source.as_bytes(), &mut self.tail);
        }
        let before = std::mem::take(&mut self.tail);
        self.holes.push(Hole { before, text: language.parse(source), pointer: pointer.to_owned() });
        Ok(())
    }
}

fn write_string(text: &[u8], json: &mut Vec<u8>) -> Result<()> {
    if let Ok(text) = str::from_utf8(text) {
        return Ok(serde_json::to_writer(json, text)?);
    }
    // `trunc` can cut a character in two. Go's JSON replaces each stray byte, not each run of them.
    let chunks = text.utf8_chunks();
    let mended =
        chunks.map(|chunk| chunk.valid().to_owned() + &"\u{fffd}".repeat(chunk.invalid().len()));
    Ok(serde_json::to_writer(json, &mended.collect::<String>())?)
}

/// A JSON object's entries, in their order.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
