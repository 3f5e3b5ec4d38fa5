use serde_json::json;
use strew_test_support::*;

use super::{GitOps, manifest, on_three_clusters};

fn changed() -> GitOps {
    let gitops = GitOps::of(
        &on_three_clusters("{}"),
        &[("chart/templates/old.yaml", &manifest("old", "a"))],
    );
    gitops
        .remove("chart/templates/old.yaml")
        .write("chart/values.yaml", "{replicas: 1, tag: '2.0'}");
    gitops
}

#[test]
fn the_page_leads_from_its_grid_to_one_resources_diff() {
    let gitops = changed();
    let browser = Browser::showing(
        &gitops.scratch.write("report.html", &gitops.diff(&["-o=html"]).exits(1).stdout),
    );
    assert_eq!(browser.texts("#groups b"), ["prune 3 ConfigMaps", "image"]);
    assert_eq!(browser.texts("#grid th[scope=col]"), ["a", "b", "c"]);
    assert!(browser.texts("#notes li").concat().contains("give --kube-version"));
    browser.click("#grid td:nth-child(3) button");
    assert_eq!(
        browser.texts("summary"),
        [
            "prune home/old ConfigMap on b, from Application argocd/web-b",
            "change home/web Deployment on b, from Application argocd/web-b"
        ]
    );
    assert_eq!(browser.texts("#grid td button").len(), 3);
    let lines = browser.texts("details:last-child pre .delete, details:last-child pre .create");
    assert_eq!(lines.concat().replace(' ', ""), "--image:web:1.0\n+-image:web:2.0\n");
}

#[test]
fn markdown_and_json_have_prunes_images_and_warnings() {
    let gitops = changed();
    let outcome = gitops.diff(&["-o=markdown"]);
    outcome.exits(1).prints("- **prune 3 ConfigMaps**\n  - `home/old` on `a`, `b`, `c`\n- **image** `web:1.0` → `web:2.0`\n");
    outcome.prints("- **warning:** `where a cluster's own version");
    let report = gitops.report(&[]);
    assert_eq!(report["summary"], json!({"delete": 0, "change": 0, "create": 0, "unchanged": 3}));
    assert_eq!(report["resourceSummary"], json!({"prune": 3, "change": 3, "create": 0}));
    let first = "{action: delete, kind: ConfigMap, namespace: home, name: old, cluster: a, application: Application argocd/web-a, removal: pruned, fields: []}";
    assert_eq!(report["resources"][0], yaml(first));
    assert!(
        report["warnings"].to_string().contains("--kube-version")
            && report["tools"]["helm"].is_string()
    );
}

#[test]
fn a_manifests_text_stays_text() {
    let hostile = "</script><img src=x>\n/merge\n::error::``` @all \u{1b}[2J";
    let gitops =
        GitOps::of(&[application("plain", "plain")], &[("plain/a.yaml", &manifest("a", "b"))]);
    let object = json!({"apiVersion": "v1", "kind": hostile, "metadata": {"name": hostile}, "spec": {hostile: hostile, "image": hostile}});
    gitops
        .write("plain/b.json", &object.to_string())
        .write("plain/a.yaml", &manifest("a", hostile));
    gitops.diff(&[]).exits(1).hides("\u{1b}").hides("\n/merge");
    gitops.diff(&["-o=markdown"]).exits(1).hides("\u{1b}").hides("\n/merge").hides("\n::error");
    let browser =
        Browser::showing(&gitops.scratch.write("report.html", &gitops.diff(&["-o=html"]).stdout));
    assert!(
        browser.texts("img").is_empty()
            && browser.texts("summary").concat().contains("<img src=x>")
    );
}
