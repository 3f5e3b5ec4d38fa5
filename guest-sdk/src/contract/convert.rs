//! Between the contract's types and the SDK's own.

use std::time::{Duration, SystemTime};

use strew_convert::{Convert, records, variants};

use super::wit::{self, selectors, step_types, types};
use crate::gate::{Decision, Phase, State, Wave};
use crate::host::{clusters, generators, git, http, log, objects};
use crate::step::{self, network, repositories, tools, workspace};
use crate::{Condition, Metadata, Parent, Requirement, Target};

records! {
    types::Error = crate::Error { kind, message, pointer, position }
    types::Position = crate::Position { line, column }
    types::Row = crate::Row { parameters, typed, provenance }
    types::HubOptions = crate::HubOptions { encrypts, has_default_namespace, denied_functions }
    types::Candidate = crate::Candidate { object, parameters }
    types::DroppedRow = crate::DroppedRow { provenance, reason }
    types::Generated = crate::Generated { rows, dropped, refresh_seconds }
    wit::objects::Query = objects::Query { api_version, kind, namespace }
    wit::clusters::Cluster = clusters::Cluster { name, server, project, labels, annotations }
    wit::git::Repository = git::Repository { url, revision }
    wit::git::File = git::File { path, content }
    wit::http::Response = http::Response { status, headers, body }

    step_types::StepContext = step::StepContext {
        project, stage, promotion, alias, actor, ui_url, target, freight, previous_output
    }
    step_types::Application = step::Application { namespace, name, revisions }
    step_types::Outcome = step::Outcome { status, message, output, poll_seconds, applications }
    wit::repositories::Author = repositories::Author { name, email, signing_key }
    wit::repositories::Remote = repositories::Remote { url, insecure }
    wit::repositories::Checkout = repositories::Checkout { path, revision, sparse }
    wit::repositories::CloneOptions = repositories::Cloning {
        remote, author, blobless, submodules, checkouts
    }
    wit::repositories::Head = repositories::Head { url, commit, branch }
    wit::repositories::Comparison = repositories::Comparison { commit, message, differs }
    wit::tools::KubeCapabilities = tools::Platform { kube_version, api_versions }
    wit::tools::Release = tools::Release {
        chart, name, namespace, values_files, values, literal_values, include_crds, hooks, tests,
        capabilities = platform
    }
    wit::network::RequestOptions = network::Manner {
        timeout_milliseconds, limit, insecure, proxy, credentials_of = as_repository, save_to
    }
}

variants! {
    types::ErrorKind = crate::ErrorKind { Invalid, Unavailable, Denied }
    types::Dialect = crate::Dialect { Legacy, Go(options), Hub(options) }
    types::Verdict = crate::Verdict { Keep, Change(json), Drop, Deny(reason) }
    types::GatePhase = Phase { Before, During }
    types::GateState = State { Open, Wait, Fail }
    wit::generators::Name = generators::Name { BuiltIn(name), Custom(name) }
    wit::log::Level = log::Level { Debug, Info, Warn, Error }

    step_types::Status = step::Status { Succeeded, Skipped, Running, Failed, Errored }
    wit::workspace::FileKind = workspace::Kind { File, Directory, Link }
    wit::repositories::Revision = repositories::Revision {
        Default, Branch(name), BranchOrNew(name), Fixed(name)
    }
    wit::repositories::Integration = repositories::Integration { Done, Absent, Conflict, Unsafe }
}

impl Convert<(Parent, Metadata)> for types::Parent {
    fn convert(self) -> (Parent, Metadata) {
        let Self { api_version, kind, namespace, name, uid, labels, annotations } = self;
        let [labels, annotations] = [labels, annotations].map(FromIterator::from_iter);
        (Parent { api_version, kind, namespace, name }, Metadata { uid, labels, annotations })
    }
}

impl Convert<Target> for types::Target {
    fn convert(self) -> Target {
        Target { name: self.name, labels: self.labels.into_iter().collect() }
    }
}

impl Convert<Wave> for types::GateRequest {
    fn convert(self) -> Wave {
        let (parent, metadata) = self.parent.convert();
        Wave {
            parent,
            metadata,
            built_in: self.built_in,
            phase: self.phase.convert(),
            revision: self.revision,
            name: self.wave,
            clusters: self.clusters.convert(),
            since: SystemTime::UNIX_EPOCH + Duration::from_nanos(self.since.unsigned_abs()),
        }
    }
}

impl Convert<types::GateDecision> for Decision {
    fn convert(self) -> types::GateDecision {
        // Rounded up, so that a gate that waits for a moment is not asked just before it.
        let recheck_seconds = self.recheck.map(|delay| delay.as_secs_f64().ceil() as u32);
        types::GateDecision { state: self.state.convert(), reason: self.reason, recheck_seconds }
    }
}

impl Convert<wit::http::Request> for http::Request {
    fn convert(self) -> wit::http::Request {
        let Self { method, url, headers, body, .. } = self;
        wit::http::Request { method, url, headers, body }
    }
}

impl Convert<selectors::Requirement> for Requirement {
    fn convert(self) -> selectors::Requirement {
        let operator = match self.condition {
            Condition::AnyOf(values) => selectors::Operator::In(values),
            Condition::NoneOf(values) => selectors::Operator::NotIn(values),
            Condition::Present => selectors::Operator::Exists,
            Condition::Absent => selectors::Operator::DoesNotExist,
        };
        selectors::Requirement { key: self.key, operator }
    }
}
