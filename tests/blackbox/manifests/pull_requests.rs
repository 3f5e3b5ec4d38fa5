//! The GitHub action and the GitLab job, run step by step against a server that keeps comments.

use std::fs;
use std::process::Command;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use strew_test_support::axum::Router;
use strew_test_support::axum::extract::{Path, State};
use strew_test_support::axum::http::{HeaderMap, StatusCode, Uri};
use strew_test_support::axum::routing::{get, patch, put};
use strew_test_support::*;

use super::{GitOps, URL};

const TOKEN: &str = "hunter2";
const OWN_ID: u64 = 7;

/// Each comment's ID is its index.
type Comments = Arc<Mutex<Vec<Value>>>;

#[derive(Clone, Copy)]
enum Forge {
    GitHub,
    GitLab,
}

struct PullRequest {
    gitops: GitOps,
    server: Server,
    comments: Comments,
}

impl PullRequest {
    /// A page of other people's comments comes first, and each has the marker.
    fn open() -> Self {
        let gitops = GitOps::of(&[application("web", "chart")], &[]);
        gitops.repository.git(&["update-ref", "refs/remotes/origin/main", "main"]);
        gitops.repository.git(&["switch", "--create", "topic"]);
        let stranger = json!({"id": 1, "type": "User"});
        let copy = |id| json!({"id": id, "body": "<!-- strew diff fleet -->", "user": stranger, "author": stranger});
        let comments = Comments::new(Mutex::new((0..100).map(copy).collect()));
        let routes = Router::new()
            .route("/github/user", get(StatusCode::FORBIDDEN))
            .route("/github/repos/o/r/issues/5/comments", get(list).post(create))
            .route("/github/repos/o/r/issues/comments/{id}", patch(update))
            .route("/gitlab/user", get(json!({"id": OWN_ID}).to_string()))
            .route("/gitlab/projects/9/merge_requests/5/notes", get(list).post(create))
            .route("/gitlab/projects/9/merge_requests/5/notes/{id}", put(update));
        Self { gitops, server: Server::http(routes.with_state(comments.clone())), comments }
    }

