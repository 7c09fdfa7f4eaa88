//! From naga's expressions to registers. A value is the list of its numbers' registers, so building
//! one or taking it apart costs no step.

use naga::valid::FunctionInfo;
use naga::{
    ArraySize, BinaryOperator, Expression, Function, Handle, Literal, Module, RelationalFunction, ScalarKind,
    Span, Type, TypeInner, UnaryOperator,
};

use super::emitter::{Emitter, MOST};
use super::fields::element_of;
use super::instruction::{Instruction, Register, Unary};
use super::parse::Complaint;
use crate::op::ElementType;
use crate::text::grouped;

/// Compilers recurse over an expression, and a much deeper one would overflow their stacks.
const DEEPEST: u32 = 100;

pub type Lowered<T = Vec<Register>> = Result<T, Complaint>;

pub fn too_large(span: Span) -> Complaint {
    let most = grouped(MOST as u64);
    Complaint::at(
        span,
        format!("this is too large: an operator may hold {most} numbers and {most} instructions"),
    )
}

pub fn unsupported(span: Span, what: &str) -> Complaint {
    Complaint::at(span, format!("an operator cannot use {what}, since it must also run on the CPU"))
}

/// How many numbers each of a module's types holds.
pub struct Sizes(Vec<usize>);

impl Sizes {
    pub fn of(module: &Module) -> Self {
        let mut sizes = Self(Vec::new());
        for (_, own) in module.types.iter() {
            let size = sizes.inner(&own.inner);
            sizes.0.push(size);
        }
        sizes
    }

    fn inner(&self, inner: &TypeInner) -> usize {
        match *inner {
            TypeInner::Vector { size, .. } => size as usize,
            TypeInner::Matrix { columns, rows, .. } => columns as usize * rows as usize,
            TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
                self.0[base.index()].saturating_mul(count.get() as usize)
            }
            TypeInner::Struct { ref members, .. } => {
                members.iter().map(|member| self.0[member.ty.index()]).fold(0, usize::saturating_add)
            }
            _ => 1,
        }
    }

    pub fn checked(&self, own: Handle<Type>, span: Span) -> Lowered<usize> {
        Some(self.0[own.index()]).filter(|size| *size <= MOST).ok_or_else(|| too_large(span))
    }
}

/// One function's expressions.
pub struct Expressions<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub info: &'a FunctionInfo,
    pub sizes: &'a Sizes,
    pub code: &'a mut Emitter,
    pub arguments: &'a [Vec<Register>],
    /// Each variable's registers.
    pub locals: Vec<Vec<Register>>,
    /// Those that have been lowered, each with its depth.
    pub values: Vec<Option<(Vec<Register>, u32)>>,
    /// Of the operands that have been asked for.
    pub deepest: u32,
}

impl<'a> Expressions<'a> {
    pub fn value(&mut self, handle: Handle<Expression>) -> Lowered {
        if self.values[handle.index()].is_none() {
            let (span, outer) =
                (self.function.expressions.get_span(handle), std::mem::take(&mut self.deepest));
            if self.sizes.inner(self.type_of(handle)) > MOST {
                return Err(too_large(span));
            }
            let registers = self.lower(handle, span)?;
            // A named value ends a chain, as it does in the text.
            let depth =
                if self.function.named_expressions.contains_key(&handle) { 0 } else { self.deepest + 1 };
            if depth > DEEPEST {
                return Err(Complaint::at(
                    span,
                    format!("this is nested over {DEEPEST} deep; name its parts with `let`"),
                ));
            } else if self.code.is_full() {
                return Err(too_large(span));
            }
            (self.values[handle.index()], self.deepest) = (Some((registers, depth)), outer);
        }
        let (registers, depth) = self.values[handle.index()].clone().unwrap_or_default();
        self.deepest = self.deepest.max(depth);
        Ok(registers)
    }

