//! Numbers from text, and the type that suits them.

use super::missing;
use crate::op::{Arithmetic, ElementType, Number, with_element};
use crate::text::quoted;

/// Parses `text` as `element`, or says why that type cannot hold it.
pub fn parse(text: &str, element: ElementType) -> Result<Number, String> {
    let Ok(nearest) = text.parse::<f64>() else {
        return Err(missing::not_a_number(text));
    };
    if element.is_float() {
        // Parsing an f32 directly avoids rounding twice.
        let number = match (element, text.parse()) {
            (ElementType::F32, Ok(single)) => Number::F32(single),
            _ => Number::F64(nearest),
        };
        let overflowed = number.to_f64().is_infinite() && text.contains(|c: char| c.is_ascii_digit());
        return if overflowed { Err(out_of_range(text, element)) } else { Ok(number) };
    }
    let whole = text.split_once('.').filter(|(_, tail)| tail.bytes().all(|digit| digit == b'0'));
    let integer = match whole.map_or(text, |(head, _)| head).parse::<i128>() {
        Ok(integer) => integer,
        Err(_) if nearest.fract() == 0.0 && nearest.abs() < EXACT_FLOATS => nearest as i128,
        Err(_) if nearest.fract() == 0.0 => return Err(out_of_range(text, element)),
        Err(_) => {
            let advice = missing::advice_on(text);
            return Err(format!("{} is not a whole number, as {element} needs{advice}", quoted(text)));
        }
    };
    fit_integer(integer, element).ok_or_else(|| out_of_range(text, element))
}

/// Below this, an `f64` holds every integer.
const EXACT_FLOATS: f64 = (1u64 << 53) as f64;

fn out_of_range(text: &str, element: ElementType) -> String {
    format!("{} does not fit in {element}", quoted(text))
}

pub fn fit_integer(integer: i128, element: ElementType) -> Option<Number> {
    let number = with_element!(element, T => Number::from(T::from_raw(integer as u64)));
    (number.to_integer() == Some(integer)).then_some(number)
}

/// `number` as `element`, if that loses nothing but a float's last digits.
pub fn fit(number: Number, element: ElementType) -> Option<Number> {
    let value = number.to_f64();
    if element.is_float() {
        let converted = number.cast(element);
        return (converted.to_f64().is_finite() == value.is_finite()).then_some(converted);
    }
    let whole = (value.fract() == 0.0).then_some(value as i128);
    fit_integer(number.to_integer().or(whole)?, element)
}

/// Watches numbers go by as text, to choose a type that holds them all.
#[derive(Default)]
pub struct TypeGuess {
    fractional: bool,
    negative: bool,
    beyond_i64: bool,
}

impl TypeGuess {
    pub fn see(&mut self, text: &str) {
        match text.parse::<i128>() {
            Ok(integer) if (i64::MIN.into()..=u64::MAX.into()).contains(&integer) => {
                self.negative |= integer < 0;
                self.beyond_i64 |= integer > i64::MAX.into();
            }
            _ => self.fractional = true,
        }
    }

    pub fn element(&self) -> ElementType {
        match (self.fractional, self.beyond_i64, self.negative) {
            (true, _, _) | (_, true, true) => ElementType::F64,
            (_, true, false) => ElementType::U64,
            (_, false, _) => ElementType::I64,
        }
    }
}
