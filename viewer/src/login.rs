//! The page shows the truth and has the controls, so beyond loopback it asks for the observer token.

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use posse_shell::access::credentials;
use posse_shell::secret::Secret;

/// A browser asks its user for a password, and then sends it with every request of the page.
pub(crate) async fn require(State(token): State<Secret>, request: Request, next: Next) -> Response {
    let offered = request.headers().get(header::AUTHORIZATION).and_then(|value| password(value.as_bytes()));
    if offered.is_some_and(|offered| token.matches(&offered)) {
        return next.run(request).await;
    }
    let challenge = [(header::WWW_AUTHENTICATE, "Basic realm=\"Posse\"")];
    (StatusCode::UNAUTHORIZED, challenge, "log in with any name, and the observer token as the password")
        .into_response()
}

fn password(header: &[u8]) -> Option<Vec<u8>> {
    if let Some(token) = credentials(header, "Bearer") {
        return Some(token.to_vec());
    }
    let pair = BASE64_STANDARD.decode(credentials(header, "Basic")?).ok()?;
    pair.splitn(2, |&byte| byte == b':').nth(1).map(<[u8]>::to_vec)
}
