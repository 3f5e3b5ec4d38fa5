//! The one seam that a module's requests cross: each is checked against the grants, passed to the
//! host, and remembered if it fails.

use go_labels::{Condition, Requirement, Selector};
use url::Url;

use crate::bindings::{
    cipher, clock, clusters, dns, generators, git, http, library, log, objects, random, selectors,
    templates, types,
};
use crate::grants::Access;
use crate::instance::{Aborted, Instance};
use crate::limits::Exceeded;
use crate::{
    Cluster, Dialect, Error, File, Generated, GeneratorInput, GeneratorName, Host, HttpRequest,
    HttpResponse, Query, Repository, Row, SecretData, Session, TemplateRequest,
};

const REDIRECTS: usize = 10;
const RANDOM_BYTES: u32 = 1 << 20;

impl Instance {
    fn read<T>(
        &self,
        access: Access,
        read: impl FnOnce(&dyn Host) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let limit = self.limits.reads();
        self.call.note(self.call.permit(access).and_then(|()| {
            if self.call.count_read() > limit {
                return Err(Error::invalid(format_args!("modules {}", Exceeded::Reads(limit))));
            }
            read(self.call.host())
        }))
    }

    fn secret_data(&self) -> SecretData {
        match self.call.permit(Access::SecretData) {
            Ok(()) => SecretData::Shown,
            Err(_) => SecretData::Hidden,
        }
    }
}

/// `send` makes one request, once it has checked the grant for its URL.
pub(crate) fn follow_redirects(
    mut request: HttpRequest,
    mut send: impl FnMut(&Url, &HttpRequest) -> Result<HttpResponse, Error>,
) -> Result<HttpResponse, Error> {
    let mut url = parse_url(&request.url)?;
    for _ in 0..=REDIRECTS {
        request.url = url.to_string();
        let response = send(&url, &request)?;
        let location = response.headers.iter().find(|(name, _)| name == "location");
        let (301..=303 | 307 | 308, Some((_, location))) = (response.status, location) else {
            return Ok(response);
        };
        let next = url.join(location).map_err(malformed)?;
        if next.origin() != url.origin() {
            // Any header may be a credential.
            request.headers.retain(|(name, _)| name.eq_ignore_ascii_case("accept"));
        }
        if response.status <= 303 && request.method != "HEAD" {
            (request.method, request.body) = ("GET".to_owned(), Vec::new());
        }
        url = next;
    }
    Err(Error::unavailable(format_args!("a request was redirected more than {REDIRECTS} times")))
}

pub(crate) fn parse_url(url: &str) -> Result<Url, Error> {
    Url::parse(url).map_err(malformed)
}

fn malformed(error: url::ParseError) -> Error {
    Error::invalid(format_args!("a request's URL is wrong: {error}"))
}

impl types::Host for Instance {}

impl selectors::Host for Instance {}

impl objects::Host for Instance {
    fn get(&mut self, query: Query, name: String) -> Result<Option<String>, Error> {
        self.read(Access::Objects(&query), |host| host.get(&query, &name, self.secret_data()))
    }

    fn list(&mut self, query: Query, selector: selectors::Selector) -> Result<Vec<String>, Error> {
        self.read(Access::Objects(&query), |host| {
            host.list(&query, lift(selector), self.secret_data())
        })
    }
}

impl clusters::Host for Instance {
    fn list(&mut self, selector: selectors::Selector) -> Result<Vec<Cluster>, Error> {
        self.read(Access::Clusters, |host| host.clusters(lift(selector)))
    }

    fn namespace(&mut self) -> String {
        self.call.host().fleet_namespace()
    }
}

impl git::Host for Instance {
    fn directories(&mut self, repository: Repository) -> Result<Vec<String>, Error> {
        self.read(Access::Git(&repository.url), |host| host.directories(&repository))
    }

    fn files(&mut self, repository: Repository, pattern: String) -> Result<Vec<File>, Error> {
        self.read(Access::Git(&repository.url), |host| host.files(&repository, &pattern))
    }
}

impl http::Host for Instance {
    fn open(&mut self, provider: String, settings: String) -> Result<Option<Session>, Error> {
        self.read(Access::Credentials, |host| host.open(&provider, &settings))
    }

    fn send(&mut self, request: HttpRequest) -> Result<HttpResponse, Error> {
        // Handles are small numbers, and another module of the evaluation may have opened one.
        if request.session.is_some() {
            self.call.note(self.call.permit(Access::Credentials))?;
        }
        self.call.note(follow_redirects(request, |url, request| {
            self.read(Access::Http(url), |host| host.send(request))
        }))
    }
}

impl dns::Host for Instance {
    fn resolve(&mut self, name: String) -> Result<Vec<String>, Error> {
        self.read(Access::Dns, |host| host.resolve(&name))
    }
}

impl generators::Host for Instance {
    fn generate(
        &mut self,
        name: GeneratorName,
        spec: String,
        dialect: Dialect,
        inherited: Option<Row>,
    ) -> Result<Generated, Error> {
        let input = GeneratorInput { name, spec, dialect, inherited };
        self.nested(|call| call.note(call.host().generate(call, input)))
    }
}

impl templates::Host for Instance {
    fn render(&mut self, request: TemplateRequest) -> Result<Vec<Result<String, Error>>, Error> {
        self.nested(|call| call.note(call.host().render(call, &request)))
    }
}

impl library::Host for Instance {
    fn provides(&mut self, name: String) -> Result<bool, Error> {
        self.nested(|call| call.note(call.host().provides(call, &name)))
    }

    /// A function's refusal of its arguments is an answer, which a template may survive.
    fn call(&mut self, name: String, arguments: Vec<String>) -> Result<String, Error> {
        self.nested(|call| call.host().call_function(call, None, &name, &arguments))
    }

    fn call_built_in(
        &mut self,
        module: String,
        name: String,
        arguments: Vec<String>,
    ) -> Result<String, Error> {
        self.nested(|call| call.host().call_function(call, Some(&module), &name, &arguments))
    }
}

impl cipher::Host for Instance {
    fn protect(&mut self, plain: Vec<u8>) -> Result<String, Error> {
        self.read(Access::Credentials, |host| host.protect(&plain))
    }
}

impl clock::Host for Instance {
    fn now(&mut self) -> i64 {
        self.call.host().now()
    }
}

impl random::Host for Instance {
    fn bytes(&mut self, count: u32) -> wasmtime::Result<Vec<u8>> {
        wasmtime::ensure!(count <= RANDOM_BYTES, "it asked for more than 1 MiB of random bytes");
        let mut bytes = vec![0; count as usize];
        self.call.host().fill_random(&mut bytes)?;
        Ok(bytes)
    }
}

impl log::Host for Instance {
    fn write(&mut self, level: log::Level, message: String) -> wasmtime::Result<()> {
        self.log(level, &message);
        Ok(())
    }

    fn abort(&mut self, message: String) -> wasmtime::Result<()> {
        Err(Aborted::new(&self.mask(message)).into())
    }
}

fn lift(selector: selectors::Selector) -> Selector {
    let requirements = selector.into_iter().map(|requirement| Requirement {
        key: requirement.key,
        condition: match requirement.condition {
            selectors::Condition::AnyOf(values) => Condition::AnyOf(values),
            selectors::Condition::NoneOf(values) => Condition::NoneOf(values),
            selectors::Condition::Present => Condition::Present,
            selectors::Condition::Absent => Condition::Absent,
        },
    });
    Selector(requirements.collect())
}
