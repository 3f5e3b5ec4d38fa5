//! Hands a whole suite from Argo CD to strew and back. Neither may write an Application.

use serde_json::Value;
use strew_test_support::cases::{self, Suite};
use strew_test_support::*;

use crate::{Peers, Tally};

pub fn compare(peers: &Peers, suite: &Suite, tally: &mut Tally) {
    let server = GitServer::http(&suite.repository);
    let namespace = peers.namespace(suite, &server.url);
    let sets = suite.sets.values().enumerate().map(|(index, set)| {
        let mut set = cases::served_at(set, &server.url);
        set["metadata"]["name"] = format!("set-{index}").into();
        let name = &mut set["spec"]["template"]["metadata"]["name"];
        *name = format!("s{index}-{}", name.as_str().unwrap_or_default()).into();
        set
    });
    let sets: Vec<_> = sets.collect();
    namespace.apply(&sets);

    let peer = peers.argo_cd(suite, &namespace);
    // A set that fails never acknowledges a refresh.
    let working = sets.iter().map(name_of).filter(|set| {
        eventually(|| namespace.verdict(set)["reason"].as_str().map(str::to_owned).ok_or(set))
            == "ApplicationSetUpToDate"
    });
    let working: Vec<_> = working.collect();
    let versions_after = |controller: Controller| {
        working.iter().for_each(|set| namespace.refresh(set));
        drop(controller);
        let version = |each: Value| (name_of(&each), each["metadata"]["resourceVersion"].clone());
        namespace.list("Application").into_iter().map(version).collect::<Value>()
    };
    let original = versions_after(peer);
    let taken = versions_after(peers.strew(suite, &namespace));
    tally.compare(format_args!("{}: a takeover", suite.name), &original, &taken);
    let returned = versions_after(peers.argo_cd(suite, &namespace));
    tally.compare(format_args!("{}: handing back", suite.name), &taken, &returned);
    println!(
        "{}: {} Applications of {} sets changed hands twice",
        suite.name,
        original.as_object().unwrap().len(),
        sets.len()
    );
    cases::clear(&namespace);
}
