//! `posse sweep`.

use std::path::{Path, PathBuf};

use anyhow::bail;
use indicatif::{ProgressBar, ProgressStyle};
use posse_agent_core::Registries;
use posse_runtime::exit::{BadInput, print_line, remark};
use posse_scenario::ScenarioArgs;
use posse_sweep::{Axis, Experiment, Plan, Results, Shard, Sweep, SweepError};

const EXAMPLES: &str = "SCENARIO may also be an experiment's TOML file, which the flags then override.

Examples:
  posse sweep search --vary fusion=evidence,mixture,silent --vary belief.tau=0.5,0.9,0.995 --seeds 100 --out tau
  posse sweep my-level.tmx --vary preset=easy,normal,hard --out difficulty
  posse sweep experiment.toml --shard 1/2 --out part-1
  posse sweep merge part-1 part-2 --out whole";

#[derive(Debug, clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    disable_help_subcommand = true
)]
#[command(after_help = EXAMPLES)]
pub(crate) struct SweepArgs {
    #[command(subcommand)]
    job: Option<Job>,
    /// Try each value of a scenario key, or of map, fusion, guards, particles, preset, ticks or until; may be repeated
    #[arg(long, value_name = "KEY=A,B,C")]
    vary: Vec<Axis>,
    /// Play each combination on N seeds, from --seed upwards [default: 20]
    #[arg(long, value_name = "N")]
    seeds: Option<u64>,
    /// The folder for the results; the same command resumes a sweep that was stopped
    #[arg(long, value_name = "DIR", required = true)]
    out: Option<PathBuf>,
    /// Play only part I of N, for `posse sweep merge` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Play N runs at a time [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// The columns of the table, of which the first decides what won
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    metrics: Vec<String>,
    /// Leave out belief error and calibration, which are slow on a large map
    #[arg(long)]
    no_score: bool,
    #[command(flatten)]
    scenario: ScenarioArgs,
}

#[derive(Debug, clap::Subcommand)]
enum Job {
    /// Join the shards of one experiment, and write its report
    Merge {
        /// The shards' folders
        #[arg(value_name = "PART", required = true)]
        parts: Vec<PathBuf>,
        /// The folder for the whole
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}

pub(crate) async fn sweep(args: SweepArgs, registries: &Registries) -> anyhow::Result<()> {
    if let Some(Job::Merge { parts, out }) = &args.job {
        return publish(&posse_sweep::merge(parts, out).map_err(blame)?, out);
    }
    let (out, stop) = (args.out.clone().unwrap_or_default(), posse_runtime::stop::on_signal()?);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from)).build()?;
    let plan = args.plan(registries).map_err(blame)?;
    plan.remarks().for_each(remark);
    let mut sweep = Sweep::open(plan, &out).map_err(blame)?;
    if sweep.done() > 0 {
        remark(format!("{} has {} of the {} runs already", out.display(), sweep.done(), sweep.total()));
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} runs, {eta} left")?;
    let progress = ProgressBar::new(sweep.total()).with_style(style).with_position(sweep.done());
    progress.reset_eta();
    let playing = tokio::task::spawn_blocking(move || {
        let outcome = pool.install(|| sweep.play(|| stop.is_cancelled(), || progress.inc(1)));
        progress.finish_and_clear();
        outcome.map(|()| sweep)
    });
    let sweep = playing.await?.map_err(blame)?;
    let (done, total) = (sweep.done(), sweep.total());
    match sweep.results() {
        Some(results) => publish(&results, &out),
        None => bail!("stopped after {done} of {total} runs; the same command carries on"),
    }
}

impl SweepArgs {
    fn plan(self, registries: &Registries) -> Result<Plan, SweepError> {
        let mut experiment = Experiment::new(self.scenario.source(registries))?;
        experiment.vary(self.vary);
        experiment.seeds = self.seeds.unwrap_or(experiment.seeds);
        experiment.score &= !self.no_score;
        if !self.metrics.is_empty() {
            experiment.metrics = self.metrics;
        }
        Plan::new(&experiment, self.shard.unwrap_or(Shard::WHOLE))
    }
}

fn publish(results: &Results, out: &Path) -> anyhow::Result<()> {
    let report = results.save().map_err(blame)?;
    print_line(match report {
        Some(report) => format!("{results}\n\nThe report is {}", report.display()),
        None => format!(
            "The {} runs of this shard are in {}. `posse sweep merge` joins the shards.",
            results.count(),
            out.display()
        ),
    })?;
    let Some(first) = results.failures().next() else { return Ok(()) };
    let (failed, total) = (results.failures().count(), results.count());
    bail!("{failed} of {total} runs failed, and runs.csv says why; the first: {first}")
}

fn blame(error: SweepError) -> anyhow::Error {
    if matches!(error, SweepError::BadInput(_)) { BadInput::error(error) } else { error.into() }
}
