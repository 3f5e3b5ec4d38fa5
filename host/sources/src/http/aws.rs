//! Signs requests to AWS with the process's own identity, found where the AWS SDKs look for it.
//!
//! AWS's own crates are not used: their credential chain is asynchronous and brings an HTTP client
//! of its own, which would not keep to the policy here.

use aws_lc_rs::hmac;
use jiff::Timestamp;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use url::Url;

use super::{Error, Http, Request, variable};
use crate::{Fingerprint, Window};

const MOMENT: &str = "%Y%m%dT%H%M%SZ";

#[derive(Clone, Hash)]
pub struct Aws {
    /// As it is spelt in a signature and a host's name, such as `codecommit`.
    pub service: &'static str,
    pub region: String,
    /// A role to assume first.
    pub role: Option<String>,
    /// An access key's ID and secret, to use in place of the process's identity.
    pub key: Option<(String, String)>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Keys {
    access_key_id: String,
    secret_access_key: String,
    token: Option<String>,
    expiration: Option<String>,
}

impl Keys {
    /// Whether an `Authorization` header was made with them.
    pub(super) fn have_signed(&self, header: &str) -> bool {
        header.contains(&format!("Credential={}/", self.access_key_id))
    }
}

impl Aws {
    /// Without a region, it is the environment's.
    pub fn new(
        service: &'static str,
        region: Option<String>,
        role: Option<String>,
    ) -> Result<Self, Error> {
        let region =
            region.or_else(|| variable("AWS_REGION")).or_else(|| variable("AWS_DEFAULT_REGION"));
        // It becomes part of a host's name.
        let is_plain =
            |text: &String| text.chars().all(|each| each.is_ascii_alphanumeric() || each == '-');
        let region = region.filter(is_plain).ok_or_else(|| {
            Error::Malformed("give a region, such as eu-west-1, or set AWS_REGION".into())
        })?;
        Ok(Self { service, region, role, key: None })
    }

    pub fn endpoint(&self) -> String {
        let domain =
            if self.region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
        // A PrivateLink endpoint answers only to this name of ECR's.
        let host = if self.service == "ecr" { "api.ecr" } else { self.service };
        variable("AWS_ENDPOINT_URL")
            .unwrap_or_else(|| format!("https://{host}.{}.{domain}", self.region))
    }

    /// Signature Version 4, for a request with no query.
    pub(super) fn sign(&self, mut request: Request, keys: &Keys, now: Timestamp) -> Request {
        let moment = now.strftime(MOMENT).to_string();
        request = request.with("x-amz-date", &moment);
        if let Some(token) = &keys.token {
            request = request.with("x-amz-security-token", token);
        }
        let Ok(url) = Url::parse(&request.url) else { return request };
        let mut headers: Vec<_> = request
            .headers
            .iter()
            .map(|(name, value)| (name.to_lowercase(), value.trim()))
            .collect();
        headers.push(("host".into(), &url[url::Position::BeforeHost..url::Position::AfterPort]));
        headers.sort();
        let names = headers.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(";");
        let lines: String =
            headers.iter().map(|(name, value)| format!("{name}:{value}\n")).collect();
        let canonical = format!(
            "{}\n{}\n\n{lines}\n{names}\n{}",
            request.method,
            url.path(),
            digest(&request.body)
        );

        let (id, scope) = (&keys.access_key_id, self.scope(&moment));
        let signature = self.signature(&canonical, keys, &moment);
        request.with("authorization", &format!("AWS4-HMAC-SHA256 Credential={id}/{scope}, SignedHeaders={names}, Signature={signature}"))
    }

    /// A signed URL that asks who signed it. It works only with the header, which sorts after `host`.
    fn identity_url(
        &self,
        endpoint: &Url,
        (header, value): (&str, &str),
        keys: &Keys,
        now: Timestamp,
    ) -> String {
        let (moment, names) = (now.strftime(MOMENT).to_string(), format!("host;{header}"));
        let credential = format!("{}/{}", keys.access_key_id, self.scope(&moment));
        // In the order of their names, as the signature needs them.
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs([
                ("Action", "GetCallerIdentity"),
                ("Version", "2011-06-15"),
                ("X-Amz-Algorithm", "AWS4-HMAC-SHA256"),
                ("X-Amz-Credential", &credential),
                ("X-Amz-Date", &moment),
                ("X-Amz-Expires", "60"),
            ])
            .extend_pairs(keys.token.iter().map(|token| ("X-Amz-Security-Token", token)))
            .append_pair("X-Amz-SignedHeaders", &names)
            .finish();
        let host = &endpoint[url::Position::BeforeHost..url::Position::AfterPort];
        let (path, body) = (endpoint.path(), digest(b""));
        let canonical =
            format!("GET\n{path}\n{query}\nhost:{host}\n{header}:{value}\n\n{names}\n{body}");
        format!("{endpoint}?{query}&X-Amz-Signature={}", self.signature(&canonical, keys, &moment))
    }

