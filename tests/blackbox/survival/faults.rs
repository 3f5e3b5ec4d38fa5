use strew_test_support::faults::*;

fn survives<S: Scenario>(seed: u64, scene: impl Fn() -> S) {
    let reference = Reference::of(&scene(), seed);
    let kills = reference.replay(&scene(), Mischief::KillAtEveryWrite);
    assert!(kills[&Fault::Kill] > 5);
    for seed in [1, 6] {
        assert!(reference.replay(&scene(), Mischief::Random { seed }).len() > 2);
    }
}

#[test]
fn applications_come_out_the_same_whatever_fails() {
    survives(1, Sets::default);
}

#[test]
fn replicas_come_out_the_same_whatever_fails() {
    survives(1, Policies::default);
}

#[test]
fn pipelines_come_out_the_same_whatever_fails() {
    survives(1, Pipelines::default);
}

#[test]
fn promotions_come_out_the_same_whatever_fails() {
    let world = Promotions::world();
    survives(1, || Promotions::new(&world));
}

#[test]
fn a_staged_set_comes_out_the_same_whatever_fails() {
    survives(1, StagedSet::default);
}

#[test]
fn a_staged_policy_comes_out_the_same_whatever_fails() {
    survives(1, StagedPolicy::default);
}
