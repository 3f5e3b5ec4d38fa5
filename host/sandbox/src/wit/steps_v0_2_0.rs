//! `strew:steps@0.2.0`.

use strew_convert::{Convert, records, variants};

use super::v0_2_0::Result;
use super::v0_2_0::strew::module::{http, objects};
use super::v0_2_0::strew::steps::*;
use super::{Exports, Guest, Package, Returned};
use crate::instance::Instance;
use crate::{Pairs, World, step};

pub(super) const PACKAGE: Package = Package {
    name: "strew:steps",
    version: "0.2.0",
    worlds: &[(World::Step, "run")],
    exports: &Version,
};

struct Version;

impl Exports for Version {
    fn run(&self, guest: Guest, request: step::StepRequest) -> Returned<step::Outcome> {
        let request: step_types::StepRequest = request.convert();
        guest.call("run", (request,)).map(<Result<step_types::Outcome>>::convert)
    }
}

forward! {
    step_types {}
    workspace {
        fn read(path: String, offset: u64, limit: u32) -> Result<Vec<u8>> = read_file;
        fn write(path: String, content: Vec<u8>, mode: Option<u32>) -> Result<()> = write_file;
        fn inspect(path: String) -> Result<Option<workspace::FileKind>> = inspect_file;
        fn list(path: String) -> Result<Vec<(String, workspace::FileKind)>> = list_files;
        fn make_directory(path: String) -> Result<()> = create_directory;
        fn link(path: String, target: String) -> Result<()> = link_file;
        fn copy(source: String, destination: String) -> Result<()> = copy_file;
        fn remove(path: String) -> Result<()> = remove_file;
    }
    repositories {
        fn clone(options: repositories::CloneOptions) -> Result<()> = git_clone;
        fn describe(path: String) -> Result<repositories::Head> = git_describe;
        fn clear(path: String) -> Result<()> = git_clear;
        fn commit(path: String, message: String, author: Option<repositories::Author>) -> Result<bool> = git_commit;
        fn tag(path: String, name: String, message: String, force: bool) -> Result<()> = git_tag;
        fn integrate(path: String, branch: String) -> Result<repositories::Integration> = git_integrate;
        fn reset(path: String, branch: String, discard: bool) -> Result<bool> = git_reset;
        fn push(path: String, reference: String, force: bool) -> Result<bool> = git_push;
        fn signer(path: String, commit: String) -> Result<Option<String>> = git_signer;
        fn compare(
            remote: repositories::Remote, branch: String, other: String
        ) -> Result<repositories::Comparison> = git_compare;
    }
    tools {
        fn helm_template(release: tools::Release) -> Result<String> = run_helm_template;
        fn helm_dependencies(chart: String, update: bool) -> Result<()> = run_helm_dependencies;
        fn kustomize_build(path: String, cluster: tools::KubeCapabilities) -> Result<String> = run_kustomize;
        fn oci_download(
            reference: String, media_type: Option<String>, path: String, insecure: bool
        ) -> Result<()> = download_artifact;
        fn oci_copy(
            source: String, destination: String, annotations: Pairs, insecure: bool
        ) -> Result<String> = copy_artifact;
    }
    network {
        fn send(request: http::Request, options: network::RequestOptions) -> Result<http::Response> = send_once;
        fn sleep(milliseconds: u32) -> () = wait;
    }
    patches {
        fn patch(query: objects::Query, name: String, patch: String) -> Result<()> = patch_object;
    }
}

records! {
    step_types::StepRequest = step::StepRequest { uses, config, context }
    step_types::StepContext = step::StepContext {
        project, stage, promotion, alias, actor, ui_url, target, freight, previous_output
    }
    step_types::Application = step::Application { namespace, name, revisions }
    step_types::Outcome = step::Outcome { status, message, output, poll_seconds, applications }
    repositories::Author = step::Author { name, email, signing_key }
    repositories::Remote = step::Remote { url, insecure }
    repositories::Checkout = step::Checkout { path, revision, sparse }
    repositories::CloneOptions = step::CloneOptions { remote, author, blobless, submodules, checkouts }
    repositories::Head = step::Head { url, commit, branch }
    repositories::Comparison = step::Comparison { commit, message, differs }
    tools::KubeCapabilities = step::KubeCapabilities { kube_version, api_versions }
    tools::Release = step::Release {
        chart, name, namespace, values_files, values, literal_values, include_crds, hooks, tests,
        capabilities
    }
    network::RequestOptions = step::RequestOptions {
        timeout_milliseconds, limit, insecure, proxy, credentials_of, save_to
    }
}

variants! {
    step_types::Status = step::Status { Succeeded, Skipped, Running, Failed, Errored }
    workspace::FileKind = step::FileKind { File, Directory, Link }
    repositories::Revision = step::Revision { Default, Branch(name), BranchOrNew(name), Fixed(name) }
    repositories::Integration = step::Integration { Done, Absent, Conflict, Unsafe }
}
