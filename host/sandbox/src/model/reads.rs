//! What modules ask for, and what they are shown.

use super::Pairs;

model! {
    pub struct Query {
        pub api_version: String,
        pub kind: String,
        /// None for a cluster-scoped kind, or for every namespace.
        pub namespace: Option<String>,
    }

    pub struct Cluster {
        pub name: String,
        pub server: String,
        pub project: String,
        pub labels: Pairs,
        pub annotations: Pairs,
    }

    pub struct Repository {
        pub url: String,
        pub revision: String,
    }

    pub struct File {
        pub path: String,
        pub content: Vec<u8>,
    }

    /// A login to one service.
    pub struct Session {
        /// Its place among the logins of one evaluation.
        pub handle: u32,
        pub url: String,
    }

    pub struct HttpRequest {
        pub method: String,
        pub url: String,
        pub headers: Pairs,
        pub body: Vec<u8>,
        /// The handle of the session whose credentials, certificates and proxy to use.
        pub session: Option<u32>,
    }

    pub struct HttpResponse {
        pub status: u16,
        pub headers: Pairs,
        pub body: Vec<u8>,
    }
}
