//! What a new author does, outside the checkout.

use std::path::Path;
use std::process::Command;

use serde_json::json;
use strew_test_support::*;

/// The user's own environment, with a Rust that has the WebAssembly target.
pub fn as_author(program: impl AsRef<std::ffi::OsStr>, project: &Path) -> Command {
    let mut command = Command::new(program);
    let compiler = succeed(
        Command::new("sh").arg(strew_test_support::project("scripts/provision")).arg("rust"),
    );
    // The projects share their dependencies' builds.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("authors");
    command.current_dir(project).env("RUSTC", compiler.trim_end()).env("CARGO_TARGET_DIR", target);
    command
}

/// Makes, tests, builds and runs a project.
fn start_from_nothing(folder: &Folder, name: &str, kind: &str) -> Outcome {
    folder.strew(&["module", "new", name, "--kind", kind]).exits(0);
    let project = folder.path().join(name);
    Outcome::of(as_author("cargo", &project).arg("test"), "").exits(0).prints("1 passed");
    let built =
        Outcome::of(as_author(strew().get_program(), &project).args(["module", "build"]), "");
    built.exits(0).says(&format!("a {kind} module")).hides("warning");
    Outcome::of(strew().current_dir(project).args(["module", "run"]), "")
}

#[test]
fn from_an_empty_folder_to_applications_and_likewise_for_each_other_kind() {
    let (folder, namespace) = (Folder::with(&[]), Namespace::default());
    let ran = start_from_nothing(&folder, "shards", "generator");
    assert_eq!(
        ran.exits(0).says("shards took").says("of memory").objects()[2],
        json!({"shard": "2"})
    );
    folder
        .strew(&["module", "inspect", "shards"])
        .exits(0)
        .prints("kind: generator")
        .prints("strew:module@0.2.0")
        .hides("strew:steps");

    let packed = folder.strew(&["module", "pack", "shards"]);
    packed.exits(0).prints("ServerSideApply=true").prints("sync-wave");
    assert_eq!(packed.stdout, folder.strew(&["module", "pack", "shards/module.wasm"]).stdout);
    let mut kubectl = Command::new(provision("kubernetes", "kubectl"));
    kubectl.env("KUBECONFIG", namespace.admin_kubeconfig()).current_dir(folder.path());
    kubectl.args(["apply", "--server-side", "-f", "-", "-f", "shards/applicationset.yaml"]);
    let _controller = namespace.start(&[]);
    Outcome::of(&mut kubectl, &packed.stdout).exits(0);
    becomes(|| namespace.applications(), ["shards-0", "shards-1", "shards-2"]);

    start_from_nothing(&folder, "dollars", "template").exits(0).prints("name: web-west");
    start_from_nothing(&folder, "sharding", "functions").exits(0).says("sharding took");
    start_from_nothing(&folder, "careful", "gate").exits(0).prints("west is in maintenance");
    start_from_nothing(&folder, "stamp", "step")
        .exits(0)
        .prints("note: |")
        .prints("test runs trial");
    start_from_nothing(&folder, "labelled", "transform")
        .exits(0)
        .prints("reason: it needs the label team");
}

#[test]
fn an_upgraded_project_builds_the_same_bytes_anywhere_and_they_hold_no_path() {
    let folder = Folder::with(&[]);
    let [first, second] = ["here/same", "else/where/same"].map(|path| {
        folder.strew(&["module", "new", path]).exits(0);
        folder.strew(&["module", "upgrade", path]).exits(0).says("is up to date");
        folder.write(&format!("{path}/sdk/guest-sdk/src/lib.rs"), "edited");
        folder.strew(&["module", "upgrade", path]).exits(0).says("sdk.old");
        let project = folder.path().join(path);
        assert_eq!(std::fs::read(project.join("sdk.old/guest-sdk/src/lib.rs")).unwrap(), b"edited");
        let mut build = as_author(strew().get_program(), &project);
        build.args(["module", "build"]);
        Outcome::of(&mut build, "").exits(0);
        std::fs::read(project.join("module.wasm")).unwrap()
    });
    assert!(first == second, "the two builds differ");
    let text = String::from_utf8_lossy(&first);
    for path in [folder.path().to_str().unwrap(), "/registry/src", ".cargo", "rustlib"] {
        assert!(!text.contains(path), "it holds {path}");
    }
    folder.strew(&["module", "upgrade", "."]).exits(2).says("has no copy of the SDK");
}

#[test]
fn a_project_is_never_made_over_other_files_or_under_a_bad_name() {
    let folder = Folder::with(&[("taken/notes.txt", "mine")]);
    folder.strew(&["module", "new", "taken"]).exits(2).says("is not an empty folder");
    folder.strew(&["module", "new", "My_Module"]).exits(2).says("lower-case letters");
    folder.strew(&["module", "pack", "taken"]).exits(2).says("run `strew module build`");
}

#[test]
fn running_a_module_shows_its_reads_and_keeps_to_its_grants() {
    let folder = Folder::with(&[
        ("input.yaml", "do: clusters"),
        ("fixtures/c.yaml", &stream(&[cluster("c", "dev")])),
    ]);
    folder.write("module.wasm", module("probe"));
    folder.strew(&["module", "run"]).exits(1).says("add `clusters: true`");
    folder.write("module.yaml", "\u{feff}# Mine.\r\n---\r\ngrants:\r\n  clusters: true\r\n");
    folder
        .strew(&["module", "run"])
        .exits(0)
        .prints("https://c.test")
        .says("read clusters: 1 found");
    folder.write("input.yaml", "do: panic");
    folder.strew(&["module", "run"]).exits(1).says("the probe gave up");
}

#[test]
fn a_module_that_will_not_fit_a_config_map_is_sent_to_a_registry() {
    // A custom section of 2 MiB that does not compress.
    let mut noise = vec![0; 2 << 20];
    aws_lc_rs::rand::fill(&mut noise[1..]).unwrap();
    let folder = Folder::with(&[]);
    folder.write("big.wasm", [module("probe"), &[0, 0x80, 0x80, 0x80, 0x01], &noise].concat());
    folder
        .strew(&["module", "pack", "big.wasm"])
        .exits(2)
        .says("a ConfigMap holds 1 MiB")
        .says("strew module push");
}
