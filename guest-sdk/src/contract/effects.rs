//! The imports that only a step has, in the SDK's own types.

use strew_convert::Convert;

use super::wit;
use crate::Result;

pub mod workspace {
    use super::*;
    use crate::step::workspace::Kind;

    pub fn read(path: &str, offset: u64, limit: u32) -> Result<Vec<u8>> {
        wit::workspace::read(path, offset, limit).convert()
    }

    pub fn write(path: &str, content: &[u8], mode: Option<u32>) -> Result<()> {
        wit::workspace::write(path, content, mode).convert()
    }

    pub fn inspect(path: &str) -> Result<Option<Kind>> {
        wit::workspace::inspect(path).convert()
    }

    pub fn list(path: &str) -> Result<Vec<(String, Kind)>> {
        wit::workspace::list(path).convert()
    }

    pub fn make_directory(path: &str) -> Result<()> {
        wit::workspace::make_directory(path).convert()
    }

    pub fn link(path: &str, target: &str) -> Result<()> {
        wit::workspace::link(path, target).convert()
    }

    pub fn copy(source: &str, destination: &str) -> Result<()> {
        wit::workspace::copy(source, destination).convert()
    }

    pub fn remove(path: &str) -> Result<()> {
        wit::workspace::remove(path).convert()
    }
}

pub mod repositories {
    use super::*;
    use crate::step::repositories::*;

    pub fn clone(cloning: &Cloning) -> Result<()> {
        wit::repositories::clone(&cloning.clone().convert()).convert()
    }

    pub fn describe(path: &str) -> Result<Head> {
        wit::repositories::describe(path).convert()
    }

    pub fn clear(path: &str) -> Result<()> {
        wit::repositories::clear(path).convert()
    }

    pub fn commit(path: &str, message: &str, author: Option<&Author>) -> Result<bool> {
        wit::repositories::commit(path, message, author.cloned().convert().as_ref()).convert()
    }

    pub fn tag(path: &str, name: &str, message: &str, force: bool) -> Result<()> {
        wit::repositories::tag(path, name, message, force).convert()
    }

    pub fn integrate(path: &str, branch: &str) -> Result<Integration> {
        wit::repositories::integrate(path, branch).convert()
    }

    pub fn follow(path: &str, branch: &str, discard: bool) -> Result<bool> {
        wit::repositories::reset(path, branch, discard).convert()
    }

    pub fn push(path: &str, reference: &str, force: bool) -> Result<bool> {
        wit::repositories::push(path, reference, force).convert()
    }

    pub fn signer(path: &str, commit: &str) -> Result<Option<String>> {
        wit::repositories::signer(path, commit).convert()
    }

    pub fn compare(remote: &Remote, branch: &str, other: &str) -> Result<Comparison> {
        wit::repositories::compare(&remote.clone().convert(), branch, other).convert()
    }
}

pub mod tools {
    use super::*;
    use crate::step::tools::*;

    pub fn helm_template(release: &Release) -> Result<String> {
        wit::tools::helm_template(&release.clone().convert()).convert()
    }

    pub fn helm_dependencies(chart: &str, update: bool) -> Result<()> {
        wit::tools::helm_dependencies(chart, update).convert()
    }

    pub fn kustomize_build(path: &str, platform: &Platform) -> Result<String> {
        wit::tools::kustomize_build(path, &platform.clone().convert()).convert()
    }

    pub fn oci_download(
        reference: &str,
        media_type: Option<&str>,
        path: &str,
        insecure: bool,
    ) -> Result<()> {
        wit::tools::oci_download(reference, media_type, path, insecure).convert()
    }

    pub fn oci_copy(
        source: &str,
        destination: &str,
        annotations: &[(String, String)],
        insecure: bool,
    ) -> Result<String> {
        wit::tools::oci_copy(source, destination, annotations, insecure).convert()
    }
}

pub mod changes {
    use super::*;
    use crate::host::objects::Query;

    pub fn patch(query: &Query, name: &str, patch: &str) -> Result<()> {
        wit::patches::patch(&query.clone().convert(), name, patch).convert()
    }
}

pub mod network {
    use super::*;
    use crate::host::http::{Request, Response};
    use crate::step::network::Manner;

    pub use wit::network::sleep as pause;

    pub fn call(request: &Request, manner: &Manner) -> Result<Response> {
        if request.session.is_some() {
            return Err("a step logs in with as_repository, not with a session".into());
        }
        wit::network::send(&request.clone().convert(), &manner.clone().convert()).convert()
    }
}
