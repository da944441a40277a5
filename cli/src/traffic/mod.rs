//! `posse traffic`: reads on one thread, and reports on another, so that a log may still be growing.

mod args;
mod growing_file;
mod input;
mod view;

use std::io::ErrorKind;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, bail};
use posse_runtime::exit::{BadInput, print_line};
use posse_runtime::output::{Kind, Output};
use posse_traffic::{Analysis, Diagram, Error, Theme, is_start_of_diagram};
use tokio::task::{JoinHandle, spawn_blocking};

pub(crate) use self::args::TrafficArgs;
use self::input::Input;
use self::view::LiveView;

const DIAGRAM: Kind = Kind { noun: "diagram", is_start_of_one: is_start_of_diagram };
const REFRESH_INTERVAL: Duration = Duration::from_secs(1);
/// Ctrl-C also stops the program that feeds a pipe, which gets this long to write its last lines.
const GRACE: Duration = Duration::from_secs(3);

/// The analysis that the reading thread fills.
#[derive(Clone)]
struct Shared(Arc<Mutex<Analysis>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Analysis> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) async fn traffic(args: TrafficArgs) -> anyhow::Result<()> {
    let inputs = Input::open_all(&args.files, args.follow)?;
    let names = inputs.iter().map(Input::name).collect::<Vec<_>>().join(", ");
    let svg = args.svg.as_ref().map(|path| Output::claim(path, DIAGRAM, "log", &args.files)).transpose()?;
    let has_pipe = inputs.iter().any(Input::is_pipe);
    let prints_report = !svg.as_ref().is_some_and(Output::is_standard_output);
    let mut view = LiveView::new(prints_report && args.follow, prints_report && has_pipe, args.json);
    let stop = posse_runtime::stop::on_signal()?;

    let analysis = Shared(Arc::new(Mutex::new(args.analysis()?)));
    let mut reading = read_in_background(inputs, analysis.clone());
    let start = tokio::time::Instant::now() + REFRESH_INTERVAL;
    let mut refresh = tokio::time::interval_at(start, REFRESH_INTERVAL);
    refresh.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            outcome = &mut reading => break outcome??,
            () = stop.cancelled() => {
                if has_pipe {
                    tokio::time::timeout(GRACE, &mut reading).await.unwrap_or(Ok(Ok(())))??;
                } else if !args.follow {
                    bail!("stopped before the end of {names}");
                }
                break;
            }
            _ = refresh.tick(), if view.is_on() => {
                let mut analysis = analysis.lock();
                if view.is_behind(analysis.lines()) {
                    match report(&mut analysis, &args) {
                        Ok(text) => match view.show(analysis.lines(), &text) {
                            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
                            shown => shown.context("cannot write to standard output")?,
                        },
                        // The id or the ticks that were asked for may be yet to come.
                        Err(Error::UnknownId(_) | Error::NoSuchTicks(_)) => {}
                        Err(error) => return Err(classify(error)),
                    }
                }
            }
        }
    }

    let mut analysis = analysis.lock();
    if !analysis.has_events() {
        return Err(BadInput::error(format!("{names}: {}", no_events(analysis.lines(), has_pipe))));
    }
    let text = report(&mut analysis, &args).map_err(classify)?;
    if let Some(svg) = svg {
        svg.replace(draw(&mut analysis, &args).map_err(classify)?.to_svg(&Theme::LIGHT).as_bytes())?;
    }
    if prints_report { print_line(format!("{}{text}", view.clearing())) } else { Ok(()) }
}

fn read_in_background(inputs: Vec<Input>, analysis: Shared) -> JoinHandle<anyhow::Result<()>> {
    let is_alone = inputs.len() == 1;
    spawn_blocking(move || inputs.into_iter().try_for_each(|input| input.read_into(&analysis, is_alone)))
}

fn report(analysis: &mut Analysis, args: &TrafficArgs) -> Result<String, Error> {
    let text = match (&args.id, args.json) {
        (Some(id), true) => serde_json::to_string(&analysis.trail(id)?).expect("it is plain data"),
        (Some(id), false) => analysis.trail(id)?.to_string(),
        (None, true) => serde_json::to_string(&analysis.figures()?).expect("it is plain data"),
        (None, false) => analysis.figures()?.to_string(),
    };
    Ok(text.trim_end().to_owned())
}

fn draw(analysis: &mut Analysis, args: &TrafficArgs) -> Result<Diagram, Error> {
    match &args.id {
        Some(id) => Ok(Diagram::of_trail(&analysis.trail(id)?)),
        None => analysis.diagram(args.ticks.as_ref(), &args.filter()),
    }
}

fn no_events(lines: u64, is_from_pipe: bool) -> String {
    let redirection = if is_from_pipe { "posse up 2>&1 | posse traffic" } else { "posse up 2> squad.log" };
    let hint = format!("Posse logs to standard error, as in `{redirection}`");
    if lines == 0 {
        format!("it is empty; {hint}, unless RUST_LOG selects nothing")
    } else {
        format!(
            "none of its lines is an event of Posse's; {hint}, and the log must not be compressed or reformatted"
        )
    }
}

/// Every failure but that of the temporary file comes from the input or the flags.
fn classify(error: Error) -> anyhow::Error {
    match error {
        Error::Spool(_) => anyhow::anyhow!("{error}"),
        _ => BadInput::error(error),
    }
}
