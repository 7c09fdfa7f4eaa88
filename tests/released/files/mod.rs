//! Presets, lessons, recordings and sweeps that the release wrote.

mod presets;
mod recordings;
#[cfg(feature = "cli")]
mod reruns;
mod sweeps;

use crate::frozen::Hold;

const PRESETS: usize = 52;
const RECORDINGS: usize = 56;
const SWEEPS: usize = 24;

/// Figures that are worked out from stored times may round differently.
const RECOMPUTED: Hold = Hold::Near(1e-9);

/// A diagnosis keeps its figures and its loss, and may be worded anew.
fn diagnosis(path: &str) -> Option<Hold> {
    match path {
        "diagnosis" => Some(RECOMPUTED),
        "diagnosis.finding" | "diagnosis.advice" => Some(Hold::Type),
        "diagnosis.sweep" => Some(Hold::Name),
        _ => None,
    }
}
