//! Protects the viewer from DNS rebinding and cross-site request forgery, since a browser lets any web site send
//! requests to loopback.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const SECURITY_HEADERS: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// The allowlist for a request's `Host` header.
///
/// A name other than `localhost` is refused unless the user listed it. The owner of a name can point it at this
/// machine, which would give the owner's page the same origin as the viewer (DNS rebinding).
#[derive(Debug)]
pub(crate) struct AllowedHosts {
    pub(crate) names: Vec<String>,
    /// Whether an IP address is allowed only if it is a loopback address.
    pub(crate) loopback_only: bool,
}

impl AllowedHosts {
    fn allows(&self, authority: &str) -> bool {
        let Ok(authority) = authority.parse::<Authority>() else { return false };
        let host = authority.host();
        let is_named = |name: &str| name.eq_ignore_ascii_case(host);
        let is_own_address = |ip: IpAddr| ip.is_loopback() || !self.loopback_only;
        is_named("localhost")
            || self.names.iter().any(|name| is_named(name))
            || host.trim_matches(['[', ']']).parse().is_ok_and(is_own_address)
    }

    fn check(&self, headers: &HeaderMap, path: &str) -> Result<(), &'static str> {
        let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text("host").unwrap_or_default();
        if !self.allows(host) {
            return Err("this viewer does not answer to that host name; `--allow-host NAME` adds one");
        }
        let is_same_origin =
            |origin: &str| origin.split_once("://").is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(host));
        // A link on another site may open `/`, since the page itself holds no data.
        let is_cross_origin_fetch =
            path != "/" && matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"));
        if is_cross_origin_fetch || !text("origin").is_none_or(is_same_origin) {
            return Err("a page from another origin may not use this viewer");
        }
        Ok(())
    }
}

/// Middleware that refuses requests for other hosts or from other origins, and adds the security headers.
pub(crate) async fn enforce(
    State(hosts): State<Arc<AllowedHosts>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match hosts.check(request.headers(), request.uri().path()) {
        Ok(()) => next.run(request).await,
        Err(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
    };
    response
        .headers_mut()
        .extend(SECURITY_HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_and_given_names_are_admitted() {
        let hosts = AllowedHosts { names: vec!["lab.example".to_owned()], loopback_only: true };
        for good in ["127.0.0.1:8080", "localhost", "LOCALHOST:1", "[::1]:8080", "lab.example:80"] {
            assert!(hosts.allows(good), "{good}");
        }
        for bad in [
            "",
            "evil.example",
            "127.0.0.1.evil.example",
            "localhost.evil.example:8080",
            "192.0.2.1",
            "localhost@evil.example",
        ] {
            assert!(!hosts.allows(bad), "{bad}");
        }
        let open = AllowedHosts { names: Vec::new(), loopback_only: false };
        assert!(open.allows("192.0.2.1:8080") && !open.allows("evil.example"));
    }
}
