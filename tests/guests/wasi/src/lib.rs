//! A generator that tries what WASI offers, and reports what it got.

use serde::Deserialize;
use strew_sdk::{Context, Generated, Generator, Result, Row, json};
use wasip2::sockets::network::IpAddressFamily;
use wasip2::{cli, clocks, filesystem, http, sockets};

#[derive(Deserialize)]
struct Spec {
    r#do: String,
}

struct Wasi;

impl Generator for Wasi {
    type Spec = Spec;

    fn generate(spec: Spec, _: &Context) -> Result<Generated> {
        if spec.r#do == "sleep" {
            clocks::monotonic_clock::subscribe_duration(u64::MAX / 4).block();
        }
        if spec.r#do == "fetch" {
            let request = http::types::OutgoingRequest::new(http::types::Fields::new());
            drop(request.body().map(|body| body.write()));
        }
        cli::stderr::get_stderr().blocking_write_and_flush(b"hello from standard error\n").ok();
        let seen = json!({
            "variables": cli::environment::get_environment().len(),
            "directories": filesystem::preopens::get_directories().len(),
            "socket": sockets::tcp_create_socket::create_tcp_socket(IpAddressFamily::Ipv4).is_ok(),
        });
        Ok([Row::new(&json!({"id": "0", "seen": seen}))?].into_iter().collect())
    }
}

strew_sdk::generator!(Wasi);
