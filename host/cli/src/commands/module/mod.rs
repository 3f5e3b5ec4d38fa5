//! The life of a custom module, from an empty folder to a cluster.

mod build;
mod new;
mod paths;
mod run;
mod sdk;
mod ship;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, Subcommand};
use strew_engine::{Manifest, ModuleFile};
use strew_sandbox::gate::GatePhase;
use strew_sandbox::{Limits, Outline, World};

#[derive(Subcommand)]
pub enum Module {
    /// Make a Rust project for a module, with the SDK in it
    New(new::New),
    /// Replace a project's copy of the SDK with this strew's
    Upgrade(sdk::Upgrade),
    /// Build a project's module.wasm
    Build(build::Build),
    /// Run a module on an input, and show what it logged, read and cost
    Run(Box<run::Run>),
    /// Show a module's kind, contract, imports and grants
    Inspect(Located),
    /// Print a module's ConfigMap
    Pack(ship::Pack),
    /// Upload a module to an OCI registry, and print its image by digest
    Push(ship::Push),
}

#[derive(Args)]
pub struct Located {
    /// A folder with module.wasm and module.yaml, or a .wasm file
    #[arg(default_value = ".", value_name = "MODULE")]
    path: PathBuf,
}

/// A module, as its files have it.
struct Parts {
    /// Decompressed. None if its manifest names an image or a built-in.
    wasm: Option<Vec<u8>>,
    outline: Option<Outline>,
    world: World,
    when: GatePhase,
    manifest: String,
}

impl Module {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Run(command) => return command.run(),
            Self::New(command) => command.run(),
            Self::Upgrade(command) => command.run(),
            Self::Build(command) => command.run(),
            Self::Inspect(module) => ship::inspect(&module),
            Self::Pack(command) => command.run(),
            Self::Push(command) => command.run(),
        }
        .map(|()| ExitCode::SUCCESS)
    }
}

impl Located {
    /// Its folder's, or its file's.
    fn name(&self) -> Result<String> {
        let path = self.path.canonicalize().with_context(|| self.path.display().to_string())?;
        let named = if path.file_prefix().is_some_and(|it| it == "module") {
            path.parent()
        } else {
            Some(&*path)
        };
        let name = named
            .and_then(|path| if path.is_dir() { path.file_name() } else { path.file_prefix() });
        Ok(name.context("the module has no name")?.to_string_lossy().into_owned())
    }

    fn read(&self) -> Result<Parts> {
        let file = ModuleFile::at(&self.path);
        let manifest = manifest_text(&file)?;
        let parsed = Manifest::parse(manifest.as_bytes(), &crate::apis::matchable_kinds());
        let parsed = parsed.map_err(|it| anyhow!(it))?;
        let (kind, Manifest { image, builtin, when, .. }) = (parsed.world(), parsed);
        if builtin.is_some() || (image.is_some() && !file.wasm.exists()) {
            let world = kind.context("module.yaml names an image, and so must give its kind")?;
            return Ok(Parts { wasm: None, outline: None, world, when, manifest });
        }
        let (wasm, outline) = built_code(&file)?;
        let world = outline.world;
        ensure!(
            kind.is_none_or(|kind| kind == world),
            "it is a {world} module, but module.yaml gives another kind"
        );
        Ok(Parts {
            wasm: image.is_none().then_some(wasm),
            outline: Some(outline),
            world,
            when,
            manifest,
        })
    }
}

/// Decompressed, and known to be a module.
fn built_code(file: &ModuleFile) -> Result<(Vec<u8>, Outline)> {
    let (named, limit) = (|| file.wasm.display().to_string(), Limits::default().module_size);
    ensure!(file.wasm.exists(), "there is no {}: run `strew module build`", named());
    let wasm =
        strew_sandbox::decompress(&file.read_code(limit)?, limit).with_context(named)?.into_owned();
    let outline = Outline::of(&wasm).with_context(named)?;
    Ok((wasm, outline))
}

/// With line feeds, so that equal settings pack equally on any system.
pub fn manifest_text(file: &ModuleFile) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&file.read_manifest()?).0.replace("\r\n", "\n"))
}
