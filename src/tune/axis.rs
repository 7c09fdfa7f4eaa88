//! A setting and the values to try, as text and back.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::Setting;
use super::sweep::check_cell_count;
use crate::error::refuse;
use crate::plan::shape;
use crate::spec::{Backend, Join, Schedule};
use crate::text::{parse_count, parse_sides, quoted};
use crate::{Error, Result};

/// From here up, a power of two is easier to read as one.
const SMALLEST_POWER_SHOWN: u64 = 1 << 16;

/// One value of a setting.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Choice {
    Auto,
    Count(u64),
    Shape(Vec<u64>),
    Schedule(Schedule),
    Join(Join),
    Backend(Backend),
}

impl Choice {
    pub fn count(&self) -> Option<u64> {
        if let Self::Count(count) = self { Some(*count) } else { None }
    }

    pub(super) fn to_json(&self) -> Json {
        self.count().map_or_else(|| json!(self.to_string()), Json::from)
    }

    pub(super) fn parse(setting: Setting, text: &str) -> Result<Self> {
        Ok(match setting {
            Setting::Schedule => Self::Schedule(text.parse()?),
            Setting::Join => Self::Join(text.parse()?),
            Setting::Backend => Self::Backend(text.parse()?),
            _ if text.eq_ignore_ascii_case("auto") => setting.automatic(),
            Setting::Tile => Self::Shape(parse_sides(text).map_err(Error::Invalid)?),
            _ => Self::Count(parse_count(text).map_err(Error::Invalid)?),
        })
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => out.pad("auto"),
            Self::Count(count @ SMALLEST_POWER_SHOWN..) if count.is_power_of_two() => {
                out.pad(&format!("2^{}", count.ilog2()))
            }
            Self::Count(count) => out.pad(&count.to_string()),
            Self::Shape(sides) => out.pad(&shape(sides)),
            Self::Schedule(schedule) => schedule.fmt(out),
            Self::Join(join) => join.fmt(out),
            Self::Backend(backend) => backend.fmt(out),
        }
    }
}

/// A setting and its values. It displays as text that [`Axis::parse`] reads back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub setting: Setting,
    pub values: Vec<Choice>,
}

impl Axis {
    /// Keeps the order of `values`, and drops repeats.
    pub(super) fn new(setting: Setting, values: impl IntoIterator<Item = Choice>) -> Self {
        let mut distinct = Vec::new();
        for value in values {
            if !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        Self { setting, values: distinct }
    }

    /// Reads a list such as `1,16,auto`, `2^10, 2^12` or `8x8,4x64`.
    pub fn parse(setting: Setting, text: &str) -> Result<Self> {
        let words: Vec<_> = text.split(',').map(str::trim).filter(|word| !word.is_empty()).collect();
        check_cell_count(words.len() as u64)?;
        let is_digit_group = |word: &&str| word.len() == 3 && word.starts_with('0');
        let words = match (words.len(), parse_count(text), words.iter().any(is_digit_group)) {
            (0, ..) => refuse!("the list for {setting} is empty"),
            // Nobody lists 000 or 048, so "1,048,576" is one number.
            (_, Ok(_), true) => vec![text],
            (_, Err(_), true) => {
                refuse!("commas separate the values in {}, so write 1000 or 1_000", quoted(text))
            }
            (2.., Ok(whole), false) if setting == Setting::Length => refuse!(
                "{} could be one length or several; write {whole}, or put a space after each comma",
                quoted(text)
            ),
            _ => words,
        };
        let values = words.into_iter().map(|word| Choice::parse(setting, word));
        Ok(Self::new(setting, values.collect::<Result<Vec<_>>>()?))
    }

    /// Whether it has values, and each is of its setting's kind.
    pub(super) fn is_sound(&self) -> bool {
        Self::parse(self.setting, &self.to_string()).is_ok_and(|same| same == *self)
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.values.iter().map(Choice::to_string).collect::<Vec<_>>().join(", "))
    }
}
