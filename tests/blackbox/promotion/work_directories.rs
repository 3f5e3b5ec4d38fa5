use std::fs::{self, File};

use super::*;

#[test]
fn a_work_directory_is_swept_once_its_promotion_has_ended_or_gone() {
    let world = World::default();
    let project = Project::new(&world);
    let (controller, namespace) = (project.start(), &project.namespace);
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "api"}});
    namespace.apply(&[with(secret, "stringData: {token: hunter2-hunter2}")]);
    let keep = r#"{uses: compose-output, config: {token: '${{ secret("api").token }}'}}"#;
    let [ended, deleted, running] = ["ended", "deleted", "running"].map(|stage| {
        namespace.apply(&[application(&project, stage)]);
        let promotion = attempt(&project, stage, &format!("[{keep}, {SYNC}]"));
        project.await_words("Promotion", &promotion, "/status/message", "waiting for Argo CD");
        promotion
    });
    let [of_ended, of_deleted, of_running] =
        [&ended, &deleted, &running].map(|promotion| project.work_dir(promotion));
    controller.await_idle(1);
    drop(controller);
    let checkpoint = fs::read_to_string(of_ended.join("progress.json")).unwrap();
    assert_says(&checkpoint, "hunter2-hunter2");

    // With strew down, there is nobody to answer the webhook that guards a deletion.
    project.unregister_webhooks();
    project.set_status("Promotion", &ended, json!({"phase": "Aborted"}));
    namespace.delete("Promotion", &deleted);
    // Another cluster's strew is at work in the same temporary directory.
    let foreign = project.scratch.path().join("strew-promotion-0");
    fs::create_dir(&foreign).unwrap();
    let lock = File::open(&foreign).unwrap();
    lock.lock_shared().unwrap();

    // Like a replica on standby, this process will not run the Promotion that is left.
    let other = format!("{}-other", project.shard);
    let _controller = namespace.launch(project.controller().env("SHARD_NAME", other));
    becomes(|| [of_ended.exists(), of_deleted.exists()], [false, false]);
    assert!(of_running.exists());

    project.set_status("Promotion", &running, json!({"phase": "Succeeded"}));
    becomes(|| of_running.exists(), false);
    assert!(foreign.exists());
}
