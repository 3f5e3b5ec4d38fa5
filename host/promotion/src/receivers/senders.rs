//! How each sender proves who it is, and words its news. The order of the checks decides a
//! refusal's status, and is Kargo's.

use aws_lc_rs::hmac;
use go_kargo::urls;
use http::StatusCode;

use super::config::{Receiver, Sender};
use super::delivery::{Delivery, Notice, Payload, Push, Refusal};

type Reading = Result<Notice, Refusal>;

/// GitHub lists no more of a push's commits.
const GITHUB_COMMITS: usize = 2048;

impl Receiver {
    pub(super) fn read(&self, delivery: &Delivery, secret: &[u8]) -> Reading {
        match self.sender {
            Sender::Artifactory => artifactory(delivery, secret, &self.options.virtual_repo_name),
            Sender::Azure => azure(delivery),
            Sender::Bitbucket => bitbucket(delivery, secret),
            Sender::DockerHub => docker_hub(Payload(&delivery.json()?)),
            Sender::Generic => Ok(Notice::Generic),
            Sender::Gitea => gitea(delivery, secret),
            Sender::GitHub => github(delivery, secret),
            Sender::GitLab => gitlab(delivery, secret),
            Sender::Harbor => harbor(delivery, secret),
            Sender::Quay => quay(Payload(&delivery.json()?)),
        }
    }
}

fn github(delivery: &Delivery, secret: &[u8]) -> Reading {
    let known = ["package", "ping", "pull_request", "push", "registry_package"];
    let event = delivery.event("x-github-event", &known, StatusCode::BAD_REQUEST)?;
    delivery.check_signature("x-hub-signature-256", secret)?;
    let body = Payload(&delivery.json()?);
    Ok(match (event, body.text("/action")) {
        ("ping", _) => Notice::Ping,
        ("push", _) => {
            let is_whole = body.items("/commits").count() < GITHUB_COMMITS;
            let listed = body.items("/commits").chain([body.at("/head_commit")]);
            let urls = ["/repository/clone_url", "/repository/ssh_url"].map(|at| body.text(at));
            commits(urls, [body.text("/ref")], changed_paths(listed.filter(|_| is_whole)))
        }
        ("pull_request", "closed") => Notice::Closed(body.text("/pull_request/html_url").into()),
        ("package" | "registry_package", "published" | "updated") => {
            let package = Payload(&body.0[event]);
            let version = package.at("/package_version");
            if version.0.is_null() {
                return Err(Refusal::malformed());
            } else if !matches!(package.text("/package_type"), "CONTAINER" | "docker") {
                return Ok(Notice::Nothing);
            }
            let url = version.text("/package_url").trim_end_matches(':');
            artifacts(url, [version.text("/container_metadata/tag/name")])
        }
        _ => Notice::Nothing,
    })
}

fn gitlab(delivery: &Delivery, secret: &[u8]) -> Reading {
    delivery.check_token("x-gitlab-token", secret)?;
    let known = ["Merge Request Hook", "Push Hook", "Tag Push Hook"];
    let event = delivery.event("x-gitlab-event", &known, StatusCode::BAD_REQUEST)?;
    let body = Payload(&delivery.json()?);
    let urls = ["/repository/git_http_url", "/repository/git_ssh_url"].map(|at| body.text(at));
    Ok(match (event, body.text("/object_attributes/action")) {
        ("Push Hook", _) => {
            commits(urls, [body.text("/ref")], all_paths(body, "/total_commits_count"))
        }
        ("Tag Push Hook", _) => commits(urls, [body.text("/ref")], Vec::new()),
        (_, "close" | "merge") => Notice::Closed(body.text("/object_attributes/url").into()),
        _ => Notice::Nothing,
    })
}

fn gitea(delivery: &Delivery, secret: &[u8]) -> Reading {
    let event =
        delivery.event("x-gitea-event", &["pull_request", "push"], StatusCode::NOT_IMPLEMENTED)?;
    delivery.check_signature("x-hub-signature-256", secret)?;
    let body = Payload(&delivery.json()?);
    let urls = ["/repository/clone_url", "/repository/ssh_url"].map(|at| body.text(at));
    Ok(match (event, body.text("/action")) {
        ("push", _) => commits(urls, [body.text("/ref")], all_paths(body, "/total_commits")),
        (_, "closed") => Notice::Closed(body.text("/pull_request/html_url").into()),
        _ => Notice::Nothing,
    })
}

fn bitbucket(delivery: &Delivery, secret: &[u8]) -> Reading {
    let known = [
        "repo:push",
        "repo:refs_changed",
        "pullrequest:fulfilled",
        "pullrequest:rejected",
        "pr:merged",
        "pr:declined",
    ];
    let event = delivery.event("x-event-key", &known, StatusCode::BAD_REQUEST)?;
    delivery.check_signature("x-hub-signature", secret)?;
    let body = Payload(&delivery.json()?);
    Ok(match event {
        "repo:push" => {
            // A deletion has no new name.
            let named = body.items("/push/changes").filter(|it| !it.text("/new/name").is_empty());
            let references = named.map(|change| match change.text("/new/type") {
                "tag" => format!("refs/tags/{}", change.text("/new/name")),
                _ => format!("refs/heads/{}", change.text("/new/name")),
            });
            commits([body.text("/repository/links/html/href")], references, Vec::new())
        }
        "repo:refs_changed" => commits(
            body.texts("/repository/links/clone", "/href"),
            body.texts("/changes", "/ref/id"),
            Vec::new(),
        ),
        "pr:merged" | "pr:declined" => {
            Notice::Closed(body.text("/pullRequest/links/self/0/href").into())
        }
        _ => Notice::Closed(body.text("/pullrequest/links/html/href").into()),
    })
}

