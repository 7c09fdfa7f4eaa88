//! The prefix sum in AVX2 registers, where the processor has them. Compilers do not vectorise a
//! scan by themselves. Elsewhere, plain code groups the items in the same way, so that a float sum has
//! the same bits on every processor.

use bytemuck::{cast_slice, cast_slice_mut};

use super::kernel::ScanBlock;
use crate::op::Element;
use crate::plan::SCAN_BLOCK;

const VECTOR: usize = 32;
const LINE: usize = 64;

/// How a scan writes its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stores {
    Cached,
    /// Past the cache, which saves reading each line before it is overwritten. The vectors start
    /// on the output's first whole line, so a float's rounding follows the output's address.
    Streaming,
    /// Past the cache where the address allows it, with the vectors where `Cached` has them. This is
    /// slower than `Streaming` unless the output starts on a line.
    StreamingUnshifted,
}

impl Stores {
    /// An output this large would not stay in a last-level cache anyway.
    pub fn for_output(bytes: usize) -> Self {
        if bytes >= 16 << 20 { Self::Streaming } else { Self::Cached }
    }

    /// The same, or else stores under which the address cannot change the rounding.
    pub fn unshifted_if(self, must_repeat: impl FnOnce() -> bool) -> Self {
        if self == Self::Streaming && must_repeat() { Self::StreamingUnshifted } else { self }
    }
}

pub fn scan<T: Element>(block: &mut ScanBlock, carry: &mut T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return simd.vectorize(
            #[inline(always)]
            || avx2::scan(simd, block, carry),
        );
    }
    scan_plainly(block, carry);
}

/// What `avx2::scan` does, a lane at a time.
fn scan_plainly<T: Element>(block: &mut ScanBlock, carry: &mut T) {
    block.input.inspect(|input| block.output.copy_from_slice(input));
    let (lines, after) = block.output.split_at_mut(block.output.len() / LINE * LINE);
    let half = VECTOR / size_of::<T>() / 2;
    for items in cast_slice_mut::<u8, T>(lines).chunks_mut(SCAN_BLOCK) {
        let mut within = T::ZERO;
        for lanes in items.chunks_exact_mut(2 * half) {
            for distance in (0..half.ilog2()).map(|step| 1 << step) {
                for lane in (0..2 * half).rev().filter(|lane| lane % half >= distance) {
                    lanes[lane] = lanes[lane].plus(lanes[lane - distance]);
                }
            }
            (half..2 * half).for_each(|lane| lanes[lane] = lanes[lane].plus(lanes[half - 1]));
            let mut before = T::ZERO;
            for lane in lanes {
                let shown = if block.exclusive { before } else { *lane };
                before = std::mem::replace(lane, carry.plus(within.plus(shown)));
            }
            within = within.plus(before);
        }
        *carry = carry.plus(within);
    }
    one_by_one(None, after, carry, block.exclusive);
}

