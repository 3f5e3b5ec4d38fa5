//! A transform that calls the contract without the SDK, and misuses it as its config says.

#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code)]

wit_bindgen::generate!({ path: "../../../wit/0.2.0", world: "transform" });

use exports::strew::module::review::Guest;
use strew::module::types::{Candidate, Error, Parent, ReviewResult, Verdict};
use strew::module::{batch, candidates, http};

struct Module;

impl Guest for Module {
    fn review(
        _: Parent,
        config: String,
        all: Vec<Candidate>,
    ) -> Result<Vec<Result<ReviewResult, Error>>, Error> {
        let (action, url) = config.trim_matches('"').split_once(' ').unwrap_or_default();
        let (method, (headers, body)) = ("GET".into(), Default::default());
        let request = http::Request { method, url: url.into(), headers, body };
        match action {
            "send" => drop(http::send(&vec![request; 20], None)),
            "flood" => drop(http::send(&vec![request; 1001], None)),
            // SAFETY: the host refuses the handle, which is what is being tested.
            "forge" => {
                drop(http::send(&[request], Some(&unsafe { http::Session::from_handle(1) })))
            }
            "peek" => drop(candidates::live(all.len() as u32)),
            "pester" => while candidates::cluster(0).is_ok() {},
            // It would have the failure blamed on another item.
            "blame" => {
                batch::begin(all.len() as u32 + 7);
                drop(http::send(&[request], None));
            }
            _ => return Ok(Vec::new()),
        }
        Ok(vec![Ok(ReviewResult { verdict: Verdict::Keep, warnings: Vec::new() }); all.len()])
    }
}

export!(Module);
