//! What the table of settings says of each, beyond its name, help, type and default.

use std::ops::RangeInclusive;

use super::RunSpec;

/// Where the window's settings panel shows a setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Section {
    /// Beside the algorithm.
    Top,
    /// With the time at each value drawn above it or, if its values are names, beside each.
    Slider,
    Policy,
    /// Folded away under "Segments", unless the run has some.
    Grouping,
    /// Folded away under "More settings".
    More,
    /// In a control that the panel draws for it alone, if any.
    Own,
}

/// The values that a sweep tries when it is given none.
#[derive(Clone, Debug)]
pub enum Tried {
    /// Some powers of two.
    Powers(RangeInclusive<u64>),
    /// They depend on the run; see `tune/suggest.rs`.
    Fitted,
}

/// The counts that are allowed on any machine, in the words of [`Error::Limit`](crate::Error::Limit).
#[derive(Clone, Debug)]
pub struct Limit {
    pub what: &'static str,
    pub allowed: RangeInclusive<u64>,
    pub why: &'static str,
}

#[derive(Clone, Debug)]
pub struct SettingRow {
    /// Its name in the window and in a sweep's table.
    pub title: &'static str,
    /// Its group in `--help`.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub heading: &'static str,
    #[cfg_attr(not(feature = "gui"), expect(dead_code))]
    pub section: Section,
    /// Whether each family of algorithms says if it uses the setting. If not, all of them do.
    pub asks_family: bool,
    /// What else must hold for it to have an effect.
    pub applies: fn(&RunSpec) -> bool,
    /// Whether it stays under "More settings" until a run changes it.
    pub is_rare: bool,
    pub limit: Option<Limit>,
    /// The only counts that it takes, if they are few.
    pub counts: &'static [u64],
    /// Absent if it cannot be swept.
    pub sweep: Option<Tried>,
}

impl SettingRow {
    pub(super) const fn new(title: &'static str, heading: &'static str, section: Section) -> Self {
        Self {
            title,
            heading,
            section,
            asks_family: false,
            applies: |_| true,
            is_rare: false,
            limit: None,
            counts: &[],
            sweep: None,
        }
    }

    pub(super) const fn by_family(self) -> Self {
        Self { asks_family: true, ..self }
    }

    pub(super) const fn rare(self) -> Self {
        Self { is_rare: true, ..self }
    }

    pub(super) const fn when(self, applies: fn(&RunSpec) -> bool) -> Self {
        Self { applies, ..self }
    }

    pub(super) const fn within(
        self,
        what: &'static str,
        allowed: RangeInclusive<u64>,
        why: &'static str,
    ) -> Self {
        Self { limit: Some(Limit { what, allowed, why }), ..self }
    }

    pub(super) const fn among(self, counts: &'static [u64]) -> Self {
        Self { counts, ..self }
    }

    pub(super) const fn swept(self, sweep: Tried) -> Self {
        Self { sweep: Some(sweep), ..self }
    }
}
