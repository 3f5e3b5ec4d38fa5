//! The contract's imports, in the SDK's own types. The fake host has a twin of each.

use strew_convert::Convert;

pub use super::effects::{changes, network, repositories, tools, workspace};
use super::wit;
pub use super::wit::{batch, clock, random};
use crate::{Dialect, Result, Row, Selector};

fn requirements(selector: &Selector) -> Vec<wit::selectors::Requirement> {
    selector.0.clone().convert()
}

pub mod objects {
    use super::*;
    use crate::host::objects::Query;

    pub fn get(query: &Query, name: &str) -> Result<Option<String>> {
        wit::objects::get(&query.clone().convert(), name).convert()
    }

    pub fn list(query: &Query, selector: &Selector) -> Result<Vec<String>> {
        wit::objects::list(&query.clone().convert(), &requirements(selector)).convert()
    }
}

pub mod clusters {
    use super::*;
    use crate::host::clusters::Cluster;

    pub use wit::clusters::namespace;

    pub fn list(selector: &Selector) -> Result<Vec<Cluster>> {
        wit::clusters::list(&requirements(selector)).convert()
    }
}

pub mod candidates {
    use super::*;
    use crate::{Candidate, Target};

    pub fn cluster(index: u32, _: &Candidate) -> Result<Option<Target>> {
        wit::candidates::cluster(index).convert()
    }

    pub fn live(index: u32, _: &Candidate) -> Result<Option<String>> {
        wit::candidates::live(index).convert()
    }
}

pub mod git {
    use super::*;
    use crate::host::git::{File, Repository};

    pub fn directories(repository: &Repository) -> Result<Vec<String>> {
        wit::git::directories(&repository.clone().convert()).convert()
    }

    pub fn files(repository: &Repository, pattern: &str) -> Result<Vec<File>> {
        wit::git::files(&repository.clone().convert(), pattern).convert()
    }
}

pub mod http {
    use std::cell::RefCell;

    use super::*;
    use crate::host::http::{Request, Response, Session};

    thread_local! {
        /// A session's handle is its place here.
        static SESSIONS: RefCell<Vec<wit::http::Session>> = const { RefCell::new(Vec::new()) };
    }

    pub fn open(provider: &str, settings: &str) -> Result<Option<Session>> {
        let opened =
            wit::http::open(provider, settings).map_err(Convert::<crate::Error>::convert)?;
        Ok(opened.map(|opened| {
            SESSIONS.with_borrow_mut(|all| {
                let session = Session { handle: all.len() as u32, url: opened.url() };
                all.push(opened);
                session
            })
        }))
    }

    pub fn send(requests: &[Request], session: Option<u32>) -> Vec<Result<Response>> {
        let requests: Vec<wit::http::Request> = requests.to_vec().convert();
        SESSIONS.with_borrow(|all| match session.map(|handle| all.get(handle as usize)) {
            Some(None) => panic!("a request names a session that is not open"),
            session => wit::http::send(&requests, session.flatten()).convert(),
        })
    }
}

pub mod dns {
    use super::*;

    pub fn resolve(name: &str) -> Result<Vec<String>> {
        wit::dns::resolve(name).convert()
    }
}

pub mod generators {
    use super::*;
    use crate::Generated;
    use crate::host::generators::Name;

    pub fn generate(
        name: &Name,
        spec: &str,
        dialect: &Dialect,
        inherited: Option<&Row>,
    ) -> Result<Generated> {
        let (name, dialect) = (name.clone(), dialect.clone()).convert();
        let inherited: Option<wit::types::Row> = inherited.cloned().convert();
        wit::generators::generate(&name, spec, &dialect, inherited.as_ref()).convert()
    }
}

pub mod templates {
    use super::*;

    pub fn render(
        document: String,
        dialect: &Dialect,
        rows: &[Row],
    ) -> Result<Vec<Result<String>>> {
        let (dialect, rows) = (dialect.clone(), rows.to_vec()).convert();
        wit::templates::render(&wit::types::TemplateRequest { dialect, document, rows }).convert()
    }
}

pub mod library {
    use super::*;

    pub fn provides(name: &str) -> Result<bool> {
        wit::template_functions::exists(name).convert()
    }

    pub fn call(
        built_in: Option<&str>,
        name: &str,
        calls: &[Vec<String>],
    ) -> Result<Vec<Result<String>>> {
        wit::template_functions::call(built_in, name, calls).convert()
    }
}

pub mod cipher {
    use super::*;

    pub fn protect(plain: &[u8]) -> Result<String> {
        wit::encryption::protect(plain).convert()
    }
}

pub mod log {
    use super::*;

    pub fn write(level: crate::host::log::Level, message: &str) {
        wit::log::write(level.convert(), message);
    }
}
