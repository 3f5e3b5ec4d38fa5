use serde_json::{Value, json};

use super::{Asked, Reply, Repo, World};

pub fn answer(world: &World, asked: &Asked, path: &[&str]) -> Option<Reply> {
    let listing = |items: &mut dyn Iterator<Item = Value>| {
        let page = world.page(asked, items, asked.number("per_page", 20));
        (page.linked(asked).with("x-page", asked.number("page", 1)))
            .with("x-next-page", page.next.map(|next| next.to_string()).unwrap_or_default())
            .with("x-total", page.total)
            .with("x-total-pages", page.total.div_ceil(page.size))
    };
    let head = |repo: &Repo, name| json!({"name": name, "commit": {"id": repo.sha(name)}});
    let revision = asked.parameter("ref");
    Some(match *path {
        ["groups", group, "projects"] => {
            let (topic, archived) =
                (asked.parameter("topic"), asked.parameter("archived").parse().ok());
            let projects = world.of(group)?.iter().filter(|repo| {
                (topic.is_empty() || repo.topics.contains(&topic))
                    && archived.is_none_or(|archived: bool| repo.archived == archived)
                    && (repo.name != SUBGROUPS_PROJECT
                        || asked.parameter("include_subgroups") == "true")
            });
            listing(&mut projects.map(|repo| project(group, repo)))
        }
        ["projects", path] => {
            let (group, name) = path.rsplit_once('/')?;
            Reply::ok(project(group, world.repository(name)?))
        }
        ["projects", path, "merge_requests"] => {
            let wanted: Vec<_> = asked.parameter("labels").split_terminator(',').collect();
            let pulls = world.pulls_of(path)?.iter().filter(|pull| {
                ["", "opened", "all"].contains(&asked.parameter("state"))
                    && wanted.iter().all(|label| pull.labels.contains(label))
            });
            listing(&mut pulls.map(|pull| {
                json!({
                    "id": pull.number + 1, "iid": pull.number, "title": pull.title, "author": {"username": "dev"},
                    "source_branch": pull.branch, "target_branch": pull.target, "sha": pull.sha(), "labels": pull.labels,
                })
            }))
        }
        ["projects", id, "repository", ref rest @ ..] => match (world.repository(id)?, rest) {
            (repo, ["branches"]) => listing(&mut repo.branches.iter().map(|name| head(repo, name))),
            (repo, ["branches", name]) => Reply::ok(head(repo, repo.branch(name)?)),
            (repo, ["files", path]) if repo.has_file(revision, path) => {
                Reply::ok(json!({"file_path": path}))
            }
            (repo, ["tree"]) if repo.has_folder(revision, asked.parameter("path")) => {
                Reply::ok(json!([{"type": "blob"}]))
            }
            _ => return None,
        },
        _ => return None,
    })
}

const SUBGROUPS_PROJECT: &str = "test-app";

fn project(group: &str, repo: &Repo) -> Value {
    let subgroup = if repo.name == SUBGROUPS_PROJECT { "/web" } else { "" };
    json!({
        "id": repo.id, "path": repo.name, "name": repo.name.to_uppercase(), "topics": repo.topics,
        "namespace": {"full_path": format!("{group}{subgroup}")},
        "default_branch": repo.default_branch().unwrap_or("main"),
        "ssh_url_to_repo": repo.ssh_url(), "http_url_to_repo": repo.https_url(),
    })
}
