use strew_test_support::faults::Supervised;
use strew_test_support::*;

#[test]
fn a_leader_that_was_frozen_past_its_lease_writes_nothing_when_it_thaws() {
    let namespace = Namespace::default();
    let [mut first, mut second] = [(); 2].map(|()| {
        let mut command = namespace.controller();
        command.arg("--enable-leader-election");
        Supervised::new(&namespace, command)
    });
    namespace.apply(&[list_set("s", &["a"])]);
    first.controller().await_log("became the leader");
    namespace.await_up_to_date("s");
    first.controller().await_idle(1);
    second.controller().await_log("waiting to become the leader");

    let leader = first.controller();
    leader.signal(Signal::STOP);
    // Its watch holds this edit for it, and nothing after it would tell it to stop.
    namespace.apply(&[list_set("s", &["a", "b"])]);
    becomes(|| namespace.applications(), ["s-a", "s-b"]);
    leader.signal(Signal::CONT);
    assert_eq!(leader.await_exit(), Some(1));
    assert!(first.proxy.writes().last().unwrap().at < second.proxy.writes()[0].at);
}
