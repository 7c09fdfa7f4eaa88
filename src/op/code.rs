//! What an operator's formulas are made of, for code to paste. A [`Dialect`] spells them in one language.

use super::Field::{self, Counter, Element};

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
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub struct Formula {
    pub name: String,
    pub field: Field,
    pub identity: String,
    pub lift: String,
    pub join: String,
    /// What the earlier operand's field becomes at the very end, if it changes.
    pub finish: Option<String>,
}

/// Writes one operator's formulas. In its joins, `a` is the earlier operand and `b` the later.
pub struct Writer<'a> {
    pub dialect: &'a dyn Dialect,
    pub operands: &'a Operands<'a>,
}

impl Writer<'_> {
    pub fn item(&self, number: usize) -> String {
        (self.operands.item)(number)
    }

    pub fn a(&self, field: &str) -> String {
        (self.operands.earlier)(field)
    }

    pub fn b(&self, field: &str) -> String {
        (self.operands.later)(field)
    }

    /// A field of the element type.
    pub fn field(&self, name: &str, identity: Constant, lift: String, join: String) -> Formula {
        let identity = self.dialect.constant(identity);
        Formula { name: name.to_owned(), field: Element, identity, lift, join, finish: None }
    }

    pub fn wrapping(&self, name: &str, identity: Constant, sign: char) -> Formula {
        self.field(name, identity, self.item(0), self.dialect.wrapping(&self.a(name), sign, &self.b(name)))
    }

    pub fn bitwise(&self, identity: Constant, sign: char) -> Formula {
        self.field("bits", identity, self.item(0), format!("{} {sign} {}", self.a("bits"), self.b("bits")))
    }

    pub fn count(&self, lift: String) -> Formula {
        let join = format!("{} + {}", self.a("count"), self.b("count"));
        Formula {
            field: Counter,
            identity: "0".to_owned(),
            ..self.field("count", Constant::Zero, lift, join)
        }
    }

    pub fn is_set(&self, number: String) -> String {
        format!("{number} != {}", self.dialect.constant(Constant::Zero))
    }

    pub fn logical(&self, identity: Constant, sign: &str) -> Formula {
        let join = format!("{} {sign} {}", self.is_set(self.a("truth")), self.is_set(self.b("truth")));
        let [lift, join] =
            [self.is_set(self.item(0)), join].map(|condition| self.dialect.truth(&condition, Element));
        self.field("truth", identity, lift, join)
    }

    /// Whether a minimum (`<`) or a maximum (`>`) prefers `x` to `y`. Floats leave that to the functions
    /// `below` and `above`, since NaN wins and -0 is below +0.
    fn beats(&self, x: &str, sign: char, y: &str) -> String {
        match (self.dialect.is_float(), sign) {
            (true, '<') => format!("below({x}, {y})"),
            (true, _) => format!("above({x}, {y})"),
            (false, _) => format!("{x} {sign} {y}"),
        }
    }

    pub fn extreme(&self, name: &str, sign: char) -> Formula {
        let (a, b) = (self.a(name), self.b(name));
        let identity = if sign == '<' { Constant::Highest } else { Constant::Lowest };
        self.field(name, identity, self.item(0), self.dialect.either(&self.beats(&b, sign, &a), &b, &a))
    }

    /// An extreme, and the lowest index that has it.
    pub fn located(&self, sign: char) -> Vec<Formula> {
        let (a, b, [first, second]) = (self.a("value"), self.b("value"), [self.a("index"), self.b("index")]);
        let later = format!(
            "{} || (!({}) && {second} < {first})",
            self.beats(&b, sign, &a),
            self.beats(&a, sign, &b)
        );
        let join = self.dialect.either(&later, &second, &first);
        let index = self.field("index", Constant::Nowhere, self.dialect.cast("i", Counter), join);
        vec![self.extreme("value", sign), Formula { field: Counter, ..index }]
    }
}
