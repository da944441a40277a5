//! Draws a diagram as SVG. All text goes through `maud`, which escapes it, and all styling is by attributes, which the
//! viewer's content security policy allows.

use std::collections::BTreeMap;

use maud::{Markup, html};
use posse_common::traffic::MessageKind;
use unicode_width::UnicodeWidthStr;

use super::arrows::{Arrow, Fate, Head, Style};
use super::rows::{Content, Note, Row, Tone};
use super::text::{NOTE_CHARACTERS, shorten, wrap};
use super::{Diagram, Theme};
use crate::words::counted;

const START: &str = r#"<svg class="posse-traffic""#;

/// Lengths are in pixels.
const MARGIN: i64 = 56;
const COLUMN: i64 = 112;
const MIN_WIDTH: i64 = 890;
const TITLE_HEIGHT: i64 = 38;
const NAMES_HEIGHT: i64 = 40;
const LEGEND_HEIGHT: i64 = 44;
const LINE_HEIGHT: i64 = 13;
/// A generous mean width of a character at the usual size, since the reader's font is not known.
const CHARACTER: i64 = 7;

/// Whether `head` is how a file from [`Diagram::to_svg`] begins.
pub fn is_start_of_diagram(head: &[u8]) -> bool {
    head.starts_with(START.as_bytes())
}

impl Diagram {
    /// The diagram as an SVG document.
    pub fn to_svg(&self, theme: &Theme) -> String {
        let guards = self.lifelines();
        let title = self.title();
        let title_width = title.width() as i64 * (CHARACTER + 2) + 2 * 16;
        let width = (MARGIN + COLUMN * guards.len() as i64 + 16).max(MIN_WIDTH).max(title_width);
        let spacing = (width - MARGIN - 16) / (guards.len() as i64).max(1);
        let columns =
            guards.into_iter().zip((0..).map(|index| MARGIN + spacing * index + spacing / 2)).collect();
        let canvas = Canvas { theme, columns, width };

        let mut bottom = TITLE_HEIGHT + NAMES_HEIGHT;
        let mut placed = Vec::new();
        for row in &self.rows {
            placed.push((row, bottom));
            bottom += height_of(row);
        }
        bottom += if self.rows.is_empty() { 60 } else { 10 };
        let height = bottom + LEGEND_HEIGHT;
        let document = html! {
            svg class="posse-traffic" xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
                viewBox={ "0 0 " (width) " " (height) } font-family="Helvetica, Arial, sans-serif" font-size="12"
                fill=(theme.text) aria-label=(title) {
                rect width=(width) height=(height) fill=(theme.background) {}
                text x="16" y="25" font-size="16" font-weight="bold" { (title) }
                (canvas.lifelines(&self.squad, &placed, bottom))
                @for (index, &(row, top)) in placed.iter().enumerate() {
                    (canvas.row(row, top, index == 0 || placed[index - 1].0.tick != row.tick))
                }
                @if self.rows.is_empty() {
                    (canvas.label(width / 2, bottom - 26, "middle", theme.dim, "Nothing was sent in these ticks"))
                }
                (canvas.names())
                (canvas.legend(bottom + LEGEND_HEIGHT / 2))
            }
        };
        document.into_string() + "\n"
    }
}

fn height_of(row: &Row) -> i64 {
    match &row.content {
        Content::Arrow(Arrow { style: Style::Takeover | Style::Transfer, .. }) => 34,
        Content::Arrow(_) | Content::Banner(_) => 26 + room_for_delays(row),
        Content::Remark(_) => 20,
        Content::Notes(notes) => {
            let lines = notes.iter().map(|note| wrap(&note.text).len()).max().unwrap_or(1);
            LINE_HEIGHT * lines as i64 + 14
        }
    }
}

/// The room under an arrow for the delays that are written there.
fn room_for_delays(row: &Row) -> i64 {
    let Content::Arrow(arrow) = &row.content else { return 0 };
    if arrow.heads.iter().any(|head| shown_delay(head, row.tick).is_some()) { 9 } else { 0 }
}

