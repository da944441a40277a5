//! Chooses the address that a guard advertises to its peers.

use std::net::{IpAddr, SocketAddr};

use anyhow::Context;
use posse_runtime::net::{self, Address, GUARD_PORT, WORLD_PORT};
use tokio::net::UdpSocket;

/// Addresses reserved for documentation, which only the default route matches.
const DEFAULT_ROUTE_PROBES: [&str; 2] = ["192.0.2.1:9", "[2001:db8::1]:9"];

/// Returns the address to advertise for a listener at `bound`. For a wildcard, the result is an address that other
/// hosts can reach, if there is one.
pub(crate) async fn choose(
    bound: SocketAddr,
    world: &Address<WORLD_PORT>,
    seeds: &[Address<GUARD_PORT>],
) -> anyhow::Result<SocketAddr> {
    if !bound.ip().is_unspecified() {
        return Ok(bound);
    }
    let mut destinations = vec![world.to_string()];
    destinations.extend(seeds.iter().map(ToString::to_string));
    destinations.extend(DEFAULT_ROUTE_PROBES.map(str::to_owned));
    for destination in destinations {
        if let Some(ip) = local_ip_towards(bound.ip(), &destination).await
            && !net::is_loopback(ip)
        {
            return Ok((ip, bound.port()).into());
        }
    }
    let mut interfaces =
        if_addrs::get_if_addrs().context("cannot tell which address peers should call; pass --advertise")?;
    interfaces.retain(|it| {
        it.is_oper_up() && !it.is_loopback() && !it.is_link_local() && it.ip().is_ipv4() == bound.is_ipv4()
    });
    match interfaces.first() {
        Some(interface) => Ok((interface.ip(), bound.port()).into()),
        None => Ok(net::reachable(bound)),
    }
}

/// Returns the local IP address on the route to `destination`. Connecting a UDP socket selects the route and sends
/// nothing.
async fn local_ip_towards(wildcard: IpAddr, destination: &str) -> Option<IpAddr> {
    let probe = UdpSocket::bind((wildcard, 0)).await.ok()?;
    probe.connect(destination).await.ok()?;
    Some(probe.local_addr().ok()?.ip().to_canonical())
}
