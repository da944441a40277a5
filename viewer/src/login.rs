//! Token authentication for the page, which shows the ground truth and has the controls.
//!
//! Each viewer generates a random token that grants access to nothing else, and puts the token in its link.
//! A browser that opens the link receives the token as a cookie.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use posse_runtime::access::credentials;
use posse_runtime::connections::Caller;
use posse_runtime::secret::{self, Secret};

/// The tokens that the viewer accepts.
pub(crate) struct Login {
    pub(crate) page_token: String,
    /// Accepted in the `Authorization` header, for scripts that must keep working when the viewer restarts.
    pub(crate) observer_token: Secret,
    /// The command that prints the link, which is shown to a visitor who has no token.
    pub(crate) command: String,
    pub(crate) has_tls: bool,
}

/// Middleware that answers 401 to a request without a valid token, if a login is required.
pub(crate) async fn require(
    State(login): State<Arc<Option<Login>>>,
    request: Request,
    next: Next,
) -> Response {
    let mut cookie = None;
    if let Some(login) = &*login {
        if login.is_in_link(&request) {
            cookie = login.cookie(&request);
        } else if !login.is_in_cookie(&request) && !login.is_in_header(&request) {
            let advice = format!(
                "This page opens with a link that only its owner has. To print it, run:\n\n{}\n",
                login.command
            );
            return (StatusCode::UNAUTHORIZED, advice).into_response();
        }
    }
    if let Some(caller) = request.extensions().get::<Caller>() {
        caller.admit();
    }
    let mut response = next.run(request).await;
    if let Some(cookie) = cookie {
        response.headers_mut().append(header::SET_COOKIE, cookie);
    }
    response
}

impl Login {
    fn is_in_link(&self, request: &Request) -> bool {
        self.has_page_token(request.uri().query().unwrap_or_default().split('&'), "token")
    }

    fn is_in_cookie(&self, request: &Request) -> bool {
        let headers = request.headers().get_all(header::COOKIE).iter();
        let headers: Vec<_> = headers.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
        self.has_page_token(headers.iter().flat_map(|header| header.split(';')), &cookie_name(request))
    }

    fn is_in_header(&self, request: &Request) -> bool {
        let offered =
            request.headers().get(header::AUTHORIZATION).and_then(|value| password(value.as_bytes()));
        offered.is_some_and(|offered| {
            secret::matches(&self.page_token, &offered) || self.observer_token.matches(&offered)
        })
    }

    /// Whether one of the `NAME=VALUE` `pairs` assigns the page token to `name`.
    fn has_page_token<'a>(&self, pairs: impl Iterator<Item = &'a str>, name: &str) -> bool {
        let mut values = pairs.filter_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='));
        values.any(|value| secret::matches(&self.page_token, value.as_bytes()))
    }

    fn cookie(&self, request: &Request) -> Option<HeaderValue> {
        let secure = if self.has_tls { "; Secure" } else { "" };
        format!("{}={}; HttpOnly; SameSite=Lax{secure}", cookie_name(request), self.page_token)
            .try_into()
            .ok()
    }
}

/// The cookie's name, which includes the port because a browser shares cookies between all ports of a host.
fn cookie_name(request: &Request) -> String {
    let host = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    format!("posse-{}", host.and_then(|host| host.port_u16()).unwrap_or_default())
}

/// The bearer token or the Basic password in an `Authorization` header.
fn password(header: &[u8]) -> Option<Vec<u8>> {
    if let Some(token) = credentials(header, "Bearer") {
        return Some(token.to_vec());
    }
    let pair = BASE64_STANDARD.decode(credentials(header, "Basic")?).ok()?;
    pair.splitn(2, |&byte| byte == b':').nth(1).map(<[u8]>::to_vec)
}
