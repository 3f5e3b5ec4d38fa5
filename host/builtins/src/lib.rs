//! The built-in modules, built from `modules/` and embedded.

pub struct Module {
    pub name: &'static str,
    /// The SHA-256 of its WebAssembly, worked out at build time so that a start need not.
    pub digest: &'static str,
    /// The WebAssembly of all the built-ins. It may be compressed.
    pub bundle: &'static [u8],
    /// Where this one's starts and ends in the unpacked bundle.
    pub span: [usize; 2],
    /// Compressed with zstd. It is empty without the feature `precompiled`.
    pub machine_code: &'static [u8],
}

pub static MODULES: &[Module] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));

/// What the module `steps` answers to.
pub const STEPS: [&str; 34] = [
    "argocd-update",
    "argocd-wait",
    "compose-output",
    "copy",
    "delete",
    "fail",
    "file-write",
    "git-clear",
    "git-clone",
    "git-commit",
    "git-merge-pr",
    "git-open-pr",
    "git-push",
    "git-tag",
    "git-wait-for-pr",
    "github-push",
    "helm-template",
    "helm-update-chart",
    "http",
    "http-download",
    "json-parse",
    "json-update",
    "kustomize-build",
    "kustomize-set-image",
    "oci-download",
    "oci-push",
    "set-freight-alias",
    "set-metadata",
    "toml-parse",
    "toml-update",
    "untar",
    "yaml-merge",
    "yaml-parse",
    "yaml-update",
];
