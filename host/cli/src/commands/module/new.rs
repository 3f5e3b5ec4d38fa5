use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::PossibleValuesParser;

use super::sdk::{self, SDK, files, write};

/// Cargo keeps only what the project needs of it, at the versions that strew was tested with.
const LOCK: &str = include_str!("../../../../../Cargo.lock");

#[derive(Args)]
pub struct New {
    /// The folder to make. Its name is the module's
    #[arg(value_name = "NAME")]
    folder: PathBuf,

    /// What the module is for
    #[arg(long, default_value = "generator")]
    #[arg(value_parser = PossibleValuesParser::new(["generator", "template", "functions", "transform", "gate", "step"]))]
    kind: String,
}

impl New {
    pub fn run(self) -> Result<()> {
        let Self { folder, kind } = self;
        let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        ensure!(
            go_labels::is_subdomain(name)
                && name.starts_with(char::is_alphabetic)
                && !name.contains('.'),
            "{name:?} cannot name a module: use lower-case letters, digits and '-', and start with a letter"
        );
        let is_free =
            fs::read_dir(&folder).map_or(!folder.exists(), |mut entries| entries.next().is_none());
        ensure!(is_free, "{} exists, and is not an empty folder", folder.display());

        let starter = format!("starters/{kind}");
        for (path, content) in files(SDK.get_dir(&starter).context("there is no such starter")?) {
            let text = String::from_utf8_lossy(content).replace(&format!("starter-{kind}"), name);
            write(&folder.join(path.strip_prefix(&starter)?), text)?;
        }
        write(&folder.join("Cargo.toml"), include_str!("Cargo.toml.new").replace("NAME", name))?;
        write(&folder.join("Cargo.lock"), LOCK)?;
        write(&folder.join(".gitignore"), "/module.wasm\n/target\n")?;
        sdk::copy(&folder.join("sdk"))?;
        let folder = crate::input::shell_word(&folder);
        tracing::info!(
            "made a {kind} module. Next: cd {folder} && cargo test && strew module build && strew module run"
        );
        Ok(())
    }
}
