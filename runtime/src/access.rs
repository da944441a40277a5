//! Bearer-token authentication of gRPC calls, for clients and servers.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use posse_common::ids::GuardId;
use posse_common::limits::MAX_CALLS;
use tonic::metadata::{Ascii, MetadataValue};
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Request, Status};

use crate::connections::Caller;
use crate::net::{Address, KEEPALIVE_TIMEOUT};
use crate::secret::Secret;
use crate::tls::{CertificateArgs, Trust, TrustArgs};
use crate::topic;

const HEADER: &str = "authorization";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// The minimum time between two warnings about refused calls, so that a client cannot flood the log.
const WARNING_INTERVAL: Duration = Duration::from_secs(10);

/// A gRPC channel that sends a secret with every call.
pub type AuthChannel = InterceptedService<Channel, BearerInterceptor>;

/// Builds gRPC endpoints from addresses, with TLS if `--tls-ca` was given.
#[derive(Clone, Default)]
pub struct EndpointConnector(Option<Trust>);

impl EndpointConnector {
    /// Creates a connector for calls to a world. The connector rejects the guards' certificate, so that a guard cannot
    /// impersonate the world.
    pub fn for_world(trust: &TrustArgs) -> anyhow::Result<Self> {
        trust.load(false).map(Self)
    }

    /// Creates a connector for calls to guards, which accepts the world's certificate or the guards'.
    pub fn for_guards(trust: &TrustArgs) -> anyhow::Result<Self> {
        trust.load(true).map(Self)
    }

    /// Returns the gRPC endpoint for `address`.
    pub fn endpoint<const PORT: u16>(&self, address: &Address<PORT>) -> Endpoint {
        let scheme = if self.0.is_some() { "https" } else { "http" };
        let endpoint =
            Endpoint::from_shared(format!("{scheme}://{address}")).expect("checked when it was parsed");
        let endpoint = endpoint.connect_timeout(CONNECT_TIMEOUT);
        match &self.0 {
            Some(trust) => trust.apply(endpoint),
            None => endpoint,
        }
    }
}

/// A client interceptor that adds a secret to every call as a bearer token.
#[derive(Clone)]
pub struct BearerInterceptor(MetadataValue<Ascii>);

impl BearerInterceptor {
    /// Creates an interceptor that sends `secret`.
    pub fn new(secret: &Secret) -> Self {
        let mut value = MetadataValue::try_from(secret.authorization()).expect("a secret is printable ASCII");
        value.set_sensitive(true);
        Self(value)
    }

    /// Returns an authenticated channel to `endpoint`. The channel connects on first use.
    pub fn channel(&self, endpoint: Endpoint) -> AuthChannel {
        InterceptedService::new(endpoint.connect_lazy(), self.clone())
    }
}

impl Interceptor for BearerInterceptor {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        request.metadata_mut().insert(HEADER, self.0.clone());
        Ok(request)
    }
}

/// A server interceptor that rejects a call without the right secret, before the call's body is read.
#[derive(Clone)]
pub struct AuthInterceptor(Secret);

impl AuthInterceptor {
    /// Wraps `service` so that every call must present `secret`.
    pub fn wrap<S>(service: S, secret: &Secret) -> InterceptedService<S, Self> {
        InterceptedService::new(service, Self(secret.clone()))
    }
}

impl Interceptor for AuthInterceptor {
    fn call(&mut self, request: Request<()>) -> Result<Request<()>, Status> {
        let offered =
            request.metadata().get(HEADER).and_then(|value| credentials(value.as_bytes(), "Bearer"));
        let reason = match offered {
            Some(offered) if self.0.matches(offered) => {
                if let Some(caller) = request.extensions().get::<Caller>() {
                    caller.admit();
                }
                return Ok(request);
            }
            Some(_) => format!("that is not {}", self.0.title()),
            None => format!("this call needs {}, as `{HEADER}: Bearer ...`", self.0.title()),
        };
        record_refusal(&request, &reason);
        Err(Status::unauthenticated(reason))
    }
}

/// Returns the credentials that follow `scheme` in the value of an `authorization` header.
pub fn credentials<'a>(header: &'a [u8], scheme: &str) -> Option<&'a [u8]> {
    let (named, rest) = header.split_at_checked(scheme.len())?;
    if !named.eq_ignore_ascii_case(scheme.as_bytes()) {
        return None;
    }
    rest.strip_prefix(b" ")
}

fn record_refusal(request: &Request<()>, reason: &str) {
    static LAST_WARNED: Mutex<Option<Instant>> = Mutex::new(None);
    metrics::counter!("posse_refused_calls_total").increment(1);
    if let Ok(mut last) = LAST_WARNED.lock()
        && last.is_none_or(|last| last.elapsed() >= WARNING_INTERVAL)
    {
        *last = Some(Instant::now());
        let caller = request.extensions().get::<Caller>().map(|caller| caller.address.to_string());
        tracing::warn!(
            target: topic::PROCESS, event = "access.refused",
            guard = GuardId::WORLD,
            tick = 0,
            pid = std::process::id(),
            caller,
            reason
        );
    }
}

/// Builds a gRPC server that pings a connection after `keepalive` of silence, and closes the connection if the ping
/// goes unanswered.
pub fn server(certificate: &CertificateArgs, keepalive: Duration) -> anyhow::Result<Server> {
    certificate.apply(
        Server::builder()
            .max_concurrent_streams(MAX_CALLS)
            .http2_keepalive_interval(Some(keepalive))
            .http2_keepalive_timeout(Some(KEEPALIVE_TIMEOUT)),
    )
}
