//! Logging to standard error, as aligned text or as JSON lines.

use std::fmt::{self, Write};
use std::io::IsTerminal;

use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::FmtContext;
use tracing_subscriber::fmt::format::{FormatEvent, FormatFields, Writer};
use tracing_subscriber::registry::LookupSpan;

use crate::stderr::{self, LogWriter, Overflow};

/// The flag that selects the log format.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct LogArgs {
    /// How to write logs, which go to standard error; RUST_LOG filters them
    #[arg(
        long,
        value_name = "FORMAT",
        default_value = "text",
        env = "POSSE_LOG_FORMAT",
        help_heading = "Output"
    )]
    log_format: Format,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl LogArgs {
    /// Installs the `tracing` subscriber, unless the process already has one.
    pub fn install(self, overflow: Overflow) {
        let asked = std::env::var(EnvFilter::DEFAULT_ENV).ok().filter(|directives| !directives.is_empty());
        let filter = EnvFilter::new(asked.as_deref().unwrap_or("warn,posse=info"));
        let colour =
            std::io::stderr().is_terminal() && allows_colour(std::env::var_os("NO_COLOR").as_deref());
        let builder = tracing_subscriber::fmt().with_env_filter(filter).with_writer(|| LogWriter);
        let installed = match self.log_format {
            Format::Text => builder.event_format(Columns { colour }).try_init(),
            Format::Json => builder
                .json()
                .flatten_event(true)
                .with_target(false)
                .with_current_span(false)
                .with_span_list(false)
                .try_init(),
        };
        if installed.is_ok() {
            stderr::start(overflow);
            asked.as_deref().and_then(crate::topic::check).into_iter().for_each(crate::exit::remark);
        }
    }

    /// Returns the flag that selects the same format in a child process.
    pub fn to_arg(self) -> &'static str {
        match self.log_format {
            Format::Text => "--log-format=text",
            Format::Json => "--log-format=json",
        }
    }
}

fn allows_colour(no_color: Option<&std::ffi::OsStr>) -> bool {
    no_color.is_none_or(|value| value.is_empty())
}

/// The text format. Tick, guard and event are aligned in columns, so that each is easy to follow as the log scrolls.
struct Columns {
    colour: bool,
}

impl<S, N> FormatEvent<S, N> for Columns
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, _: &FmtContext<'_, S, N>, mut out: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        let level = *event.metadata().level();
        let mut fields = Fields::default();
        event.record(&mut fields);
        let Fields { tick, guard, name, rest } = fields;
        if name.is_empty() {
            return writeln!(out, "{level:<5} {}:{rest}", event.metadata().target());
        }
        let (on, off) = if self.colour { (colour_of(level, &name), "\x1b[0m") } else { ("", "") };
        let line = format!("{level:<5} tick={tick:<5} guard={guard:<10} event={on}{name:<15}{off}{rest}");
        writeln!(out, "{}", line.trim_end())
    }
}

fn colour_of(level: Level, event: &str) -> &'static str {
    match event.split('.').next() {
        _ if level <= Level::WARN => "\x1b[1;31m",
        Some("belief") => "\x1b[36m",
        Some("layer") => "\x1b[35m",
        Some("target" | "round") => "\x1b[1;33m",
        _ => "\x1b[32m",
    }
}

#[derive(Default)]
struct Fields {
    tick: String,
    guard: String,
    name: String,
    rest: String,
}

impl Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        // Debug quoting escapes every unprintable character, including the bidirectional marks that reorder a line.
        let is_plain = |c: char| !c.is_whitespace() && (c.escape_debug().len() == 1 || "'\\".contains(c));
        let plain = !value.is_empty() && value.chars().all(is_plain);
        let text = if plain { value.to_owned() } else { format!("{value:?}") };
        match field.name() {
            "tick" => self.tick = text,
            "guard" => self.guard = text,
            "event" => self.name = text,
            name => write!(self.rest, " {name}={text}").expect("a string takes any text"),
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}

/// Rounds a coordinate to one decimal place, for the log.
pub fn tenths(value: f32) -> f64 {
    (f64::from(value) * 10.0).round() / 10.0
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_no_color_with_something_in_it_turns_colour_off() {
        let allowed = [None, Some(""), Some("1")].map(|value| super::allows_colour(value.map(AsRef::as_ref)));
        assert_eq!(allowed, [true, true, false]);
    }
}
