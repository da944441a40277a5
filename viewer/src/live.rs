//! `posse view`. It watches the world only while a page is open, so that an unwatched squad sends no reports.

use std::time::Duration;

use posse_common::ids::GuardId;
use posse_proto::MAX_WORLD_MESSAGE_BYTES;
use posse_proto::v1::observer_service_client::ObserverServiceClient;
use posse_proto::v1::supervisor_service_client::SupervisorServiceClient;
use posse_proto::v1::{WatchRequest, watch_response::Kind};
use posse_shell::exit::print_line;
use posse_shell::log::LogArgs;
use posse_shell::net::{self, Address, OBSERVER_PORT};
use posse_shell::stop;
use tokio::sync::watch;
use tonic::Status;
use tonic::transport::Channel;

use crate::history::History;
use crate::server::{PageArgs, Server};
use crate::source::Source;

/// How long a page's request waits for news.
pub(crate) const PATIENCE: Duration = Duration::from_secs(1);
/// It stops watching once no page has asked for this long.
const LINGER: Duration = Duration::from_secs(3);
const RETRY_INTERVAL: Duration = Duration::from_millis(300);

/// Everything that `posse view` takes.
#[derive(Clone, Debug, clap::Args)]
pub struct ViewArgs {
    /// The world's observer service
    #[arg(long, value_name = "HOST[:PORT]", env = "POSSE_OBSERVER", default_value = "127.0.0.1")]
    observer: Address<OBSERVER_PORT>,
    #[command(flatten)]
    page: PageArgs,
    /// The address to log, where a container or a proxy makes it differ from the listener's
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    #[command(flatten)]
    log: LogArgs,
    /// The launcher that kills and revives guards
    #[arg(long, hide = true)]
    supervisor: Option<Address<0>>,
    /// Print the address first, and stop when standard input closes
    #[arg(long, hide = true)]
    supervised: bool,
}

/// Serves the page for a live world, until it is told to stop.
pub async fn view(args: ViewArgs) -> anyhow::Result<()> {
    args.log.install();
    let stop = if args.supervised { stop::with_launcher() } else { stop::on_signal() }?;
    let server = Server::bind(args.page).await?;
    let url = args.public_url.unwrap_or_else(|| server.url());
    tracing::info!(event = "viewer.started", guard = GuardId::WORLD, tick = 0, pid = std::process::id(), url);
    if args.supervised {
        print_line(server.address)?;
    }
    let live = Live::start(&args.observer, args.supervisor.as_ref());
    stop.run_until_cancelled(server.serve(Source::Live(Box::new(live)))).await.unwrap_or(Ok(()))
}

/// A world, as the routes see it.
pub(crate) struct Live {
    pub(crate) history: watch::Receiver<History>,
    pub(crate) world: ObserverServiceClient<Channel>,
    pub(crate) supervisor: Option<SupervisorServiceClient<Channel>>,
    interest: watch::Sender<()>,
}

impl Live {
    fn start(observer: &Address<OBSERVER_PORT>, supervisor: Option<&Address<0>>) -> Self {
        let channel = observer
            .endpoint()
            .timeout(net::KEEPALIVE_TIMEOUT)
            .http2_keep_alive_interval(net::KEEPALIVE_INTERVAL)
            .keep_alive_timeout(net::KEEPALIVE_TIMEOUT)
            // A small window, so that little stale traffic piles up if this process stalls.
            .initial_stream_window_size(256 << 10)
            .connect_lazy();
        let world = ObserverServiceClient::new(channel).max_decoding_message_size(MAX_WORLD_MESSAGE_BYTES);
        let ((writer, history), (interest, requests)) =
            (watch::channel(History::default()), watch::channel(()));
        tokio::spawn(follow_while_wanted(world.clone(), writer, requests));
        let launcher = |address: &Address<0>| {
            SupervisorServiceClient::new(address.endpoint().timeout(net::KEEPALIVE_TIMEOUT).connect_lazy())
        };
        Self { history, world, supervisor: supervisor.map(launcher), interest }
    }

    /// Waits a short while for the history to become as `is_news` wants it.
    pub(crate) async fn await_news(&self, is_news: impl FnMut(&History) -> bool) {
        self.interest.send_replace(());
        drop(tokio::time::timeout(PATIENCE, self.history.clone().wait_for(is_news)).await);
    }
}

async fn follow_while_wanted(
    mut world: ObserverServiceClient<Channel>,
    history: watch::Sender<History>,
    mut requests: watch::Receiver<()>,
) {
    while requests.changed().await.is_ok() {
        let lost_interest =
            async { while let Ok(Ok(())) = tokio::time::timeout(LINGER, requests.changed()).await {} };
        let keep_following = async {
            loop {
                if let Err(status) = follow(&mut world, &history).await {
                    tracing::debug!(
                        event = "viewer.retrying",
                        guard = GuardId::WORLD,
                        tick = 0,
                        reason = net::cause(&status)
                    );
                }
                history.send_modify(History::disconnect);
                tokio::time::sleep(RETRY_INTERVAL).await;
            }
        };
        tokio::select! {
            () = lost_interest => history.send_modify(History::disconnect),
            () = keep_following => {}
        }
    }
}

async fn follow(
    world: &mut ObserverServiceClient<Channel>,
    history: &watch::Sender<History>,
) -> Result<(), Status> {
    let mut stream = world.watch(WatchRequest {}).await?.into_inner();
    while let Some(response) = stream.message().await? {
        match response.kind {
            Some(Kind::Scene(scene)) => history.send_modify(|history| history.begin(scene)),
            Some(Kind::Frame(frame)) => history.send_modify(|history| history.push(frame)),
            None => {}
        }
    }
    Ok(())
}
