//! WGSL's built-in functions, in terms of instructions.

use naga::BinaryOperator::{
    Add, And, Divide, Equal, InclusiveOr, Less, LessEqual, Multiply, ShiftLeft, ShiftRight, Subtract,
};
use naga::{BinaryOperator, MathFunction as Math};

use super::emitter::Emitter;
use super::instruction::Accuracy::{Absolute, Coarse, Relative};
use super::instruction::{Binary, Register, Unary};
use crate::op::ElementType::{self, I32, I64, U32, U64};

const SQRT: Unary = Unary::Smooth(f64::sqrt, Relative);
const EXP2: Unary = Unary::Smooth(f64::exp2, Relative);

/// Those that are one instruction for each component.
fn unary(function: Math) -> Option<Unary> {
    Some(match function {
        Math::Abs => Unary::Abs,
        Math::Sqrt => SQRT,
        Math::InverseSqrt => Unary::Smooth(|x| x.sqrt().recip(), Relative),
        Math::Exp => Unary::Smooth(f64::exp, Relative),
        Math::Exp2 => EXP2,
        Math::Radians => Unary::Smooth(f64::to_radians, Relative),
        Math::Degrees => Unary::Smooth(f64::to_degrees, Relative),
        Math::Log => Unary::Smooth(f64::ln, Absolute),
        Math::Log2 => Unary::Smooth(f64::log2, Absolute),
        Math::Sinh => Unary::Smooth(f64::sinh, Absolute),
        Math::Cosh => Unary::Smooth(f64::cosh, Absolute),
        Math::Tanh => Unary::Smooth(f64::tanh, Coarse),
        Math::Asinh => Unary::Smooth(f64::asinh, Absolute),
        Math::Acosh => Unary::Smooth(f64::acosh, Absolute),
        Math::Atanh => Unary::Smooth(f64::atanh, Absolute),
        Math::Sin => Unary::Smooth(f64::sin, Coarse),
        Math::Cos => Unary::Smooth(f64::cos, Coarse),
        Math::Tan => Unary::Smooth(f64::tan, Coarse),
        Math::Asin => Unary::Smooth(f64::asin, Coarse),
        Math::Acos => Unary::Smooth(f64::acos, Coarse),
        Math::Atan => Unary::Smooth(f64::atan, Coarse),
        Math::Floor => Unary::Stepped(f64::floor),
        Math::Ceil => Unary::Stepped(f64::ceil),
        Math::Trunc => Unary::Stepped(f64::trunc),
        Math::Round => Unary::Stepped(f64::round_ties_even),
        Math::CountOneBits => Unary::Bits(|bits, _| bits.count_ones().into()),
        Math::CountLeadingZeros => Unary::Bits(|bits, width| (bits.leading_zeros() + width - 64).into()),
        Math::CountTrailingZeros => Unary::Bits(|bits, width| bits.trailing_zeros().min(width).into()),
        Math::ReverseBits => Unary::Bits(|bits, width| bits.reverse_bits() >> (64 - width)),
        Math::FirstTrailingBit => {
            Unary::Bits(|bits, _| if bits == 0 { u64::MAX } else { bits.trailing_zeros().into() })
        }
        _ => return None,
    })
}

fn binary(function: Math) -> Option<Binary> {
    Some(match function {
        Math::Min => Binary::Min,
        Math::Max => Binary::Max,
        Math::Pow => Binary::Smooth(f64::powf, Relative),
        Math::Atan2 => Binary::Smooth(f64::atan2, Coarse),
        _ => return None,
    })
}

