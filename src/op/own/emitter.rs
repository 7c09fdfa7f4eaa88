//! Hands out registers and gathers instructions, up to a limit on each.

use std::collections::HashMap;

use naga::BinaryOperator;

use super::instruction::{Binary, Instruction, Register, Unary};
use crate::op::ElementType;

/// Of registers, and of instructions.
pub const MOST: usize = 1 << 16;

#[derive(Default)]
pub struct Emitter {
    pub instructions: Vec<Instruction>,
    /// What each register starts from. A float is held as an `f64`, and a signed integer as an `i64`.
    pub registers: Vec<u64>,
    /// The types that it computes in.
    pub elements: Vec<ElementType>,
    constants: HashMap<u64, Register>,
}

impl Emitter {
    pub fn is_full(&self) -> bool {
        self.instructions.len().max(self.registers.len()) > MOST
    }

    /// `count` registers in a row.
    pub fn fresh(&mut self, count: usize) -> Vec<Register> {
        let first = self.registers.len();
        self.registers.resize(first + count, 0);
        (first as Register..self.registers.len() as Register).collect()
    }

    pub fn constant(&mut self, bits: u64) -> Register {
        *self.constants.entry(bits).or_insert_with(|| {
            self.registers.push(bits);
            self.registers.len() as Register - 1
        })
    }

    pub fn number(&mut self, element: ElementType, value: f64) -> Register {
        self.constant(match element {
            ElementType::F32 => f64::from(value as f32).to_bits(),
            ElementType::F64 => value.to_bits(),
            _ => value as i64 as u64,
        })
    }

    /// The bits of a register that holds a constant.
    pub fn known(&self, register: Register) -> Option<u64> {
        Some(self.registers[register as usize]).filter(|bits| self.constants.get(bits) == Some(&register))
    }

    pub fn here(&self) -> u32 {
        self.instructions.len() as u32
    }

    /// Returns its position.
    pub fn push(&mut self, instruction: Instruction) -> u32 {
        self.instructions.push(instruction);
        self.here() - 1
    }

    /// Makes the jump at `position` come to the next instruction.
    pub fn land(&mut self, position: u32) {
        let here = self.here();
        if let Instruction::Jump { target } | Instruction::JumpUnless { target, .. } =
            &mut self.instructions[position as usize]
        {
            *target = here;
        }
    }

    /// The register that `instruction` writes.
    pub fn computed(&mut self, instruction: impl FnOnce(Register) -> Instruction) -> Register {
        let to = self.fresh(1)[0];
        self.push(instruction(to));
        to
    }

    pub fn copy(&mut self, to: &[Register], from: &[Register]) {
        self.instructions.extend(to.iter().zip(from).map(|(&to, &from)| Instruction::Copy { to, from }));
    }

    pub fn copied(&mut self, from: &[Register]) -> Vec<Register> {
        let to = self.fresh(from.len());
        self.copy(&to, from);
        to
    }

    pub fn note(&mut self, element: ElementType) {
        if !self.elements.contains(&element) {
            self.elements.push(element);
        }
    }

    pub fn unary(&mut self, operator: Unary, element: ElementType, from: Register) -> Register {
        self.computed(|to| Instruction::Unary { operator, element, to, from })
    }

    pub fn binary(
        &mut self,
        operator: Binary,
        element: ElementType,
        left: Register,
        right: Register,
    ) -> Register {
        self.computed(|to| Instruction::Binary { operator, element, to, left, right })
    }

    pub fn plain(
        &mut self,
        left: Register,
        operator: BinaryOperator,
        right: Register,
        element: ElementType,
    ) -> Register {
        self.binary(Binary::Plain(operator), element, left, right)
    }

    pub fn select(&mut self, reject: Register, accept: Register, condition: Register) -> Register {
        self.computed(|to| Instruction::Select { to, condition, accept, reject })
    }

    /// `operator` between all of `terms`, from the left.
    pub fn across(&mut self, operator: BinaryOperator, element: ElementType, terms: &[Register]) -> Register {
        terms[1..].iter().fold(terms[0], |total, term| self.plain(total, operator, *term, element))
    }

    pub fn dot(&mut self, element: ElementType, left: &[Register], right: &[Register]) -> Register {
        let products =
            self.each([left, right], |own, [a, b]| own.plain(a, BinaryOperator::Multiply, b, element));
        self.across(BinaryOperator::Add, element, &products)
    }

    /// `lane` for each component. An operand of one number stands for all of them.
    pub fn each<const N: usize>(
        &mut self,
        operands: [&[Register]; N],
        mut lane: impl FnMut(&mut Self, [Register; N]) -> Register,
    ) -> Vec<Register> {
        let count = operands.iter().map(|operand| operand.len()).max().unwrap_or(0);
        (0..count).map(|at| lane(self, operands.map(|operand| operand[at % operand.len()]))).collect()
    }
}
