//! A setting and the values to try, as text and back.

use std::fmt;

use super::sweep::check_cell_count;
use crate::Result;
use crate::error::refuse;
use crate::spec::{Choice, Setting};
use crate::text::{parse_count, quoted};

/// A setting and its values. It displays as text that [`Axis::parse`] reads back.
#[derive(Clone, Debug, PartialEq)]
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
        let values = words.into_iter().map(|word| setting.parse(word));
        Ok(Self::new(setting, values.collect::<Result<Vec<_>>>()?))
    }

    /// Whether it has values, and each is of its setting's kind.
    pub(super) fn is_sound(&self) -> bool {
        self.setting.row().sweep.is_some()
            && Self::parse(self.setting, &self.to_string()).is_ok_and(|same| same == *self)
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.values.iter().map(Choice::to_string).collect::<Vec<_>>().join(", "))
    }
}
