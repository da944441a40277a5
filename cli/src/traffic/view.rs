//! Shows the figures so far, while a log is still growing.

use std::io::{IsTerminal, Write};

use terminal_size::{Height, terminal_size};

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

pub(super) struct LiveView {
    mode: Mode,
    /// The number of lines that had been read when the figures were last shown.
    shown_lines: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Off,
    /// Each report replaces the last on a terminal.
    Redraw,
    /// Each report follows the last, for a program.
    Append,
}

impl LiveView {
    /// A pipe is shown as it grows only to a person. A program gets one report unless it asks to follow.
    pub(super) fn new(is_following: bool, has_pipe: bool, is_json: bool) -> Self {
        let mode = if std::io::stdout().is_terminal() && !is_json && (is_following || has_pipe) {
            Mode::Redraw
        } else if is_following {
            Mode::Append
        } else {
            Mode::Off
        };
        Self { mode, shown_lines: 0 }
    }

    pub(super) fn is_on(&self) -> bool {
        self.mode != Mode::Off
    }

    pub(super) fn is_behind(&self, lines: u64) -> bool {
        lines != self.shown_lines
    }

    /// Fails if the reader has gone, which is what ends `--follow` in a pipeline.
    pub(super) fn show(&mut self, lines: u64, report: &str) -> std::io::Result<()> {
        self.shown_lines = lines;
        let text = if self.mode == Mode::Redraw {
            let rows = terminal_size().map_or(usize::MAX, |(_, Height(rows))| usize::from(rows));
            let top: Vec<&str> = report.lines().take(rows.saturating_sub(3)).collect();
            format!("{CLEAR_SCREEN}{}\n\nStill reading. Ctrl-C prints the whole report.", top.join("\n"))
        } else {
            report.to_owned()
        };
        writeln!(std::io::stdout(), "{text}")
    }

    /// What to print before the final report.
    pub(super) fn clearing(&self) -> &'static str {
        if self.mode == Mode::Redraw && self.shown_lines > 0 { CLEAR_SCREEN } else { "" }
    }
}
