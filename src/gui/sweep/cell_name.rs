//! A cell's settings in a few words.

use crate::text::duration;
use crate::tune::{Cell, Setting, Sweep};

/// `stealing, chunk 16`, leaving out the axis `without`.
pub fn name_of(sweep: &Sweep, cell: &Cell, without: Option<usize>) -> String {
    let options = sweep.axes.iter().zip(&cell.options).enumerate().filter(|(axis, _)| Some(*axis) != without);
    let words = options.map(|(_, (axis, choice))| match axis.setting {
        Setting::Schedule | Setting::Backend => choice.to_string(),
        setting => format!("{} {choice}", setting.title().to_lowercase()),
    });
    words.collect::<Vec<_>>().join(", ")
}

/// Its tooltip.
pub fn summary(sweep: &Sweep, cell: &Cell) -> String {
    let time = cell.time.map(|time| duration(time.median));
    format!(
        "{}: {}",
        name_of(sweep, cell, None),
        time.as_deref().or(cell.reason.as_deref()).unwrap_or("not timed yet")
    )
}
