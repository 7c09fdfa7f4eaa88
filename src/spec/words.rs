//! Settings in words, for people to read.

use super::{Choice, RunSpec, Setting};
use crate::data::{Generator, Prices, Source, title_of};
use crate::text::{counted, duration, grouped, quoted, shape};

impl Choice {
    pub fn in_words(&self) -> String {
        match self {
            Self::Auto => "automatic".to_owned(),
            Self::Count(count) => grouped(*count),
            Self::Shape(sides) => shape(sides).replace('x', "×"),
            Self::Switch(is_on) => if *is_on { "on" } else { "off" }.to_owned(),
            Self::Path(path) => title_of(path),
            Self::Integer(_) | Self::Bounds(_) | Self::Name(_) | Self::Text(_) => self.to_string(),
        }
    }
}

impl Setting {
    /// Its title as one thing, within a sentence.
    pub fn noun(self) -> String {
        if self == Self::Threads { "thread count".to_owned() } else { self.title().to_lowercase() }
    }

    pub fn in_words(self, spec: &RunSpec) -> String {
        match (self, self.get(spec)) {
            (Self::Data, _) => data_in_words(&spec.data),
            (Self::Op, _) => spec.op_name().to_owned(),
            (Self::Kernel, Choice::Text(text)) => {
                let lines = counted(text.lines().count() as u64, "line");
                // Its checksum tells two texts apart.
                format!("{lines} ({:04x})", crc32fast::hash(text.as_bytes()) >> 16)
            }
            (Self::Prices, _) => spec.prices.map_or("the usual".to_owned(), prices_in_words),
            (Self::Backend, backend) => backend.to_string().to_uppercase(),
            (Self::Fault | Self::Kernel | Self::Costs | Self::CostUnit | Self::Scratch, Choice::Auto) => {
                "none".to_owned()
            }
            (_, value) => value.in_words(),
        }
    }
}

fn data_in_words(data: &Source) -> String {
    match data {
        Source::Values(text) => format!("the values {}", quoted(text)),
        Source::Matrix { path } => format!("the rows of {}", title_of(path)),
        Source::File { path, column, decimal } => {
            let column = column.as_ref().map(|column| format!("column {} of ", quoted(column)));
            let mark = decimal.map(|mark| format!(", with a decimal {mark}"));
            format!("{}{}{}", column.unwrap_or_default(), title_of(path), mark.unwrap_or_default())
        }
        Source::Generate { kind, length, seed } => {
            let length = length.map(|length| counted(length, "item"));
            let seed = (*kind == Generator::Random || *seed != 1).then(|| format!("seed {seed}"));
            Vec::from_iter([Some(kind.to_string()), length, seed].into_iter().flatten()).join(", ")
        }
    }
}

fn prices_in_words(prices: Prices) -> String {
    let Prices {
        item_ns, round_ns, claim_ns, barrier_ns, launch_ns, shared_item_ns, shared_claim_ns, ..
    } = prices;
    let is_usual = prices.shared_write_ns == Prices::default().shared_write_ns;
    let all = [
        (item_ns, "an item"),
        (round_ns, "a round"),
        (claim_ns, "a claim"),
        (barrier_ns, "a barrier"),
        (launch_ns, "a launch"),
        (shared_item_ns, "an item in shared memory"),
        (shared_claim_ns, "a claim on a shared queue"),
        (if is_usual { 0.0 } else { prices.shared_write_ns }, "a write to a shared cache line"),
    ];
    let charged = all.into_iter().filter(|(price, _)| *price > 0.0);
    Vec::from_iter(charged.map(|(price, what)| format!("{} for {what}", duration(price)))).join(", ")
}
