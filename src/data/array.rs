//! An array whose element type is known only at run time.

use crate::op::{Arithmetic, Element, ElementType, Number, with_element};
use crate::{Result, host};

#[derive(Clone, Debug)]
pub struct Array {
    element: ElementType,
    len: usize,
    /// Words, so that every element type is aligned.
    words: Vec<u64>,
}

impl Array {
    pub fn zeroed(element: ElementType, len: u64) -> Result<Self> {
        let bytes = len.saturating_mul(element.bytes() as u64);
        host::reserve("the array", bytes)?;
        Ok(Self { element, len: len as usize, words: host::zeroed("an array", bytes.div_ceil(8))? })
    }

    pub fn from_slice<T: Element>(values: &[T]) -> Result<Self> {
        let mut array = Self::zeroed(T::TYPE, values.len() as u64)?;
        array.bytes_mut().copy_from_slice(bytemuck::cast_slice(values));
        Ok(array)
    }

    pub fn element(&self) -> ElementType {
        self.element
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len * self.element.bytes()]
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.len * self.element.bytes()]
    }

    #[inline]
    pub fn get(&self, index: usize) -> Number {
        with_element!(self.element, T => bytemuck::cast_slice::<_, T>(&self.words)[index].into())
    }

    /// Stores `number`, converted as by `as`.
    #[inline]
    pub fn set(&mut self, index: usize, number: Number) {
        with_element!(self.element, T => {
            bytemuck::cast_slice_mut::<_, T>(&mut self.words)[index] = T::cast(number);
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
        let numbers = || (0..self.len).map(|index| self.get(index));
        if self.element.is_float() {
            let finite = || numbers().map(Number::to_f64).filter(|value| value.is_finite());
            let low = finite().reduce(f64::min).unwrap_or(0.0);
            let high = finite().reduce(f64::max).unwrap_or(0.0);
            let mut previous = low;
            let edge = |bin| {
                // Weighting the ends cannot overflow, as their difference could.
                let share = bin as f64 / bins as f64;
                previous = (low * (1.0 - share) + high * share).clamp(previous, high);
                Number::F64(previous + 0.0).cast(self.element)
            };
            return (1..bins).map(edge).collect();
        }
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
}
