//! Joining letters, which makes order and grouping plain to see.

use super::random::mix;
use super::reference::{Check, Expected, Reference, Rounding};
use super::value::{KEPT_LETTERS, TEXT_WORDS};
use super::vector::{Lanes, Vector};
use super::{
    Definition, Element, ElementType, Field, Fields, Form, Glyph, ItemReducer, JoinKind, Loops, Number, Op,
    Operation, Reducer, Runs, Tuples, Types, Value,
};

pub const DEFINITION: Definition = Definition {
    name: "concat",
    help: "Joins letters into text, in a network or a tree; does not commute",
    commutes: false,
    rounds: false,
    join: JoinKind::Plain,
    types: Types::Letters,
    tuples: Tuples::OnlyOne { why: "joins single letters" },
    arity: 1,
    form: Form::Text,
    fields: Fields::Fixed(&[Field::Element; TEXT_WORDS]),
    runs: Runs::InNetworks,
    wgsl: include_str!("concat.wgsl"),
    random: |draw| Number::U64(mix(draw.seed ^ draw.position) % 26),
    random_type: ElementType::U32,
    unlike_identity: b'?' as f64,
    openmp: None,
    formulas: |_| Vec::new(),
    glyph: Glyph::Ring,
};

type Text = [u32; TEXT_WORDS];

/// Items are letters' codes. A text keeps its whole length, and as many letters as fit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Concat;

/// The letter that an item stands for: its own code if that is printable, and otherwise a, b, c and
/// so on, so that generated numbers read as letters too.
fn letter_of(item: u32) -> u32 {
    if (33..127).contains(&item) { item } else { u32::from(b'a') + item % 26 }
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

    fn commutes(&self) -> bool {
        DEFINITION.commutes
    }

    fn describe(&self, text: &Text) -> Value {
        Value::new(Form::Text, text.map(Into::into))
    }
}

impl ItemReducer for Concat {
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

    fn join_lanes<V: Vector>(_: Lanes<V>, _: Lanes<V>) -> Lanes<V> {
        unreachable!("a text does not fit in a lane")
    }
}

#[expect(clippy::extra_unused_type_parameters, reason = "letters are always `u32`")]
pub fn loops<T: Element, L: Loops>(_operation: &Operation, loops: L) -> L::Output {
    loops.join_items::<Concat>()
}

pub fn reference<C: Check>(_operation: &Operation, _rounding: Rounding, check: C) -> C::Output {
    check.against(&Spelling)
}

/// Text, as a list of its letters.
struct Spelling;

impl Reference for Spelling {
    type Exact = Vec<u8>;

    fn empty(&self) -> Vec<u8> {
        Vec::new()
    }

    fn single(&self, _index: u64, code: Number, _second: Option<Number>) -> Vec<u8> {
        vec![
            u8::try_from(code.raw())
                .ok()
                .filter(u8::is_ascii_graphic)
                .unwrap_or(b'a' + (code.raw() % 26) as u8),
        ]
    }

    fn append(&self, earlier: &mut Vec<u8>, later: &Vec<u8>) {
        earlier.extend(later);
    }

    fn expect(&self, text: &Vec<u8>, slot: usize) -> Expected {
        let word = |word: usize| {
            u32::from_le_bytes(std::array::from_fn(|byte| *text.get(4 * word + byte).unwrap_or(&0)))
        };
        Expected::Exactly(Number::U32(slot.checked_sub(1).map_or(text.len() as u32, word)))
    }
}
