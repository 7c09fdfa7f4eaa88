//! What a lab's step asks a student to reach.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::{Changes, Figure, Quote};
use crate::text::quoted;

const MOST_TRIALS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Goal {
    pub task: String,
    /// Conditions on the run, such as `time < 300 us`.
    pub wants: Vec<String>,
    /// More runs of the student's settings, so that an answer that suits only one input fails.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trials: Vec<Trial>,
    /// Shown once it has been met.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub then: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trial {
    /// Says what is special about it, as in "all negative".
    pub name: String,
    pub change: Changes,
    pub wants: Vec<String>,
}

impl Goal {
    pub fn conditions(&self) -> impl Iterator<Item = Result<Condition<'_>, String>> {
        self.wants
            .iter()
            .chain(self.trials.iter().flat_map(|trial| &trial.wants))
            .map(|text| Condition::parse(text))
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if self.trials.len() > MOST_TRIALS {
            return Err(format!("its goal has {} trials, and the limit is {MOST_TRIALS}", self.trials.len()));
        }
        match self.conditions().collect::<Result<Vec<_>, _>>()?.is_empty() {
            true => {
                Err("its goal wants nothing; add a condition such as wants: [\"time < 300 us\"]".to_owned())
            }
            false => Ok(()),
        }
    }
}

pub struct Condition<'a> {
    pub quote: Quote,
    /// The ways in which the figure may compare with the value.
    pub allows: &'static [Ordering],
    pub value: &'a str,
}

impl<'a> Condition<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        use Ordering::{Equal, Greater, Less};
        const SIGNS: [(&str, &[Ordering]); 9] = [
            ("<=", &[Less, Equal]),
            ("≤", &[Less, Equal]),
            (">=", &[Greater, Equal]),
            ("≥", &[Greater, Equal]),
            ("!=", &[Less, Greater]),
            ("==", &[Equal]),
            ("<", &[Less]),
            (">", &[Greater]),
            ("=", &[Equal]),
        ];
        let split = |(sign, allows)| {
            text.split_once(sign).map(|(name, value): (_, &str)| (name, allows, value.trim()))
        };
        let Some((name, allows, value)) =
            SIGNS.into_iter().filter_map(split).min_by_key(|(name, ..)| name.len())
        else {
            return Err(format!("{} compares nothing; write it as \"time < 300 us\" is", quoted(text)));
        };
        let (own, unit) =
            (Self { quote: name.parse()?, allows, value }, Quantity::parse(value).map(|it| it.unit));
        let needed = match own.quote.figure {
            Figure::Time | Figure::Cell if unit != Some(Unit::Time) => "a time with its unit, such as 300 us",
            Figure::Balance if unit != Some(Unit::Percent) => "a percentage, such as 90%",
            _ if value.is_empty() || (own.orders() && unit.is_none()) => "a number",
            _ => return Ok(own),
        };
        Err(format!("{} must end in {needed}", quoted(text)))
    }

    /// Whether it tells less from greater.
    pub fn orders(&self) -> bool {
        self.allows.contains(&Ordering::Less) != self.allows.contains(&Ordering::Greater)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    None,
    Time,
    Percent,
}

/// A number as people type it, with any unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    pub number: f64,
    pub unit: Unit,
    /// The nanoseconds in a unit of time, or else 1.
    pub scale: f64,
}

impl Quantity {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let text = text.trim_start_matches("about").trim().replace('−', "-");
        let digits = text.trim_end_matches(|character: char| !character.is_ascii_digit());
        let (unit, scale) = match text[digits.len()..].trim().trim_end_matches('.') {
            "" | "x" | "×" => (Unit::None, 1.0),
            "%" | "percent" => (Unit::Percent, 1.0),
            "ns" | "nsec" | "nanoseconds" => (Unit::Time, 1.0),
            // The micro sign, and the Greek letter that looks the same.
            "us" | "\u{b5}s" | "\u{3bc}s" | "usec" | "microseconds" => (Unit::Time, 1e3),
            "ms" | "msec" | "milliseconds" => (Unit::Time, 1e6),
            "s" | "sec" | "seconds" => (Unit::Time, 1e9),
            "min" => (Unit::Time, 60e9),
            "h" => (Unit::Time, 3600e9),
            "days" => (Unit::Time, 86_400e9),
            _ => return None,
        };
        // "1,5" is a list or a decimal, never fifteen.
        let whole = digits.split('.').next()?;
        let is_grouped = whole.split([',', '_']).skip(1).all(|group| group.len() == 3);
        let number = digits.replace([',', '_'], "").parse().ok().filter(|_| is_grouped)?;
        Some(Self { number, unit, scale })
    }

    /// One with no unit is taken to be in the other's.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        let (a, b) = match (self.unit, other.unit) {
            (own, others) if own == others => (self.number * self.scale, other.number * other.scale),
            (Unit::None, _) | (_, Unit::None) => (self.number, other.number),
            _ => return None,
        };
        // Changing the unit can round.
        let is_same = self.scale != other.scale && (a - b).abs() <= 1e-12 * a.abs();
        if is_same { Some(Ordering::Equal) } else { a.partial_cmp(&b) }
    }
}
