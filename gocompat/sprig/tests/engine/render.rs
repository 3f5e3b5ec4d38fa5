//! Rendering with Sprig and a host that has nothing to give.

use std::rc::Rc;
use std::time::Duration;

use go_sprig::Host;
use go_template::{CallResult, Limit};
use go_testkit::{Answer, Json};

struct BareHost;

impl Host for BareHost {
    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        bytes.fill(0);
    }

    fn call(&self, name: &str, _arguments: &str) -> CallResult<String> {
        Err(format!("this host has no {name}").into())
    }
}

pub fn host() -> Rc<dyn Host> {
    Rc::new(BareHost)
}

pub fn answer(request: &Json) -> Result<Answer, Limit> {
    let host = host();
    go_testkit::template::answer(request, &|name| go_sprig::argo_function(name, &host))
}
