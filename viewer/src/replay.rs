//! `posse replay`.

use std::fs::File;
use std::path::PathBuf;

use posse_recording::{ReadError, Recording};
use posse_runtime::exit::{BadInput, print_line, remark};
use posse_runtime::output::Output;

use crate::picture::{self, PictureArgs};
use crate::server::{PageArgs, Server};
use crate::source::{Replay, Source};

/// Everything that `posse replay` takes.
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

/// Opens a recording, and prints, draws or serves it. `upgrade` brings its scenario up to this release.
pub async fn replay(args: ReplayArgs, upgrade: fn(&str) -> String) -> anyhow::Result<()> {
    let opened = File::open(&args.file).map_err(ReadError::from).and_then(Recording::open);
    let mut recording = opened.map_err(|error| BadInput::in_file(&args.file, error))?;
    let last_tick = *recording.ticks().end();
    let warning = (!recording.is_whole())
        .then(|| format!("the recording was cut off, and opens up to tick {last_tick}"));
    if let Some(warning) = &warning {
        remark(format!("warning: {}: {warning}", args.file.display()));
    }
    if let Some(png) = &args.picture.png {
        let output = Output::claim(png, picture::PICTURE, "recording", std::slice::from_ref(&args.file))?;
        let tick = args.picture.tick.unwrap_or(last_tick);
        let frame = recording.frame(tick).map_err(|error| BadInput::in_file(&args.file, error))?;
        let frame = frame.ok_or_else(|| {
            BadInput::in_file(&args.file, format!("it has ticks 1 to {last_tick}, not {tick}"))
        })?;
        output.replace(&picture::draw(recording.scene(), &frame, &args.picture).map_err(BadInput::error)?)?;
    }
    match args {
        ReplayArgs { json: true, .. } => print_line(recording.summary()),
        ReplayArgs { scenario: true, .. } => print_line(upgrade(&recording.scene().scenario).trim_end()),
        ReplayArgs { picture: PictureArgs { png: Some(_), .. }, .. } => Ok(()),
        ReplayArgs { page, .. } => serve(page, Replay::new(recording, warning)).await,
    }
}

async fn serve(page: PageArgs, replay: Replay) -> anyhow::Result<()> {
    let (stop, server) = (posse_runtime::stop::on_signal()?, Server::bind(page, None, None).await?);
    print_line(&server.link)?;
    stop.run_until_cancelled(server.serve(Source::Replay(Box::new(replay)), async { None })).await;
    Ok(())
}
