//! Admission webhooks.

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::routing::{MethodRouter, post};
use kube::core::admission::{AdmissionRequest, AdmissionResponse, AdmissionReview};
use kube::core::response::reason;
use kube::core::{DynamicObject, Status};
use serde_json::json;
use strew_engine::{Kind, Object, Review};

/// A review holds an object twice, and the API server takes objects of up to 3 MiB.
const BODY_LIMIT: usize = 7 << 20;

/// Why a write is denied, or else the object to store in place of the one that was sent, if any.
type Decision = Result<Option<Object>, String>;

/// A route that has `admit` decide each write to objects of `kind`. `admit` may block.
pub fn admission(
    kind: Kind,
    admit: impl Fn(&Review) -> Decision + Clone + Send + Sync + 'static,
) -> MethodRouter {
    let handler = move |body: Bytes| async move {
        let reply = tokio::task::spawn_blocking(move || answer(&kind, &body, admit)).await;
        let reply = reply.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)??;
        Ok::<_, StatusCode>(([(header::CONTENT_TYPE, "application/json")], reply))
    };
    post(handler).layer(DefaultBodyLimit::max(BODY_LIMIT))
}

fn answer(
    kind: &Kind,
    body: &[u8],
    admit: impl Fn(&Review) -> Decision,
) -> Result<String, StatusCode> {
    let envelope: AdmissionReview<DynamicObject> =
        serde_json::from_slice(body).map_err(|_| StatusCode::BAD_REQUEST)?;
    let request: AdmissionRequest<_> = envelope.try_into().map_err(|_| StatusCode::BAD_REQUEST)?;
    let mut response = AdmissionResponse::from(&request);
    let review = Review::new(kind, request).map_err(|_| StatusCode::BAD_REQUEST)?;
    match admit(&review) {
        Ok(None) => {}
        Ok(Some(mutated)) => {
            let patch = json_patch::diff(&json!(review.object), &json!(mutated));
            response = response.with_patch(patch).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
        }
        Err(message) => {
            // `deny` gives no code, which the API server makes a 400; controller-runtime says 403.
            response.allowed = false;
            response.result = Status::failure(&message, reason::FORBIDDEN).with_code(403);
        }
    }
    Ok(json!(response.into_review()).to_string())
}
