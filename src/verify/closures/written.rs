//! A value's numbers, read from its `Debug` text.

use std::fmt::Debug;

pub struct Written {
    /// All but the numbers.
    pub rest: String,
    pub numbers: Vec<Field>,
}

pub struct Field {
    /// `count`, `bins[3]`, or nothing if the value is one number.
    pub name: String,
    pub text: String,
    /// Absent for an integer.
    pub float: Option<f64>,
}

impl Field {
    /// Whether an `f32` would print so.
    pub fn may_be_single(&self) -> bool {
        self.text.parse::<f32>().is_ok_and(|single| format!("{single:?}") == self.text)
    }
}

impl Written {
    pub fn of(value: &impl Debug) -> Self {
        let (text, mut written) = (format!("{value:?}"), Self { rest: String::new(), numbers: Vec::new() });
        let (mut left, mut name, mut count) = (text.as_str(), "", 0);
        while let Some(first) = left.chars().next() {
            let is_in_word = |own: char| own.is_alphanumeric() || "_.-".contains(own);
            let length = match first {
                '"' | '\'' => quoted_length(left, first),
                _ => left.find(|own| !is_in_word(own)).unwrap_or(left.len()).max(first.len_utf8()),
            };
            let (word, after) = left.split_at(length);
            match word.parse::<f64>() {
                _ if after.starts_with(": ") && first.is_alphabetic() => {
                    (name, count) = (word, 0);
                    written.rest += word;
                }
                Ok(number) => {
                    let is_alone =
                        word.len() == text.len() || (!name.is_empty() && written.rest.ends_with(": "));
                    written.numbers.push(Field {
                        name: if is_alone { name.to_owned() } else { format!("{name}[{count}]") },
                        text: word.to_owned(),
                        float: word
                            .contains(|own: char| !own.is_ascii_digit() && own != '-')
                            .then_some(number),
                    });
                    (count, written.rest) = (count + 1, written.rest + "#");
                }
                Err(_) => written.rest += word,
            }
            left = after;
        }
        written
    }
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let closes = |own: char| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        is_escaped = own == '\\' && !was_escaped;
        own == quote && !was_escaped
    };
    text[1..].find(closes).map_or(text.len(), |at| at + 2)
}
