//! The registers of x86-64 processors since 2013.

use std::arch::x86_64::{__cpuid, __m128i, __m256i, _CMP_NEQ_UQ, _MM_HINT_T1};
use std::sync::LazyLock;

use bytemuck::cast;
use pulp::x86::V3;

use super::register::{BYTES, Register};
use crate::op::{Element, ElementType, Vector};

/// Zen 5 is family 26, above any of Intel's. Its costlier folds take twice as long over four streams.
static IS_ZEN_5_OR_LATER: LazyLock<bool> = LazyLock::new(|| {
    let signature = __cpuid(1).eax;
    (signature >> 8 & 0xf) + (signature >> 20 & 0xff) >= 26
});

#[derive(Clone, Copy)]
pub struct Avx2(V3, __m256i);

impl Avx2 {
    #[inline(always)]
    pub fn new(simd: V3) -> Self {
        Self(simd, cast([0u64; 4]))
    }
}

/// Applies an instruction to some registers, as whatever type it takes.
macro_rules! apply {
    ($set:ident.$name:ident$(::<$control:tt>)?($first:expr $(, $other:expr)*)) => {
        Avx2($first.0, cast($first.0.$set.$name$(::<$control>)?(cast($first.1) $(, cast($other.1))*)))
    };
}

const fn is_narrow<T>() -> bool {
    size_of::<T>() == 4
}

impl Vector for Avx2 {
    #[inline(always)]
    fn splat<T: Element>(self, value: T) -> Self {
        let (avx, bits) = (self.0.avx, value.raw());
        Self(
            self.0,
            if is_narrow::<T>() {
                avx._mm256_set1_epi32(bits as i32)
            } else {
                avx._mm256_set1_epi64x(bits as i64)
            },
        )
    }

    #[inline(always)]
    fn plus<T: Element>(self, other: Self) -> Self {
        match T::TYPE {
            ElementType::U32 | ElementType::I32 => apply!(avx2._mm256_add_epi32(self, other)),
            ElementType::U64 | ElementType::I64 => apply!(avx2._mm256_add_epi64(self, other)),
            ElementType::F32 => apply!(avx._mm256_add_ps(self, other)),
            ElementType::F64 => apply!(avx._mm256_add_pd(self, other)),
        }
    }

    #[inline(always)]
    fn times<T: Element>(self, other: Self) -> Self {
        match T::TYPE {
            ElementType::U32 | ElementType::I32 => apply!(avx2._mm256_mullo_epi32(self, other)),
            ElementType::F32 => apply!(avx._mm256_mul_ps(self, other)),
            ElementType::F64 => apply!(avx._mm256_mul_pd(self, other)),
            // There is no such instruction, so it is made of the halves' products.
            ElementType::U64 | ElementType::I64 => {
                let high = apply!(avx2._mm256_srli_epi64::<32>(self));
                let other_high = apply!(avx2._mm256_srli_epi64::<32>(other));
                let crossed = apply!(avx2._mm256_mul_epu32(high, other))
                    .plus::<T>(apply!(avx2._mm256_mul_epu32(self, other_high)));
                apply!(avx2._mm256_mul_epu32(self, other))
                    .plus::<T>(apply!(avx2._mm256_slli_epi64::<32>(crossed)))
            }
        }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        apply!(avx2._mm256_and_si256(self, other))
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        apply!(avx2._mm256_or_si256(self, other))
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        apply!(avx2._mm256_xor_si256(self, other))
    }

    #[inline(always)]
    fn choose(self, if_set: Self, if_clear: Self) -> Self {
        apply!(avx2._mm256_blendv_epi8(if_clear, if_set, self))
    }

    #[inline(always)]
    fn exceeds<T: Element>(self, other: Self) -> Self {
        if is_narrow::<T>() {
            apply!(avx2._mm256_cmpgt_epi32(self, other))
        } else {
            apply!(avx2._mm256_cmpgt_epi64(self, other))
        }
    }

    #[inline(always)]
    fn equals<T: Element>(self, other: Self) -> Self {
        if is_narrow::<T>() {
            apply!(avx2._mm256_cmpeq_epi32(self, other))
        } else {
            apply!(avx2._mm256_cmpeq_epi64(self, other))
        }
    }

    #[inline(always)]
    fn larger<T: Element>(self, other: Self) -> Self {
        if is_narrow::<T>() {
            apply!(avx2._mm256_max_epi32(self, other))
        } else {
            other.exceeds::<T>(self).choose(other, self)
        }
    }

