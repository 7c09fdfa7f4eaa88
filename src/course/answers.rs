//! Whether what a student typed says what a figure does.

use std::cmp::Ordering;

use crate::spec::{Quantity, Unit};

/// How many points a prediction of a percentage may be out by.
const LEEWAY: f64 = 8.0;

/// Whatever its case, spacing, digit grouping or unit of time.
pub fn is_right(guess: &str, answer: &str) -> bool {
    match (Quantity::parse(guess), Quantity::parse(answer)) {
        (Some(own), Some(right)) if right.unit == Unit::Percent && own.unit != Unit::Time => {
            (own.number - right.number).abs() <= LEEWAY
        }
        // A unit that the answer does not have makes it another quantity.
        (Some(own), Some(right)) if [Unit::None, right.unit].contains(&own.unit) => {
            own.compare(right) == Some(Ordering::Equal)
        }
        _ => {
            let is_same = |(a, b): (&String, &String)| {
                a == b || Quantity::parse(a).is_some_and(|own| Some(own) == Quantity::parse(b))
            };
            let right = words(answer, true);
            // "1,000" is one number, or two.
            [true, false]
                .map(|groups| words(guess, groups))
                .iter()
                .any(|own| own.len() == right.len() && own.iter().zip(&right).all(is_same))
        }
    }
}

fn words(text: &str, groups_digits: bool) -> Vec<String> {
    let text = text.to_lowercase();
    let words = text.split(|character: char| character.is_whitespace() || ";()[]…".contains(character));
    let parts = words.map(|word| word.trim_matches(',')).flat_map(|word| {
        let is_number = groups_digits && Quantity::parse(word).is_some();
        word.split(move |character| !is_number && character == ',').flat_map(split_name)
    });
    parts.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// `drop-chunk` is also typed as two words. A number keeps its sign.
fn split_name(word: &str) -> impl Iterator<Item = &str> {
    let is_name = !word.contains(|character: char| character.is_ascii_digit()) && !word.starts_with('-');
    word.split(move |character| is_name && matches!(character, '-' | '_'))
}

#[cfg(test)]
mod tests {
    use super::is_right;

    #[test]
    fn a_prediction_is_judged_by_its_meaning() {
        for (guess, answer) in [
            ("4096", "4,096"),
            ("w3 ", "W3"),
            ("about 50%", "46%"),
            ("0 3 4", "0, 3, 4"),
            ("0,3,4", "0, 3, 4"),
            ("[1000, 2000]", "1,000, 2,000"),
            ("100,200,300", "100, 200, 300"),
            ("2.0", "2"),
            ("79.2 us", "79.2 µs"),
            ("79.2μs", "79.2 µs"),
            ("0.0792 ms", "79.2 µs"),
            ("79.2", "79.2 µs"),
            ("Drop chunk", "drop-chunk"),
            ("−3", "-3"),
        ] {
            assert!(is_right(guess, answer), "{guess}");
        }
        for (guess, answer) in [
            ("4097", "4,096"),
            ("about 90%", "46%"),
            ("034", "0, 3, 4"),
            ("", "0"),
            ("ba", "ab"),
            ("79.2 ms", "79.2 µs"),
            ("1,5", "15"),
            ("3", "-3"),
            ("inf", "-inf"),
            ("5 ms", "5"),
        ] {
            assert!(!is_right(guess, answer), "{guess}");
        }
    }
}
