//! A viewer's routes, without a browser.

use serde_json::Value;
use ureq::Body;
use ureq::http::{Request, Response};

/// A link: an address, and perhaps a token.
pub(crate) struct Page(pub(crate) String);

impl Page {
    /// The link without its token.
    pub(crate) fn bare(&self) -> Page {
        Page(self.0.split("/?").next().unwrap().to_owned())
    }

    pub(crate) fn token(&self) -> Option<&str> {
        self.0.split_once("/?token=").map(|(_, token)| token)
    }

    /// The status and the body. With a body to send, it is a POST.
    pub(crate) fn request(&self, route: &str, headers: &[(&str, &str)], body: Option<&str>) -> (u16, String) {
        let mut response = self.respond(route, headers, body);
        (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
    }

    pub(crate) fn respond(
        &self,
        route: &str,
        headers: &[(&str, &str)],
        body: Option<&str>,
    ) -> Response<Body> {
        let method = if body.is_some() { "POST" } else { "GET" };
        let mut request = Request::builder().method(method).uri(format!("{}{route}", self.bare().0));
        if let Some(token) = self.token() {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
        agent.run(request.body(body.unwrap_or_default()).unwrap()).unwrap()
    }

    pub(crate) fn get(&self, route: &str) -> Value {
        parse(self.request(route, &[], None))
    }

    pub(crate) fn post(&self, route: &str, body: Value) -> Value {
        parse(self.request(route, &[("content-type", "application/json")], Some(&body.to_string())))
    }

    /// The first frame of the live world from now on that `fits`.
    pub(crate) fn await_frame(&self, what: &str, fits: impl Fn(&Value) -> bool) -> Value {
        let mut frame = Value::Null;
        super::eventually(what, || {
            frame = self.get("/api/news")["frame"].take();
            !frame.is_null() && fits(&frame)
        });
        frame
    }
}

fn parse((status, body): (u16, String)) -> Value {
    assert_eq!(status, 200, "{body}");
    serde_json::from_str(&body).unwrap()
}