    #[inline(always)]
    fn smaller<T: Element>(self, other: Self) -> Self {
        if is_narrow::<T>() {
            apply!(avx2._mm256_min_epi32(self, other))
        } else {
            self.exceeds::<T>(other).choose(other, self)
        }
    }

    #[inline(always)]
    fn differs<T: Element>(self, other: Self) -> Self {
        match T::TYPE {
            ElementType::F32 => apply!(avx._mm256_cmp_ps::<_CMP_NEQ_UQ>(self, other)),
            ElementType::F64 => apply!(avx._mm256_cmp_pd::<_CMP_NEQ_UQ>(self, other)),
            _ => self.equals::<T>(other).xor(self.splat(u64::MAX)),
        }
    }
}

impl Register for Avx2 {
    #[inline(always)]
    fn load(self, bytes: &[u8; BYTES]) -> Self {
        Self(self.0, cast(*bytes))
    }

    #[inline(always)]
    fn bytes(self) -> [u8; BYTES] {
        cast(self.1)
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.0.avx._mm256_testz_si256(self.1, self.1) != 0
    }

    #[inline(always)]
    fn shifted(self, below: Self, stride: usize) -> Self {
        if stride == 4 {
            apply!(avx2._mm256_alignr_epi8::<12>(self, below))
        } else {
            apply!(avx2._mm256_alignr_epi8::<8>(self, below))
        }
    }

    #[inline(always)]
    fn last_in_halves(self, stride: usize) -> Self {
        let words: [u32; 4] = match stride {
            4 => [3; 4],
            8 => [2, 3, 2, 3],
            _ => [0, 1, 2, 3],
        };
        let sources = Self(self.0, cast([words; 2]));
        apply!(avx._mm256_permutevar_ps(self, sources))
    }

    #[inline(always)]
    fn raised(self, below: Self) -> Self {
        apply!(avx2._mm256_permute2x128_si256::<0x20>(below, self))
    }

    #[inline(always)]
    fn upper(self) -> Self {
        apply!(avx2._mm256_permute2x128_si256::<0x11>(self, self))
    }

    #[inline(always)]
    fn zip<T: Element>(self, other: Self) -> [Self; 2] {
        let [low, high] = match is_narrow::<T>() {
            true => [
                apply!(avx2._mm256_unpacklo_epi32(self, other)),
                apply!(avx2._mm256_unpackhi_epi32(self, other)),
            ],
            false => [
                apply!(avx2._mm256_unpacklo_epi64(self, other)),
                apply!(avx2._mm256_unpackhi_epi64(self, other)),
            ],
        };
        [high.raised(low), apply!(avx2._mm256_permute2x128_si256::<0x31>(low, high))]
    }

    #[inline(always)]
    fn unzip<T: Element>(self, other: Self) -> [Self; 2] {
        let (low, high) = (other.raised(self), apply!(avx2._mm256_permute2x128_si256::<0x31>(self, other)));
        match is_narrow::<T>() {
            true => [
                apply!(avx._mm256_shuffle_ps::<0x88>(low, high)),
                apply!(avx._mm256_shuffle_ps::<0xDD>(low, high)),
            ],
            false => {
                [apply!(avx2._mm256_unpacklo_epi64(low, high)), apply!(avx2._mm256_unpackhi_epi64(low, high))]
            }
        }
    }

    #[inline(always)]
    fn prefers_one_stream(self) -> bool {
        *IS_ZEN_5_OR_LATER
    }

    #[inline(always)]
    fn prefetch(self, byte: &u8) {
        self.0.sse._mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(byte).cast());
    }

    #[inline(always)]
    fn stream(self, slot: &mut [u8; BYTES]) {
        let (Self(simd, vector), address) = (self, slot.as_mut_ptr().cast::<__m256i>());
        if address.is_aligned() {
            // SAFETY: `slot` is 32 writable bytes, aligned as just checked, and `simd` proves that the
            // processor has AVX. A streaming store must be fenced before its memory is touched again. Both
            // callers, `Scan` and `ScanSegments`, visit each slot once, and fence before they return.
            #[allow(unsafe_code)]
            unsafe {
                simd.avx._mm256_stream_si256(address, vector);
            }
        } else if address.cast::<__m128i>().is_aligned() {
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

    #[inline(always)]
    fn fence(self) {
        self.0.sse._mm_sfence();
    }
}
