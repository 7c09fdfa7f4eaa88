//! Numbers of about 106 bits, with an exponent that no run can overflow.

/// Digits stay within 2 to the power of ± this before they are multiplied.
const FACTOR_RANGE: f64 = two_to(400);
const LARGEST_SUM: f64 = two_to(1020);

const fn two_to(power: i64) -> f64 {
    f64::from_bits(((power + 1023) as u64) << 52)
}

/// `value` × 2^`power`.
fn shifted(value: f64, power: i64) -> f64 {
    let power = power.clamp(-3000, 3000);
    value * two_to(power / 3) * two_to(power / 3) * two_to(power - 2 * (power / 3))
}

/// Knuth's error-free sum.
#[inline]
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

/// (`high` + `low`) × 2^`exponent`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wide {
    high: f64,
    low: f64,
    /// What `high` would be if no term had cancelled another.
    magnitude: f64,
    exponent: i64,
}

impl Wide {
    #[inline]
    pub fn new(value: f64) -> Self {
        Self { high: value, low: 0.0, magnitude: value.abs(), exponent: 0 }
    }

    #[inline]
    pub fn is_finite(self) -> bool {
        self.high.is_finite()
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.high + self.low == 0.0
    }

    pub fn is_negative(self) -> bool {
        self.high.is_sign_negative()
    }

    /// Whether so much has cancelled that the last digits are in doubt.
    pub fn has_cancelled(self) -> bool {
        self.high.abs() < self.magnitude / two_to(24)
    }

    /// The same number, written with another exponent.
    fn at(self, exponent: i64) -> Self {
        let shift = |value| shifted(value, self.exponent - exponent);
        Self { high: shift(self.high), low: shift(self.low), magnitude: shift(self.magnitude), exponent }
    }

    /// The exponent at which its magnitude is about 1, if it has one.
    fn own_exponent(self) -> Option<i64> {
        (self.magnitude > 0.0 && self.magnitude.is_finite())
            .then(|| self.exponent + self.magnitude.log2() as i64)
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        if self.exponent == other.exponent && self.magnitude + other.magnitude < LARGEST_SUM {
            return self.plus_aligned(other);
        }
        self.plus_apart(other)
    }

    /// Adds `term`, unless that takes another exponent. Only one addition waits for the one before, since
    /// `low` is left to grow until the next [`plus`](Self::plus).
    #[inline(always)]
    pub fn try_add(&mut self, term: f64) -> bool {
        let magnitude = self.magnitude + term.abs();
        let fits = self.exponent == 0 && magnitude < LARGEST_SUM;
        if fits {
            let (high, low) = two_sum(self.high, term);
            *self = Self { high, low: self.low + low, magnitude, exponent: 0 };
        }
        fits
    }

    #[inline]
    fn plus_aligned(self, other: Self) -> Self {
        let (high, low) = two_sum(self.high, other.high);
        let (high, low) = two_sum(high, low + (self.low + other.low));
        Self { high, low, magnitude: self.magnitude + other.magnitude, exponent: self.exponent }
    }

    #[cold]
    fn plus_apart(self, other: Self) -> Self {
        if !self.is_finite() || !other.is_finite() {
            return Self::new(self.high + other.high);
        }
        let needed = self.own_exponent().max(other.own_exponent()).unwrap_or(0);
        // Plain numbers take the fast path again.
        let exponent = if needed.abs() < 300 { 0 } else { needed };
        self.at(exponent).plus_aligned(other.at(exponent))
    }

    #[inline]
    fn as_factor(self) -> Self {
        if (1.0 / FACTOR_RANGE..FACTOR_RANGE).contains(&self.magnitude) {
            return self;
        }
        self.own_exponent().map_or(Self { exponent: 0, ..self }, |exponent| self.at(exponent))
    }

    #[inline]
    pub fn times(self, other: Self) -> Self {
        let (a, b) = (self.as_factor(), other.as_factor());
        let product = a.high * b.high;
        if !product.is_finite() {
            return Self::new(product);
        }
        let (high, low) =
            two_sum(product, a.high.mul_add(b.high, -product) + (a.high * b.low + a.low * b.high));
        let high = high.copysign(product);
        Self { high, low, magnitude: a.magnitude * b.magnitude, exponent: a.exponent + b.exponent }
    }

    pub fn over(self, divisor: f64) -> Self {
        let whole = self.plus(Self::default());
        let Self { high, low, magnitude, exponent } =
            if whole.exponent == 0 && whole.magnitude > 1.0 { whole } else { whole.as_factor() };
        let quotient = high / divisor;
        if !quotient.is_finite() {
            return Self::new(quotient);
        }
        let low = (low - quotient.mul_add(divisor, -high)) / divisor;
        Self { high: quotient, low, magnitude: magnitude / divisor, exponent }
    }

    /// The same number, with at least `times` the magnitude of `other`.
    pub fn widened(self, other: Self, times: f64) -> Self {
        let nothing = |of: Self| Self { high: 0.0, low: 0.0, ..of }.times(Self::new(times));
        if other.is_finite() { self.plus(nothing(other)) } else { self }
    }

