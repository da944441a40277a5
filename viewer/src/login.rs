//! The page shows the truth and has the controls, so it opens only through a link that carries a token. The token is
//! made afresh by each viewer and opens nothing else. A browser that has shown it once gets it as a cookie.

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

/// What lets a visitor in.
pub(crate) struct Login {
    pub(crate) page_token: String,
    /// For scripts, which outlast a viewer.
    pub(crate) observer_token: Secret,
    /// What prints the link.
    pub(crate) command: String,
    pub(crate) has_tls: bool,
}

/// Turns away every request that has no token, if there is a login.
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
    request.extensions().get::<Caller>().inspect(|caller| caller.admit());
    let mut response = next.run(request).await;
    response.headers_mut().extend(cookie.map(|cookie| (header::SET_COOKIE, cookie)));
    response
}

impl Login {
    fn is_in_link(&self, request: &Request) -> bool {
        self.is_among(request.uri().query().unwrap_or_default().split('&'), "token")
    }

    fn is_in_cookie(&self, request: &Request) -> bool {
        let headers = request.headers().get_all(header::COOKIE).iter();
        let headers: Vec<_> = headers.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
        self.is_among(headers.iter().flat_map(|header| header.split(';')), &cookie_name(request))
    }

    fn is_in_header(&self, request: &Request) -> bool {
        let offered =
            request.headers().get(header::AUTHORIZATION).and_then(|value| password(value.as_bytes()));
        offered.is_some_and(|offered| {
            secret::matches(&self.page_token, &offered) || self.observer_token.matches(&offered)
        })
    }

    /// Whether one of `pairs` is `NAME=TOKEN`.
    fn is_among<'a>(&self, pairs: impl Iterator<Item = &'a str>, name: &str) -> bool {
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

/// A browser keeps one set of cookies for all ports of a host, so two viewers need two names.
fn cookie_name(request: &Request) -> String {
    let host = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    format!("posse-{}", host.and_then(|host| host.port_u16()).unwrap_or_default())
}

fn password(header: &[u8]) -> Option<Vec<u8>> {
    if let Some(token) = credentials(header, "Bearer") {
        return Some(token.to_vec());
    }
    let pair = BASE64_STANDARD.decode(credentials(header, "Basic")?).ok()?;
    pair.splitn(2, |&byte| byte == b':').nth(1).map(<[u8]>::to_vec)
}
