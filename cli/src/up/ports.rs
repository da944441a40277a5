//! Where each process of a squad serves its metrics.

use std::ffi::OsString;
use std::net::SocketAddr;

/// The world has the address that was asked for, and the viewer and the guards have the ports after it.
#[derive(Clone, Copy)]
pub(super) struct Ports(pub(super) Option<SocketAddr>);

impl Ports {
    pub(super) fn for_world(self) -> Option<OsString> {
        self.flag(0)
    }

    pub(super) fn for_viewer(self) -> Option<OsString> {
        self.flag(1)
    }

    pub(super) fn for_guard(self, index: usize) -> Option<OsString> {
        self.flag(2 + index)
    }

    /// After port 0, or past the last port, each takes a free one.
    fn flag(self, offset: usize) -> Option<OsString> {
        let first = self.0?;
        let port = match first.port() {
            0 => 0,
            port => u16::try_from(usize::from(port) + offset).unwrap_or(0),
        };
        Some(format!("--metrics-listen={}", SocketAddr::new(first.ip(), port)).into())
    }
}
