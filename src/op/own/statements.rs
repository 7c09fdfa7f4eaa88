//! From naga's functions and statements to jumps.

use naga::valid::ModuleInfo;
use naga::{BinaryOperator, Block, Expression, Handle, Module, Span, Statement, SwitchCase, SwitchValue};

use super::emitter::Emitter;
use super::expressions::{Expressions, Lowered, Sizes, too_large, unsupported};
use super::instruction::{Entry, Instruction};

/// Every function of `module`, in its order, which puts each before those that call it.
pub fn lower(module: &Module, info: &ModuleInfo, code: &mut Emitter) -> Lowered<Vec<Entry>> {
    let (sizes, mut entries) = (&Sizes::of(module), Vec::new());
    for (handle, constant) in module.constants.iter() {
        sizes.checked(constant.ty, module.constants.get_span(handle))?;
    }
    for (handle, function) in module.functions.iter() {
        let span = module.functions.get_span(handle);
        let mut room = |own, span| match sizes.checked(own, span)? {
            _ if code.is_full() => Err(too_large(span)),
            size => Ok(code.fresh(size)),
        };
        let arguments = function.arguments.iter().map(|own| room(own.ty, span)).collect::<Lowered<_>>()?;
        let result = function.result.as_ref().map(|own| room(own.ty, span)).transpose()?.unwrap_or_default();
        let variables = &function.local_variables;
        let locals =
            variables.iter().map(|(at, own)| room(own.ty, variables.get_span(at))).collect::<Lowered<_>>()?;
        let entry = Entry { start: code.here(), arguments, result, offset: offset_of(span) };
        let (values, info) = (vec![None; function.expressions.len()], &info[handle]);
        let expressions = Expressions {
            module,
            function,
            info,
            sizes,
            code,
            arguments: &entry.arguments,
            locals,
            values,
            deepest: 0,
        };
        Statements { expressions, entries: &entries, own: &entry, breaks: Vec::new(), continues: Vec::new() }
            .body()?;
        entries.push(entry);
    }
    Ok(entries)
}

fn offset_of(span: Span) -> u32 {
    span.to_range().map_or(0, |range| range.start as u32)
}

struct Statements<'a> {
    expressions: Expressions<'a>,
    entries: &'a [Entry],
    own: &'a Entry,
    /// The jumps that have yet to land: out of the nearest loop or switch, and on in the nearest loop.
    breaks: Vec<u32>,
    continues: Vec<u32>,
}