    /// The same number as `whole`, with more of its digits right.
    pub fn with_magnitude_of(self, whole: Self) -> Self {
        let exponent = (whole.own_exponent().unwrap_or(0) - 1000).max(0);
        Self { magnitude: whole.at(exponent).magnitude, ..self.at(exponent) }
    }

    /// Its magnitude over that of `whole`, of which it is a term.
    #[inline]
    pub fn weight_in(self, whole: Self) -> f64 {
        if !(whole.magnitude > 0.0 && whole.magnitude.is_finite()) {
            return 0.0;
        }
        let own = if self.exponent == whole.exponent { self } else { self.at(whole.exponent) };
        own.magnitude / whole.magnitude
    }

    /// As an unevaluated sum of two `f64`s. What underflows leaves a trace in the second.
    #[inline(always)]
    pub fn parts(self) -> (f64, f64) {
        if self.exponent == 0 {
            return if self.is_finite() { two_sum(self.high, self.low) } else { (self.high, 0.0) };
        }
        self.shifted_parts()
    }

    #[cold]
    fn shifted_parts(self) -> (f64, f64) {
        match self.at(0) {
            plain if !plain.is_finite() => (plain.high, 0.0),
            plain if plain.low == 0.0 && (self.low != 0.0 || plain.at(self.exponent).high != self.high) => {
                (plain.high, f64::from_bits(1))
            }
            plain => (plain.high, plain.low),
        }
    }

    /// `share` of its magnitude. For a number beyond `f64`, only whether that reaches back within it.
    #[inline(always)]
    pub fn bound(self, share: f64) -> f64 {
        let bound = share * self.magnitude;
        if self.exponent == 0 {
            return if self.is_finite() { bound } else { 0.0 };
        }
        match shifted(self.high, self.exponent).is_finite() {
            true => shifted(bound, self.exponent),
            false if shifted(self.high.abs() - bound, self.exponent) <= f64::MAX => f64::INFINITY,
            false => 0.0,
        }
    }

    /// The binary logarithm of its absolute value.
    pub fn doublings(self) -> f64 {
        self.high.abs().log2() + self.exponent as f64
    }

    /// How high its terms can add up, and how low, if their magnitude may grow by `share`.
    #[inline(always)]
    pub fn reach(self, share: f64) -> [f64; 2] {
        let reach = [self.high, -self.high].map(|high| (0.5 * self.magnitude + 0.5 * high) * (1.0 + share));
        if self.exponent == 0 { reach } else { reach.map(|reach| shifted(reach, self.exponent)) }
    }

    /// The sum of finite `terms`, right to its last bit however much cancels.
    pub fn exact_sum(terms: impl Iterator<Item = f64>) -> Self {
        let mut by_exponent = vec![0i128; 2047];
        for term in terms {
            let (exponent, fraction) =
                ((term.abs().to_bits() >> 52) as usize, term.to_bits() & ((1 << 52) - 1));
            let digits = i128::from(fraction | u64::from(exponent > 0) << 52);
            by_exponent[exponent.max(1)] += if term < 0.0 { -digits } else { digits };
        }
        // From the top down, a sum that has begun to round is too large for the rest to cancel.
        by_exponent.iter().enumerate().rev().filter(|(_, sum)| **sum != 0).fold(
            Self::default(),
            |whole, (exponent, sum)| {
                let high = *sum as f64;
                let term = Self {
                    low: (sum - high as i128) as f64,
                    exponent: exponent as i64 - 1075,
                    ..Self::new(high)
                };
                let whole = whole.plus(term);
                Self { magnitude: whole.high.abs(), ..whole }
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_overflows_or_underflows_on_the_way() {
        let product = |factors: &[f64]| factors.iter().map(|it| Wide::new(*it)).reduce(Wide::times).unwrap();
        let [huge, tiny] = [two_to(1000), two_to(-1000)];
        assert_eq!(product(&[huge, huge, huge, 3.0, tiny, tiny, tiny]).parts(), (3.0, 0.0));
        assert_eq!(product(&[tiny, tiny, -5.0, huge, huge]).parts(), (-5.0, 0.0));
        assert_eq!(product(&[huge, huge]).parts().0, f64::INFINITY);
        assert!(product(&[huge, huge]).is_finite() && !product(&[tiny, tiny]).is_zero());
        let sum =
            [f64::MAX, f64::MAX, 7.0, -f64::MAX, -f64::MAX].map(Wide::new).into_iter().reduce(Wide::plus);
        assert_eq!(sum.unwrap().parts(), (7.0, 0.0));
    }

    #[test]
    fn an_exact_sum_survives_any_cancelling() {
        let terms = [1e308, 1e308, 1e200, 1e100, 1.0, 3e-320, -1e100, -1e308, -1.0, -1e200, -1e308];
        assert_eq!(Wide::exact_sum(terms.into_iter()).parts(), (3e-320, 0.0));
    }
}
