//! `posse run --chaos` and `--check`.

use anyhow::{bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use posse_common::spec::Params;
use posse_lab::{Campaign, Findings, Violation, chaos, shortest_schedule};
use posse_runtime::exit::{AlreadyReported, BadInput, print_line, remark};
use posse_scenario::{MapReport, Scenario, ScenarioSource};
use serde_json::json;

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
    pub(crate) fn is_wanted(self) -> bool {
        self.chaos || self.check
    }

    /// The scenario, with the seed's faults if they were asked for.
    pub(crate) fn load(self, args: &ScenarioSource) -> anyhow::Result<Scenario> {
        let mut scenario = args.load().map_err(BadInput::error)?;
        if self.chaos {
            scenario.setup.faults.extend(chaos(&scenario.setup));
        }
        Ok(scenario)
    }

    /// Plays many seeds, and prints what they came to. Ctrl-C ends it with those played so far, and an error.
    pub(crate) async fn campaign(
        self,
        args: ScenarioSource,
        count: u64,
        as_json: bool,
    ) -> anyhow::Result<()> {
        let (stop, scenario) = (posse_runtime::stop::on_signal()?, self.load(&args)?);
        scenario.map.iter().flat_map(MapReport::remarks).for_each(remark);
        let first = scenario.setup.seed.0;
        let last =
            first.checked_add(count - 1).ok_or_else(|| BadInput::error("--seeds goes past the last seed"))?;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} seeds, {eta} left")?;
        let (progress, for_each) = (ProgressBar::new(count).with_style(style), args.clone());
        let campaign = tokio::task::spawn_blocking(move || {
            let campaign = Campaign::play(first..=last, &Default::default(), |seed| {
                progress.inc(1);
                let load = || self.load(&for_each.with_seed(seed)).map(|scenario| scenario.setup);
                (!stop.is_cancelled()).then(load).transpose()
            });
            progress.finish_and_clear();
            campaign
        })
        .await??;
        print_line(if as_json { serde_json::to_string(&campaign)? } else { describe(&campaign) })?;
        if let Some((seed, violation)) = campaign.violations.first() {
            let args = args.with_seed(*seed);
            return Err(denounce(&args, &self.load(&args)?, violation));
        }
        ensure!(campaign.seeds == count, "stopped after {} of {count} seeds", campaign.seeds);
        campaign.inconclusive().map_or(Ok(()), |cause| bail!("inconclusive: {cause}"))
    }
}

/// What one checked run adds to its summary.
pub(crate) fn entries(scenario: &Scenario, findings: &Findings) -> Params {
    let entries = [
        ("faults", json!(scenario.setup.faults.len())),
        ("hand_overs", json!(findings.hand_overs)),
        ("hand_overs_hit", json!(findings.hand_overs_hit)),
        ("recovered", json!(findings.has_recovered)),
        ("violation", json!(findings.violation.as_ref().map(|violation| violation.rule))),
    ];
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// Prints the violation, and the command that reproduces it with as few faults as will do.
pub(crate) fn denounce(args: &ScenarioSource, scenario: &Scenario, violation: &Violation) -> anyhow::Error {
    let setup = &scenario.setup;
    remark(format!("error: seed {} breaks a rule: {violation}", setup.seed.0));
    let faults = shortest_schedule(setup, &Default::default(), violation.rule);
    let words = args.with_seed(setup.seed.0).with_faults(&faults).to_args();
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
