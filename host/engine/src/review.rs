//! What admission webhooks are asked.

use k8s_openapi::api::authentication::v1::UserInfo;
use kube::core::DynamicObject;
use kube::core::admission::AdmissionRequest;

use crate::{Kind, Object};

/// A write that the API server asks an admission webhook about.
pub struct Review {
    /// The object to be stored. A deletion has none.
    pub object: Option<Object>,
    /// The object that is stored now. A creation has none.
    pub old: Option<Object>,
    pub user: UserInfo,
    /// Whether nothing will be stored, so that the webhook must change nothing either.
    pub dry_run: bool,
}

impl Review {
    /// Reads a request to a webhook for objects of `kind`.
    pub fn new(kind: &Kind, request: AdmissionRequest<DynamicObject>) -> serde_json::Result<Self> {
        let parse = |object| Object::parse(kind.clone(), &serde_json::to_string(&object)?);
        Ok(Self {
            object: request.object.map(parse).transpose()?,
            old: request.old_object.map(parse).transpose()?,
            user: request.user_info,
            dry_run: request.dry_run,
        })
    }

    pub fn username(&self) -> &str {
        self.user.username.as_deref().unwrap_or_default()
    }

    pub fn is_by_member_of(&self, group: &str) -> bool {
        self.user.groups.iter().flatten().any(|own| own == group)
    }
}
