use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use clap::Args;
use serde::Deserialize;
use strew_sandbox::Outline;

pub const TARGET: &str = "wasm32-unknown-unknown";

#[derive(Args)]
pub struct Build {
    /// The folder with its Cargo.toml
    #[arg(default_value = ".")]
    project: PathBuf,
}

/// One of cargo's messages, about a target that it has built.
#[derive(Deserialize)]
struct Artifact {
    filenames: Vec<PathBuf>,
}

impl Build {
    pub fn run(self) -> Result<()> {
        let project = &self.project;
        ensure!(
            project.join("Cargo.toml").is_file(),
            "{} has no Cargo.toml: see `strew module new`",
            project.display()
        );
        ensure!(
            has_target(project)?,
            "Rust lacks the WebAssembly target: run `rustup target add {TARGET}`"
        );
        let mut cargo = Command::new("cargo");
        cargo.args([
            "build",
            "--release",
            "--lib",
            "--target",
            TARGET,
            "--message-format=json-render-diagnostics",
        ]);
        super::paths::hide(&mut cargo, project)?;
        let output = cargo
            .current_dir(project)
            .stderr(Stdio::inherit())
            .output()
            .context("cannot run cargo")?;
        ensure!(output.status.success(), "the module did not compile");

        let messages = output.stdout.split(|byte| *byte == b'\n');
        let mut built = messages
            .filter_map(|line| serde_json::from_slice::<Artifact>(line).ok())
            .flat_map(|it| it.filenames);
        let core = built.rfind(|file| file.extension().is_some_and(|ending| ending == "wasm"));
        let core = fs::read(
            core.context(r#"cargo built no module: its [lib] needs crate-type = ["cdylib"]"#)?,
        )?;
        let component = wit_component::ComponentEncoder::default().module(&core)?.encode()?;
        let outline = Outline::of(&component)
            .context("name the module in one of the SDK's macros, such as generator!")?;

        // A controller may be watching the file, and must never see half of it.
        let (path, partial) = (project.join("module.wasm"), project.join(".module.wasm"));
        fs::write(&partial, &component)
            .and_then(|()| fs::rename(&partial, &path))
            .with_context(|| path.display().to_string())?;
        tracing::info!(
            "built {}: a {} module of {}",
            path.display(),
            outline.world,
            ByteSize(component.len() as u64)
        );
        Ok(())
    }
}

fn has_target(project: &Path) -> Result<bool> {
    Ok(Path::new(&ask_rustc(project, &["--print=target-libdir", "--target", TARGET])?).is_dir())
}

pub fn ask_rustc(project: &Path, arguments: &[&str]) -> Result<String> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let output = rustc.args(arguments).current_dir(project).output();
    let output = output.context("cannot run rustc: install Rust")?;
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}
