//! Joining letters, which makes order and grouping plain to see.

use super::reducer::Leaf;
use super::{Form, Number, Op, Reducer, Value};

/// A length, and then the first letters, four to a word.
pub const TEXT_WORDS: usize = 8;
const KEPT_LETTERS: u32 = 4 * (TEXT_WORDS as u32 - 1);

type Text = [u32; TEXT_WORDS];

/// Items are letters' codes. A text keeps its whole length, and as many letters as fit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Concat;

/// The letter that an item stands for: its own code if that is printable, and otherwise a, b, c and
/// so on, so that generated numbers read as letters too.
fn letter_of(item: u32) -> u32 {
    if (33..127).contains(&item) { item } else { u32::from(b'a') + item % 26 }
}

/// The letters of a text's words, with an ellipsis for those that it did not keep.
pub fn spelled(words: &[Number]) -> String {
    let Some((length, letters)) = words.split_first() else { return String::new() };
    let bytes = letters.iter().flat_map(|word| (word.raw() as u32).to_le_bytes());
    let cut = (length.raw() > KEPT_LETTERS.into()).then_some('…');
    bytes.take_while(|byte| *byte != 0).map(char::from).chain(cut).collect()
}

impl Reducer for Concat {
    type Value = Text;

    fn init(&self) -> Text {
        Text::default()
    }

    fn join(&self, earlier: &mut Text, later: &Text) {
        let start = earlier[0];
        for (from, to) in (start..KEPT_LETTERS).enumerate() {
            let letter = later[1 + from / 4] >> (8 * (from % 4)) & 0xff;
            earlier[1 + to as usize / 4] |= letter << (8 * (to % 4));
        }
        earlier[0] = start.wrapping_add(later[0]);
    }

    fn describe(&self, text: &Text) -> Value {
        Value::new(Form::Text, text.map(Into::into))
    }
}

impl Leaf for Concat {
    type Element = u32;
    type Item = u32;
    type Stored = Text;
    const OP: Op = Op::Concat;

    fn lift(item: u32, _index: usize) -> Text {
        [1, letter_of(item), 0, 0, 0, 0, 0, 0]
    }

    fn store(text: Text) -> Text {
        text
    }

    fn load(stored: Text) -> Text {
        stored
    }
}
