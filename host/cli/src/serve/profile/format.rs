//! The part of pprof's `profile.proto` that a profile with one kind of value needs.

use std::collections::HashMap;

use prost::Message;

#[derive(PartialEq, Eq, Hash)]
pub struct Frame {
    pub function: String,
    pub file: String,
    pub line: u32,
}

pub struct Profile {
    wire: Wire,
    locations: HashMap<Frame, u64>,
}

#[derive(Message)]
struct Wire {
    #[prost(message, repeated, tag = "1")]
    kinds: Vec<Pair>,
    #[prost(message, repeated, tag = "2")]
    samples: Vec<Sample>,
    #[prost(message, repeated, tag = "4")]
    locations: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    functions: Vec<Function>,
    /// The other messages refer to text by its place here.
    #[prost(string, repeated, tag = "6")]
    strings: Vec<String>,
}

/// A value's kind and unit, or a function and a line in it.
#[derive(Message)]
struct Pair(#[prost(uint64, tag = "1")] u64, #[prost(uint64, tag = "2")] u64);

#[derive(Message)]
struct Sample {
    #[prost(uint64, repeated, tag = "1")]
    stack: Vec<u64>,
    #[prost(int64, repeated, tag = "2")]
    values: Vec<i64>,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(message, repeated, tag = "4")]
    lines: Vec<Pair>,
}

#[derive(Message)]
struct Function {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    name: u64,
    #[prost(uint64, tag = "4")]
    file: u64,
}

impl Profile {
    pub fn new(kind: &str, unit: &str) -> Self {
        let wire = Wire {
            kinds: vec![Pair(1, 2)],
            strings: ["", kind, unit].map(String::from).into(),
            ..Wire::default()
        };
        Self { wire, locations: HashMap::new() }
    }

    /// The innermost frame comes first.
    pub fn add(&mut self, frames: impl IntoIterator<Item = Frame>, value: i64) {
        let Wire { samples, locations, functions, strings, .. } = &mut self.wire;
        let stack = frames.into_iter().map(|frame| {
            *self.locations.entry(frame).or_insert_with_key(|Frame { function, file, line }| {
                let (id, name) = (locations.len() as u64 + 1, strings.len() as u64);
                strings.extend([function.clone(), file.clone()]);
                functions.push(Function { id, name, file: name + 1 });
                locations.push(Location { id, lines: vec![Pair(id, (*line).into())] });
                id
            })
        });
        samples.push(Sample { stack: stack.collect(), values: vec![value] });
    }

    pub fn encode(self) -> Vec<u8> {
        self.wire.encode_to_vec()
    }
}
