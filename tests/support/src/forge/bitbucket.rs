use serde_json::{Value, json};

use super::{Asked, Reply, Repo, World};

fn links(repo: &Repo, https: &str) -> Value {
    json!({"clone": [{"name": https, "href": repo.https_url()}, {"name": "ssh", "href": repo.ssh_url()}]})
}

pub fn answer_as_server(world: &World, asked: &Asked, path: &[&str]) -> Option<Reply> {
    let listing = |items: &mut dyn Iterator<Item = Value>| {
        let page = world.slice(items, asked.number("start", 0), asked.number("limit", 25));
        Reply::ok(
            json!({"values": page.items, "isLastPage": page.next.is_none(), "nextPageStart": page.next}),
        )
    };
    let head = |name: &str, sha| json!({"id": format!("refs/heads/{name}"), "displayId": name, "latestCommit": sha});
    Some(match *path {
        ["projects", key, "repos"] => listing(&mut world.of(key)?.iter().map(|repo| {
            json!({"id": repo.id, "slug": repo.name, "name": repo.name, "project": {"key": key}, "links": links(repo, "http")})
        })),
        ["projects", _, "repos", name, "pull-requests"] => listing(&mut world.pulls_of(name)?.iter().map(|pull| {
            json!({
                "id": pull.number, "title": pull.title, "author": {"user": {"name": "dev"}},
                "fromRef": head(&pull.branch, pull.sha()), "toRef": head(pull.target, "0".repeat(40)),
            })
        })),
        ["projects", _, "repos", name, ref rest @ ..] => match (world.repository(name)?, rest) {
            (repo, ["branches"]) => listing(&mut repo.branches.iter().map(|name| head(name, repo.sha(name)))),
            (repo, ["branches", "default"]) => (repo.default_branch())
                .map_or(Reply::text(204, ""), |name| Reply::ok(head(name, repo.sha(name)))),
            (repo, ["browse", path @ ..]) if repo.has(asked.parameter("at"), &path.join("/")) => Reply::ok(json!({"type": "FILE"})),
            _ => return None,
        },
        _ => return None,
    })
}

pub fn answer_as_cloud(world: &World, asked: &Asked, path: &[&str]) -> Option<Reply> {
    let listing = |items: &mut dyn Iterator<Item = Value>| {
        if asked.number("pagelen", 10) > 50 {
            return Reply::status(400);
        }
        let page = world.page(asked, items, asked.number("pagelen", 10));
        let mut body = json!({"values": page.items, "size": page.total, "pagelen": page.size, "page": asked.number("page", 1)});
        if let Some(next) = page.next {
            body["next"] = asked.url_of_page(next).into();
        }
        Reply::ok(body)
    };
    let head = |repo: &Repo, name| json!({"name": name, "target": {"hash": repo.sha(name)}});
    Some(match *path {
        ["repositories", owner] => listing(&mut world.of(owner)?.iter().filter_map(|repo| {
            Some(json!({
                "uuid": format!("{{{}}}", repo.uuid()), "slug": repo.name, "links": links(repo, "https"),
                "mainbranch": {"name": repo.default_branch()?},
            }))
        })),
        ["repositories", _, name, "pullrequests"] => listing(&mut world.pulls_of(name)?.iter().map(|pull| {
            json!({
                "id": pull.number, "title": pull.title, "author": {"nickname": "dev"},
                "source": {"branch": {"name": pull.branch}, "commit": {"hash": pull.sha()[..12]}},
                "destination": {"branch": {"name": pull.target}},
            })
        })),
        ["repositories", _, name, ref rest @ ..] => match (world.repository(name)?, rest) {
            (repo, ["refs", "branches"]) => listing(&mut repo.branches.iter().map(|name| head(repo, name))),
            (repo, ["refs", "branches", name @ ..]) => Reply::ok(head(repo, repo.branch(&name.join("/"))?)),
            (repo, ["src", commit, path @ ..]) if repo.has(commit, &path.join("/")) => Reply::ok(json!({"type": "commit_file"})),
            _ => return None,
        },
        _ => return None,
    })
}
