use strew_test_support::*;

use super::settled;

#[test]
fn a_shadow_writes_nothing_and_reports_only_what_lastingly_differs() {
    let (namespace, _writer) =
        settled(&[list_set("s", &["a"]), list_set("t", &["a"])], &["--enable-leader-election"]);
    // Only the shadow has this module, so it wants what the running controller does not.
    let folder = Folder::with(&[("m/README", "")]);
    let mut command = namespace.controller();
    command.env("KUBECONFIG", namespace.install_shadow("applicationset"));
    let flags = ["--shadow", "--shadow-grace=1s", "--enable-leader-election", "--modules-dir"];
    let shadow = namespace.launch(command.args(flags).arg(folder.path()));
    becomes(|| shadow.metric("strew_shadow_compared", r#"controller="applicationset""#), 2.0);
    shadow.await_log(r#""compared":2,"differing":0"#);

    folder.write(
        "m/module.yaml",
        "{builtin: patch, match: {parents: [t]}, config: {merge: {spec: {source: {path: other}}}}}",
    );
    shadow.await_log(&format!("the controllers differ on Application {}/t-a", namespace.name));
    shadow.await_log(r#""fields":"spec.source.path""#);
    becomes(|| shadow.metric("strew_shadow_differences", r#"name="t-a""#), 1.0);
    assert_eq!(shadow.metric("strew_shadow_differences", ""), 1.0);

    std::fs::remove_file(folder.path().join("m/module.yaml")).unwrap();
    shadow.await_log("the controllers now agree");
    assert_eq!(
        [shadow.metric("strew_writes_total", ""), shadow.metric("strew_leader", "")],
        [0.0; 2]
    );
    assert!(!shadow.log().contains("forbidden"));
}
