//! Tightly packed columns of integers and of values.

use crate::op::{ElementType, Layout, Number, Value};

/// Little-endian integers that take 4 bytes each until one needs 8.
#[derive(Clone, Debug, Default)]
pub struct Integers {
    pub wide: bool,
    pub bytes: Vec<u8>,
}

impl Integers {
    #[inline]
    pub fn len(&self) -> usize {
        self.bytes.len() >> if self.wide { 3 } else { 2 }
    }

    #[inline]
    pub fn get(&self, index: usize) -> u64 {
        if self.wide {
            u64::from_le_bytes(self.bytes.as_chunks().0[index])
        } else {
            u32::from_le_bytes(self.bytes.as_chunks().0[index]).into()
        }
    }

    #[inline]
    pub fn push(&mut self, value: u64) {
        match u32::try_from(value) {
            Ok(narrow) if !self.wide => self.bytes.extend_from_slice(&narrow.to_le_bytes()),
            _ => {
                if !self.wide {
                    self.widen();
                }
                self.bytes.extend(value.to_le_bytes());
            }
        }
    }

    #[cold]
    fn widen(&mut self) {
        self.bytes = (0..self.len()).flat_map(|index| self.get(index).to_le_bytes()).collect();
        self.wide = true;
    }

    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    pub fn shrink(&mut self) {
        self.bytes.shrink_to_fit();
    }
}

/// The first index in `0..len` where `before` is false, which must then stay false.
pub fn partition_point(len: usize, before: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, len);
    while low < high {
        let middle = low + (high - low) / 2;
        if before(middle) { low = middle + 1 } else { high = middle }
    }
    low
}

/// As [`partition_point`], searching outwards from `guess`, which touches little memory if it is near.
pub fn partition_point_near(len: usize, guess: usize, before: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high, mut reach) = (guess.min(len), guess.min(len), 1);
    while high < len && before(high) {
        (low, high, reach) = (high + 1, (high + reach).min(len), 2 * reach);
    }
    while low > 0 && !before(low - 1) {
        (high, low, reach) = (low - 1, low.saturating_sub(reach), 2 * reach);
    }
    low + partition_point(high - low, |offset| before(low + offset))
}

/// Values of one layout, which the first of them sets, packed little-endian.
#[derive(Clone, Debug, Default)]
pub struct Values {
    pub layout: Layout,
    pub bytes: Vec<u8>,
}

impl Values {
    pub fn len(&self) -> usize {
        self.bytes.len().checked_div(self.layout.bytes()).unwrap_or(0)
    }

    /// The value at `index`, or a hidden one if none was recorded.
    pub fn get(&self, index: usize) -> Value {
        if index >= self.len() {
            return Value::default();
        }
        let mut rest = &self.bytes[index * self.layout.bytes()..];
        let numbers = self.layout.types.iter().map(|element| {
            let mut bits = [0; 8];
            bits[..element.bytes()].copy_from_slice(&rest[..element.bytes()]);
            rest = &rest[element.bytes()..];
            Number::from_raw(*element, u64::from_le_bytes(bits))
        });
        Value::new(self.layout.form, numbers)
    }

    /// A value of another shape is cut, padded or converted to fit.
    #[inline]
    pub fn push(&mut self, value: &Value) {
        match (&self.layout.types[..], value.numbers()) {
            ([ElementType::U32], [Number::U32(own)]) => self.bytes.extend_from_slice(&own.to_le_bytes()),
            ([ElementType::I32], [Number::I32(own)]) => self.bytes.extend_from_slice(&own.to_le_bytes()),
            ([ElementType::F32], [Number::F32(own)]) => self.bytes.extend_from_slice(&own.to_le_bytes()),
            ([ElementType::U64], [Number::U64(own)]) => self.bytes.extend_from_slice(&own.to_le_bytes()),
            ([ElementType::I64], [Number::I64(own)]) => self.bytes.extend_from_slice(&own.to_le_bytes()),
            ([ElementType::F64], [Number::F64(own)]) => self.bytes.extend_from_slice(&own.to_le_bytes()),
            ([], []) => {}
            _ => self.push_any(value),
        }
    }

    fn push_any(&mut self, value: &Value) {
        if self.bytes.is_empty() && !value.is_hidden() {
            self.layout = value.layout();
        }
        for (slot, element) in self.layout.types.iter().enumerate() {
            let bits = value.numbers.get(slot).map_or(0, |number| number.cast(*element).raw());
            match element.bytes() {
                4 => self.bytes.extend((bits as u32).to_le_bytes()),
                _ => self.bytes.extend(bits.to_le_bytes()),
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    pub fn shrink(&mut self) {
        self.bytes.shrink_to_fit();
    }
}

impl FromIterator<Value> for Values {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut column = Self::default();
        values.into_iter().for_each(|value| column.push(&value));
        column.shrink();
        column
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_guess_finds_the_same_point() {
        for (len, guess) in (0..20).flat_map(|len| (0..25).map(move |guess| (len, guess))) {
            assert!((0..=len).all(|point| partition_point_near(len, guess, |index| index < point) == point));
        }
    }

    #[test]
    fn a_column_widens_and_keeps_its_values() {
        let (mut column, values) = (Integers::default(), [7, u64::from(u32::MAX), 1 << 40, 3]);
        values.into_iter().for_each(|value| column.push(value));
        assert_eq!(([0, 1, 2, 3].map(|index| column.get(index)), column.len()), (values, 4));
    }
}