impl Emitter {
    /// Absent for a function that the CPU lacks. The first argument has `element`s, in columns of `rows`.
    pub fn call_builtin(
        &mut self,
        function: Math,
        (element, rows): (ElementType, usize),
        arguments: &[Vec<Register>],
    ) -> Option<Vec<Register>> {
        let [x, y, z, w] = [0, 1, 2, 3].map(|at| arguments.get(at).map_or(&[][..], Vec::as_slice));
        if let Some(operator) = unary(function) {
            return Some(self.each([x], |own, [x]| own.unary(operator, element, x)));
        } else if let Some(operator) = binary(function) {
            return Some(self.each([x, y], |own, [x, y]| own.binary(operator, element, x, y)));
        }
        let [zero, one] = [0.0, 1.0].map(|value| [self.number(element, value)]);
        let all = |own: &mut Self, left: &[Register], operator, right: &[Register]| {
            own.each([left, right], |own, [left, right]| own.plain(left, operator, right, element))
        };
        let call = |own: &mut Self, function, arguments: &[&[Register]]| {
            own.call_builtin(
                function,
                (element, rows),
                &Vec::from_iter(arguments.iter().map(|it| it.to_vec())),
            )
        };
        Some(match function {
            Math::Clamp => {
                let raised = call(self, Math::Max, &[x, y])?;
                call(self, Math::Min, &[&raised, z])?
            }
            Math::Saturate => call(self, Math::Clamp, &[x, &zero, &one])?,
            Math::Fract => {
                let floor = call(self, Math::Floor, &[x])?;
                all(self, x, Subtract, &floor)
            }
            Math::Modf => {
                let whole = call(self, Math::Trunc, &[x])?;
                [all(self, x, Subtract, &whole), whole].concat()
            }
            Math::Frexp => {
                let exponent =
                    |x: f64| if x.is_normal() { (x.abs().to_bits() >> 52) as f64 - 1022.0 } else { 0.0 };
                let powers = self.each([x], |own, [x]| own.unary(Unary::Stepped(exponent), element, x));
                let scales = self.each([&powers], |own, [power]| own.unary(EXP2, ElementType::F64, power));
                let whole =
                    self.each([&powers], |own, [power]| own.unary(Unary::Convert(I32), element, power));
                [all(self, x, Divide, &scales), whole].concat()
            }
            Math::Ldexp => self.each([x, y], |own, [x, power]| {
                let power = own.unary(Unary::Convert(element), I32, power);
                let scale = own.unary(EXP2, ElementType::F64, power);
                own.plain(x, Multiply, scale, element)
            }),
            Math::Sign => {
                let (above, below) = (all(self, &zero, Less, x), all(self, x, Less, &zero));
                self.each([&above, &below], |own, [above, below]| {
                    let sign = own.plain(above, Subtract, below, I32);
                    own.unary(Unary::Convert(element), I32, sign)
                })
            }
            Math::Step => {
                let is_reached = all(self, x, LessEqual, y);
                self.each([&is_reached], |own, [is_reached]| own.select(zero[0], one[0], is_reached))
            }
            Math::SmoothStep => {
                let (past, width) = (all(self, z, Subtract, x), all(self, y, Subtract, x));
                let share = all(self, &past, Divide, &width);
                let share = call(self, Math::Saturate, &[&share])?;
                let curve = Unary::Smooth(|t| t * t * (3.0 - 2.0 * t), Absolute);
                self.each([&share], |own, [share]| own.unary(curve, element, share))
            }
            Math::Fma => {
                let product = all(self, x, Multiply, y);
                all(self, &product, Add, z)
            }
            Math::Mix => {
                let (rest, later) = (all(self, &one, Subtract, z), all(self, y, Multiply, z));
                call(self, Math::Fma, &[x, &rest, &later])?
            }
            Math::Dot => vec![self.dot(element, x, y)],
            Math::Length => {
                let square = self.dot(element, x, x);
                vec![self.unary(SQRT, element, square)]
            }
            Math::Distance => {
                let between = all(self, x, Subtract, y);
                call(self, Math::Length, &[&between])?
            }
            Math::Normalize => {
                let length = call(self, Math::Length, &[x])?;
                all(self, x, Divide, &length)
            }
            Math::Cross => [(1, 2), (2, 0), (0, 1)]
                .map(|(a, b)| self.determinant(element, &[x[a], x[b], y[a], y[b]]))
                .into(),
            Math::Transpose => (0..rows).flat_map(|row| x.iter().copied().skip(row).step_by(rows)).collect(),
            Math::Determinant => vec![self.determinant(element, x)],
            Math::FirstLeadingBit => self.each([x], |own, [x]| {
                // Of a negative number, the first bit that is clear.
                let (is_negative, ones) = (own.plain(x, Less, zero[0], element), own.constant(u64::MAX));
                let flipped = own.plain(x, BinaryOperator::ExclusiveOr, ones, element);
                let bits = own.select(x, flipped, is_negative);
                own.unary(
                    Unary::Bits(|bits, _| bits.checked_ilog2().map_or(u64::MAX, u64::from)),
                    element,
                    bits,
                )
            }),
            Math::ExtractBits if element.bytes() == 4 => self.extract_bits(element, x, y[0], z[0]),
            Math::InsertBits if element.bytes() == 4 => self.insert_bits(element, [x, y], z[0], w[0]),
            _ => return None,
        })
    }

    /// By minors of the first column.
    fn determinant(&mut self, element: ElementType, entries: &[Register]) -> Register {
        let side = entries.len().isqrt();
        if side == 1 {
            return entries[0];
        }
        let terms = Vec::from_iter((0..side).map(|row| {
            let minor =
                Vec::from_iter((side..entries.len()).filter(|at| at % side != row).map(|at| entries[at]));
            let minor = self.determinant(element, &minor);
            self.plain(entries[row], Multiply, minor, element)
        }));
        let signs = [Subtract, Add].into_iter().cycle();
        terms[1..].iter().zip(signs).fold(terms[0], |sum, (term, sign)| self.plain(sum, sign, *term, element))
    }

    /// An offset and a count of bits, cut to fit a word.
    fn bit_field(&mut self, offset: Register, count: Register) -> [Register; 2] {
        let width = self.constant(32);
        let offset = self.binary(Binary::Min, U32, offset, width);
        let room = self.plain(width, Subtract, offset, U32);
        [offset, self.binary(Binary::Min, U32, count, room)]
    }

    fn extract_bits(
        &mut self,
        element: ElementType,
        x: &[Register],
        offset: Register,
        count: Register,
    ) -> Vec<Register> {
        let ([offset, count], [zero, width]) =
            (self.bit_field(offset, count), [0, 64].map(|it| self.constant(it)));
        let down = self.plain(width, Subtract, count, U32);
        let (up, is_empty) = (self.plain(down, Subtract, offset, U32), self.plain(count, Equal, zero, U32));
        self.each([x], |own, [x]| {
            let raised = own.plain(x, ShiftLeft, up, U64);
            let field = own.plain(raised, ShiftRight, down, if element == I32 { I64 } else { U64 });
            own.select(field, zero, is_empty)
        })
    }

    fn insert_bits(
        &mut self,
        element: ElementType,
        words: [&[Register]; 2],
        offset: Register,
        count: Register,
    ) -> Vec<Register> {
        let ([offset, count], ones) = (self.bit_field(offset, count), self.constant(u64::MAX));
        let above = self.plain(ones, ShiftLeft, count, U64);
        let low = self.plain(ones, Subtract, above, U64);
        let mask = self.plain(low, ShiftLeft, offset, U64);
        let rest = self.plain(ones, Subtract, mask, U64);
        self.each(words, |own, [old, new]| {
            let moved = own.plain(new, ShiftLeft, offset, U64);
            let (kept, put) = (own.plain(old, And, rest, U64), own.plain(moved, And, mask, U64));
            own.plain(kept, InclusiveOr, put, element)
        })
    }
}
