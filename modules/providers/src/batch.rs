//! Makes the requests of many items together, though each item's code makes them one by one.
//!
//! An item is run until it needs a reply that is not there yet. The requests of all the items that
//! have stopped so go out as one batch, and those items are run again.

use std::cell::RefCell;
use std::collections::HashMap;

use strew_sdk::host::http::{self, Request, Response};
use strew_sdk::{Error, Result};

/// How many items' replies are kept at once.
const ITEMS: usize = 128;
/// An item that needs more, such as one with a long listing, finishes by itself. Else it would read
/// its first pages over and over.
const ROUNDS: usize = 8;

#[derive(Default)]
pub(crate) struct Batcher {
    /// By URL, headers and body.
    replies: RefCell<HashMap<Key, Response>>,
    /// During a round, the requests at which items have stopped.
    wanted: RefCell<Option<Vec<Request>>>,
}

type Key = (String, Vec<(String, String)>, Vec<u8>);

fn key(request: &Request) -> Key {
    (request.url.clone(), request.headers.clone(), request.body.clone())
}

impl Batcher {
    pub fn send(&self, request: &Request) -> Result<Response> {
        match (self.replies.borrow().get(&key(request)), &mut *self.wanted.borrow_mut()) {
            (Some(reply), _) => Ok(reply.clone()),
            (None, None) => request.send(),
            (None, Some(wanted)) => {
                wanted.push(request.clone());
                Err(Error::unavailable("the reply is yet to come"))
            }
        }
    }

    /// Gives what `read` makes of each item, in order. It must do nothing but read.
    pub fn each<I, T>(&self, items: &[I], read: impl Fn(&I) -> Result<T>) -> Result<Vec<T>> {
        let mut all = Vec::with_capacity(items.len());
        for items in items.chunks(ITEMS) {
            let mut results = Vec::from_iter(items.iter().map(|_| None));
            for _ in 0..ROUNDS {
                let mut requests = Vec::new();
                for (item, result) in items.iter().zip(&mut results).filter(|(_, it)| it.is_none())
                {
                    self.wanted.replace(Some(Vec::new()));
                    let (attempt, wanted) = (read(item), self.wanted.take().unwrap_or_default());
                    *result = wanted.is_empty().then_some(attempt).transpose()?;
                    requests.extend(wanted);
                }
                for (request, reply) in requests.iter().zip(http::send_all(&requests)) {
                    self.replies.borrow_mut().insert(key(request), reply?);
                }
            }
            for (item, result) in items.iter().zip(results) {
                all.push(result.map_or_else(|| read(item), Ok)?);
            }
            self.replies.take();
        }
        Ok(all)
    }
}
