//! The seam that a step's effects cross. Unlike a read, one that fails is the step's to handle.

use std::time::{Duration, Instant};

use crate::grants::{Access, Tool};
use crate::instance::Instance;
use crate::requests::{follow_redirects, parse_url};
use crate::step::{
    Author, CloneOptions, Comparison, FileKind, Head, Integration, KubeCapabilities, Release,
    Remote, RequestOptions, Revision,
};
use crate::{Error, HttpRequest, HttpResponse, Query, StepHost};

type Result<T> = std::result::Result<T, Error>;

const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// How often a pause looks whether its step is to stop.
const PAUSE_SLICE: Duration = Duration::from_millis(100);

impl Instance {
    /// The host's CPU time for it is not the module's.
    fn effect<T>(
        &mut self,
        needs: &[Access],
        work: impl FnOnce(&dyn StepHost) -> Result<T>,
    ) -> Result<T> {
        self.nested(|call| {
            if call.is_over() {
                return Err(Error::unavailable("the step was stopped"));
            }
            needs.iter().try_for_each(|access| call.permit(*access))?;
            work(
                call.host()
                    .step_host()
                    .ok_or_else(|| Error::denied("only a promotion step may have effects"))?,
            )
        })
    }
}

/// The work directory.
impl Instance {
    pub(crate) fn read_file(&mut self, path: String, offset: u64, limit: u32) -> Result<Vec<u8>> {
        // More could never fit, and the module's memory limit then says so.
        let limit = u64::from(limit).min(self.limits.memory as u64);
        self.effect(&[], |host| host.read(&path, offset, limit))
    }

    pub(crate) fn write_file(
        &mut self,
        path: String,
        content: Vec<u8>,
        mode: Option<u32>,
    ) -> Result<()> {
        self.effect(&[], |host| host.write(&path, &content, mode))
    }

    pub(crate) fn inspect_file(&mut self, path: String) -> Result<Option<FileKind>> {
        self.effect(&[], |host| host.inspect(&path))
    }

    pub(crate) fn list_files(&mut self, path: String) -> Result<Vec<(String, FileKind)>> {
        self.effect(&[], |host| host.list(&path))
    }

    pub(crate) fn create_directory(&mut self, path: String) -> Result<()> {
        self.effect(&[], |host| host.make_directory(&path))
    }

    pub(crate) fn link_file(&mut self, path: String, target: String) -> Result<()> {
        self.effect(&[], |host| host.link(&path, &target))
    }

    pub(crate) fn copy_file(&mut self, source: String, destination: String) -> Result<()> {
        self.effect(&[], |host| host.copy(&source, &destination))
    }

    pub(crate) fn remove_file(&mut self, path: String) -> Result<()> {
        self.effect(&[], |host| host.remove(&path))
    }
}

/// Checkouts.
impl Instance {
    pub(crate) fn git_clone(&mut self, options: CloneOptions) -> Result<()> {
        let url = &options.remote.url;
        let may_push =
            options.checkouts.iter().any(|it| matches!(it.revision, Revision::BranchOrNew(_)));
        self.effect(&[if may_push { Access::Push(url) } else { Access::Git(url) }], |host| {
            host.check_out(&options)
        })
    }

    pub(crate) fn git_describe(&mut self, path: String) -> Result<Head> {
        self.effect(&[], |host| host.describe(&path))
    }

    pub(crate) fn git_clear(&mut self, path: String) -> Result<()> {
        self.effect(&[], |host| host.clear(&path))
    }

    pub(crate) fn git_commit(
        &mut self,
        path: String,
        message: String,
        author: Option<Author>,
    ) -> Result<bool> {
        self.effect(&[], |host| host.commit(&path, &message, author))
    }

    pub(crate) fn git_tag(
        &mut self,
        path: String,
        name: String,
        message: String,
        force: bool,
    ) -> Result<()> {
        self.effect(&[], |host| host.tag(&path, &name, &message, force))
    }

