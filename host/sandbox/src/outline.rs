//! What a component says of itself, read without compiling it.

use std::fmt::{self, Display};

use serde::Deserialize;
use wasmparser::{Chunk, Parser, Payload};
use wasmtime::component::Component;

use crate::LoadError;
use crate::wit::{PACKAGES, Package};

pub struct Outline {
    pub world: World,
    /// The package and version that it was built for, such as `strew:module@0.2.0`. If it uses one
    /// that strew lacks, this is that one.
    pub contract: String,
    pub imports: Vec<String>,
    /// The full name of the interface that it exports.
    pub(crate) interface: String,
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
    Gate,
}

impl Outline {
    pub fn of(wasm: &[u8]) -> Result<Self, LoadError> {
        if Parser::is_core_wasm(wasm) {
            return Err(LoadError::NotComponent);
        } else if !Parser::is_component(wasm) {
            return Err(LoadError::NotWasm);
        }
        Self::of_interfaces(interfaces(wasm).map_err(LoadError::Compile)?)
    }

    pub(crate) fn of_compiled(component: &Component) -> Result<Self, LoadError> {
        let (engine, own) = (component.engine(), component.component_type());
        let imports = own.imports(engine).map(|(name, _)| name.to_owned()).collect();
        Self::of_interfaces([imports, own.exports(engine).map(|(name, _)| name.into()).collect()])
    }

    fn of_interfaces([imports, exports]: [Vec<String>; 2]) -> Result<Self, LoadError> {
        let mut contracts = exports.iter().chain(&imports).filter_map(|name| contract_of(name));
        let lacking = contracts.find(|contract| package(contract).is_none());
        match exports.iter().find_map(|name| Some((name, contract_of(name)?, world_of(name)?))) {
            Some((interface, own, world)) => Ok(Self {
                world,
                contract: lacking.unwrap_or(own),
                interface: interface.clone(),
                imports,
            }),
            None => Err(lacking.map_or(LoadError::NoWorld, LoadError::Version)),
        }
    }

    pub fn check_version(&self) -> Result<(), LoadError> {
        self.package().map(drop)
    }

    pub(crate) fn package(&self) -> Result<&'static Package, LoadError> {
        package(&self.contract).ok_or_else(|| LoadError::Version(self.contract.clone()))
    }
}

/// The contracts that strew loads, for people.
pub(crate) fn contracts() -> String {
    Vec::from_iter(PACKAGES.iter().map(|it| format!("{}@{}", it.name, it.version))).join(", ")
}

fn package(contract: &str) -> Option<&'static Package> {
    PACKAGES.iter().find(|it| contract.split_once('@') == Some((it.name, it.version)))
}

/// `strew:module@0.2.0`, for `strew:module/generate@0.2.0`. None if the interface is not strew's.
fn contract_of(interface: &str) -> Option<String> {
    let (package, rest) = interface.strip_prefix("strew:")?.split_once('/')?;
    Some(format!("strew:{package}@{}", rest.split_once('@')?.1))
}

/// The world that has an export of this name in any version.
fn world_of(interface: &str) -> Option<World> {
    let (name, _) = interface.split_once('/')?.1.split_once('@')?;
    let mut worlds = PACKAGES.iter().flat_map(|package| package.worlds);
    worlds.find(|(_, export)| *export == name).map(|(world, _)| *world)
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
    pub const ALL: [Self; 7] = [
        Self::Generator,
        Self::Template,
        Self::Transform,
        Self::Expression,
        Self::Functions,
        Self::Step,
        Self::Gate,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Generator => "generator",
            Self::Template => "template",
            Self::Transform => "transform",
            Self::Expression => "expression",
            Self::Functions => "functions",
            Self::Step => "step",
            Self::Gate => "gate",
        }
    }
}

impl Display for World {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
