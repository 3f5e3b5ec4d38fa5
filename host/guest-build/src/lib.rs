//! Builds modules of this workspace from a build script, so that none is ever committed compiled.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

const TARGET: &str = "wasm32-unknown-unknown";

pub struct Component {
    pub name: String,
    /// The SHA-256 of the component as it was built.
    pub digest: String,
    pub wasm: Vec<u8>,
    /// It is empty unless the caller fills it.
    pub machine_code: Vec<u8>,
}

/// Builds the packages as components. A component's name is its package's, less `strew-module-`. A
/// package may be several components instead, as its examples: `PACKAGE/EXAMPLE`.
///
/// `sources` are the folders, from the workspace's root, whose change makes them stale.
pub fn build(packages: &[&str], sources: &[&str]) -> Result<Vec<Component>> {
    // Asked now and not when this was compiled, since checkouts may share a target folder.
    let root = folder("CARGO_MANIFEST_DIR")?.join("../..");
    for source in sources.iter().chain(&["wit", "guest-sdk", "Cargo.toml", "Cargo.lock"]) {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    let built = run_cargo(&root, &shared_target_directory(&folder("OUT_DIR")?), packages)?;
    let component = |package: &&str| {
        let (folder, target) =
            package.split_once('/').map_or(("", *package), |it| ("examples", it.1));
        let core =
            fs::read(built.join(folder).join(target.replace('-', "_")).with_extension("wasm"))?;
        let wasm = wit_component::ComponentEncoder::default().module(&core)?.encode()?;
        let name = target.trim_start_matches("strew-module-").to_owned();
        Ok(Component {
            name,
            digest: hex::encode(Sha256::digest(&wasm)),
            wasm,
            machine_code: Vec::new(),
        })
    };
    packages.iter().map(component).collect()
}

/// Writes `modules.rs` to `OUT_DIR`: a slice of `Module { name, digest, bundle, span, machine_code }`.
/// The bundle is what `pack` makes of all their WebAssembly, one after another. They have much code in
/// common, so they compress to half as much together as apart.
pub fn embed(
    components: &[Component],
    pack: impl FnOnce(Vec<u8>) -> io::Result<Vec<u8>>,
) -> Result<()> {
    let (out, mut table, mut bundle) = (folder("OUT_DIR")?, String::new(), Vec::new());
    for Component { name, digest, wasm, machine_code } in components {
        let span = [bundle.len(), bundle.len() + wasm.len()];
        bundle.extend(wasm);
        let path = out.join(name).with_extension("machine_code");
        fs::write(&path, machine_code)?;
        write!(table, "Module {{ name: {name:?}, digest: {digest:?}, bundle: BUNDLE,")?;
        write!(table, "span: {span:?}, machine_code: include_bytes!({path:?}) }},")?;
    }
    let path = out.join("bundle");
    fs::write(&path, pack(bundle)?)?;
    let code = format!("{{ static BUNDLE: &[u8] = include_bytes!({path:?}); &[{table}] }}");
    Ok(fs::write(out.join("modules.rs"), code)?)
}

fn folder(variable: &str) -> Result<PathBuf> {
    Ok(env::var_os(variable).context("not run from a build script")?.into())
}

/// One directory for tests and for clippy, beside theirs: `TARGET/PROFILE/build/CRATE/out`.
fn shared_target_directory(out: &Path) -> PathBuf {
    out.ancestors().nth(4).unwrap_or(out).join("guests")
}

fn run_cargo(root: &Path, target_directory: &Path, packages: &[&str]) -> Result<PathBuf> {
    let is_release = env::var("PROFILE").context("not run from a build script")? == "release";
    let profile = if is_release { "guest" } else { "guest-dev" };
    let mut cargo = Command::new(env::var_os("CARGO").context("CARGO is not set")?);
    cargo.current_dir(root).args(["build", "--locked", "--profile", profile, "--target", TARGET]);
    cargo.arg("--target-dir").arg(target_directory);
    for package in packages {
        match package.split_once('/') {
            Some((package, example)) => cargo.args(["--package", package, "--example", example]),
            None => cargo.args(["--package", package]),
        };
    }
    cargo.arg("--lib");
    // The outer build's flags are for the host, and its wrapper may be clippy.
    cargo.env("RUSTC", provision(root)?).env("CARGO_ENCODED_RUSTFLAGS", "");
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
    ensure!(cargo.stdout(Stdio::null()).status()?.success(), "the modules did not build");
    Ok(target_directory.join(TARGET).join(profile))
}

/// A compiler that has the WebAssembly target.
fn provision(root: &Path) -> Result<PathBuf> {
    let output = Command::new("sh").arg(root.join("scripts/provision")).arg("rust").output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{messages}");
    // Cargo hides a build script's other output.
    for line in messages.lines().filter(|line| line.starts_with("fetching")) {
        println!("cargo::warning={line}");
    }
    Ok(String::from_utf8(output.stdout)?.trim_end().into())
}
