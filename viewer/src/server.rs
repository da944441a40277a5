//! The listener, which a live viewer and a replay share.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::serve::ListenerExt;
use posse_shell::net;
use tokio::net::TcpListener;

use crate::access::{self, Hosts};
use crate::source::Source;
use crate::{assets, routes};

const USUAL_PORT: u16 = 8080;

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct PageArgs {
    /// The page's IP:PORT, or a port on 127.0.0.1 [default: 8080, or a free port if that is taken]
    #[arg(long, visible_alias = "port", value_name = "ADDRESS", value_parser = net::socket)]
    listen: Option<SocketAddr>,
    /// Also answer requests for this host name; may be repeated
    #[arg(long, value_name = "NAME", env = "POSSE_ALLOW_HOST", value_delimiter = ',')]
    allow_host: Vec<String>,
}

pub(crate) struct Server {
    listener: TcpListener,
    hosts: Hosts,
    /// Where this machine reaches it.
    pub(crate) address: SocketAddr,
}

impl Server {
    pub(crate) async fn bind(args: PageArgs) -> anyhow::Result<Self> {
        let listener = net::listen(args.listen, (Ipv4Addr::LOCALHOST, USUAL_PORT).into()).await?;
        let bound = listener.local_addr()?;
        let hosts = Hosts { names: args.allow_host, loopback_only: bound.ip().is_loopback() };
        Ok(Self { listener, hosts, address: net::reachable(bound) })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub(crate) async fn serve(self, source: Source) -> anyhow::Result<()> {
        let router = routes::api(source)
            .fallback(assets::serve)
            .layer(axum::middleware::from_fn_with_state(Arc::new(self.hosts), access::guard));
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        Ok(axum::serve(listener, router).await?)
    }
}
