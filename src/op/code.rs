//! The operators as formulas, for code to paste. A [`Dialect`] spells them in one language.

use super::{Field, Op};

#[derive(Clone, Copy)]
pub enum Constant {
    Zero,
    One,
    Lowest,
    Highest,
    AllBits,
    /// A counter that stands for no index.
    Nowhere,
}

/// Expressions in the run's element type. Counters are unsigned and 64 bits wide.
pub trait Dialect {
    fn constant(&self, constant: Constant) -> String;
    /// `a + b` or `a * b`, which wraps in an integer type.
    fn wrapping(&self, a: &str, sign: char, b: &str) -> String;
    fn either(&self, condition: &str, then: &str, otherwise: &str) -> String;
    /// 1 if `condition` holds, otherwise 0.
    fn truth(&self, condition: &str, field: Field) -> String;
    fn cast(&self, number: &str, field: Field) -> String;
    fn is_float(&self) -> bool;
}

/// How the code names what the formulas work on.
pub struct Operands<'a> {
    /// An item's first or second number. Its index is `i`.
    pub item: &'a dyn Fn(usize) -> String,
    /// A field of each operand of a join.
    pub earlier: &'a dyn Fn(&str) -> String,
    pub later: &'a dyn Fn(&str) -> String,
}

/// One field of a value.
pub struct Formula {
    pub name: String,
    pub field: Field,
    pub identity: String,
    pub lift: String,
    pub join: String,
    /// What the earlier operand's field becomes at the very end, if it changes.
    pub finish: Option<String>,
}

/// Whether a minimum (`<`) or a maximum (`>`) prefers `x` to `y`. Floats leave that to the functions
/// `below` and `above`, since NaN wins and -0 is below +0.
fn beats(dialect: &dyn Dialect, x: &str, sign: char, y: &str) -> String {
    match (dialect.is_float(), sign) {
        (true, '<') => format!("below({x}, {y})"),
        (true, _) => format!("above({x}, {y})"),
        (false, _) => format!("{x} {sign} {y}"),
    }
}

impl Op {
    /// One channel's fields. There are none for a value that is no fixed list of numbers, and an
    /// operator that is not listed here leaves blanks in the code.
    pub(crate) fn formulas(self, dialect: &dyn Dialect, operands: &Operands) -> Vec<Formula> {
        use Constant::*;
        use Field::{Counter, Element};
        let (Operands { item, earlier: a, later: b }, zero) = (operands, dialect.constant(Zero));
        let formula = |name: &str, field, identity, lift, join| Formula {
            name: name.to_owned(),
            field,
            identity,
            lift,
            join,
            finish: None,
        };
        let element = |name, start, lift, join| formula(name, Element, dialect.constant(start), lift, join);
        let wrapping =
            |name, start, sign| element(name, start, item(0), dialect.wrapping(&a(name), sign, &b(name)));
        let bitwise =
            |start, sign| element("bits", start, item(0), format!("{} {sign} {}", a("bits"), b("bits")));
        let count = |lift| {
            formula("count", Counter, "0".to_owned(), lift, format!("{} + {}", a("count"), b("count")))
        };
        let is_set = |number: String| format!("{number} != {zero}");
        let logical = |start, sign| {
            let join = format!("{} {sign} {}", is_set(a("truth")), is_set(b("truth")));
            element("truth", start, dialect.truth(&is_set(item(0)), Element), dialect.truth(&join, Element))
        };
        let extreme = |name, start, sign| {
            let join = dialect.either(&beats(dialect, &b(name), sign, &a(name)), &b(name), &a(name));
            element(name, start, item(0), join)
        };
        let located = |start, sign| {
            let [wins, loses] = [(b, a), (a, b)].map(|(x, y)| beats(dialect, &x("value"), sign, &y("value")));
            let later = format!("{wins} || (!({loses}) && {} < {})", b("index"), a("index"));
            let index = dialect.either(&later, &b("index"), &a("index"));
            let index =
                formula("index", Counter, dialect.constant(Nowhere), dialect.cast("i", Counter), index);
            vec![extreme("value", start, sign), index]
        };
        match self {
            Self::Sum => vec![wrapping("sum", Zero, '+')],
            Self::Product => vec![wrapping("product", One, '*')],
            Self::Min => vec![extreme("least", Highest, '<')],
            Self::Max => vec![extreme("greatest", Lowest, '>')],
            Self::MinMax => vec![extreme("least", Highest, '<'), extreme("greatest", Lowest, '>')],
            Self::MinLoc => located(Highest, '<'),
            Self::MaxLoc => located(Lowest, '>'),
            Self::And => vec![bitwise(AllBits, '&')],
            Self::Or => vec![bitwise(Zero, '|')],
            Self::Xor => vec![bitwise(Zero, '^')],
            Self::All => vec![logical(One, "&&")],
            Self::Any => vec![logical(Zero, "||")],
            Self::CountNonzero => vec![count(dialect.truth(&is_set(item(0)), Counter))],
            Self::Mean => {
                let finish = Some(format!("{} / {}", a("value"), dialect.cast(&a("count"), Element)));
                vec![Formula { finish, ..wrapping("value", Zero, '+') }, count("1".to_owned())]
            }
            Self::Affine => {
                let scaled = dialect.wrapping(&a("offset"), '*', &b("factor"));
                let offset = element("offset", Zero, item(1), dialect.wrapping(&scaled, '+', &b("offset")));
                vec![wrapping("factor", One, '*'), offset]
            }
            _ => Vec::new(),
        }
    }
}