    fn type_of(&self, handle: Handle<Expression>) -> &'a TypeInner {
        self.info[handle].ty.inner_with(&self.module.types)
    }

    pub fn element(&mut self, handle: Handle<Expression>) -> Lowered<ElementType> {
        let element = self.type_of(handle).scalar().and_then(element_of);
        let element =
            element.ok_or_else(|| unsupported(self.function.expressions.get_span(handle), "16-bit types"))?;
        self.code.note(element);
        Ok(element)
    }

    fn lower(&mut self, handle: Handle<Expression>, span: Span) -> Lowered {
        Ok(match self.function.expressions[handle] {
            ref own @ (Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_)) => {
                self.constant(own, span)?
            }
            Expression::Compose { ref components, .. } => {
                components.iter().map(|part| self.value(*part)).collect::<Lowered<Vec<_>>>()?.concat()
            }
            Expression::Splat { size, value } => self.value(value)?.repeat(size as usize),
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.value(vector)?;
                pattern[..size as usize].iter().map(|lane| vector[*lane as usize]).collect()
            }
            Expression::FunctionArgument(number) => self.arguments[number as usize].clone(),
            Expression::LocalVariable(local) => {
                vec![self.code.constant(self.locals[local.index()][0].into())]
            }
            Expression::AccessIndex { base, index } => {
                let index = self.code.constant(index.into());
                self.access(handle, base, index)?
            }
            Expression::Access { base, index } => {
                let index = self.value(index)?[0];
                self.access(handle, base, index)?
            }
            Expression::Load { pointer } => {
                let pointer = self.value(pointer)?[0];
                self.load(pointer, self.sizes.inner(self.type_of(handle)))
            }
            Expression::Unary { op, expr } => {
                let (element, from) = (self.element(expr)?, self.value(expr)?);
                let flipped = self.code.constant(if op == UnaryOperator::LogicalNot { 1 } else { u64::MAX });
                self.code.each([&from], |code, [from]| match op {
                    UnaryOperator::Negate => code.unary(Unary::Negate, element, from),
                    _ => code.plain(from, BinaryOperator::ExclusiveOr, flipped, element),
                })
            }
            Expression::Binary { op, left, right } => self.binary(op, left, right)?,
            Expression::Select { condition, accept, reject } => {
                let (reject, accept, condition) =
                    (self.value(reject)?, self.value(accept)?, self.value(condition)?);
                self.code
                    .each([&reject, &accept, &condition], |code, [no, yes, test]| code.select(no, yes, test))
            }
            Expression::Relational {
                fun: fun @ (RelationalFunction::All | RelationalFunction::Any),
                argument,
            } => {
                let operator = if fun == RelationalFunction::All {
                    BinaryOperator::And
                } else {
                    BinaryOperator::InclusiveOr
                };
                let lanes = self.value(argument)?;
                vec![self.code.across(operator, ElementType::U32, &lanes)]
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let arguments =
                    [Some(arg), arg1, arg2, arg3].into_iter().flatten().map(|own| self.value(own));
                let arguments = arguments.collect::<Lowered<Vec<_>>>()?;
                let shape = (self.element(arg)?, self.rows(arg).unwrap_or(1));
                self.code
                    .call_builtin(fun, shape, &arguments)
                    .ok_or_else(|| unsupported(span, "this function"))?
            }
            Expression::As { expr, kind, convert } => {
                let (element, target, from) = (self.element(expr)?, self.element(handle)?, self.value(expr)?);
                let zero = self.code.constant(0);
                self.code.each([&from], |code, [from]| match (kind, convert) {
                    (ScalarKind::Bool, _) => code.plain(from, BinaryOperator::NotEqual, zero, element),
                    (_, Some(_)) => code.unary(Unary::Convert(target), element, from),
                    (_, None) => code.unary(Unary::Bitcast(target), element, from),
                })
            }
            _ => return Err(unsupported(span, "this")),
        })
    }

    fn constant(&mut self, expression: &Expression, span: Span) -> Lowered {
        let module = self.module;
        let mut part = |handle: Handle<Expression>| self.constant(&module.global_expressions[handle], span);
        let bits = match *expression {
            Expression::Constant(constant) => return part(module.constants[constant].init),
            Expression::Splat { size, value } => return Ok(part(value)?.repeat(size as usize)),
            Expression::Compose { ref components, .. } => {
                return Ok(components.iter().map(|own| part(*own)).collect::<Lowered<Vec<_>>>()?.concat());
            }
            Expression::ZeroValue(own) => {
                return Ok(vec![self.code.constant(0); self.sizes.checked(own, span)?]);
            }
            Expression::Literal(Literal::F64(value) | Literal::AbstractFloat(value)) => value.to_bits(),
            Expression::Literal(Literal::F32(value)) => f64::from(value).to_bits(),
            Expression::Literal(Literal::U32(value)) => value.into(),
            Expression::Literal(Literal::I32(value)) => i64::from(value) as u64,
            Expression::Literal(Literal::U64(value)) => value,
            Expression::Literal(Literal::I64(value) | Literal::AbstractInt(value)) => value as u64,
            Expression::Literal(Literal::Bool(value)) => value.into(),
            _ => return Err(unsupported(span, "this constant")),
        };
        Ok(vec![self.code.constant(bits)])
    }

    /// The part of `base` that `handle` is, whether that is a value or a pointer.
    fn access(&mut self, handle: Handle<Expression>, base: Handle<Expression>, index: Register) -> Lowered {
        let pointee = |own: Handle<Expression>| match *self.type_of(own) {
            TypeInner::Pointer { base, .. } => {
                (self.sizes.0[base.index()], &self.module.types[base].inner, true)
            }
            ref inner @ TypeInner::ValuePointer { size, .. } => {
                (size.map_or(1, |size| size as usize), inner, true)
            }
            ref inner => (self.sizes.inner(inner), inner, false),
        };
        let ((whole, inner, is_pointer), (stride, ..)) = (pointee(base), pointee(handle));
        let last = (whole / stride).saturating_sub(1);
        let offset = self.code.known(index).map(|index| match inner {
            TypeInner::Struct { members, .. } => {
                members.iter().take(index as usize).map(|member| self.sizes.0[member.ty.index()]).sum()
            }
            _ => index.min(last as u64) as usize * stride,
        });
        let base = self.value(base)?;
        let start = match offset {
            Some(offset) if !is_pointer => return Ok(base[offset..][..stride].to_vec()),
            _ if is_pointer => base[0],
            // Only registers in a row can be indexed.
            _ if base.windows(2).all(|pair| pair[0] + 1 == pair[1]) => self.code.constant(base[0].into()),
            _ => {
                let first = self.code.copied(&base)[0];
                self.code.constant(first.into())
            }
        };
        let (stride, last) = (stride as u32, last as u32);
        let pointer = match (self.code.known(start), offset) {
            (Some(start), Some(offset)) => self.code.constant(start + offset as u64),
            (None, Some(offset)) => {
                let offset = self.code.constant(offset as u64);
                self.code.plain(start, BinaryOperator::Add, offset, ElementType::U32)
            }
            (_, None) => self.code.computed(|to| Instruction::Index { to, base: start, index, stride, last }),
        };
        Ok(if is_pointer { vec![pointer] } else { self.load(pointer, stride as usize) })
    }

    /// A copy, since the variable may change while the value is still in use.
    fn load(&mut self, pointer: Register, count: usize) -> Vec<Register> {
        let known = self.code.known(pointer);
        let one = |offset: u32| {
            self.code.computed(|to| match known {
                Some(first) => Instruction::Copy { to, from: first as Register + offset },
                None => Instruction::Load { to, pointer, offset },
            })
        };
        (0..count as u32).map(one).collect()
    }

    fn rows(&self, handle: Handle<Expression>) -> Option<usize> {
        if let TypeInner::Matrix { rows, .. } = self.type_of(handle) { Some(*rows as usize) } else { None }
    }

    fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Lowered {
        let (element, rows) = (self.element(left)?, [self.rows(left), self.rows(right)]);
        let (left, right) = (self.value(left)?, self.value(right)?);
        if operator != BinaryOperator::Multiply || rows == [None, None] || left.len().min(right.len()) == 1 {
            return Ok(self.code.each([&left, &right], |code, [a, b]| code.plain(a, operator, b, element)));
        }
        // A vector is a row on the left, and a column on the right.
        let rows = rows[0].unwrap_or(1);
        let entries =
            right.chunks(left.len() / rows).flat_map(|column| (0..rows).map(move |row| (column, row)));
        let entry = |(column, row): (&[Register], usize)| {
            self.code.dot(element, &Vec::from_iter(left.iter().copied().skip(row).step_by(rows)), column)
        };
        Ok(entries.map(entry).collect())
    }
}
