//! Source as it may have been written for the first release. It must go on compiling, so no type
//! that can be built or matched here may gain a field or a variant.

use strew_sdk::host::clusters::Cluster;
use strew_sdk::host::git::{File, Repository};
use strew_sdk::host::http::{Request, Response, Session};
use strew_sdk::host::objects::Query;
use strew_sdk::step::network::Manner;
use strew_sdk::step::repositories::{self, Checkout, Cloning, Remote, Revision};
use strew_sdk::step::tools::{self, Platform};
use strew_sdk::step::{Outcome, Status, Step, StepContext, changes};
use strew_sdk::testing::FakeHost;
use strew_sdk::*;

struct Old;

impl Transform for Old {
    type Config = ();

    fn new(
        (): (),
        Parent { api_version: _, kind: _, namespace: _, name }: &Parent,
    ) -> Result<Self> {
        (name == "mine").then_some(Self).ok_or_else(|| "another parent".into())
    }

    fn transform(&mut self, Candidate { object, parameters: _ }: &Candidate) -> Result<Verdict> {
        Ok(Verdict::Deny(object.clone()))
    }
}

impl Step for Old {
    type Config = String;

    fn perform(url: String, _: &StepContext) -> Result<Outcome> {
        let checkouts =
            vec![Checkout { path: "a".into(), revision: Revision::Default, sparse: vec![] }];
        let remote = Remote { url, insecure: false };
        repositories::clone(&Cloning {
            remote,
            author: None,
            blobless: false,
            submodules: false,
            checkouts,
        })?;
        let message =
            tools::kustomize_build("a", &Platform { kube_version: None, api_versions: vec![] })?;
        changes::patch(&Query::new("v1", "ConfigMap"), "c", "{}")?;
        let status = if repositories::push("a", "refs/heads/main", false)? {
            Status::Succeeded
        } else {
            Status::Failed
        };
        Ok(Outcome { status, message, output: None, poll_seconds: None, applications: vec![] })
    }
}

#[test]
fn a_transform_of_the_first_release_still_runs() {
    let [api_version, kind, namespace, name] = ["v1", "Kind", "n", "mine"].map(String::from);
    let host = FakeHost::new().with_parent(Parent { api_version, kind, namespace, name });
    match host.transform::<Old>(json!(null), json!(1)).unwrap() {
        Verdict::Deny(reason) => assert_eq!(reason, "1"),
        Verdict::Keep | Verdict::Change(_) | Verdict::Drop => panic!("it was not denied"),
    }
}

#[test]
fn a_step_of_the_first_release_runs_against_the_fake_host() {
    let unprepared = FakeHost::new().perform::<Old>(json!("url")).unwrap_err();
    assert!(unprepared.message.contains("not given a result for kustomize_build"));

    let host = FakeHost::new().with_effect("kustomize_build", Ok("built"));
    let Outcome { status, message, .. } = host.perform::<Old>(json!("url")).unwrap();
    assert_eq!((status, &*message), (Status::Succeeded, "built"));
    let names = Vec::from_iter(host.effects().iter().map(|effect| effect.name));
    assert_eq!(names, ["clone", "kustomize_build", "patch", "push"]);
    assert_eq!(host.effects()[3].arguments, json!(["a", "refs/heads/main", false]));
}

#[test]
fn every_field_of_a_read_is_still_there() {
    let host = FakeHost::new().with_session("github", "https://api.test").with_cluster("a", &[]);
    let repository = Repository { url: "u".into(), revision: String::new() };
    let host = host.with_files(&repository, "*", &[("a", "b")]).with_reply(
        &Request::get("https://api.test"),
        204,
        "",
    );
    let read = || {
        let Session { handle, url } = Session::open("github", &())?.unwrap();
        let request = Request {
            method: "GET".into(),
            url,
            headers: vec![],
            body: vec![],
            session: Some(handle),
        };
        let manner = Manner {
            timeout_milliseconds: 1,
            limit: 1,
            insecure: false,
            proxy: None,
            as_repository: None,
            save_to: None,
        };
        let Response { status, headers: _, body: _ } = request.call(&manner)?;
        let Cluster { name, server: _, project: _, labels: _, annotations: _ } =
            host::clusters::list(&Selector::default())?.remove(0);
        let File { path: _, content } = repository.files("*")?.remove(0);
        Ok((status, name, content))
    };
    assert_eq!(host.run(read), Ok((204, "a".into(), b"b".into())));
}