    fn check(&self, forge: Forge, token: &str) -> Outcome {
        let (scratch, url) = (&self.gitops.scratch, &self.server.url);
        ["curl", "jq"].into_iter().for_each(|name| drop(program(name)));
        let strew = self.gitops.command();
        let mut shell = Command::new("bash");
        shell.env_clear().envs(strew.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let programs = Folder::with(&[]);
        programs.link("strew", strew.get_program().to_str().unwrap());
        programs.link("strew-check", project("deploy/ci/check.sh").to_str().unwrap());
        shell.env("PATH", format!("{}:{}", programs.path().display(), path_with_tools().display()));
        shell.env("HOME", scratch.path()).current_dir(self.gitops.repository.path());
        let recipe = |name| yaml(&fs::read_to_string(project("deploy/ci").join(name)).unwrap());
        let inputs =
            [("arguments", ".\r\n  --max-deletions=0 \n\n"), ("name", "fleet"), ("token", token)];
        let script = match forge {
            Forge::GitHub => {
                let step = recipe("action.yml")["runs"]["steps"][0].take();
                for (variable, expression) in step["env"].as_object().unwrap() {
                    let input = inputs
                        .iter()
                        .find(|(name, _)| *expression == format!("${{{{ inputs.{name} }}}}"));
                    shell.env(variable, input.unwrap().1);
                }
                shell.envs([
                    ("GITHUB_API_URL", &*format!("{url}/github")),
                    ("GITHUB_REPOSITORY", "o/r"),
                    ("GITHUB_BASE_REF", "main"),
                ]);
                shell.env("GITHUB_ACTION_PATH", project("deploy/ci"));
                shell.env(
                    "GITHUB_EVENT_PATH",
                    scratch.write("event.json", r#"{"pull_request": {"number": 5}}"#),
                );
                shell
                    .env("GITHUB_OUTPUT", scratch.write("output", ""))
                    .env("GITHUB_STEP_SUMMARY", scratch.write("summary", ""));
                step["run"].as_str().unwrap().to_owned()
            }
            Forge::GitLab => {
                shell.envs(
                    inputs.map(|(name, value)| (format!("CHECK_{}", name.to_uppercase()), value)),
                );
                shell.envs([
                    ("CI_API_V4_URL", &*format!("{url}/gitlab")),
                    ("CI_MERGE_REQUEST_PROJECT_ID", "9"),
                ]);
                shell.envs([
                    ("CI_MERGE_REQUEST_IID", "5"),
                    ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
                ]);
                // The job has yet to fetch the base, and gets it from the checkout itself.
                self.gitops.repository.git(&["update-ref", "-d", "refs/remotes/origin/main"]);
                let mirror = format!(
                    "git() {{ command git -c url.{}.insteadOf={URL} \"$@\"; }}",
                    self.gitops.repository.path().display()
                );
                let lines: Vec<String> =
                    serde_json::from_value(recipe("gitlab-ci.yml")["strew-diff"]["script"].take())
                        .unwrap();
                [vec![mirror], lines].concat().join("\n")
            }
        };
        Outcome::of(shell.args(["-e", "-c", &script]), "")
    }

    /// The check's own comment, of which there must be one.
    fn comment(&self) -> String {
        let comments = self.comments.lock();
        assert_eq!(comments.len(), 101);
        assert!(comments[..100].iter().all(|it| it["body"] == comments[0]["body"]));
        comments[100]["body"].as_str().unwrap().to_owned()
    }
}

async fn list(State(comments): State<Comments>, uri: Uri) -> String {
    let number = |name: &str| {
        uri.query()?.split('&').find_map(|it| it.strip_prefix(name)?.parse::<usize>().ok())
    };
    let (size, page) = (number("per_page=").unwrap_or(20).min(100), number("page=").unwrap_or(1));
    json!(comments.lock().chunks(size).nth(page - 1).unwrap_or_default()).to_string()
}

async fn create(State(comments): State<Comments>, headers: HeaderMap, body: String) -> StatusCode {
    if headers["authorization"] != format!("Bearer {TOKEN}") {
        return StatusCode::FORBIDDEN;
    }
    let (mut comments, own) = (comments.lock(), json!({"id": OWN_ID, "type": "Bot"}));
    let comment = json!({"id": comments.len(), "body": body.parse::<Value>().unwrap()["body"], "user": own, "author": own});
    comments.push(comment);
    StatusCode::CREATED
}

async fn update(State(comments): State<Comments>, Path(id): Path<usize>, body: String) {
    comments.lock()[id]["body"] = body.parse::<Value>().unwrap()["body"].take();
}

#[test]
fn one_comment_is_kept_up_to_date_and_only_exit_code_2_fails_the_job() {
    for forge in [Forge::GitHub, Forge::GitLab] {
        let request = PullRequest::open();
        request.gitops.write("chart/values.yaml", "tag: '2.0'");
        request.check(forge, TOKEN).exits(0).prints("web:2.0").hides(TOKEN);
        assert!(request.comment().contains("`web:1.0` → `web:2.0`"));

        request.gitops.undo().define(&[application("other", "chart")]);
        request.check(forge, TOKEN).exits(1).says("--max-deletions is 0");
        assert!(
            request.comment().contains("1 to delete") && !request.comment().contains("web:2.0")
        );

        request.gitops.write(
            "argocd/set.yaml",
            "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nspec: [",
        );
        request.check(forge, TOKEN).exits(1).says("not valid YAML");
        assert!(request.comment().contains("could not compare"));
    }
}

#[test]
fn a_token_that_may_not_comment_leaves_the_verdict_and_the_summary() {
    let request = PullRequest::open();
    request.gitops.write("chart/values.yaml", "tag: '2.0'");
    request
        .check(Forge::GitHub, "read-only")
        .exits(0)
        .prints("::warning::the comment could not be written");
    let read = |name| fs::read_to_string(request.gitops.scratch.path().join(name)).unwrap();
    assert_eq!(read("output"), "code=1\n");
    assert!(read("summary").contains("web:2.0"));
    request.check(Forge::GitLab, "").exits(0).prints("there is no token");
}
