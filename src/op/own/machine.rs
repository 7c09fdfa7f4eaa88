//! Runs an operator's instructions.

use std::cell::RefCell;
use std::sync::OnceLock;

use naga::Span;
use smallvec::SmallVec;

use super::arithmetic::{Arithmetic, Cell, Slack};
use super::instruction::{Entry, Instruction};
use super::parse::Complaint;
use super::program::{Mistake, Program};
use crate::op::{Number, Value};
use crate::text::grouped;
use crate::{Control, Result};

/// Of one call.
pub const STEP_LIMIT: u32 = 1 << 18;

thread_local! {
    /// The registers of the program that this thread ran last, after that program's serial number.
    static REGISTERS: RefCell<(u64, Vec<Cell>)> = RefCell::default();
}

/// One of the operator's values.
#[derive(Clone, Debug, Default)]
pub struct Evaluated {
    pub cells: SmallVec<[Cell; 4]>,
    /// Whether rounding could have changed a decision on the way to it.
    pub is_uncertain: bool,
}

/// Once a call has run out of steps, or the run is cancelled, every call gives zeros at once. So a loop over
/// items needs no checks of its own, only [`check`](Self::check) after it.
pub struct Evaluator<'a> {
    pub program: &'a Program,
    slack: Option<Slack>,
    control: &'a Control,
    /// Where in the text the steps ran out.
    endless: OnceLock<u32>,
}

impl<'a> Evaluator<'a> {
    /// With `slack`, it bounds rounding errors in place of making them.
    pub fn new(program: &'a Program, slack: Option<Slack>, control: &'a Control) -> Self {
        Self { program, slack, control, endless: OnceLock::new() }
    }

    pub fn identity(&self) -> Evaluated {
        self.call(&self.program.identity, &[])
    }

    pub fn item(&self, numbers: impl IntoIterator<Item = Number>, index: u64) -> Evaluated {
        let of = |cells| Evaluated { cells, is_uncertain: false };
        let index = smallvec::smallvec![Cell::exact((index as u32).into())];
        self.call(&self.program.item, &[&of(numbers.into_iter().map(Cell::of).collect()), &of(index)])
    }

    pub fn join(&self, earlier: &Evaluated, later: &Evaluated) -> Evaluated {
        self.call(&self.program.join, &[earlier, later])
    }

    pub fn finish(&self, total: &Evaluated) -> Evaluated {
        self.program.finish.as_ref().map_or_else(|| total.clone(), |finish| self.call(finish, &[total]))
    }

    pub fn describe(&self, value: &Evaluated) -> Value {
        let layout = &self.program.layout;
        Value::new(
            layout.form,
            value.cells.iter().zip(&layout.types).map(|(cell, element)| cell.number(*element)),
        )
    }

    pub fn is_stopped(&self) -> bool {
        self.endless.get().is_some() || self.control.is_cancelled()
    }

    /// Whether the values so far mean anything.
    pub fn check(&self) -> Result<()> {
        self.control.check()?;
        let Some(&offset) = self.endless.get() else { return Ok(()) };
        let message =
            format!("this does not end: one call was stopped after {} steps", grouped(STEP_LIMIT.into()));
        Err(Mistake::of(&self.program.text, &Complaint::at(Span::new(offset, offset + 1), message)).into())
    }

    fn call(&self, entry: &Entry, arguments: &[&Evaluated]) -> Evaluated {
        let mut arithmetic =
            Arithmetic { slack: self.slack, is_uncertain: arguments.iter().any(|it| it.is_uncertain) };
        let zeros = || Evaluated {
            cells: smallvec::smallvec![Cell::default(); entry.result.len()],
            is_uncertain: true,
        };
        if self.is_stopped() {
            return zeros();
        }
        REGISTERS.with_borrow_mut(|(serial, registers)| {
            if std::mem::replace(serial, self.program.serial) != self.program.serial {
                *registers = self.program.registers.iter().map(|bits| Cell::exact(*bits)).collect();
            }
            for (to, argument) in entry.arguments.iter().zip(arguments) {
                to.iter().zip(&argument.cells).for_each(|(to, cell)| registers[*to as usize] = *cell);
            }
            if let Err(offset) = run(&self.program.instructions, entry, registers, &mut arithmetic) {
                self.endless.get_or_init(|| offset);
                return zeros();
            }
            let cells = entry.result.iter().map(|from| registers[*from as usize]).collect();
            Evaluated { cells, is_uncertain: arithmetic.is_uncertain }
        })
    }
}

/// The error is where the outermost loop stands that was still turning when the steps ran out.
fn run(
    code: &[Instruction],
    entry: &Entry,
    cells: &mut [Cell],
    arithmetic: &mut Arithmetic,
) -> Result<(), u32> {
    let (mut next, mut callers, mut outermost) = (entry.start, SmallVec::<[u32; 8]>::new(), None);
    for step in 0..STEP_LIMIT {
        let (instruction, at) = (&code[next as usize], |register: u32| cells[register as usize]);
        next += 1;
        let (to, value) = match *instruction {
            Instruction::Copy { to, from } => (to, at(from)),
            Instruction::Unary { operator, element, to, from } => {
                (to, arithmetic.unary(operator, element, at(from)))
            }
            Instruction::Binary { operator, element, to, left, right } => {
                (to, arithmetic.binary(operator, element, at(left), at(right)))
            }
            Instruction::Select { to, condition, accept, reject } => {
                (to, at(if at(condition).bits != 0 { accept } else { reject }))
            }
            Instruction::Index { to, base, index, stride, last } => {
                (to, Cell::exact(at(base).bits + at(index).bits.min(last.into()) * u64::from(stride)))
            }
            Instruction::Load { to, pointer, offset } => (to, at(at(pointer).bits as u32 + offset)),
            Instruction::Store { pointer, offset, from } => (at(pointer).bits as u32 + offset, at(from)),
            Instruction::Jump { target } => {
                next = target;
                continue;
            }
            Instruction::JumpUnless { condition, target } => {
                next = if at(condition).bits == 0 { target } else { next };
                continue;
            }
            Instruction::Repeat { target, offset } => {
                let own = (callers.len(), offset);
                if step > STEP_LIMIT / 2 && outermost.is_none_or(|other| own < other) {
                    outermost = Some(own);
                }
                next = target;
                continue;
            }
            Instruction::Call { target } => {
                callers.push(std::mem::replace(&mut next, target));
                continue;
            }
            Instruction::Return => {
                let Some(caller) = callers.pop() else { return Ok(()) };
                next = caller;
                continue;
            }
        };
        cells[to as usize] = value;
    }
    Err(outermost.map_or(entry.offset, |(_, offset)| offset))
}
