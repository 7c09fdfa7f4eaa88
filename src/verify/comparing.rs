//! The ways in which a recorded value is held against an exact one, and the words for a mismatch.

use super::agreement::Agreement;
use super::oracle::Oracle;
use crate::op::reference::{Expected, Reference};
use crate::op::{Form, Number, Value};

impl<R: Reference> Oracle<'_, R> {
    /// `has 5, where the reference has 7`, if a recorded value is wrong. One that was not recorded
    /// cannot be.
    pub fn mismatch(&self, recorded: &Value, exact: &R::Exact) -> Option<String> {
        self.disagreement(recorded, self.slots, |slot| self.reference.expect(exact, slot))
    }

    /// As [`mismatch`](Self::mismatch), for a value with `slots` numbers in each channel.
    pub fn disagreement(
        &self,
        got: &Value,
        slots: usize,
        expect: impl Fn(usize) -> Expected,
    ) -> Option<String> {
        let own = got.numbers().get(self.channel * slots..(self.channel + 1) * slots)?;
        let first = (0..slots).find(|slot| expect(*slot).judge(own[*slot]) == Agreement::Wrong)?;
        let shown = if got.form == Form::List { first..first + 1 } else { 0..slots };
        let program = self.evidence.operation.own.as_ref();
        let number = |slot: usize| match program {
            Some(_) => expect(slot).number().cast(own[slot].element()),
            None => expect(slot).number(),
        };
        let form = if program.is_some() { Form::Plain } else { got.form };
        let expected = Value::new(form, shown.clone().map(number));
        let place = match got.form {
            Form::List if let Some(program) = program => format!(" in `{}`", program.name_of(first)),
            Form::List if self.evidence.operation.op.has_bins() => format!(" in bin {first}"),
            _ => self.which_channel(),
        };
        Some(format!(
            "has {}{place}, where the reference has {expected}",
            Value::new(form, own[shown].iter().copied())
        ))
    }

    fn which_channel(&self) -> String {
        if self.evidence.operation.channels > 1 {
            format!(" in channel {}", self.channel)
        } else {
            String::new()
        }
    }

    /// As [`mismatch`](Self::mismatch), for the join of recorded operands.
    pub fn step_mismatch(&self, got: &Value, exact: &R::Exact) -> Option<String> {
        let is_wrong =
            !self.rounded_all(self.own(got)?, exact, |got, expected| expected.judge(got) != Agreement::Wrong);
        is_wrong.then(|| self.difference(got, exact, "its operands give"))
    }

    /// `has 5, where SOURCE 7`.
    pub fn difference(&self, got: &Value, exact: &R::Exact, source: &str) -> String {
        let own = self.own(got).unwrap_or_default();
        let expected = own.iter().enumerate().map(|(slot, got)| match self.reference.expect(exact, slot) {
            Expected::Exactly(_) => *got,
            near => near.number(),
        });
        let (own, expected) = (Value::new(got.form, own.iter().copied()), Value::new(got.form, expected));
        format!("has {own}{}, where {source} {expected}", self.which_channel())
    }

    /// Whether `holds` of each number that rounds. The others, such as a mean's count, are no operands.
    #[inline]
    fn rounded_all(
        &self,
        got: &[Number],
        exact: &R::Exact,
        holds: impl Fn(Number, &Expected) -> bool,
    ) -> bool {
        got.iter().enumerate().all(|(slot, got)| match self.reference.expect(exact, slot) {
            Expected::Exactly(_) => true,
            near => holds(*got, &near),
        })
    }

    #[inline]
    pub fn numbers_are_close(&self, got: &[Number], exact: &R::Exact) -> bool {
        self.rounded_all(got, exact, |got, expected| expected.is_close(got))
    }

    /// Whether `got` is within its bound, and not merely because that is wide.
    pub fn is_close(&self, got: &Value, exact: &R::Exact) -> bool {
        self.own(got).is_some_and(|own| self.numbers_are_close(own, exact))
    }

    /// Whether `got` is about the same value, whatever the bound.
    pub fn is_near(&self, got: &Value, exact: &R::Exact) -> bool {
        self.own(got).is_some_and(|own| self.rounded_all(own, exact, |got, expected| expected.is_near(got)))
    }

    /// Whether `got` is what `guess` would have given. Too many guesses overflow for that to count.
    pub fn fits(&self, got: &Value, guess: &R::Exact) -> bool {
        let is_telling =
            |got, expected: &Expected| expected.is_close(got) && expected.judge(got) != Agreement::Overflow;
        self.mismatch(got, guess).is_none()
            && self.own(got).is_some_and(|own| self.rounded_all(own, guess, is_telling))
    }

    /// Whether `got` has a sound-looking number that only an underflow on the way could excuse.
    pub fn needs_underflow(&self, got: &Value, exact: &R::Exact) -> bool {
        let is_plain = |got: Number, expected: &Expected| {
            expected.judge(got) != Agreement::Underflow || expected.is_close(got) || got.to_f64() == 0.0
        };
        self.own(got).is_some_and(|own| !self.rounded_all(own, exact, is_plain))
    }
}
