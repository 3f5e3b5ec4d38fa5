mod decoding;
mod differences;
mod errors;
mod files;
mod git;
mod grants;
mod input;
mod limits;
mod mirrors;
mod modules;
mod output;
pub mod providers;
mod recorded;
mod remotes;
mod transport;

use serde_json::Value;
use strew_test_support::*;

/// Renders these objects, piped in.
pub fn render(objects: &[Value], arguments: &[&str]) -> Outcome {
    Outcome::of_rendering(&stream(objects), arguments)
}

/// Has the probe module do something, with these grants and beside these objects.
fn probe(action: &str, grants: &str, objects: &[Value], arguments: &[&str]) -> Outcome {
    let folder = Folder::with(&[("probe.yaml", &format!("grants: {{{grants}}}"))]);
    let module =
        format!("--module=probe={}", folder.write("probe.wasm", module("probe")).display());
    render(
        &[&[module_set("probed", "probe", action)], objects].concat(),
        &[&[module.as_str()], arguments].concat(),
    )
}