/// Azure's container registry and Azure DevOps share one kind of receiver.
fn azure(delivery: &Delivery) -> Reading {
    let agent = delivery.header("user-agent");
    let is_registry = agent.starts_with("AzureContainerRegistry");
    if !is_registry && !agent.starts_with("VSServices") {
        let message = "request does not appear to have originated from a supported service".into();
        return Err(Refusal { status: StatusCode::BAD_REQUEST, message });
    }
    let body = Payload(&delivery.json()?);
    let resource = body.at("/resource");
    Ok(match (is_registry, body.text(if is_registry { "/action" } else { "/eventType" })) {
        (true, "ping") => Notice::Ping,
        (true, "push") => {
            let url = format!("{}/{}", body.text("/request/host"), body.text("/target/repository"));
            artifacts(&url, [body.text("/target/tag")])
        }
        (false, "git.push") => commits(
            [resource.text("/repository/remoteUrl")],
            resource.texts("/refUpdates", "/name"),
            Vec::new(),
        ),
        (false, "git.pullrequest.updated") if resource.text("/status") != "abandoned" => {
            Notice::Nothing
        }
        (false, "git.pullrequest.merged" | "git.pullrequest.updated") => {
            Notice::Closed(resource.text("/_links/web/href").into())
        }
        (_, other) => return Err(Refusal::unsupported(StatusCode::BAD_REQUEST, other)),
    })
}

fn artifactory(delivery: &Delivery, secret: &[u8], virtual_name: &str) -> Reading {
    delivery.check_hmac(hmac::HMAC_SHA256, delivery.header("x-jfrog-event-auth"), secret)?;
    let body = Payload(&delivery.json()?);
    let event = ["/domain", "/event_type", "/data/image_type"].map(|at| body.text(at));
    if !matches!(event, ["docker", "pushed", "docker" | "oci"]) {
        return Err(Refusal::unsupported(StatusCode::NOT_IMPLEMENTED, &event.join(" ")));
    }
    let origin = url::Url::parse(body.text("/jpd_origin")).map_err(|_| Refusal::malformed())?;
    // The path ends in the tag and the manifest's file.
    let [folders @ .., _, _] = &Vec::from_iter(body.text("/data/path").split('/'))[..] else {
        return Err(Refusal::malformed());
    };
    let name = if virtual_name.is_empty() { body.text("/data/repo_key") } else { virtual_name };
    let host = &origin[url::Position::BeforeHost..url::Position::AfterPort];
    Ok(artifacts(&[&[host, name], folders].concat().join("/"), [body.text("/data/tag")]))
}

fn harbor(delivery: &Delivery, secret: &[u8]) -> Reading {
    delivery.check_token("authorization", secret)?;
    let body = Payload(&delivery.json()?);
    match body.text("/type") {
        "PUSH_ARTIFACT" => Ok(artifacts(
            body.text("/event_data/resources/0/resource_url"),
            body.texts("/event_data/resources", "/tag"),
        )),
        other => Err(Refusal::unsupported(StatusCode::BAD_REQUEST, other)),
    }
}

fn docker_hub(body: Payload) -> Reading {
    Ok(artifacts(body.text("/repository/repo_name"), [body.text("/push_data/tag")]))
}

fn quay(body: Payload) -> Reading {
    Ok(artifacts(body.text("/docker_url"), body.texts("/updated_tags", "")))
}

fn commits<'a>(
    urls: impl IntoIterator<Item = &'a str>,
    references: impl IntoIterator<Item = impl Into<String>>,
    paths: Vec<String>,
) -> Notice {
    let urls = urls.into_iter().filter(|url| !url.is_empty()).map(urls::git).collect();
    Notice::Push(Push { urls, names: given(references), paths })
}

/// An image's and a chart's URL are normalised alike, so the news is of either.
fn artifacts<'a>(url: &str, tags: impl IntoIterator<Item = &'a str>) -> Notice {
    let urls = given([urls::image(url), urls::chart(url)]);
    Notice::Push(Push { urls, names: given(tags), paths: Vec::new() })
}

fn given(texts: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    texts.into_iter().map(Into::into).filter(|text| !text.is_empty()).collect()
}

/// The paths that a push has changed, unless its list of commits was cut.
fn all_paths(body: Payload, total: &str) -> Vec<String> {
    let is_whole = body.at(total).0.as_u64().unwrap_or(0) <= body.items("/commits").count() as u64;
    changed_paths(body.items("/commits").filter(|_| is_whole))
}

fn changed_paths<'a>(commits: impl Iterator<Item = Payload<'a>>) -> Vec<String> {
    let lists =
        commits.flat_map(|it| ["/added", "/modified", "/removed"].map(|list| it.texts(list, "")));
    given(lists.flatten())
}
