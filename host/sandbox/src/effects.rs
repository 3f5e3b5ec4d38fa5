//! The seam that a step's effects cross. Unlike a read, one that fails is the step's to handle.

use std::time::{Duration, Instant};

use crate::bindings::repositories::{
    Author, Cloning, Comparison, Head, Integration, Remote, Revision,
};
use crate::bindings::tools::{Platform, Release};
use crate::bindings::workspace::Kind;
use crate::bindings::{changes, network, repositories, steps, tools, workspace};
use crate::grants::{Access, Tool};
use crate::imports::{follow_redirects, parse_url};
use crate::instance::Instance;
use crate::step::RequestOptions;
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

impl steps::Host for Instance {}

impl workspace::Host for Instance {
    fn read(&mut self, path: String, offset: u64, limit: u32) -> Result<Vec<u8>> {
        // More could never fit, and the module's memory limit then says so.
        let limit = u64::from(limit).min(self.limits.memory as u64);
        self.effect(&[], |host| host.read(&path, offset, limit))
    }

    fn write(&mut self, path: String, content: Vec<u8>, mode: Option<u32>) -> Result<()> {
        self.effect(&[], |host| host.write(&path, &content, mode))
    }

    fn inspect(&mut self, path: String) -> Result<Option<Kind>> {
        self.effect(&[], |host| host.inspect(&path))
    }

    fn list(&mut self, path: String) -> Result<Vec<(String, Kind)>> {
        self.effect(&[], |host| host.list(&path))
    }

    fn make_directory(&mut self, path: String) -> Result<()> {
        self.effect(&[], |host| host.make_directory(&path))
    }

    fn link(&mut self, path: String, target: String) -> Result<()> {
        self.effect(&[], |host| host.link(&path, &target))
    }

    fn copy(&mut self, source: String, destination: String) -> Result<()> {
        self.effect(&[], |host| host.copy(&source, &destination))
    }

    fn remove(&mut self, path: String) -> Result<()> {
        self.effect(&[], |host| host.remove(&path))
    }
}

impl repositories::Host for Instance {
    fn clone(&mut self, cloning: Cloning) -> Result<()> {
        let url = &cloning.remote.url;
        let may_push =
            cloning.checkouts.iter().any(|it| matches!(it.revision, Revision::BranchOrNew(_)));
        self.effect(&[if may_push { Access::Push(url) } else { Access::Git(url) }], |host| {
            host.check_out(&cloning)
        })
    }

    fn describe(&mut self, path: String) -> Result<Head> {
        self.effect(&[], |host| host.describe(&path))
    }

    fn clear(&mut self, path: String) -> Result<()> {
        self.effect(&[], |host| host.clear(&path))
    }

    fn commit(&mut self, path: String, message: String, author: Option<Author>) -> Result<bool> {
        self.effect(&[], |host| host.commit(&path, &message, author))
    }

    fn tag(&mut self, path: String, name: String, message: String, force: bool) -> Result<()> {
        self.effect(&[], |host| host.tag(&path, &name, &message, force))
    }

    fn integrate(&mut self, path: String, branch: String) -> Result<Integration> {
        let url = self.describe(path.clone())?.url;
        self.effect(&[Access::Git(&url)], |host| host.integrate(&path, &branch))
    }

    fn follow(&mut self, path: String, branch: String, discard: bool) -> Result<bool> {
        let url = self.describe(path.clone())?.url;
        self.effect(&[Access::Git(&url)], |host| host.follow(&path, &branch, discard))
    }

    fn push(&mut self, path: String, reference: String, force: bool) -> Result<bool> {
        let url = self.describe(path.clone())?.url;
        self.effect(&[Access::Push(&url)], |host| host.push(&path, &reference, force))
    }

    fn signer(&mut self, path: String, commit: String) -> Result<Option<String>> {
        self.effect(&[], |host| host.signer(&path, &commit))
    }

    fn compare(&mut self, remote: Remote, branch: String, other: String) -> Result<Comparison> {
        self.effect(&[Access::Git(&remote.url)], |host| host.compare(&remote, &branch, &other))
    }
}

impl tools::Host for Instance {
    fn helm_template(&mut self, release: Release) -> Result<String> {
        self.effect(&[Access::Tool(Tool::Helm)], |host| host.helm_template(&release))
    }

    fn helm_dependencies(&mut self, chart: String, update: bool) -> Result<()> {
        self.effect(&[Access::Tool(Tool::Helm)], |host| host.helm_dependencies(&chart, update))
    }

    fn kustomize_build(&mut self, path: String, platform: Platform) -> Result<String> {
        self.effect(&[Access::Tool(Tool::Kustomize)], |host| host.kustomize_build(&path, &platform))
    }

    fn oci_download(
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

    fn oci_copy(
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

impl network::Host for Instance {
    fn call(&mut self, request: HttpRequest, options: RequestOptions) -> Result<HttpResponse> {
        if request.session.is_some() {
            return Err(Error::invalid("a step logs in with as-repository, not with a session"));
        }
        let proxy = options.proxy.as_deref().map(parse_url).transpose()?;
        let login =
            options.as_repository.iter().flat_map(|url| [Access::Credentials, Access::Push(url)]);
        let needs: Vec<_> = login.chain(proxy.iter().map(Access::Http)).collect();
        follow_redirects(request, |url, request| {
            self.effect(&[&[Access::Http(url)], &needs[..]].concat(), |host| {
                host.call(request, &options)
            })
        })
    }

    fn pause(&mut self, milliseconds: u32) {
        let end = Instant::now() + Duration::from_millis(milliseconds.into()).min(LONGEST_PAUSE);
        while Instant::now() < end && !self.call.is_over() {
            std::thread::sleep(end.saturating_duration_since(Instant::now()).min(PAUSE_SLICE));
        }
    }
}

impl changes::Host for Instance {
    fn patch(&mut self, query: Query, name: String, patch: String) -> Result<()> {
        self.effect(&[Access::Patch(&query)], |host| host.patch(&query, &name, &patch))
    }
}
