//! Decides to which peers a guard may send the squad's key. Peer addresses arrive by gossip, so the check of the
//! command line does not cover them.

use std::net::{IpAddr, SocketAddr};
use std::sync::Once;

use posse_common::ids::GuardId;
use posse_runtime::net::{Address, GUARD_PORT};
use posse_runtime::tls::{PlaintextArgs, TrustArgs};
use posse_runtime::topic;

use crate::args::AgentArgs;

pub(super) struct PlaintextPolicy {
    plaintext: PlaintextArgs,
    trust: TrustArgs,
    /// This machine's IP addresses. A call to one of them does not leave the machine.
    own_addresses: Vec<IpAddr>,
    warned: Once,
}

impl PlaintextPolicy {
    pub(super) fn new(args: &AgentArgs) -> Self {
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let own_addresses = interfaces.iter().map(if_addrs::Interface::ip).collect();
        Self { plaintext: args.plaintext, trust: args.trust.clone(), own_addresses, warned: Once::new() }
    }

    /// Fails if a call to `peer` would send the key off this machine unencrypted. The first such failure is logged.
    pub(super) fn check(&self, guard: &GuardId, peer: &Address<GUARD_PORT>) -> Result<(), String> {
        let Err(refusal) = self.plaintext.check_calling(peer, &self.trust) else { return Ok(()) };
        if let Ok(socket) = peer.to_string().parse::<SocketAddr>()
            && self.own_addresses.contains(&socket.ip())
        {
            return Ok(());
        }
        let reason = refusal.to_string();
        self.warned.call_once(
            || tracing::warn!(target: topic::PEERS, event = "peer.uncalled", %guard, tick = 0, reason),
        );
        Err(reason)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_leaves_the_machine_in_the_clear_only_with_plaintext() {
        let allows = |plaintext, peer: &str| {
            let plaintext_policy = PlaintextPolicy {
                plaintext: PlaintextArgs { plaintext },
                trust: TrustArgs::default(),
                own_addresses: vec![[192, 0, 2, 1].into()],
                warned: Once::new(),
            };
            plaintext_policy.check(&"ada".parse().unwrap(), &peer.parse().unwrap()).is_ok()
        };
        let peers = ["127.0.0.1:1", "192.0.2.1:1", "192.0.2.2:1", "host-b"];
        assert_eq!(peers.map(|peer| allows(false, peer)), [true, true, false, false]);
        assert_eq!(peers.map(|peer| allows(true, peer)), [true; 4]);
    }
}
