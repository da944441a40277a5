//! Assigns a metrics address to each process of a squad.

use std::ffi::OsString;
use std::net::SocketAddr;

/// The metrics addresses of a squad. The world gets the given address, and the viewer and the guards get the ports that
/// follow.
#[derive(Clone, Copy)]
pub(super) struct MetricsPorts(pub(super) Option<SocketAddr>);

impl MetricsPorts {
    pub(super) fn for_world(self) -> Option<OsString> {
        self.flag(0)
    }

    pub(super) fn for_viewer(self) -> Option<OsString> {
        self.flag(1)
    }

    pub(super) fn for_guard(self, index: usize) -> Option<OsString> {
        self.flag(2 + index)
    }

    /// Returns the flag for the port at `offset`. If the first port is 0 or the sum exceeds 65535, the process takes a
    /// free port.
    fn flag(self, offset: usize) -> Option<OsString> {
        let first = self.0?;
        let port = match first.port() {
            0 => 0,
            port => u16::try_from(usize::from(port) + offset).unwrap_or(0),
        };
        Some(format!("--metrics-listen={}", SocketAddr::new(first.ip(), port)).into())
    }
}