    pub(crate) fn git_integrate(&mut self, path: String, branch: String) -> Result<Integration> {
        let url = self.git_describe(path.clone())?.url;
        self.effect(&[Access::Git(&url)], |host| host.integrate(&path, &branch))
    }

    pub(crate) fn git_reset(
        &mut self,
        path: String,
        branch: String,
        discard: bool,
    ) -> Result<bool> {
        let url = self.git_describe(path.clone())?.url;
        self.effect(&[Access::Git(&url)], |host| host.follow(&path, &branch, discard))
    }

    pub(crate) fn git_push(
        &mut self,
        path: String,
        reference: String,
        force: bool,
    ) -> Result<bool> {
        let url = self.git_describe(path.clone())?.url;
        self.effect(&[Access::Push(&url)], |host| host.push(&path, &reference, force))
    }

    pub(crate) fn git_signer(&mut self, path: String, commit: String) -> Result<Option<String>> {
        self.effect(&[], |host| host.signer(&path, &commit))
    }

    pub(crate) fn git_compare(
        &mut self,
        remote: Remote,
        branch: String,
        other: String,
    ) -> Result<Comparison> {
        self.effect(&[Access::Git(&remote.url)], |host| host.compare(&remote, &branch, &other))
    }
}

/// Helm, Kustomize and registries.
impl Instance {
    pub(crate) fn run_helm_template(&mut self, release: Release) -> Result<String> {
        self.effect(&[Access::Tool(Tool::Helm)], |host| host.helm_template(&release))
    }

    pub(crate) fn run_helm_dependencies(&mut self, chart: String, update: bool) -> Result<()> {
        self.effect(&[Access::Tool(Tool::Helm)], |host| host.helm_dependencies(&chart, update))
    }

    pub(crate) fn run_kustomize(
        &mut self,
        path: String,
        cluster: KubeCapabilities,
    ) -> Result<String> {
        self.effect(&[Access::Tool(Tool::Kustomize)], |host| host.kustomize_build(&path, &cluster))
    }

    pub(crate) fn download_artifact(
        &mut self,
        reference: String,
        media_type: Option<String>,
        path: String,
        insecure: bool,
    ) -> Result<()> {
        self.effect(&[Access::Tool(Tool::Oci)], |host| {
            host.oci_download(&reference, media_type.as_deref(), &path, insecure)
        })
    }

    pub(crate) fn copy_artifact(
        &mut self,
        source: String,
        destination: String,
        annotations: Vec<(String, String)>,
        insecure: bool,
    ) -> Result<String> {
        self.effect(&[Access::Tool(Tool::Oci)], |host| {
            host.oci_copy(&source, &destination, &annotations, insecure)
        })
    }
}

/// Requests that may change something.
impl Instance {
    pub(crate) fn send_once(
        &mut self,
        request: HttpRequest,
        options: RequestOptions,
    ) -> Result<HttpResponse> {
        if request.session.is_some() {
            return Err(Error::invalid("a step logs in as a repository, not with a session"));
        }
        let proxy = options.proxy.as_deref().map(parse_url).transpose()?;
        let login =
            options.credentials_of.iter().flat_map(|url| [Access::Credentials, Access::Push(url)]);
        let needs: Vec<_> = login.chain(proxy.iter().map(Access::Http)).collect();
        follow_redirects(request, |url, request| {
            self.effect(&[&[Access::Http(url)], &needs[..]].concat(), |host| {
                host.call(request, &options)
            })
        })
    }

    pub(crate) fn wait(&mut self, milliseconds: u32) {
        let end = Instant::now() + Duration::from_millis(milliseconds.into()).min(LONGEST_PAUSE);
        while Instant::now() < end && !self.call.is_over() {
            std::thread::sleep(end.saturating_duration_since(Instant::now()).min(PAUSE_SLICE));
        }
    }
}

/// Changes to objects.
impl Instance {
    pub(crate) fn patch_object(&mut self, query: Query, name: String, patch: String) -> Result<()> {
        self.effect(&[Access::Patch(&query)], |host| host.patch(&query, &name, &patch))
    }
}