/// One tick is the usual delay, so only a longer one is written.
fn shown_delay(head: &Head, sent: u64) -> Option<u64> {
    Some(head.tick.saturating_sub(sent)).filter(|&delay| head.fate == Fate::Arrived && delay > 1)
}

struct Canvas<'a> {
    theme: &'a Theme,
    /// The x of each guard's lifeline.
    columns: BTreeMap<&'a str, i64>,
    width: i64,
}

impl Canvas<'_> {
    fn names(&self) -> Markup {
        let theme = self.theme;
        html! {
            g class="names" {
                rect y=(TITLE_HEIGHT) width=(self.width) height=(NAMES_HEIGHT - 6) fill=(theme.background) {}
                text x=(MARGIN - 14) y=(TITLE_HEIGHT + 21) text-anchor="end" fill=(theme.dim) { "tick" }
                @for (guard, x) in &self.columns {
                    g {
                        title { (guard) }
                        rect x=(x - COLUMN / 2 + 3) y=(TITLE_HEIGHT + 4) width=(COLUMN - 6) height="26" rx="5"
                            fill=(theme.panel) stroke=(theme.line) {}
                        text x=(x) y=(TITLE_HEIGHT + 21) text-anchor="middle" font-weight="bold" {
                            (shorten(guard, NOTE_CHARACTERS - 2))
                        }
                    }
                }
            }
        }
    }

    /// A solid line while a guard's process runs, and a dotted red one in a tinted band while it is down.
    fn lifelines(&self, squad: &BTreeMap<String, bool>, placed: &[(&Row, i64)], bottom: i64) -> Markup {
        let top = TITLE_HEIGHT + NAMES_HEIGHT - 10;
        let is_down = |guard: &str| squad.get(guard).copied().unwrap_or(false);
        let mut states: BTreeMap<&str, (i64, bool)> =
            self.columns.keys().map(|&guard| (guard, (top, is_down(guard)))).collect();
        let mut spans = Vec::new();
        for &(row, row_top) in placed {
            let middle = row_top + height_of(row) / 2;
            for (guard, is_down) in row.life_changes() {
                spans.extend(states.insert(guard, (middle, is_down)).map(|state| (guard, state, middle)));
            }
        }
        spans.extend(states.into_iter().map(|(guard, state)| (guard, state, bottom)));
        html! {
            @for (guard, (from, is_down), to) in spans {
                (self.lifeline(self.columns[guard], from, to, is_down))
            }
        }
    }

    fn lifeline(&self, x: i64, from: i64, to: i64, is_down: bool) -> Markup {
        let theme = self.theme;
        html! {
            @if is_down {
                rect x=(x - 9) y=(from) width="18" height=(to - from) fill=(theme.death) opacity="0.13" {}
                line x1=(x) x2=(x) y1=(from) y2=(to) stroke=(theme.death) stroke-dasharray="2 5" {}
            } @else {
                line x1=(x) x2=(x) y1=(from) y2=(to) stroke=(theme.line) stroke-width="2" {}
            }
        }
    }

    fn row(&self, row: &Row, top: i64, shows_tick: bool) -> Markup {
        let theme = self.theme;
        let height = height_of(row);
        let y = if let Content::Arrow(_) = row.content {
            top + height - 8 - room_for_delays(row)
        } else {
            top + height / 2
        };
        let centre = (MARGIN + self.width) / 2;
        html! {
            @if shows_tick {
                text x=(MARGIN - 14) y=(y + 4) text-anchor="end" fill=(theme.dim) { (row.tick) }
            }
            @match &row.content {
                Content::Arrow(arrow) => (self.arrow(arrow, row.tick, y)),
                Content::Notes(notes) => @for note in notes { (self.note(note, y)) },
                Content::Banner(text) => {
                    rect x=(MARGIN) y=(y - 10) width=(self.width - MARGIN - 16) height="20" rx="4" fill=(theme.panel) {}
                    text x=(centre) y=(y + 4) text-anchor="middle" { (text) }
                },
                Content::Remark(text) => g font-style="italic" { (self.label(centre, y + 4, "middle", theme.dim, text)) },
            }
        }
    }

    fn note(&self, Note { guard, text, tone, .. }: &Note, y: i64) -> Markup {
        let theme = self.theme;
        let (fill, edge, ink) = match tone {
            Tone::Plain => (theme.panel, theme.line, theme.text),
            Tone::Warning => (theme.alarm_panel, theme.alarm, theme.text),
            Tone::Death => (theme.death, theme.death, theme.background),
            Tone::Start => (theme.start, theme.start, theme.background),
        };
        let weight = matches!(tone, Tone::Death | Tone::Start).then_some("bold");
        let x = self.columns[guard.as_str()];
        let lines = wrap(text);
        let height = LINE_HEIGHT * lines.len() as i64 + 8;
        html! {
            g class="note" font-size="11" font-weight=[weight] text-anchor="middle" {
                title { (guard) " " (text) }
                rect x=(x - COLUMN / 2 + 3) y=(y - height / 2) width=(COLUMN - 6) height=(height) rx="4" fill=(fill) stroke=(edge) {}
                @for (index, line) in (1..).zip(&lines) {
                    text x=(x) y=(y - height / 2 + index * LINE_HEIGHT + 1) fill=(ink) { (line) }
                }
            }
        }
    }

    /// One line through all the receivers. Each stretch of it, with the head that ends it, belongs to one receiver.
    fn arrow(&self, arrow: &Arrow, tick: u64, y: i64) -> Markup {
        let from = self.columns[arrow.from.as_str()];
        let ends: Vec<i64> = arrow.heads.iter().map(|head| self.columns[head.to.as_str()]).collect();
        let stretch_start = |end: i64| {
            let between = ends.iter().filter(|&&other| (other - from).signum() == (end - from).signum());
            let nearer = between.filter(|&&other| (other - from).abs() < (end - from).abs());
            nearer.min_by_key(|&&other| (end - other).abs()).copied().unwrap_or(from)
        };
        let label = shorten(&arrow.label, 56);
        let is_bold = !matches!(arrow.style, Style::Message(_));
        let label_width = label.width() as i64 * (CHARACTER + i64::from(is_bold));
        let heads_left = !ends.is_empty() && ends.iter().all(|&end| end < from);
        let fits_left = from - label_width > MARGIN;
        let is_label_left = fits_left && (heads_left || from + label_width > self.width);
        let (label_x, anchor) = if is_label_left { (from - 10, "end") } else { (from + 10, "start") };
        let colour = self.colour(arrow.style);
        html! {
            g class="arrow" data-id=(arrow.id) data-from=(arrow.from) data-sent=(tick) data-label=(arrow.label) {
                @for (head, &end) in arrow.heads.iter().zip(&ends) {
                    (self.stretch(arrow, head, tick, (stretch_start(end), end), y))
                }
                // A default log does not name the receivers of a message that told nobody anything new.
                @if ends.is_empty() {
                    (self.shaft(arrow.style, &Fate::Unknown, from, from + COLUMN / 3, y))
                }
                @if arrow.style != Style::Takeover {
                    circle cx=(from) cy=(y) r="3.5" fill=(colour) {}
                }
                g font-weight=[is_bold.then_some("bold")] font-size=[is_bold.then_some(13)] pointer-events="none" {
                    (self.label(label_x, y - 6, anchor, colour, &label))
                }
            }
        }
    }

    fn stretch(&self, arrow: &Arrow, head: &Head, sent: u64, (start, end): (i64, i64), y: i64) -> Markup {
        let (fate, outcome) = match &head.fate {
            Fate::Arrived if !matches!(arrow.style, Style::Message(_)) => ("arrived", String::new()),
            Fate::Arrived => {
                ("arrived", format!(": arrived after {}", counted(head.tick.saturating_sub(sent), "tick")))
            }
            Fate::Undelivered(reason) => ("undelivered", format!(": {reason}")),
            Fate::Unknown => ("unknown", ": not known to have arrived".to_owned()),
        };
        let problem = if let Fate::Undelivered(reason) = &head.fate { Some(reason) } else { None };
        html! {
            g class="head" data-to=(head.to) data-tick=(head.tick) data-fate=(fate) data-problem=[problem] {
                title { (arrow.label) ", from " (arrow.from) " to " (head.to) (outcome) @if !arrow.id.is_empty() { " (" (arrow.id) ")" } }
                rect x=(start.min(end) + 4 * (end - start).signum()) y=(y - 17) width=((end - start).abs()) height="24" fill-opacity="0" {}
                (self.shaft(arrow.style, &head.fate, start, end, y))
                @if let Some(delay) = shown_delay(head, sent) {
                    text x=(end + 3) y=(y + 12) font-size="9" fill=(self.theme.dim) { (delay) " ticks" }
                }
            }
        }
    }

    /// A line that ends in a solid head if the message arrived, a hollow one if that is unknown, and otherwise a cross.
    fn shaft(&self, style: Style, fate: &Fate, start: i64, end: i64, y: i64) -> Markup {
        let colour = self.colour(style);
        let (thickness, size) = if let Style::Message(_) = style { (1.3, 4) } else { (3.0, 6) };
        let back = -2 * size * (end - start).signum();
        let fill = if *fate == Fate::Arrived { colour } else { self.theme.background };
        html! {
            line x1=(start) x2=(end + back / 2) y1=(y) y2=(y) stroke=(colour) stroke-width=(thickness)
                stroke-dasharray=[(style == Style::Takeover).then_some("9 5")] {}
            @if let Fate::Undelivered(_) = fate {
                path d={ "M" (end - 5) " " (y - 5) "l10 10m0 -10l-10 10" } stroke=(self.theme.death) stroke-width="2" {}
            } @else {
                path d={ "M" (end) " " (y) "l" (back) " " (-size) "v" (2 * size) "z" } fill=(fill) stroke=(colour) {}
            }
        }
    }

    /// Text with an outline in the background's colour, so that it can be read across a lifeline.
    fn label(&self, x: i64, y: i64, anchor: &str, colour: &str, text: &str) -> Markup {
        html! {
            text x=(x) y=(y) text-anchor=(anchor) fill=(colour) stroke=(self.theme.background) stroke-width="4"
                stroke-linejoin="round" paint-order="stroke" { (text) }
        }
    }

    fn legend(&self, y: i64) -> Markup {
        let message = Style::Message(MessageKind::Belief);
        let keys = [
            (16, message, Fate::Arrived, "received"),
            (122, message, Fate::Undelivered(String::new()), "not delivered"),
            (254, message, Fate::Unknown, "receipt not logged"),
            (414, Style::Transfer, Fate::Arrived, "handed over"),
            (542, Style::Takeover, Fate::Arrived, "taken over, with no message"),
        ];
        html! {
            g fill=(self.theme.dim) {
                @for (x, style, fate, text) in keys {
                    (self.shaft(style, &fate, x, x + 34, y))
                    text x=(x + 43) y=(y + 4) { (text) }
                }
                (self.lifeline(766, y - 10, y + 10, true))
                text x="782" y=(y + 4) { "process is dead" }
            }
        }
    }

    fn colour(&self, style: Style) -> &'static str {
        match style {
            Style::Message(MessageKind::Belief) => self.theme.belief,
            Style::Message(MessageKind::Alarm) => self.theme.alarm,
            Style::Message(MessageKind::Layer) | Style::Transfer | Style::Takeover => self.theme.layer,
            Style::Message(_) => self.theme.dim,
        }
    }
}
