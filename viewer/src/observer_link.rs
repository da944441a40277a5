//! Locates a world's observer service, and connects to it on first use.

use std::sync::OnceLock;
use std::time::Duration;

use posse_common::limits::MAX_WORLD_MESSAGE_BYTES;
use posse_proto::v1::observer_service_client::ObserverServiceClient;
use posse_runtime::access::{AuthChannel, BearerInterceptor, EndpointConnector};
use posse_runtime::net::{self, Address, OBSERVER_PORT};
use posse_runtime::registry::WorldFinder;
use tonic::Status;

const LOCATE_INTERVAL: Duration = Duration::from_millis(300);

pub(crate) struct ObserverLink {
    finder: WorldFinder<OBSERVER_PORT>,
    dialler: EndpointConnector,
    pass: BearerInterceptor,
    client: OnceLock<ObserverServiceClient<AuthChannel>>,
}

impl ObserverLink {
    pub(crate) fn new(
        finder: WorldFinder<OBSERVER_PORT>,
        dialler: EndpointConnector,
        pass: BearerInterceptor,
    ) -> Self {
        Self { finder, dialler, pass, client: OnceLock::new() }
    }

    /// Waits until the world has been located, and returns the observer service's address.
    pub(crate) async fn await_address(&self) -> Address<OBSERVER_PORT> {
        loop {
            match self.finder.locate() {
                Ok(Some(address)) => return address,
                _ => tokio::time::sleep(LOCATE_INTERVAL).await,
            }
        }
    }

    /// Checks that the world can still be located, and returns a client to use for one call only. A client that was
    /// kept would reconnect by itself, and send the token to any process that took the port after the world ended.
    pub(crate) fn client(&self) -> Result<ObserverServiceClient<AuthChannel>, Status> {
        let found = self.finder.locate().map_err(|error| Status::failed_precondition(error.to_string()))?;
        let address = found.ok_or_else(|| Status::unavailable(self.finder.describe_absence()))?;
        let connect = || {
            let endpoint = self
                .dialler
                .endpoint(&address)
                .timeout(net::KEEPALIVE_TIMEOUT)
                .http2_keep_alive_interval(net::KEEPALIVE_INTERVAL)
                .keep_alive_timeout(net::KEEPALIVE_TIMEOUT)
                // A small flow-control window limits the stale frames that queue up if this process stalls.
                .initial_stream_window_size(256 << 10);
            ObserverServiceClient::new(self.pass.channel(endpoint))
                .max_decoding_message_size(MAX_WORLD_MESSAGE_BYTES)
        };
        Ok(self.client.get_or_init(connect).clone())
    }
}
