//! The colours of a diagram. Shape and label carry the same meaning, so that nothing depends on telling colours apart.

/// A set of colours.
#[derive(Debug)]
pub struct Theme {
    pub(super) background: &'static str,
    pub(super) text: &'static str,
    pub(super) dim: &'static str,
    pub(super) line: &'static str,
    pub(super) panel: &'static str,
    pub(super) belief: &'static str,
    pub(super) layer: &'static str,
    pub(super) alarm: &'static str,
    pub(super) alarm_panel: &'static str,
    pub(super) death: &'static str,
    pub(super) start: &'static str,
}

impl Theme {
    /// For a page or a paper.
    pub const LIGHT: Self = Self {
        background: "#ffffff",
        text: "#1c2230",
        dim: "#5f6878",
        line: "#b9c0cc",
        panel: "#eef1f6",
        belief: "#1f74b5",
        layer: "#8a35ad",
        alarm: "#b35c00",
        alarm_panel: "#fff1d6",
        death: "#c9262c",
        start: "#187a47",
    };

    /// For the viewer.
    pub const DARK: Self = Self {
        background: "#0b0e14",
        text: "#e3e7ef",
        dim: "#98a2b6",
        line: "#3d475c",
        panel: "#1c2332",
        belief: "#56b4e9",
        layer: "#d69bf0",
        alarm: "#f0a840",
        alarm_panel: "#3a2c12",
        death: "#f26d6d",
        start: "#3fca8b",
    };
}
