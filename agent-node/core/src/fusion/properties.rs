//! What the rest of Posse must know about a fusion rule.

/// Facts about a fusion rule that do not change while it runs. Start from the default, and set what differs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RuleProperties {
    /// The threshold of the send trigger, if the settings give no `tau`. The default is 0.995.
    pub default_tau: f32,
    /// The `trust` of a scenario that gives none. The default is 1.
    pub default_trust: f32,
    /// The `defences` of a scenario that does not say. The default is true.
    pub default_defences: bool,
    /// The send trigger fires every `min_interval` ticks if the settings give no `period`, whatever the surprise.
    pub is_periodic: bool,
    /// Every guard with this rule must have the same sensors. A scenario in which they differ is refused.
    pub needs_identical_sensors: bool,
    /// The guard has no radio at all, and so no claims, check-ins or transfers of layers.
    pub is_radio_off: bool,
    /// The guard cheats: a headless run hands it every other guard's readings. Real processes cannot play such a rule.
    pub is_oracle: bool,
}

impl Default for RuleProperties {
    fn default() -> Self {
        Self {
            default_tau: 0.995,
            default_trust: 1.0,
            default_defences: true,
            is_periodic: false,
            needs_identical_sensors: false,
            is_radio_off: false,
            is_oracle: false,
        }
    }
}
