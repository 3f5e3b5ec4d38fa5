//! Asks gates whether a change may go on.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;
use strew_sandbox::gate::{GateDecision, GatePhase, GateRequest, GateState};
use strew_sandbox::{Error, Target};
use strew_sources::http::{Login, Service, Transport};

use super::Evaluation;
use super::host::Evaluating;
use crate::modules::{Loaded, Version};
use crate::{Key, Kind, ModuleError, Object, Reader, Source};

/// The provider through which a gate logs in with a Secret.
pub(super) const SECRET: &str = "secret";
/// A Secret needs this label, or whoever may write a gate could send any Secret to a server.
const LOGIN_LABEL: (&str, &str) = ("strew.dev/secret-type", "gate");

/// What a gate is asked about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GateQuery {
    pub phase: GatePhase,
    pub revision: String,
    pub wave: String,
    pub clusters: Vec<Target>,
    /// When the phase began.
    pub since: Timestamp,
}

impl Evaluation {
    /// Asks the gate of this name, whatever its phase.
    pub fn check_with(&self, name: &str, query: &GateQuery) -> Result<GateDecision, Error> {
        self.check(&*self.host.named(name)?, query)
    }

    /// Asks those of these gates that are for the query's phase.
    pub(crate) fn ask_named_gates(
        &self,
        names: &[String],
        query: &GateQuery,
    ) -> Vec<(String, GateDecision)> {
        let Evaluating { engine, reader, parent, .. } = &*self.host;
        let ask = |name: &String| {
            let version = engine.modules.latest(reader, &parent.namespace, name);
            Some((name.clone(), self.ask(version, query)?))
        };
        names.iter().filter_map(ask).collect()
    }

    /// Asks the gates whose `match` selects the parent.
    pub(crate) fn ask_matching_gates(
        &self,
        parent: &Object,
        query: &GateQuery,
    ) -> Result<Vec<(String, GateDecision)>, Error> {
        let Evaluating { engine, reader, parent: shown, .. } = &*self.host;
        let mut gates = engine.modules.freezes(reader, &shown.namespace)?;
        gates.retain(|gate| gate.best_manifest().matches(shown, parent));
        let ask = |gate: Arc<Version>| Some((gate.name.clone(), self.ask(Ok(gate), query)?));
        Ok(gates.into_iter().filter_map(ask).collect())
    }

    /// None if the gate is for the other phase. One that fails to answer waits, and its last good
    /// version does not stand in for it: the edit may have been meant to close it.
    fn ask(
        &self,
        version: Result<Arc<Version>, ModuleError>,
        query: &GateQuery,
    ) -> Option<GateDecision> {
        let Evaluating { engine, reader, .. } = &*self.host;
        let decision = match version.and_then(|version| engine.modules.load(reader, &version)) {
            Ok(loaded) if loaded.manifest.when != query.phase => return None,
            Ok(loaded) => self.check(&loaded, query),
            Err(error) => Err(error.into()),
        };
        Some(decision.unwrap_or_else(|error| GateDecision {
            state: GateState::Wait,
            reason: format!("it cannot be asked: {}", reader.mask(&error.shortened().message)),
            recheck_seconds: None,
        }))
    }

    /// Each gate has an evaluation of its own, so that a read which fails spoils only its answer.
    fn check(&self, loaded: &Loaded, query: &GateQuery) -> Result<GateDecision, Error> {
        let Evaluating { engine, reader, scope, parent, .. } = &*self.host;
        let own = Self::over(Evaluating {
            login_namespace: Some(loaded.namespace.clone()),
            ..Evaluating::new(engine, reader, scope.clone(), parent.clone())
        });
        let GateQuery { phase, revision, wave, clusters, since } = query.clone();
        let request = GateRequest {
            parent: parent.clone(),
            built_in: loaded.manifest.builtin.clone().unwrap_or_default(),
            config: loaded.manifest.config(),
            phase,
            revision,
            wave,
            clusters,
            since: since.as_nanosecond().try_into().unwrap_or_default(),
        };
        let decision =
            own.host.invoke(loaded, &request, |module| module.check(&own.call, &request));
        let decision = own.complete(decision?)?;
        let reason = Error::invalid(reader.mask(&decision.reason)).shortened().message;
        Ok(GateDecision { reason, ..decision })
    }
}

/// The server that a gate names, with the login of the Secret that it names.
pub(super) fn service(reader: &Reader, namespace: &str, settings: &str) -> Result<Service, Error> {
    #[derive(Deserialize)]
    struct Settings {
        name: String,
        url: String,
    }
    let Settings { name, url } = serde_json::from_str(settings).map_err(Error::invalid)?;
    let ((label, value), key) = (LOGIN_LABEL, Key::new(namespace, &name));
    let logins = go_labels::Selector::equals(label, value);
    let source = Source::new(Kind::SECRET, Some(namespace)).labelled(logins);
    let secret = reader.get(&source, key.clone(), Object::same_content)?.ok_or_else(|| {
        Error::unavailable(format_args!("there is no Secret {key} with the label {label}={value}"))
    })?;
    let data = secret.decoded("data");
    let text = |key| data.get(key).map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    let login = match (text("token"), text("username").zip(text("password"))) {
        (Some(token), _) => Login::bearer(&token),
        (None, Some((user, password))) => Login::basic(user.trim(), &password),
        (None, None) => Login::Anonymous,
    };
    let transport = Transport { authorities: text("ca.crt"), ..Transport::default() };
    Ok(Service { url: url.trim_end_matches('/').into(), login, transport, ..Service::default() })
}
