//! One SVG figure, which the report both embeds and saves as a file.

/// The limit on survival panels for each event, on maps with heatmaps, and on rows of heatmaps for each map.
pub(super) const MAX_PANELS: usize = 24;

pub(super) struct Figure {
    /// The file's path, relative to the sweep's folder.
    pub(super) file: String,
    pub(super) svg: String,
}

impl Figure {
    /// Creates a figure whose file is named after `name`, shortened and with unsafe characters replaced.
    pub(super) fn new(name: &str, svg: String) -> Self {
        let is_safe = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
        let name: String =
            name.chars().map(|letter| if is_safe(letter) { letter } else { '_' }).take(100).collect();
        Self { file: format!("plots/{name}.svg"), svg }
    }
}
