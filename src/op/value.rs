//! A reducer's value with its type erased, as traces and reports hold it.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use smallvec::SmallVec;

use super::{ElementType, Number};

/// A [`Form::Text`] is a length, and then the first letters, four to a word.
pub const TEXT_WORDS: usize = 8;
pub const KEPT_LETTERS: u32 = 4 * (TEXT_WORDS as u32 - 1);

/// What the numbers of one channel mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Plain,
    /// A value and its index.
    Located,
    /// A minimum and a maximum.
    Extremes,
    /// A sum and a count.
    Average,
    /// A factor and an offset.
    Affine,
    /// Any number of numbers, in one channel.
    List,
    /// A length, and letters packed into words.
    Text,
}

/// A partial or final result: a few numbers, and what they mean.
///
/// The default holds no numbers and stands for a value that was not recorded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Value {
    pub(crate) form: Form,
    pub(crate) numbers: SmallVec<[Number; 2]>,
}

impl Value {
    /// The fields of a struct or the entries of an array, in order.
    pub fn list<N: Into<Number>>(numbers: impl IntoIterator<Item = N>) -> Self {
        Self::new(Form::List, numbers.into_iter().map(Into::into))
    }

    /// All the numbers, channel after channel. A location is its value and then its index.
    pub fn numbers(&self) -> &[Number] {
        &self.numbers
    }

    #[inline]
    pub(crate) fn new(form: Form, numbers: impl IntoIterator<Item = Number>) -> Self {
        Self { form, numbers: numbers.into_iter().collect() }
    }

    /// Packs it as [`Layout::read`] takes it.
    pub(crate) fn write(&self, bytes: &mut [u8]) {
        self.numbers.iter().fold(bytes, |rest, number| number.write(rest));
    }

    pub(crate) fn is_hidden(&self) -> bool {
        self.numbers.is_empty()
    }

    pub(crate) fn layout(&self) -> Layout {
        Layout { form: self.form, types: self.numbers.iter().map(|n| n.element()).collect() }
    }

    /// What is left to report once `final` has run: a mean drops its count.
    pub(crate) fn finished(self) -> Self {
        match self.form {
            Form::Average => Self::new(Form::Plain, self.numbers.into_iter().step_by(2)),
            Form::Plain | Form::Located | Form::Extremes | Form::Affine | Form::List | Form::Text => self,
        }
    }

    fn channels(&self) -> impl Iterator<Item = &[Number]> {
        self.numbers.chunks(match self.form {
            Form::Plain => 1,
            Form::List | Form::Text => self.numbers.len().max(1),
            Form::Located | Form::Extremes | Form::Average | Form::Affine => 2,
        })
    }

    /// The item whose value this is, as it would be typed.
    #[cfg(feature = "gui")]
    pub(crate) fn as_item(&self) -> String {
        let typed = |numbers: &[Number]| match self.form {
            Form::Text => spelled(numbers),
            Form::Affine => format!("({})", Vec::from_iter(numbers.iter().map(Number::to_string)).join(", ")),
            Form::Plain | Form::Located | Form::Extremes | Form::Average | Form::List => {
                numbers[0].to_string()
            }
        };
        self.channels().map(typed).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn to_json(&self) -> Json {
        let one = |numbers: &[Number]| match (self.form, numbers) {
            (Form::Plain, [value]) => value.to_json(),
            (Form::Text, _) => spelled(numbers).into(),
            (Form::Located, [value, index]) => {
                json!({"value": value.to_json(), "index": location(*index)})
            }
            (Form::Extremes, [min, max]) => json!({"min": min.to_json(), "max": max.to_json()}),
            (Form::Plain | Form::Located | Form::Extremes | Form::Average | Form::Affine | Form::List, _) => {
                numbers.iter().map(|number| number.to_json()).collect()
            }
        };
        let mut channels: Vec<Json> = self.channels().map(one).collect();
        if channels.len() > 1 { channels.into() } else { channels.pop().into() }
    }

    /// Grouped, with floats rounded to `digits` significant digits.
    pub(crate) fn rounded(&self, digits: usize) -> String {
        self.written(|number| number.rounded(digits))
    }

    fn written(&self, write: impl Fn(Number) -> String) -> String {
        // In a list, commas separate the numbers and not their digits.
        let all = |numbers: &[Number]| numbers.iter().map(|n| write(*n).replace(',', "")).collect::<Vec<_>>();
        let one = |numbers: &[Number]| match (self.form, numbers) {
            (Form::Plain, [value]) => write(*value),
            (Form::Located, [_, index]) if location(*index).is_none() => "none".to_owned(),
            (Form::Located, [value, index]) => format!("{} at {}", write(*value), write(*index)),
            (Form::Extremes, [min, max]) => format!("{} to {}", write(*min), write(*max)),
            (Form::Average, [sum, count]) => format!("{} / {}", write(*sum), write(*count)),
            (Form::Text, _) => {
                Some(spelled(numbers)).filter(|text| !text.is_empty()).unwrap_or("∅".to_owned())
            }
            (Form::Affine, _) => format!("({})", all(numbers).join(", ")),
            (Form::Plain | Form::Located | Form::Extremes | Form::Average | Form::List, _) => {
                format!("[{}]", all(numbers).join(", "))
            }
        };
        // The result of a reduction in segments can have thousands.
        const MOST_CHANNELS: usize = 12;
        let more = self.channels().nth(MOST_CHANNELS).map(|_| "…".to_owned());
        match self.channels().take(MOST_CHANNELS).map(one).chain(more).collect::<Vec<_>>().as_slice() {
            [] => "–".to_owned(),
            [only] => only.clone(),
            channels => format!("[{}]", channels.join("; ")),
        }
    }
}

/// The letters of a text's words, with an ellipsis for those that it did not keep.
fn spelled(words: &[Number]) -> String {
    let Some((length, letters)) = words.split_first() else { return String::new() };
    let bytes = letters.iter().flat_map(|word| (word.raw() as u32).to_le_bytes());
    let cut = (length.raw() > KEPT_LETTERS.into()).then_some('…');
    bytes.take_while(|byte| *byte != 0).map(char::from).chain(cut).collect()
}

/// An index of all ones means that no item has been seen.
fn location(index: Number) -> Option<u64> {
    (index != Number::from_raw(index.element(), u64::MAX)).then(|| index.raw())
}

impl<N: Into<Number>> From<N> for Value {
    #[inline]
    fn from(number: N) -> Self {
        Self { form: Form::Plain, numbers: SmallVec::from_buf_and_len([number.into(); 2], 1) }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.written(|number| number.to_string()))
    }
}

/// How to read a [`Value`] from packed bytes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub form: Form,
    pub types: Vec<ElementType>,
}

impl Layout {
    /// One number.
    pub fn plain(element: ElementType) -> Self {
        Self { form: Form::Plain, types: vec![element] }
    }

    pub fn bytes(&self) -> usize {
        self.types.iter().map(|element| element.bytes()).sum()
    }

    #[inline]
    pub fn read(&self, mut bytes: &[u8]) -> Value {
        // Every recorded chunk comes through here, and collecting would take most of its time.
        if let [only] = self.types[..] {
            let numbers = SmallVec::from_buf_and_len([Number::read(only, bytes); 2], 1);
            return Value { form: self.form, numbers };
        }
        let next = |element: &ElementType| {
            let number = Number::read(*element, bytes);
            bytes = &bytes[element.bytes()..];
            number
        };
        Value::new(self.form, self.types.iter().map(next))
    }
}
