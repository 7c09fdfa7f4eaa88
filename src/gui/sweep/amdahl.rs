//! Amdahl's law, as a speed-up plot states it.

use crate::text::significant;
use crate::tune::Amdahl;

/// A smaller serial share is lost in the fit.
const LEAST_SERIAL: f64 = 1e-4;

/// The most speed-up over a time of `base`, and that in words.
pub fn limit(law: Amdahl, base: f64) -> (Option<f64>, String) {
    let most = (law.serial_share() >= LEAST_SERIAL).then(|| base / law.time_on(f64::INFINITY));
    let words = match most {
        Some(most) => format!(
            "Amdahl's limit {}×: as if {}% were serial",
            significant(most, 3),
            significant(100.0 * law.serial_share(), 2)
        ),
        None => "Amdahl's limit: no serial part shows".to_owned(),
    };
    (most, words)
}
