//! The repo-server's protocol buffers, as far as strew uses them.

use std::collections::BTreeMap;

use prost::{Message, encoding};
use strew_sandbox::Error;

use crate::argocd::integrity::Integrity;
use crate::argocd::repositories::Repository;

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub struct FilesRequest {
    /// From [`repository`].
    #[prost(bytes = "vec", tag = "1")]
    pub repository: Vec<u8>,
    #[prost(bool, tag = "2")]
    pub submodules: bool,
    #[prost(string, tag = "3")]
    pub revision: String,
    #[prost(string, tag = "4")]
    pub pattern: String,
    #[prost(bool, tag = "5")]
    pub new_globbing: bool,
    #[prost(bool, tag = "6")]
    pub no_revision_cache: bool,
    #[prost(bool, tag = "7")]
    pub verify_commit: bool,
    #[prost(message, optional, tag = "8")]
    pub integrity: Option<Integrity>,
}

#[derive(Message)]
pub struct FilesReply {
    #[prost(btree_map = "string, bytes", tag = "1")]
    pub files: BTreeMap<String, Vec<u8>>,
}

#[derive(Message)]
#[prost(skip_debug)]
pub struct DirectoriesRequest {
    #[prost(bytes = "vec", tag = "1")]
    pub repository: Vec<u8>,
    #[prost(bool, tag = "2")]
    pub submodules: bool,
    #[prost(string, tag = "3")]
    pub revision: String,
    #[prost(bool, tag = "4")]
    pub no_revision_cache: bool,
    #[prost(bool, tag = "5")]
    pub verify_commit: bool,
    #[prost(message, optional, tag = "6")]
    pub integrity: Option<Integrity>,
}

#[derive(Message)]
pub struct DirectoriesReply {
    #[prost(string, repeated, tag = "1")]
    pub paths: Vec<String>,
}

/// The fields of the message `Repository`, and the keys of a Secret that fill them.
const TEXTS: [(u32, &str); 18] = [
    (2, "username"),
    (3, "password"),
    (4, "sshPrivateKey"),
    (9, "tlsClientCertData"),
    (10, "tlsClientCertKey"),
    (11, "type"),
    (12, "name"),
    (15, "githubAppPrivateKey"),
    (18, "githubAppEnterpriseBaseUrl"),
    (19, "proxy"),
    (20, "project"),
    (21, "gcpServiceAccountKey"),
    (23, "noProxy"),
    (25, "bearerToken"),
    (29, "azureServicePrincipalClientId"),
    (30, "azureServicePrincipalClientSecret"),
    (31, "azureServicePrincipalTenantId"),
    (32, "azureActiveDirectoryEndpoint"),
];
const FLAGS: [(u32, &str); 5] = [
    (6, "insecureIgnoreHostKey"),
    (7, "insecure"),
    (8, "enableLfs"),
    (22, "forceHttpBasicAuth"),
    (24, "useAzureWorkloadIdentity"),
];
const NUMBERS: [(u32, &str); 3] =
    [(16, "githubAppID"), (17, "githubAppInstallationID"), (27, "depth")];

pub fn repository(Repository { url, data }: &Repository) -> Result<Vec<u8>, Error> {
    let mut message = Vec::new();
    encoding::string::encode(1, url, &mut message);
    for (tag, key) in TEXTS {
        encoding::string::encode(tag, &data.text(key), &mut message);
    }
    for (tag, key) in FLAGS {
        encoding::bool::encode(tag, &data.flag(key)?, &mut message);
    }
    for (tag, key) in NUMBERS {
        encoding::uint64::encode(tag, &data.number(key)?.unwrap_or(0), &mut message);
    }
    Ok(message)
}
