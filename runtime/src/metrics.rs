//! The Prometheus endpoint. If no endpoint is served, recording a metric does nothing. `docs/faults.md` lists the
//! metrics.

use std::net::SocketAddr;
use std::time::Duration;

use axum::http::header;
use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram};
use metrics_exporter_prometheus::PrometheusBuilder;
use posse_common::reply::Counters;

use crate::topic;
use crate::{http, net};

const TICK_BUCKETS: [f64; 12] =
    [0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 1.0];
/// How often histogram samples are sorted into buckets. Samples accumulate until then, even if nothing scrapes them.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(5);

/// The flag that gives the address of the metrics endpoint.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct MetricsArgs {
    /// Serve Prometheus metrics at /metrics on this IP:PORT, or on a port of 127.0.0.1
    #[arg(long = "metrics-listen", value_name = "ADDRESS", env = "POSSE_METRICS_LISTEN", value_parser = net::socket, help_heading = "Output")]
    pub metrics: Option<SocketAddr>,
}

impl MetricsArgs {
    /// Starts the metrics endpoint, if an address was given. `owner` is logged as the `guard` field.
    pub async fn serve(self, owner: &str) -> anyhow::Result<()> {
        let Some(address) = self.metrics else { return Ok(()) };
        let listener = net::listen(Some(address), address).await?;
        let url = format!("http://{}/metrics", net::reachable(listener.local_addr()?));
        let recorder = PrometheusBuilder::new().set_buckets(&TICK_BUCKETS)?.install_recorder()?;
        let for_upkeep = recorder.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(UPKEEP_INTERVAL).await;
                for_upkeep.run_upkeep();
            }
        });
        describe_all();
        counter!("posse_refused_calls_total").increment(0);
        let render = move || {
            gauge!("posse_tasks").set(tokio::runtime::Handle::current().metrics().num_alive_tasks() as f64);
            // A scraper presents no secret, so a kept-alive connection would be closed at the handshake deadline.
            std::future::ready(([(header::CONNECTION, "close")], recorder.render()))
        };
        let router = axum::Router::new().route("/metrics", axum::routing::get(render));
        tokio::spawn(http::serve(listener, router, None));
        tracing::info!(target: topic::PROCESS, event = "metrics.started", guard = owner, tick = 0, pid = std::process::id(), url);
        Ok(())
    }
}

fn describe_all() {
    describe_histogram!("posse_tick_seconds", "Time spent on one tick");
    describe_gauge!("posse_guards_up", "Guards whose process is joined");
    describe_gauge!("posse_tasks", "Live asynchronous tasks");
    for (name, help) in [
        ("posse_actions_total", "Actions that guards were asked for"),
        ("posse_late_actions_total", "Actions that missed their tick"),
        ("posse_belief_messages_total", "Belief messages sent"),
        ("posse_belief_bytes_total", "Bytes of belief messages sent"),
        ("posse_radio_bytes_total", "Bytes of all messages sent"),
        ("posse_transfers_total", "Layers that changed hands"),
        ("posse_drops_total", "Messages that went unheeded, by cause"),
        ("posse_peer_messages_total", "Messages between guards, by direction"),
        ("posse_peer_bytes_total", "Bytes between guards, by direction"),
        ("posse_refused_calls_total", "Calls without the right secret"),
    ] {
        describe_counter!(name, help);
    }
}

/// Publishes per-tick metrics from running totals, which may restart at 0.
#[derive(Debug, Default)]
pub struct TickMeter {
    published: Counters,
}

impl TickMeter {
    /// Records one tick, which took `busy` of processing time and had `late` late actions.
    pub fn record(&mut self, busy: Duration, late: u64, totals: Counters) {
        histogram!("posse_tick_seconds").record(busy);
        counter!("posse_late_actions_total").increment(late);
        let before = std::mem::replace(&mut self.published, totals);
        let increase = |of: fn(Counters) -> u64| of(totals).saturating_sub(of(before));
        counter!("posse_belief_messages_total").increment(increase(|totals| totals.belief_messages));
        counter!("posse_belief_bytes_total").increment(increase(|totals| totals.belief_bytes));
        counter!("posse_radio_bytes_total").increment(increase(|totals| totals.radio_bytes));
        counter!("posse_transfers_total").increment(increase(|totals| totals.transfers));
        counter!("posse_drops_total", "cause" => "stale").increment(increase(|totals| totals.stale_messages));
        counter!("posse_drops_total", "cause" => "lost").increment(increase(|totals| totals.lost_messages));
        counter!("posse_drops_total", "cause" => "dropped")
            .increment(increase(|totals| totals.dropped_messages));
        counter!("posse_drops_total", "cause" => "repeated")
            .increment(increase(|totals| totals.repeated_messages));
    }
}

/// Counts the messages and bytes of one call between guards. `direction` is `sent` or `received`.
pub fn record_traffic(direction: &'static str, messages: usize, bytes: usize) {
    counter!("posse_peer_messages_total", "direction" => direction).increment(messages as u64);
    counter!("posse_peer_bytes_total", "direction" => direction).increment(bytes as u64);
}
