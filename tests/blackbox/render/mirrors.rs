//! The cached copies of remote repositories.

use std::fs;
use std::path::{Path, PathBuf};

use strew_test_support::*;

fn render_with(scratch: &Folder, server: &GitServer, settings: &[(&str, &str)]) -> Outcome {
    let generator = format!("git: {{repoURL: '{}', files: [path: '*.yaml']}}", server.url);
    let mut command = strew_with_tools(scratch);
    command.current_dir("/").envs(settings.iter().copied()).args(["render", "-"]);
    Outcome::of(&mut command, &stream(&[set("s", &generator, "{{.id}}")]))
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

fn empty(file: &Path) {
    fs::remove_file(file).unwrap();
    fs::write(file, "").unwrap();
}

#[test]
fn a_damaged_mirror_is_fetched_again_and_the_checkout_around_it_is_not_touched() {
    let damages: [fn(&Path); 4] = [
        |mirror| empty(&mirror.join("HEAD")),
        |mirror| files_below(&mirror.join("objects")).iter().for_each(|file| empty(file)),
        |mirror| fs::write(mirror.join("shallow.lock"), "").unwrap(),
        |mirror| {
            let reference = &files_below(&mirror.join("refs"))[0];
            fs::write(reference.with_extension("lock"), "").unwrap();
        },
    ];
    for (index, damage) in damages.into_iter().enumerate() {
        let (remote, own) = (Repository::with(&[("a.yaml", "id: a")]), Repository::with(&[]));
        let server = GitServer::http(&remote);
        render_with(&own.0, &server, &[]).exits(0);
        let untouched = files_below(&own.path().join(".git"));
        let mirror = fs::read_dir(own.path().join("cache/git")).unwrap().next().unwrap().unwrap();

        damage(&mirror.path());
        remote.commit(&[("b.yaml", "id: b")]);
        let outcome = render_with(&own.0, &server, &[]);
        assert_eq!(outcome.exits(0).names(), ["s-a", "s-b"], "{index}");
        assert_eq!(files_below(&own.path().join(".git")), untouched, "{index}");
    }
}

#[test]
fn a_mirror_works_whatever_git_is_told_about_bare_repositories_and_hashes() {
    let settings = [
        ("GIT_DEFAULT_HASH", "sha256"),
        ("GIT_CONFIG_COUNT", "1"),
        ("GIT_CONFIG_KEY_0", "safe.bareRepository"),
        ("GIT_CONFIG_VALUE_0", "explicit"),
    ];
    for (hash, settings) in [("sha1", &settings[..]), ("sha256", &[])] {
        let remote = Repository(Folder::with(&[]));
        remote.git(&["init", "--initial-branch=main", &format!("--object-format={hash}")]);
        remote.commit(&[("a.yaml", "id: a")]);
        let outcome = render_with(&Folder::with(&[]), &GitServer::http(&remote), settings);
        assert_eq!(outcome.exits(0).names(), ["s-a"], "{hash}");
    }
}
