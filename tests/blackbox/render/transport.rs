//! The one policy of all HTTP requests, as providers meet it.

use std::io::{Read, Write};
use std::net::TcpListener;

use rcgen::{BasicConstraints, CertificateParams, IsCa};
use serde_json::json;
use strew_test_support::cases::Suite;
use strew_test_support::forge::{Forge, Reply};
use strew_test_support::*;

use super::providers::{BY_TOKEN, REPOSITORIES, github_set, token};
use super::render;

#[test]
fn a_read_is_tried_three_times() {
    let forge = Forge::http();
    let objects = [github_set(&forge, BY_TOKEN), token("scm-creds")];
    let mut faults = [502, 503].into_iter();
    forge.misbehave(move |_| faults.next().map(Reply::status));
    assert_eq!(render(&objects, &[]).exits(0).names(), REPOSITORIES);

    forge.world().log.clear();
    forge.misbehave(|_| Some(Reply::status(500)));
    render(&objects, &[]).exits(1).says("replied 500");
    assert_eq!(forge.world().log.len(), 3);
}

#[test]
fn a_request_that_may_have_had_an_effect_is_sent_once() {
    let suite = Suite::own();
    suite.forge.misbehave(|_| Some(Reply::status(502)));
    suite.outcome(&suite.sets["plugin: a plugin needs no input"]).exits(1).says("replied 502");
    assert_eq!(suite.forge.world().log.len(), 1);
}

#[test]
fn a_secondary_rate_limit_stops_every_request_of_its_account() {
    let forge = Forge::http();
    let message = json!({"message": "You have exceeded a secondary rate limit. Please wait."});
    forge.misbehave(move |_| Some(Reply::json(403, message.clone())));
    render(&[github_set(&forge, BY_TOKEN), token("scm-creds")], &[]).exits(1).says("rate limit");
    assert_eq!(forge.world().log.len(), 1);
}

#[test]
fn a_reply_may_start_with_a_byte_order_mark() {
    let suite = Suite::own();
    suite.forge.misbehave(|_| Some(Reply::text(200, "\u{feff}{\"count\": 0, \"value\": []}")));
    suite.outcome(&suite.sets["pull-request: azuredevops gives pull requests"]).exits(0);
}

#[test]
fn a_proxy_is_used_for_every_server_but_this_machine() {
    let (forge, proxy) = (Forge::http(), Forge::http());
    let through = format!("--scm-proxy-url={}", proxy.server.url);
    render(&[github_set(&forge, "organization: public")], &[&through]).exits(0);
    assert!(proxy.world().log.is_empty());
    let distant = github_set(&forge, "{organization: public, api: 'http://forge.invalid/github'}");
    render(&[distant], &[&through]).exits(0);
    assert!(!proxy.world().log.is_empty());
}

#[test]
fn a_socks_proxy_is_given_the_servers_name() {
    let (forge, proxy) = (Forge::http(), TcpListener::bind("127.0.0.1:0").unwrap());
    let through = format!("--scm-proxy-url=socks5://{}", proxy.local_addr().unwrap());
    let heard = std::thread::spawn(move || {
        let (mut client, mut message) = (proxy.accept().unwrap().0, [0; 64]);
        assert!(client.read(&mut message).unwrap() > 0);
        client.write_all(&[5, 0]).unwrap();
        let length = client.read(&mut message).unwrap();
        String::from_utf8_lossy(&message[..length]).into_owned()
    });
    render(&[github_set(&forge, "api: 'http://forge.invalid/github'")], &[&through]).exits(1);
    assert!(heard.join().unwrap().contains("forge.invalid"));
}

#[test]
fn a_server_may_show_a_trusted_authoritys_own_certificate_if_its_name_and_dates_hold() {
    let stranger = Forge::https().server.certificate.clone();
    for (name, last_year, is_trusted, code) in [
        ("127.0.0.1", 4000, true, 0),
        ("127.0.0.1", 4000, false, 1),
        ("127.0.0.1", 2000, true, 1),
        ("other.invalid", 4000, true, 1),
    ] {
        // As `openssl req -x509` makes it.
        let mut description = CertificateParams::new([name.to_owned()]).unwrap();
        description.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        description.not_after = rcgen::date_time_ymd(last_year, 1, 1);
        let forge = Forge::on(|routes| Server::https_as(routes, description));
        let gitlab = json!({
            "api": format!("{}/gitlab", forge.server.url), "project": "7",
            "caRef": {"configMapName": "argocd-ca", "key": "pem"},
        });
        let trusted = if is_trusted { &forge.server.certificate } else { &stranger };
        let set = set("s", &json!({"pullRequest": {"gitlab": gitlab}}).to_string(), "{{.number}}");
        render(&[set, config_map("argocd-ca", json!({"pem": trusted}))], &[]).exits(code);
    }
}
