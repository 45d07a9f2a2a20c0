//! Drives headless Chromium through its DevTools pipe.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use chaperon_testkit::Sandbox;
use serde_json::{Value, json};

/// A browser with one tab, in which no host name resolves.
pub struct Chromium {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    /// Everything that the tab reported.
    pub events: Vec<Value>,
}

impl Chromium {
    pub fn open(sandbox: &Sandbox, page: &Path) -> Self {
        // The sandbox needs privileges that a container lacks, and the only page is our own.
        let start = "exec chromium --headless --no-sandbox --disable-gpu --no-first-run --disable-component-update \
            --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' --hide-scrollbars \
            --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1";
        let mut command = sandbox.program("sh");
        let mut child = command.args(["-c", start]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self { child, replies, session: None, events: Vec::new() };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached = browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        browser.session = Some(attached["sessionId"].take());
        for domain in ["Page", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        browser.evaluate("new Promise(done => document.readyState == 'complete' ? done() : onload = () => done())");
        browser
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({"id": 1, "method": method, "params": params});
        self.session.iter().for_each(|session| request["sessionId"] = session.clone());
        self.child.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium did not answer; .ci/install installs it");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"].is_number() {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }

    pub fn emulate(&mut self, media: &str, scheme: &str, (width, height): (u32, u32)) {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.call("Emulation.setEmulatedMedia", json!({"media": media, "features": features}));
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// The file that `Page.captureScreenshot` or `Page.printToPDF` gives.
    pub fn capture(&mut self, method: &str) -> Vec<u8> {
        BASE64_STANDARD.decode(self.call(method, json!({}))["data"].as_str().unwrap()).unwrap()
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // It exits when its pipe closes, which waiting does.
        self.child.wait().ok();
    }
}
