//! Text formatting shared by the terminal output and the report.

/// Replaces each control character with U+FFFD. A terminal could execute one, and XML forbids most of them.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Formats a number of runs, as in `1 run` and `20 runs`.
pub(crate) fn format_runs(count: usize) -> String {
    format!("{count} run{}", if count == 1 { "" } else { "s" })
}
