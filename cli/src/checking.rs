//! `posse run --chaos` and `--check`.

use anyhow::{bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use posse_lab::{Campaign, SimulationBuilder, Violation, chaos, shrink_faults};
use posse_runtime::exit::{AlreadyReported, BadInput, print_line, remark};
use posse_scenario::{MapReport, Scenario, ScenarioSource};

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Faults")]
pub(crate) struct CheckArgs {
    /// Add faults that the seed chooses, and check the run and its recovery
    #[arg(long, group = "checking")]
    chaos: bool,
    /// Check the run under the scenario's own faults
    #[arg(long, group = "checking")]
    check: bool,
    /// Check N runs, from --seed upwards, on every core
    #[arg(long, value_name = "N", requires = "checking", value_parser = clap::value_parser!(u64).range(1..))]
    #[arg(conflicts_with_all = ["trace", "record", "score"])]
    pub(crate) seeds: Option<u64>,
}

impl CheckArgs {
    pub(crate) fn builder(self, source: &ScenarioSource) -> SimulationBuilder {
        let builder = SimulationBuilder::new(source.clone());
        if self.chaos {
            builder.with_chaos()
        } else if self.check {
            builder.checked()
        } else {
            builder
        }
    }

    /// The scenario, with the seed's faults if they were asked for.
    fn load(self, source: &ScenarioSource) -> anyhow::Result<Scenario> {
        let mut scenario = source.load().map_err(BadInput::error)?;
        if self.chaos {
            scenario.setup.faults.extend(chaos(&scenario.setup));
        }
        Ok(scenario)
    }

    /// Plays many seeds, and prints what they came to. Ctrl-C ends it with those played so far, and an error.
    pub(crate) async fn campaign(
        self,
        source: ScenarioSource,
        count: u64,
        pool: rayon::ThreadPool,
        as_json: bool,
    ) -> anyhow::Result<()> {
        let stop = posse_runtime::stop::on_signal()?;
        let scenario = self.load(&source)?;
        for line in scenario.map.iter().flat_map(MapReport::remarks) {
            remark(line);
        }
        let first = scenario.setup.seed.0;
        let last =
            first.checked_add(count - 1).ok_or_else(|| BadInput::error("--seeds goes past the last seed"))?;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} seeds, {eta} left")?;
        let progress = ProgressBar::new(count).with_style(style);
        let shared = source.clone();
        let campaign = tokio::task::spawn_blocking(move || {
            let campaign = pool.install(|| {
                Campaign::play(first..=last, shared.registries(), |seed| {
                    progress.inc(1);
                    let load = || self.load(&shared.with_seed(seed)).map(|scenario| scenario.setup);
                    (!stop.is_cancelled()).then(load).transpose()
                })
            });
            progress.finish_and_clear();
            campaign
        })
        .await??;
        print_line(if as_json { serde_json::to_string(&campaign)? } else { describe(&campaign) })?;
        if let Some((seed, violation)) = campaign.violations.first() {
            let source = source.with_seed(*seed);
            return Err(report_violation(&source, &self.load(&source)?, violation));
        }
        ensure!(campaign.seeds == count, "stopped after {} of {count} seeds", campaign.seeds);
        campaign.inconclusive().map_or(Ok(()), |cause| bail!("inconclusive: {cause}"))
    }
}

/// Prints the violation, and the command that reproduces it with as few faults as will do.
pub(crate) fn report_violation(
    source: &ScenarioSource,
    scenario: &Scenario,
    violation: &Violation,
) -> anyhow::Error {
    let setup = &scenario.setup;
    remark(format!("error: seed {} breaks a rule: {violation}", setup.seed.0));
    let faults = shrink_faults(setup, source.registries(), violation.rule);
    let words = source.with_seed(setup.seed.0).with_faults(&faults).to_args();
    let words = words.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>();
    let line = shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_default();
    remark(format!(
        "{} of its {} faults reproduce it:\nposse run --check {line}",
        faults.len(),
        setup.faults.len()
    ));
    AlreadyReported(1).into()
}

fn describe(campaign: &Campaign) -> String {
    let Campaign { seeds, ticks, faults, hand_overs, hand_overs_hit, recoveries, violations, .. } = campaign;
    let recoveries = match campaign.recoveries_promised {
        0 => "not checked, since none is promised with this radio and these settings".to_owned(),
        _ => format!("{recoveries} watched to the end"),
    };
    let rows = [
        ("seeds", format!("{seeds} ({ticks} ticks, {faults} faults)")),
        ("hand-overs", format!("{hand_overs}, of which faults hit {hand_overs_hit}")),
        ("recoveries", recoveries),
        ("violations", violations.len().to_string()),
    ];
    let rows = rows.into_iter().map(|(label, value)| format!("{label:<18} {value}"));
    let seeds = violations
        .iter()
        .take(10)
        .map(|(seed, violation)| format!("{:<18} {violation}", format!("seed {seed}")));
    rows.chain(seeds).collect::<Vec<_>>().join("\n")
}