impl Statements<'_> {
    fn code(&mut self) -> &mut Emitter {
        self.expressions.code
    }

    fn jump(&mut self) -> u32 {
        self.code().push(Instruction::Jump { target: 0 })
    }

    fn jump_unless(&mut self, condition: Handle<Expression>) -> Lowered<u32> {
        let condition = self.expressions.value(condition)?[0];
        Ok(self.code().push(Instruction::JumpUnless { condition, target: 0 }))
    }

    fn body(mut self) -> Lowered<()> {
        let function = self.expressions.function;
        for (handle, variable) in function.local_variables.iter() {
            let own = self.expressions.locals[handle.index()].clone();
            let first = match variable.init {
                Some(first) => self.expressions.value(first)?,
                None => vec![self.code().constant(0); own.len()],
            };
            self.code().copy(&own, &first);
        }
        self.block(&function.body)?;
        self.code().push(Instruction::Return);
        Ok(())
    }

    fn block(&mut self, block: &Block) -> Lowered<()> {
        block.span_iter().try_for_each(|(statement, span)| {
            self.statement(statement, *span)?;
            if self.code().is_full() { Err(too_large(*span)) } else { Ok(()) }
        })
    }

    fn statement(&mut self, statement: &Statement, span: Span) -> Lowered<()> {
        match *statement {
            Statement::Emit(ref range) => {
                range.clone().try_for_each(|own| self.expressions.value(own).map(drop))?
            }
            Statement::Block(ref block) => self.block(block)?,
            Statement::If { condition, ref accept, ref reject } => {
                let to_reject = self.jump_unless(condition)?;
                self.block(accept)?;
                let to_end = (!reject.is_empty()).then(|| self.jump());
                self.code().land(to_reject);
                self.block(reject)?;
                to_end.into_iter().for_each(|jump| self.code().land(jump));
            }
            Statement::Switch { selector, ref cases } => self.breakable(|own| own.switch(selector, cases))?,
            Statement::Loop { ref body, ref continuing, break_if } => self.breakable(|own| {
                let (target, outer) = (own.code().here(), std::mem::take(&mut own.continues));
                own.block(body)?;
                std::mem::replace(&mut own.continues, outer)
                    .into_iter()
                    .for_each(|jump| own.code().land(jump));
                own.block(continuing)?;
                if let Some(condition) = break_if {
                    let (on, out) = (own.jump_unless(condition)?, own.jump());
                    own.breaks.push(out);
                    own.code().land(on);
                }
                own.code().push(Instruction::Repeat { target, offset: offset_of(span) });
                Ok(())
            })?,
            Statement::Break => {
                let jump = self.jump();
                self.breaks.push(jump);
            }
            Statement::Continue => {
                let jump = self.jump();
                self.continues.push(jump);
            }
            Statement::Return { value } => {
                let value = value.map(|value| self.expressions.value(value)).transpose()?.unwrap_or_default();
                self.expressions.code.copy(&self.own.result, &value);
                self.code().push(Instruction::Return);
            }
            Statement::Store { pointer, value } => {
                let (pointer, value) = (self.expressions.value(pointer)?[0], self.expressions.value(value)?);
                let known = self.code().known(pointer);
                for (offset, from) in (0..).zip(value) {
                    self.code().push(match known {
                        Some(first) => Instruction::Copy { to: first as u32 + offset, from },
                        None => Instruction::Store { pointer, offset, from },
                    });
                }
            }
            Statement::Call { function, ref arguments, result } => {
                let called = &self.entries[function.index()];
                for (to, argument) in called.arguments.iter().zip(arguments) {
                    let from = self.expressions.value(*argument)?;
                    self.code().copy(to, &from);
                }
                self.code().push(Instruction::Call { target: called.start });
                if let Some(result) = result {
                    self.expressions.values[result.index()] = Some((self.code().copied(&called.result), 0));
                }
            }
            _ => return Err(unsupported(span, "barriers, atomics, textures or subgroups")),
        }
        Ok(())
    }

    /// Lands every `break` of `inside` after it.
    fn breakable(&mut self, inside: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        let outer = std::mem::take(&mut self.breaks);
        inside(self)?;
        std::mem::replace(&mut self.breaks, outer).into_iter().for_each(|jump| self.code().land(jump));
        Ok(())
    }

    fn switch(&mut self, selector: Handle<Expression>, cases: &[SwitchCase]) -> Lowered<()> {
        let (element, selector) = (self.expressions.element(selector)?, self.expressions.value(selector)?[0]);
        let test = |case: &SwitchCase| {
            let value = self.code().constant(match case.value {
                SwitchValue::I32(value) => i64::from(value) as u64,
                SwitchValue::U32(value) => value.into(),
                SwitchValue::Default => return None,
            });
            let condition = self.code().plain(selector, BinaryOperator::NotEqual, value, element);
            Some(self.code().push(Instruction::JumpUnless { condition, target: 0 }))
        };
        let jumps = Vec::from_iter(cases.iter().map(test));
        let to_default = self.jump();
        for (case, jump) in cases.iter().zip(jumps) {
            self.code().land(jump.unwrap_or(to_default));
            self.block(&case.body)?;
            if !case.fall_through {
                self.statement(&Statement::Break, Span::UNDEFINED)?;
            }
        }
        Ok(())
    }
}
