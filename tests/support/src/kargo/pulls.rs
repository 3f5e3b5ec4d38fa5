//! As much of GitHub's, Gitea's and GitLab's APIs as steps use, over a real repository.
//! A reply has the fields of all three.

use std::sync::Arc;

use axum::Router;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::routing::any;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::PASSWORD;
use crate::Repository;

pub fn routes(repository: Arc<Repository>, pulls: Arc<Mutex<Vec<Value>>>) -> Router {
    let serve = async move |request: Parts, body: String| {
        let is_known = request.uri.path().ends_with("/version")
            || request
                .headers
                .values()
                .any(|value| value.as_bytes().ends_with(PASSWORD.as_bytes()));
        let path = request.uri.path().replace("%2F", "/");
        let path = path
            .split_once("/team/apps")
            .map_or(&*path, |(_, rest)| rest)
            .replace("merge_requests", "pulls");
        let steps: Vec<_> = path.split('/').skip(1).collect();
        let (status, reply) = match answer(
            &repository,
            &mut pulls.lock(),
            &request,
            &steps,
            serde_json::from_str(&body).unwrap_or_default(),
        ) {
            _ if !is_known => (StatusCode::UNAUTHORIZED, json!({"message": "Bad credentials"})),
            Some(reply) => (StatusCode::OK, reply),
            None => (StatusCode::NOT_FOUND, json!({"message": "Not Found"})),
        };
        (status, [("content-type", "application/json")], reply.to_string())
    };
    Router::new().route("/api/{*rest}", any(serve))
}

fn answer(
    repository: &Repository,
    pulls: &mut Vec<Value>,
    request: &Parts,
    path: &[&str],
    body: Value,
) -> Option<Value> {
    let tip = |branch: &str| {
        Some(repository.git(&[
            "for-each-ref",
            "--format=%(objectname)",
            &format!("refs/heads/{branch}"),
        ]))
        .filter(|sha| !sha.is_empty())
    };
    let text = |value: &Value, keys: [&str; 2]| {
        keys.iter().find_map(|key| value[key].as_str()).unwrap().to_owned()
    };
    let ends = |pull: &Value| {
        (text(pull, ["head", "source_branch"]), text(pull, ["base", "target_branch"]))
    };
    let is_gitlab = request.uri.path().starts_with("/api/v4");
    let describe = |pull: &Value| {
        let ((head, base), is_merged, number) =
            (ends(pull), pull["merged"].is_string(), &pull["number"]);
        let state = [["open", "closed"], ["opened", "merged"]][usize::from(is_gitlab)]
            [usize::from(is_merged)];
        let (url, now) = (format!("https://forge.test/pull/{number}"), "2024-01-01T00:00:00Z");
        json!({
            "id": number, "number": number, "iid": number, "html_url": url, "web_url": url, "url": url, "state": state, "created_at": now,
            "head": {"ref": head, "sha": tip(&head)}, "base": {"ref": base, "sha": tip(&base)}, "sha": tip(&head),
            "merged": is_merged, "merged_at": is_merged.then_some(now), "merge_commit_sha": pull["merged"],
            "mergeable": true, "mergeable_state": "clean", "detailed_merge_status": "mergeable", "draft": false,
        })
    };
    let index = |number: &str| number.parse::<usize>().unwrap() - 1;
    match (&request.method, path) {
        (_, [.., "version"]) => Some(json!({"version": "1.22.0"})),
        (&Method::GET, ["pulls"]) => {
            let query: Vec<_> =
                url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes())
                    .collect();
            let allows = |keys: [&str; 2], value: &str| {
                query.iter().all(|(key, wanted)| !keys.contains(&&**key) || wanted.ends_with(value))
            };
            let is_first_page =
                query.iter().all(|(key, page)| key != "page" || page == "1" || page == "0");
            let is_wanted = |pull: &&Value| {
                is_first_page
                    && allows(["head", "source_branch"], &ends(pull).0)
                    && allows(["base", "target_branch"], &ends(pull).1)
            };
            Some(pulls.iter().filter(is_wanted).map(describe).collect())
        }
        (&Method::POST, ["pulls"]) => {
            pulls.push(crate::with(body, &format!("number: {}", pulls.len() + 1)));
            pulls.last().map(describe)
        }
        (&Method::GET, ["pulls", number]) => pulls.get(index(number)).map(describe),
        (_, ["pulls", number, "merge"]) => {
            let pull = pulls.get_mut(index(number))?;
            let (head, base) = ends(pull);
            repository.git(&["update-ref", &format!("refs/heads/{base}"), &tip(&head)?]);
            pull["merged"] = json!(tip(&base));
            Some(describe(pull))
        }
        (&Method::POST, ["issues", _, "labels"]) => Some(json!([])),
        (&Method::GET, ["git", "ref", "heads", name @ ..]) => {
            Some(json!({"object": {"sha": tip(&name.join("/"))?}}))
        }
        (&Method::GET, ["compare", range @ ..]) => {
            Some(compare(repository, range.join("/").split_once("...")?))
        }
        (&Method::POST, ["git", "commits"]) => {
            let parents = body["parents"]
                .as_array()?
                .iter()
                .flat_map(|parent| ["-p", parent.as_str().unwrap()]);
            let arguments: Vec<_> =
                ["commit-tree", body["tree"].as_str()?, "-m", body["message"].as_str()?]
                    .into_iter()
                    .chain(parents)
                    .collect();
            Some(json!({"sha": repository.git(&arguments)}))
        }
        (&Method::DELETE, ["git", name @ ..]) => {
            Some(json!(repository.git(&["update-ref", "-d", &name.join("/")])))
        }
        (_, ["git", name @ ..]) => {
            let name = body["ref"].as_str().map_or_else(|| name.join("/"), str::to_owned);
            repository.git(&["update-ref", &name, body["sha"].as_str()?]);
            Some(json!({"ref": name, "object": {"sha": body["sha"]}}))
        }
        _ => None,
    }
}

/// Of a head that is ahead.
fn compare(repository: &Repository, (base, head): (&str, &str)) -> Value {
    let commit = |sha: &str| {
        let show = |format: &str| {
            repository.git(&["show", "--no-patch", &format!("--format={format}"), sha])
        };
        let person = json!({"name": show("%an"), "email": show("%ae"), "date": show("%aI")});
        let content = json!({"message": show("%B"), "tree": {"sha": show("%T")}, "author": person, "committer": person});
        json!({"sha": sha, "parents": [{"sha": show("%P")}], "commit": content})
    };
    let commits: Vec<_> = repository
        .git(&["rev-list", "--reverse", &format!("{base}..{head}")])
        .lines()
        .map(commit)
        .collect();
    let base = repository.git(&["merge-base", base, head]);
    json!({"status": "ahead", "ahead_by": commits.len(), "total_commits": commits.len(), "merge_base_commit": {"sha": base}, "commits": commits})
}
