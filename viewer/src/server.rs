//! The HTTP server, which `posse view` and `posse replay` share.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::middleware::from_fn_with_state;
use posse_runtime::http::{self, TlsAcceptor};
use posse_runtime::net;
use posse_runtime::registry::{Page, Registration};
use posse_runtime::secret::{self, TokenArgs};
use posse_runtime::tls::{CertificateArgs, PlaintextArgs};
use tokio::net::TcpListener;

use crate::access::{self, AllowedHosts};
use crate::login::{self, Login};
use crate::source::Source;
use crate::{assets, routes};

const DEFAULT_PORT: u16 = 8080;

#[derive(Clone, Debug, clap::Args)]
// The TLS environment variables are ignored: they name a world's or a guard's certificate, which no browser accepts.
#[command(mut_arg("tls_cert", |arg| arg.env(None)), mut_arg("tls_key", |arg| arg.env(None)))]
pub(crate) struct PageArgs {
    /// The page's IP:PORT, or a port on 127.0.0.1 [default: 8080, or a free port if that is taken]
    #[arg(long, visible_alias = "port", value_name = "ADDRESS", value_parser = net::socket)]
    listen: Option<SocketAddr>,
    /// Also answer requests for this host name; may be repeated
    #[arg(long, value_name = "NAME", env = "POSSE_ALLOW_HOST", value_delimiter = ',')]
    allow_host: Vec<String>,
    /// When the page needs the token in its link; without one, any user of this machine can watch and meddle
    #[arg(long, value_name = "WHEN", env = "POSSE_LOGIN", default_value = "always", help_heading = "Access")]
    login: LoginPolicy,
    /// What a visitor who has no token is told to run, where that must be done in a container
    #[arg(long, value_name = "COMMAND", env = "POSSE_LINK_COMMAND", default_value = "posse ctl link")]
    #[arg(help_heading = "Access")]
    link_command: String,
    #[command(flatten)]
    pub(crate) token: TokenArgs,
    #[command(flatten)]
    certificate: CertificateArgs,
    #[command(flatten)]
    pub(crate) plaintext: PlaintextArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum LoginPolicy {
    Always,
    BeyondLoopback,
    Never,
}

pub(crate) struct Server {
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    hosts: AllowedHosts,
    login: Option<Login>,
    /// The URL that opens the page, including the token if a login is required.
    pub(crate) link: String,
    /// The address at which this machine reaches the server.
    pub(crate) address: SocketAddr,
    registration: Option<Registration>,
}

impl Server {
    /// Binds the listener. `public_url` is the URL that browsers use, if that differs from the listener's address.
    /// `observer` is the address of the world that is shown.
    pub(crate) async fn bind(
        args: PageArgs,
        public_url: Option<&str>,
        observer: Option<String>,
    ) -> anyhow::Result<Self> {
        let default_address = (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into();
        let requested = args.listen.unwrap_or(default_address);
        let login = match args.login {
            LoginPolicy::Never => None,
            LoginPolicy::BeyondLoopback if net::is_loopback(requested.ip()) => None,
            _ => Some(Login {
                page_token: secret::random_token()?,
                observer_token: args.token.source().load_for(requested)?,
                command: args.link_command,
                has_tls: args.certificate.is_on(),
            }),
        };
        args.plaintext.check_listening(requested, &args.certificate)?;
        let tls = args.certificate.acceptor()?;
        let listener = net::listen(args.listen, default_address).await?;
        let bound = listener.local_addr()?;
        let hosts = AllowedHosts { names: args.allow_host, loopback_only: bound.ip().is_loopback() };

        let address = net::reachable(bound);
        let own_url = format!("{}://{address}", if tls.is_some() { "https" } else { "http" });
        let url = public_url.unwrap_or(&own_url);
        let link = match &login {
            Some(login) => format!("{}/?token={}", url.trim_end_matches('/'), login.page_token),
            None => url.to_owned(),
        };
        // Registering may fail if nothing is writable. The link is still in the log.
        let registration = Registration::of(&Page { link: link.clone(), observer }).ok();
        Ok(Self { listener, tls, hosts, login, link, address, registration })
    }

    /// Serves requests for ever. `observer` resolves to the address of the world that is shown, which may start later.
    pub(crate) async fn serve(self, source: Source, observer: impl Future<Output = Option<String>>) {
        let announce = async {
            let page = Page { link: self.link, observer: observer.await };
            if let Some(registration) = &self.registration {
                // A failure is harmless, since the link is also in the log.
                let _ = registration.announce(&page);
            }
        };
        let router = routes::api(source)
            .fallback(assets::serve)
            .layer(from_fn_with_state(Arc::new(self.login), login::require))
            .layer(from_fn_with_state(Arc::new(self.hosts), access::enforce));
        tokio::join!(announce, http::serve(self.listener, router, self.tls));
    }
}
