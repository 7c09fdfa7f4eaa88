//! A register as an array. On Arm the compiler makes each step of it two NEON instructions. On x86-64 only an
//! old processor gets here, so its steps are not inlined, which would double the time to compile the loops.

use bytemuck::{Pod, cast, cast_slice, cast_slice_mut};

use super::register::{BYTES, HALF, Register};
use crate::op::{Arithmetic, Element, Vector};

#[derive(Clone, Copy, Default)]
pub struct Plain([u64; 4]);

impl Plain {
    #[inline(always)]
    fn from_fn<T: Pod>(lane: impl Fn(usize) -> T) -> Self {
        let mut own = Self::default();
        cast_slice_mut(&mut own.0).iter_mut().enumerate().for_each(|(at, slot)| *slot = lane(at));
        own
    }

    #[inline(always)]
    fn lane<T: Pod>(&self, at: usize) -> T {
        cast_slice(&self.0)[at]
    }

    #[inline(always)]
    fn with<T: Pod>(self, other: Self, both: impl Fn(T, T) -> T) -> Self {
        Self::from_fn(|at| both(self.lane(at), other.lane(at)))
    }
}

#[inline(always)]
fn signed<T: Element>(lane: T) -> i64 {
    if size_of::<T>() == 4 { (lane.raw() as i32).into() } else { lane.raw() as i64 }
}

#[inline(always)]
fn mask<T: Element>(holds: bool) -> T {
    T::from_raw(u64::from(holds).wrapping_neg())
}

macro_rules! steps {
    ($($step:item)*) => {$(
        #[cfg_attr(target_arch = "x86_64", inline(never))]
        #[cfg_attr(not(target_arch = "x86_64"), inline(always))]
        $step
    )*};
}

impl Vector for Plain {
    steps! {
        fn splat<T: Element>(self, value: T) -> Self {
            Self::from_fn(|_| value)
        }

        fn plus<T: Element>(self, other: Self) -> Self {
            self.with(other, T::plus)
        }

        fn times<T: Element>(self, other: Self) -> Self {
            self.with(other, T::times)
        }

        fn and(self, other: Self) -> Self {
            self.with(other, |a: u32, b| a & b)
        }

        fn or(self, other: Self) -> Self {
            self.with(other, |a: u32, b| a | b)
        }

        fn xor(self, other: Self) -> Self {
            self.with(other, |a: u32, b| a ^ b)
        }

        fn choose(self, if_set: Self, if_clear: Self) -> Self {
            if_clear.xor(self.and(if_set.xor(if_clear)))
        }

        fn exceeds<T: Element>(self, other: Self) -> Self {
            self.with(other, |a: T::Counter, b| mask(signed(a) > signed(b)))
        }

        fn equals<T: Element>(self, other: Self) -> Self {
            self.with(other, |a: T::Counter, b| mask(a.raw() == b.raw()))
        }

        fn larger<T: Element>(self, other: Self) -> Self {
            self.with(other, |a: T::Counter, b| if signed(b) > signed(a) { b } else { a })
        }

        fn smaller<T: Element>(self, other: Self) -> Self {
            self.with(other, |a: T::Counter, b| if signed(b) < signed(a) { b } else { a })
        }

        fn differs<T: Element>(self, other: Self) -> Self {
            Self::from_fn(|at| mask::<T::Counter>(self.lane::<T>(at) != other.lane(at)))
        }
    }
}

impl Register for Plain {
    steps! {
        fn load(self, bytes: &[u8; BYTES]) -> Self {
            Self(cast(*bytes))
        }

        fn bytes(self) -> [u8; BYTES] {
            cast(self.0)
        }

        fn is_zero(self) -> bool {
            self.0.iter().fold(0, |all, word| all | word) == 0
        }

        fn shifted(self, below: Self, stride: usize) -> Self {
            let by = |words: usize| {
                Self::from_fn::<u32>(|at| if at % 4 >= words { self.lane(at - words) } else { below.lane(at + 4 - words) })
            };
            if stride == 4 { by(1) } else { by(2) }
        }

        fn last_in_halves(self, stride: usize) -> Self {
            match stride {
                HALF.. => self,
                8 => Self::from_fn::<u64>(|at| self.lane(at | 1)),
                _ => Self::from_fn::<u32>(|at| self.lane(at | 3)),
            }
        }

        fn raised(self, below: Self) -> Self {
            Self([below.0[0], below.0[1], self.0[0], self.0[1]])
        }

        fn upper(self) -> Self {
            Self([self.0[2], self.0[3], self.0[2], self.0[3]])
        }

        fn zip<T: Element>(self, other: Self) -> [Self; 2] {
            let from = |first: usize| Self::from_fn::<T>(|at| [self, other][at % 2].lane(first + at / 2));
            [from(0), from(HALF / size_of::<T>())]
        }

        fn unzip<T: Element>(self, other: Self) -> [Self; 2] {
            let lanes = BYTES / size_of::<T>();
            let from = |first: usize| Self::from_fn::<T>(|at| [self, other][2 * at / lanes].lane((2 * at + first) % lanes));
            [from(0), from(1)]
        }

        fn prefetch(self, _: &u8) {}

        fn stream(self, slot: &mut [u8; BYTES]) {
            *slot = self.bytes();
        }

        fn fence(self) {}
    }
}
