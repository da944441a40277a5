//! `posse replay`: serves the page for a recording, or prints or draws part of the recording.

use std::fs::File;
use std::path::PathBuf;

use posse_common::spec::Invalid;
use posse_common::units::{Dimension, Quantity, Scale};
use posse_proto::v1::Scene;
use posse_recording::{ReadError, Recording};
use posse_runtime::exit::{BadInput, print_line, remark};
use posse_runtime::output::Output;

use crate::picture::{self, PictureArgs};
use crate::server::{PageArgs, Server};
use crate::source::{Replay, Source};

/// The arguments of `posse replay`.
#[derive(Clone, Debug, clap::Args)]
pub struct ReplayArgs {
    /// A file from --record
    file: PathBuf,
    /// Print the run's summary as one JSON object, instead of serving the page
    #[arg(long)]
    json: bool,
    /// Print the scenario that repeats the run, instead of serving the page
    #[arg(long, conflicts_with = "json")]
    scenario: bool,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

/// Opens a recording, and prints, draws or serves it.
/// `upgrade` converts the recorded scenario to this release's format.
pub async fn replay(args: ReplayArgs, upgrade: fn(&str) -> String) -> anyhow::Result<()> {
    let opened = File::open(&args.file).map_err(ReadError::from).and_then(Recording::open);
    let mut recording = opened.map_err(|error| BadInput::in_file(&args.file, error))?;
    let last_tick = *recording.ticks().end();
    let mut warning = None;
    if !recording.is_whole() {
        let text = format!("the recording was cut off, and opens up to tick {last_tick}");
        remark(format!("warning: {}: {text}", args.file.display()));
        warning = Some(text);
    }
    if let Some(png) = &args.picture.png {
        let output = Output::claim(png, picture::PICTURE, "recording", std::slice::from_ref(&args.file))?;
        let asked = args.picture.tick.as_deref().map(|text| read_tick(text, recording.scene()));
        let tick =
            asked.transpose().map_err(|bad| BadInput::error(bad.under("--tick")))?.unwrap_or(last_tick);
        let frame = recording.frame(tick).map_err(|error| BadInput::in_file(&args.file, error))?;
        let frame = frame.ok_or_else(|| {
            BadInput::in_file(&args.file, format!("it has ticks 1 to {last_tick}, not {tick}"))
        })?;
        let bytes = picture::draw(recording.scene(), &frame, &args.picture).map_err(BadInput::error)?;
        output.replace(&bytes)?;
    }
    match args {
        ReplayArgs { json: true, .. } => print_line(recording.summary()),
        ReplayArgs { scenario: true, .. } => print_line(upgrade(&recording.scene().scenario).trim_end()),
        ReplayArgs { picture: PictureArgs { png: Some(_), .. }, .. } => Ok(()),
        ReplayArgs { page, .. } => serve(page, Replay::new(recording, warning)).await,
    }
}

/// Reads a tick, or a simulated time in the recording of `scene`.
fn read_tick(text: &str, scene: &Scene) -> Result<u64, Invalid> {
    let scale = scene.grid.as_ref().and_then(|grid| grid.scale).map(Scale::try_from).transpose()?;
    text.parse()
        .or_else(|_| Ok(Quantity::read(text, Dimension::Duration, scale.unwrap_or_default())?.round() as u64))
}

async fn serve(page: PageArgs, replay: Replay) -> anyhow::Result<()> {
    let stop = posse_runtime::stop::on_signal()?;
    let server = Server::bind(page, None, None).await?;
    print_line(&server.link)?;
    stop.run_until_cancelled(server.serve(Source::Replay(Box::new(replay)), async { None })).await;
    Ok(())
}
