//! What a component says of itself, read without compiling it.

use std::fmt::{self, Display};

use serde::Deserialize;
use wasmparser::{Chunk, Parser, Payload};

use crate::{LoadError, WIT_VERSION};

const PACKAGE: &str = "strew:module/";

pub struct Outline {
    pub world: World,
    /// Of strew's contract. If it mixes versions, this is one that strew does not have.
    pub version: String,
    pub imports: Vec<String>,
}

/// What a module is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum World {
    Generator,
    Template,
    Transform,
    Expression,
    Functions,
    Step,
}

impl Outline {
    pub fn of(wasm: &[u8]) -> Result<Self, LoadError> {
        if Parser::is_core_wasm(wasm) {
            return Err(LoadError::NotComponent);
        } else if !Parser::is_component(wasm) {
            return Err(LoadError::NotWasm);
        }
        let [imports, exports] = interfaces(wasm).map_err(LoadError::Compile)?;
        let split = |name: &str| {
            let (interface, version) = name.strip_prefix(PACKAGE)?.split_once('@')?;
            Some((interface.to_owned(), version.to_owned()))
        };
        let exported: Vec<_> = exports.iter().filter_map(|name| split(name)).collect();
        let all = exported.iter().cloned().chain(imports.iter().filter_map(|name| split(name)));
        let foreign = all.map(|(_, version)| version).find(|version| version != WIT_VERSION);
        let mut worlds = World::ALL.into_iter();
        match worlds.find(|world| exported.iter().any(|(name, _)| name == world.export())) {
            Some(world) => {
                Ok(Self { world, version: foreign.unwrap_or(WIT_VERSION.into()), imports })
            }
            None => Err(foreign.map_or(LoadError::NoWorld, LoadError::Version)),
        }
    }

    pub fn check_version(&self) -> Result<(), LoadError> {
        match self.version == WIT_VERSION {
            true => Ok(()),
            false => Err(LoadError::Version(self.version.clone())),
        }
    }
}

/// The names that the outermost component imports and exports. Its code is never touched.
fn interfaces(mut wasm: &[u8]) -> wasmtime::Result<[Vec<String>; 2]> {
    let (mut parser, mut imports, mut exports) = (Parser::new(0), Vec::new(), Vec::new());
    while let Chunk::Parsed { mut consumed, payload } = parser.parse(wasm, true)? {
        match payload {
            Payload::ComponentImportSection(section) => {
                for import in section {
                    imports.push(import?.name.name.to_owned());
                }
            }
            Payload::ComponentExportSection(section) => {
                for export in section {
                    exports.push(export?.name.name.to_owned());
                }
            }
            Payload::ModuleSection { unchecked_range, .. }
            | Payload::ComponentSection { unchecked_range, .. } => {
                consumed += unchecked_range.len()
            }
            Payload::End(_) => break,
            _ => {}
        }
        wasm = wasm.get(consumed..).ok_or_else(|| wasmtime::format_err!("it is cut short"))?;
    }
    Ok([imports, exports])
}

impl World {
    pub const ALL: [Self; 6] = [
        Self::Generator,
        Self::Template,
        Self::Transform,
        Self::Expression,
        Self::Functions,
        Self::Step,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Generator => "generator",
            Self::Template => "template",
            Self::Transform => "transform",
            Self::Expression => "expression",
            Self::Functions => "functions",
            Self::Step => "step",
        }
    }

    pub(crate) fn interface(self) -> String {
        format!("{PACKAGE}{}@{WIT_VERSION}", self.export())
    }

    fn export(self) -> &'static str {
        match self {
            Self::Generator => "generate",
            Self::Template => "render",
            Self::Transform => "judge",
            Self::Expression => "evaluate",
            Self::Functions => "provide",
            Self::Step => "perform",
        }
    }
}

impl Display for World {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
