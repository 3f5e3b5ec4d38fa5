use std::path::Path;

use base64::prelude::*;
use reqwest::blocking::Client;
use serde_json::{Value, json};

use crate::{Daemon, Folder, eventually, free_port, program};

/// Headless Chromium, driven through WebDriver.
pub struct Browser {
    client: Client,
    session: String,
    _driver: Daemon,
    _folder: Folder,
}

impl Browser {
    pub fn showing(page: &Path) -> Self {
        let (folder, port) = (Folder::with(&[]), free_port());
        let driver = Daemon::start(
            program("chromedriver").arg(format!("--port={port}")),
            &folder.path().join("log"),
        );
        let (client, url) = (
            Client::builder().no_proxy().timeout(None).build().unwrap(),
            format!("http://127.0.0.1:{port}"),
        );
        eventually(|| client.get(format!("{url}/status")).send());
        let flags = "--headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking \
                     --disable-component-update --host-resolver-rules=MAP\t*\t~NOTFOUND --window-size=1280,800";
        let flags: Vec<_> = flags.split(' ').map(|flag| flag.replace('\t', " ")).collect();
        let mut browser =
            Self { client, session: format!("{url}/session"), _driver: driver, _folder: folder };
        let started = browser.post(
            "",
            json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}}),
        );
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser.post("/url", json!({"url": format!("file://{}", page.display())}));
        browser
    }

    /// The text of each element that a CSS selector finds.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let script =
            "return [...document.querySelectorAll(arguments[0])].map((it) => it.textContent)";
        serde_json::from_value(
            self.post("/execute/sync", json!({"script": script, "args": [selector]})),
        )
        .unwrap()
    }

    pub fn click(&self, selector: &str) {
        self.post(&format!("{}/click", self.find(selector)), json!({}));
    }

    pub fn type_in(&self, selector: &str, text: &str) {
        self.post(&format!("{}/value", self.find(selector)), json!({"text": text}));
    }

    /// As PNG.
    pub fn screenshot(&self) -> Vec<u8> {
        let reply: Value =
            self.client.get(format!("{}/screenshot", self.session)).send().unwrap().json().unwrap();
        BASE64_STANDARD.decode(reply["value"].as_str().unwrap()).unwrap()
    }

    fn find(&self, selector: &str) -> String {
        let found = self.post("/element", json!({"using": "css selector", "value": selector}));
        format!(
            "/element/{}",
            found.as_object().unwrap().values().next().unwrap().as_str().unwrap()
        )
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let reply = self.client.post(format!("{}{path}", self.session)).json(&body).send().unwrap();
        let (status, mut reply) = (reply.status(), reply.json::<Value>().unwrap());
        assert!(status.is_success(), "{path}: {reply}");
        reply["value"].take()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.client.delete(&self.session).send().ok();
    }
}
