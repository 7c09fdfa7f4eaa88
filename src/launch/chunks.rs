//! Loops whose body gets its chunk of one or more slices, and may write to it.

use std::ops::Range;
use std::sync::Mutex;

use super::space::Chunks;
use super::verified::{Checks, Repeatable};
use super::{Launch, Nothing};
use crate::cpu::{Pool, lock};
use crate::error::refuse;
use crate::op::Reducer;
use crate::text::grouped;
use crate::{Result, host};

impl Pool {
    /// A loop over a slice, or over a tuple of up to four that are equally long. The body gets its chunk's
    /// indices and that part of each slice. No two chunks share a part, so it can write to a mutable one.
    ///
    /// ```
    /// use upsweep::{Pool, op::Sum};
    ///
    /// let (pool, x, mut y) = (Pool::new(2)?, vec![1.0; 1000], vec![0.5; 1000]);
    /// pool.chunks((&mut y, &x)).for_each(|_, (y, x)| y.iter_mut().zip(x).for_each(|(y, x)| *y += 2.0 * x))?;
    /// let dot = pool.chunks((&x, &y)).reduce(&Sum::<f64>::new(), |_, (x, y), sum| {
    ///     *sum += x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>()
    /// })?;
    /// assert_eq!(dot, 2500.0);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn chunks<P: Slices>(&self, slices: P) -> Launch<'_, Chunks<P>> {
        Launch::new(self, Chunks(slices))
    }
}

impl<P: Slices, C> Launch<'_, Chunks<P>, C> {
    /// Runs `body` for each chunk.
    pub fn for_each(self, body: impl Fn(Range<usize>, P::Parts) + Sync) -> Result<()>
    where
        C: Checks<()>,
    {
        self.reduce(&Nothing, |indices, parts, ()| body(indices, parts))
    }

    /// Runs `body` for each chunk, with a partial value to add to, and returns their join.
    pub fn reduce<R: Reducer>(
        self,
        reducer: &R,
        body: impl Fn(Range<usize>, P::Parts, &mut R::Value) + Sync,
    ) -> Result<R::Value>
    where
        C: Checks<R::Value>,
    {
        let Self { settings, recorder, space: Chunks(slices), .. } = self;
        let plan = settings.range_plan(slices.length()?, reducer)?;
        let chunk = usize::try_from(plan.chunk).unwrap_or(usize::MAX).max(1);
        let split = slices.split(chunk)?;
        settings.reduce_range::<C, R>(recorder, &plan, reducer, |units, partial| {
            let indices = units.start as usize..units.end as usize;
            body(indices.clone(), P::part(&split, chunk, indices), partial)
        })
    }
}

/// Only what is shared can be handed out twice.
impl<P: Copy> Repeatable for Chunks<P> {}

/// What [`Pool::chunks`] takes: a shared or mutable slice, vector or array, or a tuple of those. It is not
/// exported, which seals it.
pub trait Slices {
    /// What a chunk gets.
    type Parts;
    type Split: Sync;

    fn length(&self) -> Result<usize>;
    fn split(self, chunk: usize) -> Result<Self::Split>;
    fn part(split: &Self::Split, chunk: usize, indices: Range<usize>) -> Self::Parts;
}

macro_rules! slices {
    ($($whole:ty $(, const $length:ident)?;)*) => {$(
        impl<'a, T: Sync $(, const $length: usize)?> Slices for &'a $whole {
            type Parts = &'a [T];
            type Split = &'a [T];

            fn length(&self) -> Result<usize> {
                Ok(self.len())
            }

            fn split(self, _chunk: usize) -> Result<&'a [T]> {
                Ok(self)
            }

            fn part(split: &&'a [T], _chunk: usize, indices: Range<usize>) -> &'a [T] {
                &split[indices]
            }
        }

        impl<'a, T: Send $(, const $length: usize)?> Slices for &'a mut $whole {
            type Parts = &'a mut [T];
            /// Each chunk's part, until it is taken. Only its own chunk locks one, so nobody waits.
            type Split = Vec<Mutex<&'a mut [T]>>;

            fn length(&self) -> Result<usize> {
                Ok(self.len())
            }

            fn split(self, chunk: usize) -> Result<Self::Split> {
                let mut parts = Vec::new();
                host::grow("the list of chunks", &mut parts, self.len().div_ceil(chunk))?;
                parts.extend(self.chunks_mut(chunk).map(Mutex::new));
                Ok(parts)
            }

            fn part(split: &Self::Split, chunk: usize, indices: Range<usize>) -> &'a mut [T] {
                std::mem::take(&mut *lock(&split[indices.start / chunk]))
            }
        }
    )*};
}
slices! { [T]; Vec<T>; [T; N], const N; }

macro_rules! tuples {
    ($(($($name:ident $at:tt),*))*) => {$(
        impl<$($name: Slices),*> Slices for ($($name,)*) {
            type Parts = ($($name::Parts,)*);
            type Split = ($($name::Split,)*);

            fn length(&self) -> Result<usize> {
                the_same(&[$(self.$at.length()?),*])
            }

            fn split(self, chunk: usize) -> Result<Self::Split> {
                Ok(($(self.$at.split(chunk)?,)*))
            }

            fn part(split: &Self::Split, chunk: usize, indices: Range<usize>) -> Self::Parts {
                ($($name::part(&split.$at, chunk, indices.clone()),)*)
            }
        }
    )*};
}
tuples! { (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) }

fn the_same(lengths: &[usize]) -> Result<usize> {
    if let Some(other) = lengths.iter().find(|length| **length != lengths[0]) {
        let [first, other] = [lengths[0], *other].map(|length| grouped(length as u64));
        refuse!("the slices must be equally long, but one has {first} items and another {other}");
    }
    Ok(lengths[0])
}