    fn scope(&self, moment: &str) -> String {
        format!("{}/{}/{}/aws4_request", &moment[..8], self.region, self.service)
    }

    fn signature(&self, canonical: &str, keys: &Keys, moment: &str) -> String {
        let scope = self.scope(moment);
        let claim =
            format!("AWS4-HMAC-SHA256\n{moment}\n{scope}\n{}", digest(canonical.as_bytes()));
        let secret = format!("AWS4{}", keys.secret_access_key).into_bytes();
        let signature = scope.split('/').chain([claim.as_str()]).fold(secret, |key, part| {
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes()).as_ref().to_vec()
        });
        hex::encode(signature)
    }

    fn sts(&self, action: &str, parameters: &[(&str, &str)]) -> Request {
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        form.extend_pairs([
            ("Action", action),
            ("Version", "2011-06-15"),
            ("RoleSessionName", "strew"),
        ]);
        let request = Request {
            body: form.extend_pairs(parameters).finish().into(),
            ..Request::new("POST", self.endpoint())
        };
        request.with("content-type", "application/x-www-form-urlencoded")
    }
}

impl Http {
    /// A URL at which whoever knows the header can ask STS who we are. It is a credential.
    pub fn prove_identity(
        &self,
        sts: &Aws,
        header: (&str, &str),
        window: Window,
    ) -> Result<String, Error> {
        let endpoint = Url::parse(&sts.endpoint())
            .map_err(|error| Error::Malformed(format!("AWS_ENDPOINT_URL: {error}")))?;
        // The proof ends with its keys, so kept ones that have little time left would cut it short.
        self.aws_keys.forget(Fingerprint::of((&sts.region, &sts.role)));
        Ok(sts.identity_url(&endpoint, header, &self.aws_keys(sts, window)?, Timestamp::now()))
    }

    pub(super) fn aws_keys(&self, aws: &Aws, window: Window) -> Result<Keys, Error> {
        if let Some((access_key_id, secret_access_key)) = aws.key.clone() {
            return Ok(Keys { access_key_id, secret_access_key, token: None, expiration: None });
        }
        self.aws_keys.get(Fingerprint::of((&aws.region, &aws.role)), window, || {
            let sts = Aws { service: "sts", role: None, ..aws.clone() };
            let keys = match &aws.role {
                None => self.own_keys(&sts, window)?,
                Some(role) => {
                    let request = sts.sts("AssumeRole", &[("RoleArn", role)]);
                    from_sts(&self.ask(
                        &sts.sign(request, &self.aws_keys(&sts, window)?, Timestamp::now()),
                        window,
                    )?)?
                }
            };
            let end = keys
                .expiration
                .as_ref()
                .map_or(Timestamp::MAX, |text| text.parse().unwrap_or_default());
            Ok((keys, end))
        })
    }

