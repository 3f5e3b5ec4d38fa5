//! Keeps the author's paths out of a module, where panics' messages would put them. The same
//! source and compiler then give the same bytes on any machine.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::build::{TARGET, ask_rustc};

/// What `cargo metadata` prints.
#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    manifest_path: PathBuf,
}

/// Adds to the author's own flags for the compiler, wherever cargo takes those from.
pub fn hide(cargo: &mut Command, project: &Path) -> Result<()> {
    let remap = |(real, shown): (PathBuf, String)| {
        format!("--remap-path-prefix={}={shown}", real.display())
    };
    let flags = replacements(project)?.into_iter().map(remap);
    let encoded = env::var("CARGO_ENCODED_RUSTFLAGS")
        .map(|it| it.split_terminator('\x1f').map(String::from).collect());
    let plain =
        || env::var("RUSTFLAGS").map(|it| it.split_whitespace().map(String::from).collect());
    match encoded.or_else(|_| plain()) {
        Ok::<Vec<_>, _>(own) => {
            cargo.env("CARGO_ENCODED_RUSTFLAGS", [own, flags.collect()].concat().join("\x1f"))
        }
        Err(_) => {
            let flags = serde_json::to_string(&Vec::from_iter(flags))?;
            cargo.arg("--config").arg(format!("target.{TARGET}.rustflags={flags}"))
        }
    };
    Ok(())
}

/// Each folder that source comes from, and what to call it. Of two that match, the later wins.
fn replacements(project: &Path) -> Result<Vec<(PathBuf, String)>> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--format-version=1", "--filter-platform", TARGET]);
    let output =
        cargo.current_dir(project).stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo could not read the project");
    let Metadata { packages, target_directory } = serde_json::from_slice(&output.stdout)?;

    // Where its source is installed, the standard library is named by that and not by its commit.
    let library =
        Path::new(&ask_rustc(project, &["--print=sysroot"])?).join("lib/rustlib/src/rust");
    let version = ask_rustc(project, &["-vV"])?;
    let commit =
        version.lines().find_map(|line| line.strip_prefix("commit-hash: ")).unwrap_or_default();

    let packages = packages.into_iter().filter_map(|it| {
        Some((it.manifest_path.parent()?.to_owned(), format!("{}-{}", it.name, it.version)))
    });
    let others = [(target_directory, "target".to_owned()), (library, format!("/rustc/{commit}"))];
    let mut all = Vec::from_iter(packages.chain(others));
    all.sort();
    Ok(all)
}
