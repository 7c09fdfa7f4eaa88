//! One loop that folds and one that scans, in vector registers, for every operator. Each kind of register
//! groups the items alike, so a float has the same bits on every processor.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod fold;
mod plain;
mod register;
mod scan;
mod segments;
#[cfg(test)]
mod tests;

pub use fold::Fold;
pub use scan::{Scan, ScanBlock, Stores};
pub use segments::{FoldSegments, ScanSegments, SegmentBlock};

pub use register::{Loop, Register};

impl<R: crate::op::ItemReducer> Fold<'_, R> {
    #[inline(always)]
    pub fn run_as_suits(self) {
        if const { R::FITS_LANES } && self.items.len() >= crate::plan::FOLD_LANES {
            run(self)
        } else {
            self.one_by_one()
        }
    }
}

/// A user's body over a chunk. If the compiler inlines it, it may use the best registers too.
pub struct Body<'a, F, V> {
    pub add: &'a F,
    pub units: std::ops::Range<u64>,
    pub start: V,
}

impl<F: Fn(std::ops::Range<u64>, &mut V), V> Loop for Body<'_, F, V> {
    type Output = V;

    #[inline(always)]
    fn run<R: Register>(self, _: R) -> V {
        // A local, since a value behind a pointer would be stored after every item.
        let mut partial = self.start;
        (self.add)(self.units, &mut partial);
        partial
    }
}

/// Runs it in the best registers that the processor has.
#[inline]
pub fn run<L: Loop>(own: L) -> L::Output {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return simd.vectorize(
            #[inline(always)]
            || own.run(avx2::Avx2::new(simd)),
        );
    }
    own.run(plain::Plain::default())
}
