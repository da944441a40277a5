//! Network addresses, TCP listeners, and the health and reflection services that the gRPC servers share.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::str::FromStr;
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpListener;
use tonic::service::Routes;
use tonic::transport::Endpoint;
use tonic_health::server::HealthReporter;

/// The default port of the world's service for guards.
pub const WORLD_PORT: u16 = 7400;
/// The default port of a guard.
pub const GUARD_PORT: u16 = 7401;
/// The default port of the world's observer service.
pub const OBSERVER_PORT: u16 = 7402;

/// How often the world pings an idle stream. Without pings, a frozen process would hang the stream for ever.
pub const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(2);
/// How long the sender of a keepalive ping waits for the answer.
pub const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(5);

const HEALTH_TIMEOUT: Duration = Duration::from_secs(2);

/// A network address, parsed from `host:port` or from a bare host, which gets `DEFAULT_PORT`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address<const DEFAULT_PORT: u16> {
    host: String,
    port: u16,
}

impl<const DEFAULT_PORT: u16> Address<DEFAULT_PORT> {
    /// Whether the host is `localhost` or a loopback IP address. No name is resolved.
    pub fn is_loopback(&self) -> bool {
        self.host == "localhost"
            || self.host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(is_loopback)
    }

    /// Returns the port.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Resolves the host to all of its current socket addresses.
    pub async fn resolve(&self) -> std::io::Result<Vec<SocketAddr>> {
        Ok(tokio::net::lookup_host(self.to_string()).await?.collect())
    }
}

impl<const DEFAULT_PORT: u16> FromStr for Address<DEFAULT_PORT> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bare = text.strip_prefix("http://").unwrap_or(text).trim_end_matches('/');
        let (host, port) = match bare.rsplit_once(':') {
            Some((host, port)) if !bare.ends_with(']') => (host, port.parse().ok()),
            _ => (bare, Some(DEFAULT_PORT)),
        };
        let is_name =
            !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
        let is_ipv6 = format!("{host}:0").parse::<std::net::SocketAddrV6>().is_ok() && !host.contains('%');
        let is_valid_host = (is_name || is_ipv6) && host.len() <= 255;
        match port {
            Some(port) if is_valid_host => Ok(Self { host: host.to_owned(), port }),
            _ => Err(format!("{text:?} is not HOST or HOST:PORT")),
        }
    }
}

impl<const DEFAULT_PORT: u16> From<SocketAddr> for Address<DEFAULT_PORT> {
    fn from(socket: SocketAddr) -> Self {
        let host = if socket.is_ipv6() { format!("[{}]", socket.ip()) } else { socket.ip().to_string() };
        Self { host, port: socket.port() }
    }
}

impl<const DEFAULT_PORT: u16> fmt::Display for Address<DEFAULT_PORT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// Whether `ip` is a loopback address, including an IPv4-mapped IPv6 one.
pub fn is_loopback(ip: IpAddr) -> bool {
    ip.to_canonical().is_loopback()
}

/// Parses the value of a flag that takes `IP:PORT`, or a bare port on 127.0.0.1.
pub fn socket(text: &str) -> Result<SocketAddr, &'static str> {
    if let Ok(port) = text.parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    text.parse().map_err(|_| "expected PORT or IP:PORT")
}

/// Replaces a wildcard IP address with loopback, giving an address at which this machine reaches its own listener.
pub fn reachable(mut address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    address
}

/// Binds to `asked`, or fails. Without `asked`, binds to `default`, or to a free port if that is taken.
pub async fn listen(asked: Option<SocketAddr>, default: SocketAddr) -> anyhow::Result<TcpListener> {
    let address = asked.unwrap_or(default);
    let bound = match TcpListener::bind(address).await {
        Err(_) if asked.is_none() => TcpListener::bind((default.ip(), 0)).await,
        bound => bound,
    };
    bound.with_context(|| format!("cannot listen on {address}"))
}

/// Returns routes for the health service and for both versions of reflection, which grpcurl needs. Reflection lists
/// `service`.
pub fn standard_routes(service: &str) -> anyhow::Result<(Routes, HealthReporter)> {
    let (reporter, health) = tonic_health::server::health_reporter();
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(posse_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .with_service_name(service)
            .with_service_name("grpc.health.v1.Health")
    };
    let routes =
        Routes::new(health).add_service(reflection().build_v1()?).add_service(reflection().build_v1alpha()?);
    Ok((routes, reporter))
}

/// Asks the health service at `endpoint` whether its process is ready.
pub async fn check_health(endpoint: Endpoint) -> anyhow::Result<()> {
    use tonic_health::pb::health_check_response::ServingStatus;
    use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

    let mut client = HealthClient::new(endpoint.timeout(HEALTH_TIMEOUT).connect_lazy());
    let answer = client
        .check(HealthCheckRequest::default())
        .await
        .map_err(|status| anyhow::anyhow!(cause(&status)))?;
    anyhow::ensure!(answer.get_ref().status() == ServingStatus::Serving, "it has not joined a world");
    Ok(())
}

/// Returns the innermost cause of a failed call, which is the most informative to a user.
pub fn cause(status: &tonic::Status) -> String {
    let sources = std::iter::successors(std::error::Error::source(status), |error| error.source());
    sources.last().map_or_else(|| status.message().to_owned(), ToString::to_string)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_take_the_default_port_and_refuse_nonsense() {
        let parsed = |text: &str| {
            text.parse::<Address<7>>()
                .map(|address| {
                    crate::access::EndpointConnector::default().endpoint(&address).uri().to_string()
                })
                .ok()
        };
        assert_eq!(parsed("world").unwrap(), "http://world:7/");
        assert_eq!(parsed("http://10.0.0.1:80/").unwrap(), "http://10.0.0.1:80/");
        assert_eq!(parsed("[::1]").unwrap(), "http://[::1]:7/");
        for nonsense in ["", ":80", "a b", "world:port", "world:70000", "::1", "a/b", "é"] {
            assert_eq!(parsed(nonsense), None, "{nonsense}");
        }
    }

    #[tokio::test]
    async fn only_a_port_that_nobody_asked_for_gives_way() {
        let holder = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let taken = holder.local_addr().unwrap();
        assert_ne!(listen(None, taken).await.unwrap().local_addr().unwrap(), taken);
        assert_eq!(
            listen(Some(taken), taken).await.unwrap_err().to_string(),
            format!("cannot listen on {taken}")
        );
    }
}
