//! One step on one or two numbers, in either of two ways.
//!
//! An engine rounds each float to its type, as a device does. The verifier keeps it as an `f64`, beside a
//! bound on how far that rounding could have moved it: a running error analysis.

use naga::BinaryOperator::{self, *};

use super::instruction::{Accuracy, Binary, Unary};
use crate::op::{ElementType, Number};

/// WGSL's bound on the error of a sine.
const COARSE_ERROR: f64 = 1.0 / 2048.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    /// Of an `f64` for any float, and of an `i64` for a signed integer.
    pub bits: u64,
    pub error: f64,
}

/// What the verifier allows a run.
#[derive(Clone, Copy, Debug)]
pub struct Slack {
    /// The most joins that an item passes through.
    pub depth: f64,
    pub on_gpu: bool,
}

pub fn roundoff(element: ElementType) -> f64 {
    if element == ElementType::F32 { f64::from(f32::EPSILON) / 2.0 } else { f64::EPSILON / 2.0 }
}

fn is_signed(element: ElementType) -> bool {
    matches!(element, ElementType::I32 | ElementType::I64)
}

impl Cell {
    #[inline]
    pub fn exact(bits: u64) -> Self {
        Self { bits, error: 0.0 }
    }

    #[inline]
    pub fn float(self) -> f64 {
        f64::from_bits(self.bits)
    }

    #[inline]
    pub fn of(number: Number) -> Self {
        Self::exact(number.to_integer().map_or_else(|| number.to_f64().to_bits(), |whole| whole as u64))
    }

    #[inline]
    pub fn number(self, element: ElementType) -> Number {
        if element.is_float() {
            Number::F64(self.float()).cast(element)
        } else {
            Number::from_raw(element, self.bits)
        }
    }

    /// The integer with these low bits.
    #[inline]
    fn wrapped(element: ElementType, bits: u64) -> Self {
        Self::exact(match element {
            ElementType::U32 => (bits as u32).into(),
            ElementType::I32 => i64::from(bits as i32) as u64,
            _ => bits,
        })
    }
}

pub struct Arithmetic {
    /// Absent in an engine.
    pub slack: Option<Slack>,
    /// Whether rounding could have changed a decision, such as a comparison.
    pub is_uncertain: bool,
}

impl Arithmetic {
    /// `error` bounds that of `value`, given the unit roundoff.
    #[inline(always)]
    fn rounded(
        &self,
        element: ElementType,
        value: f64,
        operands: [Cell; 2],
        error: impl FnOnce(f64, Slack) -> f64,
    ) -> Cell {
        let is_single = element == ElementType::F32;
        let Some(slack) = self.slack else {
            return Cell::exact(if is_single { f64::from(value as f32) } else { value }.to_bits());
        };
        let (least, most) = if is_single {
            (f32::MIN_POSITIVE.into(), f32::MAX.into())
        } else {
            (f64::MIN_POSITIVE, f64::MAX)
        };
        let error = error(roundoff(element) * if slack.on_gpu { 2.0 } else { 1.0 }, slack);
        let error = match value.abs() {
            size if error.is_finite() && (size == 0.0 || (least..=most).contains(&size)) => error,
            size if error.is_finite() && size < least => error + least,
            _ => error_beyond_range(operands),
        };
        Cell { bits: value.to_bits(), error }
    }

    #[inline(always)]
    pub fn binary(&mut self, operator: Binary, element: ElementType, left: Cell, right: Cell) -> Cell {
        if !element.is_float() {
            return Cell::wrapped(element, integers(operator, element, left.bits, right.bits));
        }
        let (a, b, carried, both) = (left.float(), right.float(), left.error + right.error, [left, right]);
        let is_close = carried > 0.0 && (a - b).abs() <= carried;
        match operator {
            // Another grouping may take the smaller term through every join of the run.
            Binary::Plain(Add) => self.rounded(element, a + b, both, |unit, slack| {
                carried + unit * (a.abs().max(b.abs()) + slack.depth * a.abs().min(b.abs()))
            }),
            Binary::Plain(Subtract) => {
                self.rounded(element, a - b, both, |unit, _| carried + unit * (a - b).abs())
            }
            Binary::Plain(Multiply) => self.rounded(element, a * b, both, |unit, _| {
                (a.abs() + left.error) * right.error + b.abs() * left.error + unit * (a * b).abs()
            }),
            Binary::Plain(Divide) => self.rounded(element, a / b, both, |unit, _| {
                let size = (a / b).abs();
                (left.error + size * right.error) / (b.abs() - right.error).max(0.0) + 3.0 * unit * size
            }),
            Binary::Plain(Modulo) => {
                let (rest, carried) = (a % b, left.error + (a / b).abs() * right.error);
                self.is_uncertain |= carried > 0.0 && rest.abs().min(b.abs() - rest.abs()) <= carried;
                self.rounded(element, rest, both, |unit, _| carried + 4.0 * unit * a.abs())
            }
            Binary::Plain(comparison) => {
                self.is_uncertain |= is_close;
                Cell::exact(compare(comparison, a, b).into())
            }
            Binary::Min | Binary::Max => {
                let is_better = if matches!(operator, Binary::Min) { b < a } else { b > a };
                let chosen = if is_better || a.is_nan() { right } else { left };
                Cell { error: if is_close { left.error.max(right.error) } else { chosen.error }, ..chosen }
            }
            Binary::Smooth(function, accuracy) => {
                let value = function(a, b);
                self.rounded(element, value, both, |unit, slack| {
                    let own = own_error(accuracy, value.abs().log2(), value, (unit, slack));
                    own + spread(left, value, |a| function(a, b)) + spread(right, value, |b| function(a, b))
                })
            }
        }
    }

