//! The comparison that decides which items are kept.

use std::cmp::Ordering;

use crate::Result;
use crate::error::refuse;
use crate::op::{Arithmetic, ElementType, Number, with_element};
use crate::text::quoted;

/// Each sign, and whether it passes an item that is less than, equal to and greater than the number.
const RELATIONS: [(&str, [bool; 3]); 7] = [
    (">=", [false, true, true]),
    ("<=", [true, true, false]),
    ("==", [false, true, false]),
    ("!=", [true, false, true]),
    (">", [false, false, true]),
    ("<", [true, false, false]),
    ("=", [false, true, false]),
];

#[derive(Clone, Copy)]
pub struct Test {
    passes: [bool; 3],
    number: f64,
    /// Rounded once, as a file's numbers are.
    single: f32,
    /// Where the number is written as one, which an `f64` may not hold.
    integer: Option<i128>,
}

/// The items from `least` to `most` or, if it is `negated`, all the others.
#[derive(Clone, Copy)]
pub struct Interval {
    pub least: Number,
    pub most: Number,
    pub negated: bool,
}

impl Test {
    pub fn parse(text: &str) -> Result<Self> {
        let split = |(sign, passes): (&str, _)| Some((passes, text.trim().strip_prefix(sign)?.trim()));
        let numbers = |(passes, rest): (_, &str)| {
            Some(Self {
                passes,
                number: rest.parse().ok()?,
                single: rest.parse().ok()?,
                integer: rest.parse().ok(),
            })
        };
        match RELATIONS.into_iter().find_map(split).and_then(numbers) {
            Some(test) => Ok(test),
            None => refuse!(
                "--keep takes one of >, >=, <, <=, == and != and then a number, such as \">3\", not {}",
                quoted(text)
            ),
        }
    }

    /// As IEEE compares: a NaN passes only `!=`.
    pub fn passes(&self, item: Number) -> bool {
        let order = match (item, item.to_integer(), self.integer) {
            (Number::F32(item), ..) => item.partial_cmp(&self.single),
            (_, Some(item), Some(integer)) => Some(item.cmp(&integer)),
            (_, Some(_), None) if self.number.is_nan() => None,
            (_, Some(item), None) => {
                let fraction =
                    if self.number.floor() < self.number { Ordering::Less } else { Ordering::Equal };
                Some(item.cmp(&(self.number.floor() as i128)).then(fraction))
            }
            _ => item.to_f64().partial_cmp(&self.number),
        };
        order.map_or(self.passes[0] && self.passes[2], |order| self.passes[(order as i8 + 1) as usize])
    }

    /// The same test in the form that the engines run.
    pub fn interval(&self, element: ElementType) -> Interval {
        let negated = self.passes[0] && self.passes[2];
        let [less, equal, greater] = self.passes.map(|passes| passes != negated);
        let [lowest, highest] = with_element!(element, T => [T::LOWEST, T::HIGHEST].map(Number::from));
        // The least value that is not below the number and the least above it, and likewise the greatest.
        let [from, above, to, below] = match element {
            ElementType::F32 | ElementType::F64 => {
                let (single, double) = (self.single, self.number);
                let [own, up, down] = match element {
                    ElementType::F32 => [single, single.next_up(), single.next_down()].map(Number::F32),
                    _ => [double, double.next_up(), double.next_down()].map(Number::F64),
                };
                [
                    Some(own),
                    Some(up).filter(|up| *up != own),
                    Some(own),
                    Some(down).filter(|down| *down != own),
                ]
            }
            _ => {
                let [ceiling, floor] =
                    [self.number.ceil(), self.number.floor()].map(|it| self.integer.unwrap_or(it as i128));
                let [low, high] = [lowest, highest].map(|end| end.to_integer().unwrap_or(0));
                let number = |value: i128| Number::from_raw(element, value.clamp(low, high) as u64);
                let (least, most) = (
                    |value| (value <= high).then(|| number(value)),
                    |value| (value >= low).then(|| number(value)),
                );
                [least(ceiling), least(floor.saturating_add(1)), most(floor), most(ceiling.saturating_sub(1))]
            }
        };
        let least = if less {
            Some(lowest)
        } else if equal {
            from
        } else {
            above
        };
        let most = if greater {
            Some(highest)
        } else if equal {
            to
        } else {
            below
        };
        let (least, most) = least.zip(most).filter(|_| !self.number.is_nan()).unwrap_or((highest, lowest));
        Interval { least, most, negated }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::named::Named;

    #[test]
    fn the_engines_form_of_a_test_passes_the_same_items() {
        let numbers = [
            "0",
            "-0",
            "3",
            "2.5",
            "-2.5",
            "-1",
            "0.1",
            "1e30",
            "-1e300",
            "inf",
            "-inf",
            "nan",
            "4294967295",
            "18446744073709551615",
        ];
        for ((sign, _), number) in RELATIONS.into_iter().flat_map(|sign| numbers.map(|number| (sign, number)))
        {
            let test = Test::parse(&format!(" {sign} {number}")).unwrap();
            for &element in ElementType::ALL {
                let Interval { least, most, negated } = test.interval(element);
                let items = numbers
                    .iter()
                    .chain(&["2", "4", "-3", "1e-45"])
                    .map(|text| Number::F64(text.parse().unwrap()));
                for item in items.map(|item| item.cast(element)) {
                    let is_inside = with_element!(element, T => (T::cast(least)..=T::cast(most)).contains(&T::cast(item)));
                    assert_eq!(is_inside != negated, test.passes(item), "{element} {item} {sign} {number}");
                }
            }
        }
        assert!(
            Test::parse(">2.5").unwrap().passes(Number::U32(3))
                && Test::parse("==0.1").unwrap().passes(Number::F32(0.1))
        );
        assert!(["3", ">", "=>3", "> x"].iter().all(|text| Test::parse(text).is_err()));
    }
}
