//! Fits text into a diagram. Whatever is cut short is whole in a tooltip.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The characters across a note, and the lines down it.
pub(super) const NOTE_CHARACTERS: usize = 17;
const NOTE_LINES: usize = 4;

/// `text`, with an ellipsis in place of its middle if it is wider than `characters`. The end is kept because names such
/// as `north-wing-guard-2` differ there.
pub(super) fn shorten(text: &str, characters: usize) -> String {
    if text.width() <= characters {
        return text.to_owned();
    }
    let start: String = within(text.chars(), characters / 2).into_iter().collect();
    let end: String = within(text.chars().rev(), (characters - 1) / 2).into_iter().rev().collect();
    format!("{start}…{end}")
}

fn within(text: impl Iterator<Item = char>, characters: usize) -> Vec<char> {
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= characters
    };
    text.take_while(fits).collect()
}

/// The lines of a note.
pub(super) fn wrap(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        let is_full = lines.len() == NOTE_LINES;
        match lines.last_mut() {
            Some(line) if is_full || line.width() + 1 + word.width() <= NOTE_CHARACTERS => {
                line.extend([" ", word])
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| shorten(line, NOTE_CHARACTERS)).collect()
}
