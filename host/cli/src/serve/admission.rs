//! Validating admission webhooks.

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::routing::{MethodRouter, post};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use strew_engine::{Kind, Object};

/// A review holds an object twice, and the API server takes objects of up to 3 MiB.
const BODY_LIMIT: usize = 7 << 20;

/// A write that the API server asks about.
pub struct Review {
    /// None for a deletion.
    pub object: Option<Object>,
    /// None for a creation.
    pub old: Option<Object>,
}

#[derive(Deserialize)]
struct Envelope {
    request: Request,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    uid: String,
    object: Option<Box<RawValue>>,
    old_object: Option<Box<RawValue>>,
}

/// A route that refuses whatever `validate` does, in its words. `validate` may block.
pub fn admission(
    kind: Kind,
    validate: impl Fn(&Review) -> Result<(), String> + Clone + Send + Sync + 'static,
) -> MethodRouter {
    let answer = move |body: Bytes| async move {
        let Envelope { request } =
            serde_json::from_slice(&body).map_err(|_| StatusCode::BAD_REQUEST)?;
        let parse = |json: Option<Box<RawValue>>| {
            json.map(|json| Object::parse(kind.clone(), json.get()))
                .transpose()
                .map_err(|_| StatusCode::BAD_REQUEST)
        };
        let review = Review { object: parse(request.object)?, old: parse(request.old_object)? };
        let verdict = tokio::task::spawn_blocking(move || validate(&review)).await;
        let response = match verdict.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)? {
            Ok(()) => json!({"uid": request.uid, "allowed": true}),
            Err(message) => {
                let status = json!({"code": 403, "reason": "Forbidden", "message": message});
                json!({"uid": request.uid, "allowed": false, "status": status})
            }
        };
        let reply = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response});
        Ok::<_, StatusCode>(([(header::CONTENT_TYPE, "application/json")], reply.to_string()))
    };
    post(answer).layer(DefaultBodyLimit::max(BODY_LIMIT))
}