    /// From variables, a web identity, the container's agent or the machine, in that order.
    fn own_keys(&self, sts: &Aws, window: Window) -> Result<Keys, Error> {
        let file = |name| {
            let read = |path| {
                std::fs::read_to_string(path)
                    .map_err(|error| Error::Login(format!("{name}: {error}")))
            };
            variable(name).map(read).transpose()
        };
        if let Some((access_key_id, secret_access_key)) =
            variable("AWS_ACCESS_KEY_ID").zip(variable("AWS_SECRET_ACCESS_KEY"))
        {
            return Ok(Keys {
                access_key_id,
                secret_access_key,
                token: variable("AWS_SESSION_TOKEN"),
                expiration: None,
            });
        }
        if let Some((role, token)) =
            variable("AWS_ROLE_ARN").zip(file("AWS_WEB_IDENTITY_TOKEN_FILE")?)
        {
            let parameters = [("RoleArn", role.as_str()), ("WebIdentityToken", token.trim())];
            return from_sts(
                &self.ask(&sts.sts("AssumeRoleWithWebIdentity", &parameters), window)?,
            );
        }
        let request = if let Some(url) = variable("AWS_CONTAINER_CREDENTIALS_FULL_URI") {
            let token = file("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE")?
                .or_else(|| variable("AWS_CONTAINER_AUTHORIZATION_TOKEN"));
            token.iter().fold(Request::new("GET", url), |request, token| {
                request.with("authorization", token.trim())
            })
        } else if variable("AWS_EC2_METADATA_DISABLED")
            .is_some_and(|text| text.eq_ignore_ascii_case("true"))
        {
            return Err(Error::Login("the environment holds no AWS credentials".into()));
        } else {
            let root = variable("AWS_EC2_METADATA_SERVICE_ENDPOINT")
                .unwrap_or_else(|| "http://169.254.169.254".into());
            let at = |method, path: &str| {
                Request::new(method, format!("{}/latest/{path}", root.trim_end_matches('/')))
            };
            let token = self.ask(
                &at("PUT", "api/token").with("x-aws-ec2-metadata-token-ttl-seconds", "300"),
                window,
            )?;
            let of = |role: &str| {
                at("GET", &format!("meta-data/iam/security-credentials/{role}"))
                    .with("x-aws-ec2-metadata-token", &token)
            };
            of(self.ask(&of(""), window)?.trim())
        };
        serde_json::from_str(&self.ask(&request, window)?).map_err(|_| no_keys())
    }

    fn ask(&self, request: &Request, window: Window) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.ask_for_login(request, window)?).into())
    }
}

fn from_sts(xml: &str) -> Result<Keys, Error> {
    let document = roxmltree::Document::parse(xml).map_err(|_| no_keys())?;
    let text = |name| {
        Some(
            document
                .descendants()
                .find(|node| node.tag_name().name() == name)?
                .text()?
                .trim()
                .to_owned(),
        )
    };
    let (access_key_id, secret_access_key) =
        text("AccessKeyId").zip(text("SecretAccessKey")).ok_or_else(no_keys)?;
    Ok(Keys {
        access_key_id,
        secret_access_key,
        token: text("SessionToken"),
        expiration: text("Expiration"),
    })
}

fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn no_keys() -> Error {
    Error::Login("AWS's reply holds no credentials".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example_keys(token: Option<&str>) -> Keys {
        Keys {
            access_key_id: "AKIDEXAMPLE".into(),
            secret_access_key: "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY".into(),
            token: token.map(str::to_owned),
            expiration: None,
        }
    }

    #[test]
    fn ecr_is_asked_at_the_name_that_privatelink_serves() {
        let ecr = Aws { service: "ecr", region: "eu-west-1".into(), role: None, key: None };
        assert_eq!(ecr.endpoint(), "https://api.ecr.eu-west-1.amazonaws.com");
    }

    #[test]
    fn a_proof_of_identity_is_signed_as_botocore_signs_it() {
        let sts = Aws { service: "sts", region: "us-east-1".into(), role: None, key: None };
        let endpoint = "https://sts.us-east-1.amazonaws.com".parse().unwrap();
        let (keys, now) = (example_keys(Some("to/ken+=")), "2015-08-30T12:36:00Z".parse().unwrap());
        let url = sts.identity_url(&endpoint, ("x-k8s-aws-id", "prod"), &keys, now);
        assert_eq!(
            url.split_once("&X-Amz-Signature=").unwrap().1,
            "4e8a2432e41b4277728abd15ea055c6c0b6c3842735aadd2e9561de0451fa68c"
        );
    }

    /// `post-vanilla`, from AWS's test suite for Signature Version 4.
    #[test]
    fn a_request_is_signed_as_in_aws_s_own_example() {
        let aws = Aws { service: "service", region: "us-east-1".into(), role: None, key: None };
        let keys = example_keys(None);
        let request = Request::new("POST", "https://example.amazonaws.com/".into());
        let signed = aws.sign(request, &keys, "2015-08-30T12:36:00Z".parse().unwrap());
        assert_eq!(
            signed.headers.last().unwrap().1,
            "AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20150830/us-east-1/service/aws4_request, \
             SignedHeaders=host;x-amz-date, \
             Signature=5da7c1a2acd57cee7505fc6676e4e544621c30862966e37dddb68e92efbe5d6b"
        );
    }
}
