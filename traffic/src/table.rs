//! Aligned columns of text.

use std::fmt;

use unicode_width::UnicodeWidthStr;

/// Rows of cells. The first row is the heading.
pub(crate) struct Table {
    rows: Vec<Vec<String>>,
    /// The columns of text, which are aligned on the left. The others hold numbers.
    text_columns: &'static [usize],
}

impl Table {
    pub(crate) fn new(heading: &[&str], text_columns: &'static [usize]) -> Self {
        Self { rows: vec![heading.iter().map(|&cell| cell.to_owned()).collect()], text_columns }
    }

    pub(crate) fn push(&mut self, cells: Vec<String>) {
        self.rows.push(cells);
    }
}

impl fmt::Display for Table {
    /// Writes a blank line and then the table, or nothing if the table has only its heading.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.len() == 1 {
            return Ok(());
        }
        let rows: Vec<Vec<String>> =
            self.rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
        let width_of = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..rows[0].len()).map(width_of).collect();
        writeln!(f)?;
        for row in &rows {
            let mut line = String::new();
            for (column, cell) in row.iter().enumerate() {
                let padding = " ".repeat(widths[column] - cell.width());
                let [first, second] =
                    if self.text_columns.contains(&column) { [cell, &padding] } else { [&padding, cell] };
                line.extend([first, second, "  "]);
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// Escapes the marks that would reorder the rest of a terminal's line.
pub(crate) fn printable(text: &str) -> String {
    let mut printable = String::new();
    for character in text.chars() {
        match character {
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => printable.extend(character.escape_unicode()),
            _ => printable.push(character),
        }
    }
    printable
}
