//! An operator in Rust.

use super::timed::Timed;
use super::{block, listed};
use crate::op::code::{Constant, Dialect, Formula};
use crate::op::{ElementType, Field};

pub struct Rust(pub ElementType);

impl Rust {
    pub fn name(&self, field: Field) -> ElementType {
        if field == Field::Counter { ElementType::U64 } else { self.0 }
    }
}

impl Dialect for Rust {
    fn constant(&self, constant: Constant) -> String {
        let (own, point) = (self.0, if self.is_float() { ".0" } else { "" });
        match constant {
            Constant::Zero => format!("0{point}"),
            Constant::One => format!("1{point}"),
            Constant::Lowest => format!("{own}::{}", if self.is_float() { "NEG_INFINITY" } else { "MIN" }),
            Constant::Highest => format!("{own}::{}", if self.is_float() { "INFINITY" } else { "MAX" }),
            Constant::AllBits => "!0".to_owned(),
            Constant::Nowhere => "u64::MAX".to_owned(),
        }
    }

    fn wrapping(&self, a: &str, sign: char, b: &str) -> String {
        match sign {
            _ if self.is_float() => format!("{a} {sign} {b}"),
            '+' => format!("{a}.wrapping_add({b})"),
            _ => format!("{a}.wrapping_mul({b})"),
        }
    }

    fn either(&self, condition: &str, then: &str, otherwise: &str) -> String {
        format!("if {condition} {{ {then} }} else {{ {otherwise} }}")
    }

    fn truth(&self, condition: &str, field: Field) -> String {
        format!("{}::from({condition})", self.name(field))
    }

    fn cast(&self, number: &str, field: Field) -> String {
        format!("{number} as {}", self.name(field))
    }

    fn is_float(&self) -> bool {
        self.0.is_float()
    }
}

/// `Value`, `identity`, `join`, `add` and any `finish`, unless they are the user's to fill in.
pub fn definitions(timed: &Timed) -> String {
    let rust = Rust(timed.element());
    let (own, formulas) = (rust.0, timed.formulas(&rust));
    if let Some(bins) = timed.bins() {
        return format!(
            "type Value = Vec<u64>;
fn identity() -> Value {{ vec![0; {bins}] }}
fn join(a: Value, b: Value) -> Value {{ a.into_iter().zip(b).map(|(a, b)| a + b).collect() }}
fn add(value: &mut Value, items: &[{own}], i: usize, edges: &[{own}]) {{
    value[edges.partition_point(|edge| !(items[i] < *edge))] += 1;
}}

"
        );
    }
    let value = |part: &dyn Fn(&Formula) -> String| {
        let fields =
            Vec::from_iter(formulas.iter().map(|formula| format!("{}: {}", formula.name, part(formula))));
        match &formulas[..] {
            [only] => part(only),
            _ if fields.concat().len() < 60 => format!("Value {{ {} }}", listed(fields)),
            _ => block("Value", &(fields.join(",\n") + ",")),
        }
    };
    let function = |head: &str, body: String| match body.len() {
        ..60 => format!("fn {head} {{ {body} }}\n"),
        _ => block(&format!("fn {head}"), &body) + "\n",
    };
    let fields =
        listed(formulas.iter().map(|formula| format!("{}: {}", formula.name, rust.name(formula.field))));
    let mut text = match &formulas[..] {
        [] => return String::new(),
        [only] => format!("type Value = {};\n", rust.name(only.field)),
        _ => format!("#[derive(Clone, Copy, Debug)]\nstruct Value {{ {fields} }}\n"),
    };
    for (name, order) in [("below", "is_lt"), ("above", "is_gt")] {
        if formulas.iter().any(|formula| formula.join.contains(name)) {
            let body = format!("!y.is_nan() && (x.is_nan() || x.total_cmp(&y).{order}())");
            text += "/// NaN wins, and -0 is below +0.\n";
            text += &function(&format!("{name}(x: {own}, y: {own}) -> bool"), body);
        }
    }
    text += &function("identity() -> Value", value(&|formula| formula.identity.clone()));
    text += &function("join(a: Value, b: Value) -> Value", value(&|formula| formula.join.clone()));
    if finishes(timed) {
        let kept = |formula: &Formula| formula.finish.clone().unwrap_or(format!("a.{}", formula.name));
        text += &function("finish(a: Value) -> Value", value(&kept));
    }
    let add = format!("*value = join(*value, {});", value(&|formula| formula.lift.clone()));
    text + &function(&format!("add(value: &mut Value, items: &[{own}], i: usize)"), add) + "\n"
}

pub fn finishes(timed: &Timed) -> bool {
    timed.formulas(&Rust(timed.element())).iter().any(|formula| formula.finish.is_some())
}
