//! Admission webhooks.

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::routing::{MethodRouter, post};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use strew_engine::{Kind, Object, Review, User};

/// A review holds an object twice, and the API server takes objects of up to 3 MiB.
const BODY_LIMIT: usize = 7 << 20;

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
    #[serde(default)]
    user_info: User,
    #[serde(default)]
    dry_run: bool,
}

/// A route that refuses whatever `judge` does, in its words, and has whatever object it gives
/// stored in place of the one that was sent. `judge` may block.
pub fn admission(
    kind: Kind,
    judge: impl Fn(&Review) -> Result<Option<Object>, String> + Clone + Send + Sync + 'static,
) -> MethodRouter {
    let answer = move |body: Bytes| async move {
        let Envelope { request } =
            serde_json::from_slice(&body).map_err(|_| StatusCode::BAD_REQUEST)?;
        let parse = |json: Option<Box<RawValue>>| {
            json.map(|json| Object::parse(kind.clone(), json.get()))
                .transpose()
                .map_err(|_| StatusCode::BAD_REQUEST)
        };
        let review = Review {
            object: parse(request.object)?,
            old: parse(request.old_object)?,
            user: request.user_info,
            dry_run: request.dry_run,
        };
        let patch = |review: &Review, revised: Object| {
            json!(json_patch::diff(&json!(review.object), &json!(revised))).to_string()
        };
        let verdict = tokio::task::spawn_blocking(move || {
            Ok::<_, String>(judge(&review)?.map(|revised| patch(&review, revised)))
        })
        .await;
        let response = match verdict.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)? {
            Ok(None) => json!({"uid": request.uid, "allowed": true}),
            Ok(Some(patch)) => {
                json!({"uid": request.uid, "allowed": true, "patchType": "JSONPatch", "patch": BASE64_STANDARD.encode(patch)})
            }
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
