//! A project's own copy of the SDK.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use include_dir::{Dir, include_dir};

pub static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guest-sdk");
static WIT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../wit");
static LABELS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../gocompat/labels");
static STRCONV: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../gocompat/strconv/src");
static YAML: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../gocompat/yaml/src");
/// Those two come without their tests, which are large and need more crates.
const MANIFESTS: [(&str, &str); 2] = [
    ("gocompat/strconv/Cargo.toml", include_str!("../../../../../gocompat/strconv/Cargo.toml")),
    ("gocompat/yaml/Cargo.toml", include_str!("../../../../../gocompat/yaml/Cargo.toml")),
];
/// The SDK's crates take their versions from it.
const WORKSPACE: &str = include_str!("../../../../../Cargo.toml");

#[derive(Args)]
pub struct Upgrade {
    /// The folder that `strew module new` made
    #[arg(default_value = ".")]
    project: PathBuf,
}

impl Upgrade {
    pub fn run(self) -> Result<()> {
        let sdk = self.project.join("sdk");
        ensure!(
            sdk.join("guest-sdk/Cargo.toml").is_file(),
            "{} has no copy of the SDK: see `strew module new`",
            self.project.display()
        );
        if contents()
            .iter()
            .all(|(path, new)| fs::read(sdk.join(path)).is_ok_and(|old| old == *new))
        {
            tracing::info!("{} is up to date", sdk.display());
            return Ok(());
        }
        // It may have been edited, so it is moved aside and not deleted.
        let kept = self.project.join("sdk.old");
        ensure!(!kept.exists(), "{} is in the way: look through it, and delete it", kept.display());
        let staged = tempfile::tempdir_in(&self.project)?;
        copy(&staged.path().join("sdk"))?;
        fs::rename(&sdk, &kept)
            .and_then(|()| fs::rename(staged.path().join("sdk"), &sdk))
            .with_context(|| format!("cannot replace {}", sdk.display()))?;
        tracing::info!(
            "upgraded {}. The old copy is {}, which you can delete. Next: cargo test && strew module build",
            sdk.display(),
            kept.display()
        );
        Ok(())
    }
}

pub fn copy(root: &Path) -> Result<()> {
    contents().into_iter().try_for_each(|(path, content)| write(&root.join(path), content))
}

fn contents() -> Vec<(PathBuf, Vec<u8>)> {
    let folders = [
        ("guest-sdk", &SDK),
        ("wit", &WIT),
        ("gocompat/labels", &LABELS),
        ("gocompat/strconv/src", &STRCONV),
        ("gocompat/yaml/src", &YAML),
    ];
    let sources = folders.into_iter().flat_map(|(place, folder)| {
        let wanted = files(folder).into_iter().filter(|(path, _)| !path.starts_with("starters"));
        wanted.map(move |(path, content)| (Path::new(place).join(path), content.to_vec()))
    });
    let members = r#"members = ["guest-sdk"]"#;
    let manifests = MANIFESTS.into_iter().chain([("Cargo.toml", WORKSPACE)]).map(|(path, text)| {
        let lines = text.lines().filter(|line| !line.starts_with("go-testkit"));
        let lines = lines.map(|line| if line.starts_with("members") { members } else { line });
        (path.into(), (Vec::from_iter(lines).join("\n") + "\n").into())
    });
    sources.chain(manifests).collect()
}

pub fn files(folder: &'static Dir) -> Vec<(&'static Path, &'static [u8])> {
    let own = folder.files().map(|file| (file.path(), file.contents()));
    own.chain(folder.dirs().flat_map(files)).collect()
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content));
    written.with_context(|| format!("cannot write {}", path.display()))
}
