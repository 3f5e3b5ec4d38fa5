//! Asks the API server who a client is, and what RBAC lets it do.

use k8s_openapi::api::authentication::v1::{TokenReview, TokenReviewSpec, UserInfo};
use k8s_openapi::api::authorization::v1::{
    NonResourceAttributes, ResourceAttributes, SelfSubjectAccessReview,
    SelfSubjectAccessReviewSpec, SubjectAccessReview, SubjectAccessReviewSpec,
};

use super::{ApiError, ApiServer};

const TOKEN_REVIEWS: &str = "/apis/authentication.k8s.io/v1/tokenreviews";
const ACCESS_REVIEWS: &str = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
const OWN_ACCESS_REVIEWS: &str = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";

impl ApiServer {
    /// The user whom a bearer token stands for, if it is valid.
    pub async fn authenticate(&self, token: &str) -> Result<Option<UserInfo>, ApiError> {
        let spec = TokenReviewSpec { token: Some(token.to_owned()), audiences: None };
        let review = self.post(TOKEN_REVIEWS, &TokenReview { spec, ..Default::default() }).await?;
        let status = review.status.filter(|status| status.authenticated == Some(true));
        Ok(status.and_then(|status| status.user))
    }

    /// Whether a user may `GET` a path that is no resource, such as `/metrics`.
    pub async fn may_get(&self, user: &UserInfo, path: &str) -> Result<bool, ApiError> {
        let action = NonResourceAttributes { verb: Some("get".into()), path: Some(path.into()) };
        let spec = SubjectAccessReviewSpec { non_resource_attributes: Some(action), ..about(user) };
        self.authorize(spec).await
    }

    /// Whether a user may do something to a resource.
    pub(super) async fn permits(
        &self,
        user: &UserInfo,
        action: ResourceAttributes,
    ) -> Result<bool, ApiError> {
        let spec = SubjectAccessReviewSpec { resource_attributes: Some(action), ..about(user) };
        self.authorize(spec).await
    }

    /// Whether this client itself may do something to a resource.
    pub(super) async fn may(&self, action: ResourceAttributes) -> Result<bool, ApiError> {
        let spec =
            SelfSubjectAccessReviewSpec { resource_attributes: Some(action), ..Default::default() };
        let review = SelfSubjectAccessReview { spec, ..Default::default() };
        Ok(self.post(OWN_ACCESS_REVIEWS, &review).await?.status.is_some_and(|it| it.allowed))
    }

    async fn authorize(&self, spec: SubjectAccessReviewSpec) -> Result<bool, ApiError> {
        let review = SubjectAccessReview { spec, ..Default::default() };
        Ok(self.post(ACCESS_REVIEWS, &review).await?.status.is_some_and(|status| status.allowed))
    }
}

fn about(user: &UserInfo) -> SubjectAccessReviewSpec {
    let UserInfo { username, uid, groups, extra } = user.clone();
    SubjectAccessReviewSpec { user: username, uid, groups, extra, ..Default::default() }
}
