//! A cell's settings in a few words.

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
