use reqwest::Version;
use reqwest::blocking::Client;
use serde_json::Value;
use strew_test_support::tenant::*;
use strew_test_support::*;

#[test]
fn secure_metrics_make_up_a_certificate_and_offer_http2_only_if_asked() {
    let tenant = Tenant::default();
    for (flag, version) in
        [("--enable-http2=false", Version::HTTP_11), ("--enable-http2", Version::HTTP_2)]
    {
        let mut command = tenant.operator();
        let controller = tenant.0.launch(
            command.env("KUBECONFIG", tenant.0.admin_kubeconfig()).args(["--metrics-secure", flag]),
        );
        let client =
            Client::builder().no_proxy().tls_danger_accept_invalid_certs(true).build().unwrap();
        let reply = client
            .get(format!("https://{}/metrics", controller.address("metrics")))
            .bearer_auth(ADMIN_TOKEN)
            .send()
            .unwrap();
        assert_eq!((reply.status().as_u16(), reply.version()), (200, version));
    }
}

#[test]
fn zaps_flags_shape_the_log() {
    let tenant = Tenant::default();
    let flags = ["--zap-devel=false", "--zap-time-encoding=nanos", "--zap-stacktrace-level=info"];
    let log = tenant.0.launch(tenant.operator().args(flags)).log();
    let lines: Vec<Value> = log.lines().take(2).map(|line| line.parse().unwrap()).collect();
    assert!(lines[0]["timestamp"].as_str().unwrap().parse::<u64>().unwrap() > 10_u64.pow(18));
    assert!(lines[1]["stacktrace"].is_string());
}