    pub fn unary(&mut self, operator: Unary, element: ElementType, from: Cell) -> Cell {
        let (x, width) = (from.float(), 8 * element.bytes() as u32);
        match operator {
            Unary::Negate if element.is_float() => Cell { bits: (-x).to_bits(), ..from },
            Unary::Negate => Cell::wrapped(element, from.bits.wrapping_neg()),
            Unary::Abs if element.is_float() => Cell { bits: x.abs().to_bits(), ..from },
            Unary::Abs if is_signed(element) => Cell::wrapped(element, (from.bits as i64).unsigned_abs()),
            Unary::Abs => from,
            Unary::Bits(function) => {
                Cell::wrapped(element, function(from.bits & (u64::MAX >> (64 - width)), width))
            }
            Unary::Smooth(function, accuracy) => {
                let value = function(x);
                self.rounded(element, value, [from; 2], |unit, slack| {
                    own_error(accuracy, x, value, (unit, slack)) + spread(from, value, function)
                })
            }
            Unary::Stepped(function) => {
                self.is_uncertain |= spread(from, function(x), function) != 0.0;
                Cell::exact(function(x).to_bits())
            }
            Unary::Convert(target) if target.is_float() => {
                let value = if element.is_float() { x } else { from.number(element).to_f64() };
                let rounding =
                    |unit: f64| if value == f64::from(value as f32) { 0.0 } else { unit * value.abs() };
                self.rounded(target, value, [Cell { bits: value.to_bits(), ..from }; 2], |unit, _| {
                    from.error + rounding(unit)
                })
            }
            Unary::Convert(target) if element.is_float() => {
                self.is_uncertain |= spread(from, x.trunc(), f64::trunc) != 0.0;
                Cell::of(Number::F64(x).cast(target))
            }
            Unary::Convert(target) => Cell::wrapped(target, from.bits),
            Unary::Bitcast(target) => {
                self.is_uncertain |= from.error > 0.0;
                Cell::of(Number::from_raw(target, from.number(element).raw()))
            }
        }
    }
}

/// What comes of an infinity, or of an exact zero, is exact. An overflow may not happen in another grouping.
#[cold]
fn error_beyond_range(operands: [Cell; 2]) -> f64 {
    let is_special = |own: &Cell| !own.float().is_finite() || (own.float() == 0.0 && own.error == 0.0);
    let is_known = operands.iter().all(|own| own.error.is_finite());
    if is_known && operands.iter().any(is_special) { 0.0 } else { f64::INFINITY }
}

/// How far the error of `argument` can move `function` from `value`.
fn spread(argument: Cell, value: f64, function: impl Fn(f64) -> f64) -> f64 {
    if argument.error == 0.0 {
        return 0.0;
    }
    // An error below an `f64`'s own spacing would move nothing.
    let reach = argument.error.max(f64::EPSILON * argument.float().abs());
    let moved = [-reach, reach].map(|by| (function(argument.float() + by) - value).abs());
    if moved.iter().any(|by| by.is_nan()) { f64::INFINITY } else { moved[0].max(moved[1]) }
}

fn own_error(accuracy: Accuracy, argument: f64, value: f64, (unit, slack): (f64, Slack)) -> f64 {
    /// No finite power has a larger exponent.
    const LARGEST_EXPONENT: f64 = 1024.0;
    match accuracy {
        Accuracy::Relative if slack.on_gpu => {
            unit * (4.0 + 2.0 * argument.abs().min(LARGEST_EXPONENT)) * value.abs()
        }
        Accuracy::Absolute if slack.on_gpu => 8.0 * unit * value.abs().max(1.0),
        Accuracy::Coarse if slack.on_gpu => COARSE_ERROR * value.abs().max(1.0),
        _ => 2.0 * unit * value.abs(),
    }
}

#[inline(always)]
fn compare<T: PartialOrd>(comparison: BinaryOperator, a: T, b: T) -> bool {
    match comparison {
        Equal => a == b,
        NotEqual => a != b,
        Less => a < b,
        LessEqual => a <= b,
        Greater => a > b,
        _ => a >= b,
    }
}

/// As WGSL has it: a division by zero gives the dividend, and a shift counts modulo the width.
#[inline(always)]
fn integers(operator: Binary, element: ElementType, left: u64, right: u64) -> u64 {
    let whole = |bits: u64| if is_signed(element) { i128::from(bits as i64) } else { i128::from(bits) };
    let (a, b, shift) = (whole(left), whole(right), right % (8 * element.bytes() as u64));
    match operator {
        Binary::Plain(Add) => left.wrapping_add(right),
        Binary::Plain(Subtract) => left.wrapping_sub(right),
        Binary::Plain(Multiply) => left.wrapping_mul(right),
        Binary::Plain(Divide) => a.checked_div(b).unwrap_or(a) as u64,
        Binary::Plain(Modulo) => a.checked_rem(b).unwrap_or(0) as u64,
        Binary::Plain(And | LogicalAnd) => left & right,
        Binary::Plain(InclusiveOr | LogicalOr) => left | right,
        Binary::Plain(ExclusiveOr) => left ^ right,
        Binary::Plain(ShiftLeft) => left << shift,
        Binary::Plain(ShiftRight) => (a >> shift) as u64,
        Binary::Plain(comparison) => compare(comparison, a, b).into(),
        Binary::Min => a.min(b) as u64,
        // naga lets no integer into a smooth function.
        Binary::Max | Binary::Smooth(..) => a.max(b) as u64,
    }
}
