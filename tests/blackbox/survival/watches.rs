use std::time::Duration;

use strew_test_support::faults::{Link, Mischief, Proxy};
use strew_test_support::*;

const SETS: &str = r#"kind="ApplicationSet""#;

#[test]
fn a_half_open_connection_is_noticed_and_shown_and_none_of_its_pool_is_used_again() {
    let namespace = Namespace::default();
    let link = Link::to(namespace.plane);
    let kubeconfig = link.kubeconfig(namespace.plane, &namespace.kubeconfig());
    let controller = namespace.launch(namespace.controller().env("KUBECONFIG", kubeconfig));
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    // Writes that are made together leave idle connections behind.
    namespace.apply(&[list_set("before", &names)]);
    namespace.await_up_to_date("before");
    controller.await_idle(1);

    link.cut();
    controller.await_log("lost the watch of ApplicationSet objects");
    assert_eq!([controller.probe("/healthz"), controller.probe("/readyz")], [200, 503]);
    let timeouts = format!(r#"{SETS},reason="timeout""#);
    assert_eq!(controller.metric("strew_watch_errors_total", &timeouts), 1.0);
    assert_eq!(controller.metric("strew_watches", &format!(r#"{SETS},state="failing""#)), 1.0);

    link.mend();
    namespace.apply(&[list_set("after", &names)]);
    namespace.await_up_to_date("after");
    controller.await_ready();
    controller.await_log("watching ApplicationSet objects");
    let failed_creations = r#"kind="Application",verb="create",result="error""#;
    assert_eq!(controller.metric("strew_writes_total", failed_creations), 0.0);
}

#[test]
fn a_throttled_watch_waits_as_long_as_it_is_told_and_does_not_list_again() {
    let namespace = Namespace::default();
    let (proxy, retry_after) = (Proxy::to(namespace.plane), Duration::from_secs(1));
    proxy.misbehave(Mischief::ThrottleWatches { retry_after });
    let kubeconfig = proxy.kubeconfig(namespace.plane, &namespace.kubeconfig());
    let mut command = namespace.controller();
    let controller =
        Controller::start(command.env("KUBECONFIG", kubeconfig), namespace.plane.scratch());

    // Five errors of any other sort would have been followed by a list.
    let watches = || proxy.watches_of("applicationsets");
    becomes(|| watches().len() > 5, true);
    assert!(watches().windows(2).all(|pair| pair[1] - pair[0] >= retry_after));
    assert_eq!(controller.probe("/readyz"), 503);
    assert!(controller.metric("strew_watch_errors_total", r#"reason="throttled""#) >= 5.0);

    namespace.apply(&[list_set("s", &["a"])]);
    proxy.misbehave(Mischief::None);
    becomes(|| namespace.applications(), ["s-a"]);
    controller.await_ready();
    assert_eq!(controller.metric("strew_watch_lists_total", SETS), 1.0);
    assert!(controller.metric("strew_watch_events_total", SETS) >= 1.0);
}
