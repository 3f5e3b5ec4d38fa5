//! Rendering with a fixed clock, seeded randomness and the heavy functions at hand.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use go_template::CallResult;
use go_testkit::{Answer, Json, Rng, json};

const NOW: Duration = Duration::new(1_790_000_000, 123_456_789);

struct SeededHost(RefCell<Rng>);

impl go_sprig::Host for SeededHost {
    fn now(&self) -> Duration {
        NOW
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        self.0.borrow_mut().fill(bytes);
    }

    fn call(&self, name: &str, arguments: &str) -> CallResult<String> {
        let arguments: Vec<Json> = serde_json::from_str(arguments)?;
        Ok(go_crypto::call(name, &arguments, &mut &*self)?.to_string())
    }
}

impl go_crypto::Host for &SeededHost {
    fn unix_seconds(&mut self) -> i64 {
        NOW.as_secs() as i64
    }

    fn fill_random(&mut self, bytes: &mut [u8]) {
        go_sprig::Host::fill_random(*self, bytes);
    }
}

/// Our answer to a `template` request, or to a `verify` request whose `ours` Go has accepted.
pub fn answer(request: &Json) -> Answer {
    let result = render(request)?;
    match request.get("ours") {
        Some(verified) if *verified == result => Ok(json!("equivalent")),
        _ => Ok(result),
    }
}

/// Asks Go to verify our result, if there is one, instead of comparing it.
pub fn for_verifying(mut request: Json) -> Json {
    if let Ok(result) = render(&request) {
        request["op"] = json!("verify");
        request["ours"] = result;
    }
    request
}

fn render(request: &Json) -> Answer {
    let rng = Rng::with_seed(request["seed"].as_u64().unwrap_or(0));
    let host: Rc<dyn go_sprig::Host> = Rc::new(SeededHost(rng.into()));
    go_testkit::template::answer(request, &|name| go_sprig::function(name, &host))
        .unwrap_or_else(|limit| Err(limit.to_string()))
}
