use serde_json::{Value, json};

use super::{Asked, Reply, Repo, World};

/// Microsoft's clients ask where each resource is before they use it.
const LOCATIONS: [(&str, &str); 5] = [
    ("e81700f7-3be2-46de-8624-2eb35882fcaa", "_apis/resourceAreas"),
    ("225f7195-f9c7-4d14-ab28-a83f7ff77e1f", "{project}/_apis/git/repositories"),
    (
        "d5b216de-d8d5-4d32-ae76-51df755b16d3",
        "{project}/_apis/git/repositories/{repositoryId}/stats/branches",
    ),
    (
        "fb93c0db-47ed-4a31-8c20-47552878fb44",
        "{project}/_apis/git/repositories/{repositoryId}/items",
    ),
    ("a5d28130-9cd2-40fa-9f08-902e7daa9efb", "{project}/_apis/git/pullrequests"),
];

fn list(items: impl IntoIterator<Item = Value>) -> Reply {
    let items: Vec<_> = items.into_iter().collect();
    Reply::ok(json!({"count": items.len(), "value": items}))
}

fn not_found(kind: &str, message: &str) -> Reply {
    Reply::json(404, json!({"typeKey": kind, "message": message}))
}

pub fn answer(world: &World, asked: &Asked, path: &[&str]) -> Option<Reply> {
    let head = |repo: &Repo, name| json!({"name": name, "commit": {"commitId": repo.sha(name)}});
    Some(match *path {
        ["_apis"] => list(LOCATIONS.map(|(id, route)| {
            json!({
                "id": id, "area": "git", "resourceName": "any", "routeTemplate": route, "resourceVersion": 2,
                "minVersion": "1.0", "maxVersion": "7.1", "releasedVersion": "7.0",
            })
        })),
        ["_apis", "resourceAreas"] => list([]),
        ["missing", ..] => not_found(
            "ProjectDoesNotExistWithNameException",
            "TF200016: The following project does not exist: missing.",
        ),
        [_, "_apis", "git", "repositories"] => list(world.repositories.iter().map(|repo| {
            let default = repo.default_branch().map(|name| format!("refs/heads/{name}"));
            json!({"id": repo.uuid(), "name": repo.name, "remoteUrl": repo.https_url(), "defaultBranch": default})
        })),
        [_, "_apis", "git", "pullrequests"] => {
            let pulls = ["api", "other"].iter().flat_map(|repo| world.pulls.iter().map(move |pull| (repo, pull)));
            let pulls = pulls.map(|(repo, pull)| {
                json!({
                    "pullRequestId": pull.number, "title": pull.title, "repository": {"name": repo},
                    "createdBy": {"uniqueName": "dev@example.com"}, "lastMergeSourceCommit": {"commitId": pull.sha()},
                    "sourceRefName": format!("refs/heads/{}", pull.branch),
                    "targetRefName": format!("refs/heads/{}", pull.target),
                    "labels": pull.labels.iter().map(|name| json!({"name": name})).collect::<Value>(),
                })
            });
            list(world.slice(pulls, asked.number("$skip", 0), asked.number("$top", 101)).items)
        }
        [_, "_apis", "git", "repositories", name, ref rest @ ..] => {
            let repo = world.repositories.iter().find(|repo| repo.name == name || repo.uuid() == name)?;
            match (rest, asked.parameter("name")) {
                _ if repo.archived => not_found("GitRepositoryNotFoundException", "TF401019: The repository is disabled."),
                (["stats", "branches"], "") => list(repo.branches.iter().map(|name| head(repo, name))),
                (["stats", "branches"], name) => Reply::ok(head(repo, repo.branch(name)?)),
                (["items"], _) if repo.has(asked.parameter("versionDescriptor.version"), asked.parameter("path")) => {
                    Reply::ok(json!({"path": asked.parameter("path")}))
                }
                _ => not_found("GitItemNotFoundException", "TF401174: The item could not be found."),
            }
        }
        _ => return None,
    })
}
