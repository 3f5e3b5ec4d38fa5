//! Reads git through Argo CD's repo-server, over gRPC.

mod messages;
mod options;

use std::sync::Arc;

use prost::Message;
use strew_engine::GitRelay;
use strew_sandbox::Error;
use strew_sources::git::{self, File, Globbing, Submodules};
use strew_sources::http::{Http, Request, Service};
use strew_sources::{Redactor, Window};

use self::messages::{DirectoriesReply, DirectoriesRequest, FilesReply, FilesRequest};
pub use self::options::RepoServer;
use super::integrity::Integrity;
use super::repositories::Repository;
use crate::Settings;

/// The gRPC codes for a deadline that passed and for a server that is down.
const TRANSIENT_CODES: [&str; 2] = ["4", "14"];

struct Relay {
    http: Arc<Http>,
    service: Service,
    url: String,
    /// What every request says.
    common: FilesRequest,
    /// The repo-server passes on what the git server said.
    redactor: Redactor,
}

impl RepoServer {
    /// If `refreshing`, the first read goes past the server's cache of revisions.
    pub(super) fn relay(
        &self,
        http: &Arc<Http>,
        settings: &Settings,
        repository: &Repository,
        integrity: Option<Integrity>,
        refreshing: bool,
    ) -> Result<Box<dyn GitRelay>, Error> {
        let common = FilesRequest {
            repository: messages::repository(repository)?,
            submodules: settings.submodules == Submodules::Follow,
            new_globbing: settings.globbing == Globbing::Doublestar,
            no_revision_cache: refreshing,
            verify_commit: integrity.is_some(),
            integrity,
            ..FilesRequest::default()
        };
        let service = self.service().map_err(Error::unavailable)?;
        let (mut redactor, Repository { url, data }) = (Redactor::default(), repository);
        redactor.add_url(url);
        redactor.add(&data.text("bearerToken"));
        redactor.add_login(&data.text("username"), &data.text("password"));
        Ok(Box::new(Relay {
            http: http.clone(),
            service,
            url: git::redact(&repository.url),
            common,
            redactor,
        }))
    }
}

impl GitRelay for Relay {
    fn directories(&mut self, revision: &str, window: Window) -> Result<Vec<String>, Error> {
        let FilesRequest {
            repository,
            submodules,
            revision,
            no_revision_cache,
            verify_commit,
            integrity,
            ..
        } = self.request(revision);
        let request = DirectoriesRequest {
            repository,
            submodules,
            revision,
            no_revision_cache,
            verify_commit,
            integrity,
        };
        let DirectoriesReply { mut paths } = self.call("GetGitDirectories", &request, window)?;
        paths.sort();
        Ok(paths)
    }

    fn files(&mut self, revision: &str, pattern: &str, window: Window) -> Result<Vec<File>, Error> {
        let request = FilesRequest { pattern: pattern.into(), ..self.request(revision) };
        let FilesReply { files } = self.call("GetGitFiles", &request, window)?;
        Ok(files.into_iter().map(|(path, content)| File { path, content }).collect())
    }
}

impl Relay {
    fn request(&mut self, revision: &str) -> FilesRequest {
        let no_revision_cache = std::mem::take(&mut self.common.no_revision_cache);
        FilesRequest { revision: revision.into(), no_revision_cache, ..self.common.clone() }
    }

    /// A unary call. One that fails has its status in the headers, and no message.
    fn call<Reply: Message + Default>(
        &self,
        method: &str,
        message: &impl Message,
        window: Window,
    ) -> Result<Reply, Error> {
        let about = format!("cannot read repository {} through the repo-server", self.url);
        let unavailable =
            |cause: &dyn std::fmt::Display| Error::unavailable(format_args!("{about}: {cause}"));
        let mut request = Request::new(
            "POST",
            format!("{}/repository.RepoServerService/{method}", self.service.url),
        )
        .with("content-type", "application/grpc")
        .with("te", "trailers");
        request.body =
            [&[0][..], &(message.encoded_len() as u32).to_be_bytes(), &message.encode_to_vec()]
                .concat();

        let response =
            self.http.send(&self.service, &request, window).map_err(|cause| unavailable(&cause))?;
        match (response.header("grpc-status"), &response.body[..]) {
            (None | Some("0"), &[0, a, b, c, d, ref message @ ..])
                if u32::from_be_bytes([a, b, c, d]) as usize == message.len() =>
            {
                Reply::decode(message).map_err(|cause| unavailable(&cause))
            }
            (None | Some("0"), _) => Err(unavailable(&format_args!(
                "its reply, of status {}, holds no message",
                response.status
            ))),
            (Some(code), _) => {
                let said = percent_encoding::percent_decode_str(
                    response.header("grpc-message").unwrap_or(code),
                );
                let error = unavailable(&self.redactor.redact(&said.decode_utf8_lossy()));
                Err(if TRANSIENT_CODES.contains(&code) {
                    error
                } else {
                    Error::invalid(error.message)
                })
            }
        }
    }
}
