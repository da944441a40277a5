//! Headless Chromium, through a chromedriver of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use fantoccini::actions::{
    InputSource, KeyAction, KeyActions, MOUSE_BUTTON_LEFT, MouseActions, PointerAction,
};
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::page::Page;

pub(crate) struct Browser {
    runtime: Runtime,
    client: Client,
    driver: Child,
    /// The driver's own routes, for what WebDriver has no command for.
    session: Page,
}

impl Browser {
    pub(crate) fn open(page: &Page) -> Self {
        let mut driver = Command::new("chromedriver")
            .arg("--port=0")
            .stdout(Stdio::piped())
            .spawn()
            .expect("chromedriver is installed");
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines
            .find_map(|line| {
                Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
            })
            .unwrap();
        let args = [
            "--headless=new",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--window-size=1366,900",
            // Nothing may leave this machine.
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        let capabilities =
            json!({ "goog:chromeOptions": { "args": args }, "goog:loggingPrefs": { "browser": "ALL" } });
        let (runtime, url) = (
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap(),
            format!("http://127.0.0.1:{port}"),
        );
        let (client, id) = runtime.block_on(async {
            let mut builder = ClientBuilder::new(HttpConnector::new());
            let client =
                builder.capabilities(capabilities.as_object().unwrap().clone()).connect(&url).await.unwrap();
            client.goto(&page.0).await.unwrap();
            let id = client.session_id().await.unwrap().unwrap();
            (client, id)
        });
        Self { runtime, client, driver, session: Page(format!("{url}/session/{id}")) }
    }

    /// The value of a JavaScript expression, awaited if it is a promise. `$` is `document.querySelector`.
    pub(crate) fn eval(&self, expression: &str) -> Value {
        let script =
            format!("const $ = (selector) => document.querySelector(selector); return {expression};");
        self.runtime.block_on(self.client.execute(&script, Vec::new())).unwrap()
    }

    pub(crate) fn await_true(&self, expression: &str) {
        super::eventually(expression, || self.eval(expression) == true);
    }

    pub(crate) fn await_text(&self, selector: &str, text: &str) {
        self.await_true(&format!("$({})?.innerText.includes({}) ?? false", json!(selector), json!(text)));
    }

    pub(crate) fn click(&self, selector: &str) {
        let click = async || self.client.find(Locator::Css(selector)).await?.click().await;
        super::eventually(&format!("{selector} can be clicked"), || self.runtime.block_on(click()).is_ok());
    }

    /// Clicks at a share of an element's width and height.
    pub(crate) fn click_at(&self, selector: &str, across: f64, down: f64) {
        let bounds = self.eval(&format!("$({}).getBoundingClientRect().toJSON()", json!(selector)));
        let along = |start: &str, size: &str, share| {
            bounds[start].as_f64().unwrap() + bounds[size].as_f64().unwrap() * share
        };
        let (x, y) = (along("left", "width", across), along("top", "height", down));
        let actions = MouseActions::new("mouse".to_owned())
            .then(PointerAction::MoveTo { duration: None, x, y })
            .then(PointerAction::Down { button: MOUSE_BUTTON_LEFT })
            .then(PointerAction::Up { button: MOUSE_BUTTON_LEFT });
        self.runtime.block_on(self.client.perform_actions(actions)).unwrap();
    }

    pub(crate) fn key(&self, value: char, is_down: bool) {
        let action = if is_down { KeyAction::Down { value } } else { KeyAction::Up { value } };
        self.runtime
            .block_on(self.client.perform_actions(KeyActions::new("keys".to_owned()).then(action)))
            .unwrap();
    }

    /// The red, green, blue and alpha that one canvas of the stage has at a place on a map of this size.
    pub(crate) fn pixel(&self, canvas: &str, [x, y]: [f64; 2], [width, height]: [u32; 2]) -> Value {
        self.eval(&format!(
            "import('./map/camera.js').then(({{ Camera }}) => {{
                const pixel = Camera.fitting($('{canvas}'), {{ width: {width}, height: {height} }}, 8).toScreen({{ x: {x}, y: {y} }});
                return [...$('{canvas}').getContext('2d').getImageData(pixel.x, pixel.y, 1, 1).data];
            }})"
        ))
    }

    /// The errors in the console since the last call.
    pub(crate) fn errors(&self) -> Vec<Value> {
        let log = self.session.post("/se/log", json!({ "type": "browser" }));
        log["value"].as_array().unwrap().iter().filter(|entry| entry["level"] == "SEVERE").cloned().collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.client.clone().close());
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
