//! An array whose element type is known only at run time.

use crate::op::{Arithmetic, Element, ElementType, Number, with_element};
use crate::text::counted;
use crate::{Result, host};

const LINE_BYTES: usize = 64;

#[derive(Clone, Debug)]
pub struct Array {
    element: ElementType,
    len: usize,
    /// Words, so that every element type is aligned.
    words: Vec<u64>,
    /// Elements that are skipped to start on a cache line. A large scan groups its items by lines, and
    /// must round alike wherever the array lies.
    first: usize,
}

impl Array {
    pub fn zeroed(element: ElementType, len: u64) -> Result<Self> {
        let bytes = len.saturating_mul(element.bytes() as u64);
        host::reserve("the array", bytes)?;
        let words: Vec<u64> = host::zeroed("an array", bytes.saturating_add(LINE_BYTES as u64).div_ceil(8))?;
        let first = words.as_ptr().addr().wrapping_neg() % LINE_BYTES / element.bytes();
        Ok(Self { element, len: len as usize, words, first })
    }

    pub fn from_slice<T: Element>(values: &[T]) -> Result<Self> {
        let mut array = Self::zeroed(T::TYPE, values.len() as u64)?;
        array.bytes_mut().copy_from_slice(bytemuck::cast_slice(values));
        Ok(array)
    }

    /// One item of `count` numbers, as typed. A single number stands for all of them.
    pub fn parse_item(text: &str, element: ElementType, count: usize) -> Result<Self, String> {
        let words = Vec::from_iter(super::source::words_of(text));
        if words.len() != 1 && words.len() != count {
            return Err(format!("an item has {}, not {}", counted(count as u64, "number"), words.len()));
        }
        let mut item = Self::zeroed(element, count as u64).map_err(|error| error.to_string())?;
        for (index, word) in words.iter().cycle().take(count).enumerate() {
            item.set(index, super::number::parse(word, element)?);
        }
        Ok(item)
    }

    pub fn element(&self) -> ElementType {
        self.element
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[self.first * self.element.bytes()..]
            [..self.len * self.element.bytes()]
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[self.first * self.element.bytes()..]
            [..self.len * self.element.bytes()]
    }

    pub fn numbers<T: bytemuck::Pod>(&self) -> &[T] {
        bytemuck::cast_slice(self.bytes())
    }

    /// Keeps the first `len` numbers.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline]
    pub fn get(&self, index: usize) -> Number {
        with_element!(self.element, T => bytemuck::cast_slice::<_, T>(&self.words)[self.first + index].into())
    }

    /// Stores `number`, converted as by `as`.
    #[inline]
    pub fn set(&mut self, index: usize, number: Number) {
        with_element!(self.element, T => {
            bytemuck::cast_slice_mut::<_, T>(&mut self.words)[self.first + index] = T::cast(number);
        });
    }

    pub fn converted(self, element: ElementType) -> Result<Self> {
        if element == self.element {
            return Ok(self);
        }
        let mut converted = Self::zeroed(element, self.len as u64)?;
        (0..self.len).for_each(|index| converted.set(index, self.get(index)));
        Ok(converted)
    }

    /// The inner edges of `bins` equal bins from the least to the greatest finite value.
    pub fn bin_edges(&self, bins: usize) -> Vec<Number> {
        if self.element.is_float() {
            return self.float_edges(bins);
        }
        let numbers = || (0..self.len).map(|index| self.get(index));
        let integers = || numbers().filter_map(Number::to_integer);
        let (low, high) = (integers().min().unwrap_or(0), integers().max().unwrap_or(0));
        let highest = with_element!(self.element, T => Number::from(T::HIGHEST).to_integer());
        let edge = |bin| {
            let offset = ((high - low + 1) as u128 * bin as u128).div_ceil(bins as u128);
            let edge = (low + offset as i128).min(highest.unwrap_or(high));
            Number::from_raw(self.element, edge as u64)
        };
        (1..bins).map(edge).collect()
    }

    /// NumPy's edges: the least value and so many steps, with each operation rounded to the data's type.
    fn float_edges(&self, bins: usize) -> Vec<Number> {
        let finite = (0..self.len).map(|index| self.get(index).to_f64()).filter(|value| value.is_finite());
        let ends = finite
            .map(|value| (value, value))
            .reduce(|(low, high), (next, _)| (low.min(next), high.max(next)));
        // One operation in f64 and a rounding to f32 give just what that operation gives in f32.
        let rounded = |value: f64| Number::F64(value).cast(self.element).to_f64();
        let (low, high) = match ends.unwrap_or((0.0, 1.0)) {
            (low, high) if low == high => (rounded(low - 0.5), rounded(high + 0.5)),
            ends => ends,
        };
        // Halving the ends is exact where their difference would overflow.
        let scale = if rounded(high - low).is_finite() { 1.0 } else { 2.0 };
        let step = rounded(rounded(high / scale - low / scale) / bins as f64);
        let edge = |bin: usize| {
            let offset = match step {
                0.0 => rounded(bin as f64 / bins as f64) * (high - low),
                _ => bin as f64 * step,
            };
            let edge = scale * rounded(low / scale + rounded(offset));
            Number::F64(edge.min(high) + 0.0).cast(self.element)
        };
        (1..bins).map(edge).collect()
    }
}
