//! The listener, which a live viewer and a replay share.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::middleware::from_fn_with_state;
use axum::serve::ListenerExt;
use posse_shell::net;
use posse_shell::secret::{Secret, TokenArgs};
use tokio::net::TcpListener;

use crate::access::{self, Hosts};
use crate::source::Source;
use crate::{assets, login, routes};

const USUAL_PORT: u16 = 8080;

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct PageArgs {
    /// The page's IP:PORT, or a port on 127.0.0.1 [default: 8080, or a free port if that is taken]
    #[arg(long, visible_alias = "port", value_name = "ADDRESS", value_parser = net::socket)]
    listen: Option<SocketAddr>,
    /// Also answer requests for this host name; may be repeated
    #[arg(long, value_name = "NAME", env = "POSSE_ALLOW_HOST", value_delimiter = ',')]
    allow_host: Vec<String>,
    /// When the page asks for the observer token
    #[arg(
        long,
        value_name = "WHEN",
        env = "POSSE_LOGIN",
        default_value = "beyond-loopback",
        help_heading = "Access"
    )]
    login: Login,
    #[command(flatten)]
    pub(crate) token: TokenArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Login {
    Always,
    BeyondLoopback,
    Never,
}

pub(crate) struct Server {
    listener: TcpListener,
    hosts: Hosts,
    /// What a visitor must show, if anything.
    pub(crate) password: Option<Secret>,
    /// Where this machine reaches it.
    pub(crate) address: SocketAddr,
}

impl Server {
    pub(crate) async fn bind(args: PageArgs) -> anyhow::Result<Self> {
        let usual = (Ipv4Addr::LOCALHOST, USUAL_PORT).into();
        let address = args.listen.unwrap_or(usual);
        let password = match args.login {
            Login::Never => None,
            Login::BeyondLoopback if address.ip().is_loopback() => None,
            _ => Some(args.token.source().load_for(address)?),
        };
        let listener = net::listen(args.listen, usual).await?;
        let bound = listener.local_addr()?;
        let hosts = Hosts { names: args.allow_host, loopback_only: bound.ip().is_loopback() };
        Ok(Self { listener, hosts, password, address: net::reachable(bound) })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub(crate) async fn serve(self, source: Source) -> anyhow::Result<()> {
        let mut router = routes::api(source).fallback(assets::serve);
        if let Some(token) = self.password {
            router = router.layer(from_fn_with_state(token, login::require));
        }
        let router = router.layer(from_fn_with_state(Arc::new(self.hosts), access::guard));
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        Ok(axum::serve(listener, router).await?)
    }
}
