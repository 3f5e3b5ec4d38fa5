use serde_json::{Value, json};

use super::{Asked, Pull, Reply, Repo, TOKEN, World};

pub fn answer(world: &World, asked: &Asked, path: &[&str]) -> Option<Reply> {
    let listing = |items: &mut dyn Iterator<Item = Value>| {
        world.page(asked, items, asked.number("per_page", 30)).linked(asked)
    };
    let head = |repo: &Repo, name| json!({"name": name, "commit": {"sha": repo.sha(name)}});
    let reply = match *path {
        ["app", "installations"] => Reply::ok(json!([{"id": 42, "account": {"login": "acme"}}])),
        ["app", "installations", "42", "access_tokens"]
            if asked.header("authorization").starts_with("Bearer ey") =>
        {
            Reply::json(201, json!({"token": TOKEN, "expires_at": "2100-01-01T00:00:00Z"}))
        }
        ["orgs", owner, "repos"] => {
            listing(&mut world.of(owner)?.iter().map(|repo| listed(owner, repo)))
        }
        ["repos", _, name, "pulls"] => listing(&mut world.pulls_of(name)?.iter().map(pull)),
        ["repos", _, name, "branches"] => {
            let repo = world.repository(name)?;
            listing(&mut repo.branches.iter().map(|name| head(repo, name)))
        }
        ["repos", _, name, "branches", ref branch @ ..] => {
            let repo = world.repository(name)?;
            Reply::ok(head(repo, repo.branch(&branch.join("/"))?))
        }
        _ => contents(world, asked, path)?,
    };
    let limits =
        [("x-ratelimit-limit", 5000), ("x-ratelimit-remaining", 4990), ("x-ratelimit-used", 10)];
    let reply = limits.into_iter().fold(reply, |reply, (name, value)| reply.with(name, value));
    Some(reply.with("x-ratelimit-resource", "core").with("x-ratelimit-reset", 4_102_444_800_u64))
}

pub fn answer_as_gitea(world: &World, asked: &Asked, path: &[&str]) -> Option<Reply> {
    let page = |items: &mut dyn Iterator<Item = Value>| {
        world.page(asked, items, asked.number("limit", 30).min(50))
    };
    let listing = |items: &mut dyn Iterator<Item = Value>| {
        let page = page(items);
        page.linked(asked).with("x-total-count", page.total)
    };
    let head = |repo: &Repo, name| json!({"name": name, "commit": {"id": repo.sha(name)}});
    Some(match *path {
        ["version"] => Reply::ok(json!({"version": "1.22.0"})),
        ["orgs", owner, "repos"] => {
            listing(&mut world.of(owner)?.iter().map(|repo| listed(owner, repo)))
        }
        ["repos", _, name, "pulls"] => listing(&mut world.pulls_of(name)?.iter().map(pull)),
        // This listing has no links.
        ["repos", _, name, "labels"] => {
            let page =
                page(&mut world.repository(name)?.topics.iter().map(|name| json!({"name": name})));
            Reply::ok(json!(page.items)).with("x-total-count", page.total)
        }
        ["repos", _, name, "branches"] => match world.repository(name)? {
            repo if repo.branches.is_empty() => Reply::ok(Value::Null),
            repo => listing(&mut repo.branches.iter().map(|name| head(repo, name))),
        },
        ["repos", _, name, "branches", ref branch @ ..] => {
            let repo = world.repository(name)?;
            Reply::ok(head(repo, repo.branch(&branch.join("/"))?))
        }
        _ => contents(world, asked, path)?,
    })
}

fn contents(world: &World, asked: &Asked, path: &[&str]) -> Option<Reply> {
    let ["repos", _, name, "contents", path @ ..] = path else { return None };
    let (repo, revision, path) = (world.repository(name)?, asked.parameter("ref"), path.join("/"));
    let file = json!({"type": "file", "path": path});
    let found = if repo.has_folder(revision, &path) { json!([file]) } else { file };
    repo.has(revision, &path).then(|| Reply::ok(found))
}

fn listed(owner: &str, repo: &Repo) -> Value {
    json!({
        "id": repo.id, "name": repo.name, "owner": {"login": owner}, "topics": repo.topics,
        "archived": repo.archived, "default_branch": repo.default_branch().unwrap_or("main"),
        "ssh_url": repo.ssh_url(), "clone_url": repo.https_url(),
        "html_url": repo.https_url().trim_end_matches(".git"),
    })
}

fn pull(pull: &Pull) -> Value {
    json!({
        "number": pull.number, "title": pull.title, "user": {"login": "dev"},
        "head": {"ref": pull.branch, "sha": pull.sha()}, "base": {"ref": pull.target, "sha": "0".repeat(40)},
        "labels": pull.labels.iter().map(|name| json!({"name": name})).collect::<Value>(),
    })
}