#[inline(always)]
fn one_by_one<T: Element>(input: Option<&[u8]>, output: &mut [u8], carry: &mut T, exclusive: bool) {
    let (base, mut within) = (*carry, T::ZERO);
    for (position, slot) in cast_slice_mut::<u8, T>(output).iter_mut().enumerate() {
        within = within.plus(input.map_or(*slot, |input| cast_slice(input)[position]));
        let before = std::mem::replace(carry, base.plus(within));
        *slot = if exclusive { before } else { *carry };
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m128i, __m256i, _MM_HINT_T1};
    use std::marker::PhantomData;

    use bytemuck::{cast, cast_slice, pod_read_unaligned};
    use pulp::x86::V3;

    use super::{Element, LINE, ScanBlock, Stores, VECTOR, one_by_one};
    use crate::op::ElementType;
    use crate::plan::SCAN_BLOCK;

    #[inline(always)]
    pub fn scan<T: Element>(simd: V3, block: &mut ScanBlock, carry: &mut T) {
        let ScanBlock { input, exclusive, upcoming, .. } = *block;
        // In place, each line has just been read into the cache, so there is nothing to save.
        let streaming = block.stores != Stores::Cached && input.is_some();
        let length = block.output.len();
        let shifts = streaming && block.stores == Stores::Streaming;
        let head = if shifts { block.output.as_ptr().align_offset(LINE).min(length) } else { 0 };
        let tail = length - (length - head) % LINE;
        let (before, rest) = block.output.split_at_mut(head);
        let (lines, after) = rest.split_at_mut(tail - head);

        one_by_one(input.map(|input| &input[..head]), before, carry, exclusive);
        let vectors = Vectors::<T>(simd, PhantomData);
        let mut base = vectors.splat(*carry);
        let mut upcoming = upcoming.chunks(LINE);
        let block_bytes = SCAN_BLOCK * size_of::<T>();
        for (number, lines) in lines.chunks_mut(block_bytes).enumerate() {
            let source = input.map(|input| input[head + number * block_bytes..tail].as_chunks::<LINE>().0);
            let mut within = vectors.splat(T::ZERO);
            for (position, line) in lines.as_chunks_mut::<LINE>().0.iter_mut().enumerate() {
                if let Some(ahead) = upcoming.next() {
                    simd.sse._mm_prefetch::<_MM_HINT_T1>(ahead.as_ptr().cast());
                }
                let loaded: [__m256i; 2] =
                    pod_read_unaligned(source.map_or(&*line, |source| &source[position]));
                for (half, loaded) in line.as_chunks_mut::<VECTOR>().0.iter_mut().zip(loaded) {
                    let scanned = vectors.scan(loaded);
                    let shown = if exclusive { vectors.shift_up(scanned) } else { scanned };
                    store(simd, half, vectors.add(base, vectors.add(within, shown)), streaming);
                    within = vectors.add(within, vectors.last(scanned));
                }
            }
            base = vectors.add(base, within);
        }
        if streaming {
            simd.sse._mm_sfence();
        }
        *carry = cast_slice(&[base])[0];
        one_by_one(input.map(|input| &input[tail..]), after, carry, exclusive);
    }

    #[inline(always)]
    fn store(simd: V3, slot: &mut [u8; VECTOR], vector: __m256i, streaming: bool) {
        let address = slot.as_mut_ptr().cast::<__m256i>();
        if streaming && address.is_aligned() {
            // SAFETY: `slot` is 32 writable bytes, aligned as just checked, and `simd` proves that
            // the processor has AVX. A streaming store must be fenced before its memory is touched
            // again: `scan` visits each line once, and fences before it returns.
            #[allow(unsafe_code)]
            unsafe {
                simd.avx._mm256_stream_si256(address, vector);
            }
        } else if streaming && address.cast::<__m128i>().is_aligned() {
            let (address, [low, high]) = (address.cast::<__m128i>(), cast::<_, [__m128i; 2]>(vector));
            // SAFETY: as above, for the two halves of `slot`.
            #[allow(unsafe_code)]
            unsafe {
                simd.sse2._mm_stream_si128(address, low);
                simd.sse2._mm_stream_si128(address.add(1), high);
            }
        } else {
            *slot = cast(vector);
        }
    }

    /// Operations on the lanes of `T` in a register.
    #[derive(Clone, Copy)]
    struct Vectors<T>(V3, PhantomData<T>);

    impl<T: Element> Vectors<T> {
        const NARROW: bool = size_of::<T>() == 4;

        #[inline(always)]
        fn splat(self, value: T) -> __m256i {
            let avx = self.0.avx;
            if Self::NARROW {
                avx._mm256_set1_epi32(value.raw() as i32)
            } else {
                avx._mm256_set1_epi64x(value.raw() as i64)
            }
        }

        #[inline(always)]
        fn add(self, a: __m256i, b: __m256i) -> __m256i {
            let V3 { avx, avx2, .. } = self.0;
            match T::TYPE {
                ElementType::U32 | ElementType::I32 => avx2._mm256_add_epi32(a, b),
                ElementType::U64 | ElementType::I64 => avx2._mm256_add_epi64(a, b),
                ElementType::F32 => cast(avx._mm256_add_ps(cast(a), cast(b))),
                ElementType::F64 => cast(avx._mm256_add_pd(cast(a), cast(b))),
            }
        }

        /// Scans each 128-bit half, and then adds the lower half's total to the upper.
        #[inline(always)]
        fn scan(self, mut lanes: __m256i) -> __m256i {
            let avx2 = self.0.avx2;
            if Self::NARROW {
                lanes = self.add(lanes, avx2._mm256_slli_si256::<4>(lanes));
            }
            lanes = self.add(lanes, avx2._mm256_slli_si256::<8>(lanes));
            let totals = if Self::NARROW {
                avx2._mm256_shuffle_epi32::<0xFF>(lanes)
            } else {
                avx2._mm256_shuffle_epi32::<0xEE>(lanes)
            };
            self.add(lanes, avx2._mm256_permute2x128_si256::<0x08>(totals, totals))
        }

        /// The last lane, in every lane.
        #[inline(always)]
        fn last(self, lanes: __m256i) -> __m256i {
            let V3 { avx, avx2, .. } = self.0;
            if Self::NARROW {
                avx2._mm256_permutevar8x32_epi32(lanes, avx._mm256_set1_epi32(7))
            } else {
                avx2._mm256_permute4x64_epi64::<0xFF>(lanes)
            }
        }

        /// Each lane takes the value of the one below, and the first takes zero.
        #[inline(always)]
        fn shift_up(self, lanes: __m256i) -> __m256i {
            let avx2 = self.0.avx2;
            let below = avx2._mm256_permute2x128_si256::<0x08>(lanes, lanes);
            if Self::NARROW {
                avx2._mm256_alignr_epi8::<12>(lanes, below)
            } else {
                avx2._mm256_alignr_epi8::<8>(lanes, below)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::op::Number;

    fn every_way_gives_the_same_bits<T: Element>() {
        let mut random = fastrand::Rng::with_seed(1);
        for (length, exclusive) in [(0, false), (7, true), (16, false), (2500, false), (2500, true)] {
            let items = Vec::from_iter((0..length).map(|_| T::cast(Number::F64(random.f64() * 1e3 - 4e2))));
            let run = |scan: fn(&mut ScanBlock, &mut T), stores, offset: usize| {
                let (mut output, mut carry) = (vec![T::ZERO; offset + length], T::cast(Number::F64(7.1)));
                let mut block = ScanBlock {
                    input: Some(cast_slice(&items)),
                    output: cast_slice_mut(&mut output[offset..]),
                    first_index: 0,
                    exclusive,
                    by_network: false,
                    stores,
                    upcoming: &[],
                };
                scan(&mut block, &mut carry);
                Vec::from_iter(output[offset..].iter().chain([&carry]).map(|number| number.raw()))
            };
            let plain = run(scan_plainly, Stores::Cached, 0);
            assert_eq!(run(scan, Stores::Cached, 0), plain);
            (0..16).for_each(|offset| {
                assert_eq!(run(scan, Stores::StreamingUnshifted, offset), plain, "{offset}")
            });
        }
    }

    #[test]
    fn neither_the_processor_nor_the_address_changes_a_sum() {
        every_way_gives_the_same_bits::<f32>();
        every_way_gives_the_same_bits::<f64>();
        every_way_gives_the_same_bits::<i32>();
    }
}
