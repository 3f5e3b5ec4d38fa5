use super::*;

#[test]
fn promotions_wait_their_turn_say_why_and_can_be_aborted() {
    let world = World::default();
    let project = Project::new(&world);
    let (_controller, namespace) = (project.start(), &project.namespace);
    namespace.apply(&[application(&project, "test")]);
    let first = attempt(&project, "test", &format!("[{SYNC}]"));
    project.await_words("Promotion", &first, "/status/message", "waiting for Argo CD Application");
    let freight = project.release("1.1.0");
    let [second, third] = [(); 2].map(|()| project.promote("test", &freight));
    project.await_words("Promotion", &third, "/status/message", &first);

    project.annotate("Promotion", &third, "abort", "terminate");
    await_end(&project, &third, "Aborted", "terminated by kubernetes:admin");
    project.annotate("Promotion", &first, "abort", "terminate");
    assert_eq!(project.outcome(&first)["stepExecutionMetadata"][0]["status"], "Aborted");

    project.await_words("Application", "test", "/operation/info/1/value", &second);
    world.sync(namespace, "test", "Healthy");
    project.await_success(&second);
    becomes(|| project.history("test", "app"), [freight]);
}

#[test]
fn an_abort_stops_a_step_whose_server_never_answers() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let steps = [
        "uses: git-clone, config: {repoURL: 'SILENT/a.git', checkout: [{path: a}]}",
        "uses: http-download, config: {url: 'SILENT/a', outPath: a, timeout: 20m}",
    ];
    for (index, step) in steps.into_iter().enumerate() {
        let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let step = step.replace("SILENT", &format!("https://{}", silent.local_addr().unwrap()));
        let promotion = attempt(&project, &format!("case-{index}"), &format!("[{{{step}}}]"));
        silent.set_nonblocking(true).unwrap();
        let _connection = eventually(|| silent.accept());
        project.annotate("Promotion", &promotion, "abort", "terminate");
        await_end(&project, &promotion, "Aborted", "terminated by");
        assert_eq!(project.outcome(&promotion)["stepExecutionMetadata"][0]["status"], "Aborted");
    }
}

#[test]
fn a_kill_repeats_no_commit_and_no_pull_request_even_if_the_disk_is_lost() {
    let world = World::default();
    let project = Project::new(&world);
    let (mut controller, namespace) = (project.start(), &project.namespace);
    namespace.apply(&[application(&project, "test")]);
    let steps = "
      - {uses: http, config: {url: $WEB/echo, method: POST, body: begun}}
      - {uses: git-clone, config: {repoURL: $GIT, checkout: [{branch: out/test, create: true, path: out}]}}
      - {uses: file-write, config: {path: out/a, contents: a, overwrite: true}}
      - {uses: git-commit, config: {path: out, message: Pushed}}
      - {uses: git-push, config: {path: out}}
      - {uses: file-write, config: {path: out/b, contents: b}}
      - {uses: git-commit, config: {path: out, message: Proposed}}
      - {uses: git-push, as: push, config: {path: out, generateTargetBranch: true}}
      - {uses: git-open-pr, as: open, config: {repoURL: $GIT, provider: github, sourceBranch: '${{ outputs.push.branch }}', targetBranch: out/test}}";
    let promotion = attempt(&project, "test", &format!("{steps}\n      - {SYNC}"));
    let work_dir = project.work_dir(&promotion);

    for (loses_disk, beginnings) in [(false, 1), (true, 2)] {
        project.await_words("Promotion", &promotion, "/status/message", "argocd-update");
        controller.await_idle(1);
        drop(controller);
        if loses_disk {
            std::fs::remove_dir_all(&work_dir).unwrap();
        }
        controller = project.start();
        becomes(|| world.echoes.lock().len(), beginnings);
    }
    world.sync(namespace, "test", "Healthy");
    assert_eq!(project.await_success(&promotion)["state"]["open"]["pr"]["id"], 1);
    assert_eq!(world.pulls.lock().len(), 1);
    let log =
        world.repository.git(&["log", "--format=%s", &format!("kargo/promotion/{promotion}")]);
    assert_eq!(log, "Proposed\nPushed\nInitial commit");
    becomes(|| work_dir.exists(), false);
}

#[test]
fn stages_that_push_to_one_branch_take_turns() {
    let world = World::default();
    world.repository.git(&["branch", "shared"]);
    let project = Project::new(&world);
    let steps = "
      - {uses: git-clone, config: {repoURL: $GIT, checkout: [{branch: shared, path: src}]}}
      - {uses: file-write, config: {path: 'src/${{ ctx.stage }}', contents: a}}
      - {uses: git-commit, config: {path: src, message: Done}}
      - {uses: git-push, config: {path: src, maxAttempts: 1}}";
    let _controller = project.start();
    let (freight, names) = (project.supply(), ["one", "two", "three", "four"]);
    project.apply(&names.map(|name| stage(name, DIRECT, steps)));
    for promotion in names.map(|name| project.promote(name, &freight)) {
        project.await_success(&promotion);
    }
    assert!(names.iter().all(|name| world.files("shared")[name].is_string()));
}

#[test]
fn aborting_a_queued_promotion_does_not_keep_the_one_before_from_being_verified() {
    let world = World::default();
    let project = Project::new(&world);
    let (_controller, namespace) = (project.start(), &project.namespace);
    namespace.apply(&[application(&project, "test")]);
    let first = attempt(&project, "test", &format!("[{SYNC}]"));
    project.await_words("Application", "test", "/operation/info/1/value", &first);
    let second = project.promote("test", &project.release("1.1.0"));
    project.annotate("Promotion", &second, "abort", "terminate");
    await_end(&project, &second, "Aborted", "");

    world.sync(namespace, "test", "Healthy");
    let freight = project.await_success(&first)["freight"]["name"].take();
    project.await_verified("test", freight.as_str().unwrap());
}
