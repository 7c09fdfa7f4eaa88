//! An operator in C, which is also valid C++.

use super::timed::{Body, Timed};
use super::{block, listed};
use crate::op::code::{Constant, Dialect, Formula, Operands, Writer};
use crate::op::{ElementType, Field};

pub struct C(pub ElementType);

impl C {
    pub fn name(&self, field: Field) -> &'static str {
        match (field, self.0) {
            (Field::Counter, _) | (_, ElementType::U64) => "uint64_t",
            (_, ElementType::U32) => "uint32_t",
            (_, ElementType::I32) => "int32_t",
            (_, ElementType::I64) => "int64_t",
            (_, ElementType::F32) => "float",
            (_, ElementType::F64) => "double",
        }
    }

    fn is_signed(&self) -> bool {
        matches!(self.0, ElementType::I32 | ElementType::I64)
    }
}

impl Dialect for C {
    fn constant(&self, constant: Constant) -> String {
        let own = self.name(Field::Element);
        let limit = |end| format!("{}_{end}", own.trim_end_matches("_t").to_uppercase());
        match constant {
            Constant::Lowest if self.is_float() => "-INFINITY".to_owned(),
            Constant::Highest if self.is_float() => "INFINITY".to_owned(),
            Constant::Lowest if self.is_signed() => limit("MIN"),
            Constant::AllBits if self.is_signed() => "-1".to_owned(),
            Constant::Zero | Constant::Lowest => "0".to_owned(),
            Constant::One => "1".to_owned(),
            Constant::Highest | Constant::AllBits => limit("MAX"),
            Constant::Nowhere => "UINT64_MAX".to_owned(),
        }
    }

    fn wrapping(&self, a: &str, sign: char, b: &str) -> String {
        // Signed overflow is undefined.
        let own = self.name(Field::Element);
        if self.is_signed() {
            format!("({own})((u{own}){a} {sign} (u{own}){b})")
        } else {
            format!("{a} {sign} {b}")
        }
    }

    fn either(&self, condition: &str, then: &str, otherwise: &str) -> String {
        format!("{condition} ? {then} : {otherwise}")
    }

    fn truth(&self, condition: &str, field: Field) -> String {
        self.cast(&format!("({condition})"), field)
    }

    fn cast(&self, number: &str, field: Field) -> String {
        format!("({}){number}", self.name(field))
    }

    fn is_float(&self) -> bool {
        self.0.is_float()
    }
}

/// The pieces that a loop over an operator is written from.
pub struct Reducer {
    /// Types and functions, each followed by an empty line.
    pub definitions: String,
    /// Its name in OpenMP's `reduction` clause, where that means just what the operator does.
    pub clause: Option<&'static str>,
    /// The type that the loop accumulates in, and the one that it returns.
    pub value: &'static str,
    pub result: &'static str,
    pub identity: String,
    /// Joins item `i` into `$`.
    add: String,
    finishes: bool,
}

impl Reducer {
    /// With `prefix` before each function, and an operator of the target's own if it `has_clause`.
    pub fn of(timed: &Timed, prefix: &str, has_clause: impl Fn(&str) -> bool) -> Self {
        let (c, edges) = (C(timed.element()), if timed.bins().is_some() { ", edges" } else { "" });
        let formulas = timed.formulas(&c);
        let clause = timed.spec.op.definition().openmp.filter(|clause| has_clause(clause));
        // A float's own min and max drop NaN.
        let clause = clause.filter(|clause| !(c.is_float() && ["min", "max"].contains(clause)));
        if let (Some(clause), [formula]) = (clause, &formulas[..]) {
            return Self::built_in(timed, &c, clause, formula);
        }
        let definitions = match timed.bins() {
            Some(bins) => histogram(&c, prefix, bins),
            None if formulas.is_empty() => String::new(),
            None => functions(&c, prefix, &formulas),
        };
        Self {
            definitions,
            clause: None,
            value: "value_t",
            result: if timed.body == Body::Effects { "void" } else { "value_t" },
            identity: "identity()".to_owned(),
            add: format!("add(&$, items, i{edges});"),
            finishes: formulas.iter().any(|formula| formula.finish.is_some()),
        }
    }

    fn built_in(timed: &Timed, c: &C, clause: &'static str, formula: &Formula) -> Self {
        let Formula { field, identity, lift, .. } = formula;
        let wraps = c.is_signed() && *field == Field::Element && ["+", "*"].contains(&clause);
        let value = if wraps { C(c.0.counter()).name(*field) } else { c.name(*field) };
        let operands =
            Operands { item: &|_| String::new(), earlier: &|_| "$".to_owned(), later: &|_| lift.clone() };
        let add = match clause {
            "min" | "max" => {
                let formulas =
                    (timed.spec.op.definition().formulas)(&Writer { dialect: c, operands: &operands });
                formulas.iter().map(|formula| format!("$ = {};", formula.join)).collect()
            }
            "&&" | "||" => format!("$ = $ {clause} {lift};"),
            _ if wraps => format!("$ {clause}= ({value}){lift}; // unsigned, so that it wraps"),
            _ => format!("$ {clause}= {lift};"),
        };
        let (definitions, result, identity) = (String::new(), c.name(*field), identity.clone());
        Self { definitions, clause: Some(clause), value, result, identity, add, finishes: false }
    }

    pub fn math_header(&self) -> &'static str {
        if self.definitions.contains("INFINITY") { "#include <math.h>\n" } else { "" }
    }

    pub fn add_to(&self, value: &str) -> String {
        self.add.replace('$', value)
    }

    /// `value` as it is handed back.
    pub fn finished(&self, value: &str) -> String {
        match () {
            () if self.finishes => format!("finish({value})"),
            () if self.value != self.result => format!("({}){value}", self.result),
            () => value.to_owned(),
        }
    }
}

fn functions(c: &C, prefix: &str, formulas: &[Formula]) -> String {
    let own = c.name(Field::Element);
    let value = |name: &str, part: &dyn Fn(&Formula) -> String| {
        let parts = Vec::from_iter(formulas.iter().map(part));
        match &parts[..] {
            [only] => format!("const value_t {name} = {only};"),
            _ if parts.concat().len() < 60 => format!("const value_t {name} = {{{}}};", listed(&parts)),
            _ => format!("const value_t {name} = {{\n    {},\n}};", parts.join(",\n    ")),
        }
    };
    let function = |head: &str, part: &dyn Fn(&Formula) -> String| match formulas {
        [only] => format!("{prefix} value_t {head} {{ return {}; }}\n", part(only)),
        _ => {
            block(&format!("{prefix} value_t {head}"), &format!("{}\nreturn value;", value("value", part)))
                + "\n"
        }
    };
    let fields = formulas.iter().map(|formula| format!("{} {}; ", c.name(formula.field), formula.name));
    let mut text = match formulas {
        [only] => format!("typedef {} value_t;\n", c.name(only.field)),
        _ => format!("typedef struct {{ {}}} value_t;\n", fields.collect::<String>()),
    };
    for (name, sign, zeros) in [("below", '<', ["x", "y"]), ("above", '>', ["y", "x"])] {
        if formulas.iter().any(|formula| formula.join.contains(name)) {
            let [negative, positive] = zeros;
            text += &format!(
                "// NaN wins, and -0 is below +0.\n{prefix} int {name}({own} x, {own} y) {{\n    \
                 return x {sign} y || (x != x && y == y) || (x == y && signbit({negative}) && !signbit({positive}));\n}}\n"
            );
        }
    }
    text += &function("identity(void)", &|formula| formula.identity.clone());
    text += &function("join(value_t a, value_t b)", &|formula| formula.join.clone());
    if formulas.iter().any(|formula| formula.finish.is_some()) {
        let kept = |formula: &Formula| formula.finish.clone().unwrap_or(format!("a.{}", formula.name));
        text += &function("finish(value_t a)", &kept);
    }
    let add = format!("{}\n*value = join(*value, item);", value("item", &|formula| formula.lift.clone()));
    text + &block(&format!("{prefix} void add(value_t *value, const {own} *items, int64_t i)"), &add) + "\n\n"
}

fn histogram(c: &C, prefix: &str, bins: u64) -> String {
    let (own, edges) = (c.name(Field::Element), bins - 1);
    format!(
        "typedef struct {{ uint64_t count[{bins}]; }} value_t;
{prefix} value_t identity(void) {{
    const value_t value = {{{{0}}}};
    return value;
}}
{prefix} value_t join(value_t a, value_t b) {{
    for (int bin = 0; bin < {bins}; bin++) a.count[bin] += b.count[bin];
    return a;
}}
{prefix} void add(value_t *value, const {own} *items, int64_t i, const {own} *edges) {{
    int low = 0, high = {edges};
    while (low < high) {{
        const int middle = (low + high) / 2;
        if (items[i] < edges[middle]) high = middle; else low = middle + 1;
    }}
    value->count[low]++;
}}

"
    )
}

impl Timed<'_> {
    /// The head of the function that holds the loop.
    pub(super) fn c_signature(&self, reducer: &Reducer) -> String {
        let own = C(self.element()).name(Field::Element);
        let (_, count) = self.unit_names();
        let mut parameters = Vec::new();
        if self.body == Body::Operator {
            parameters.push(format!("const {own} *items"));
            parameters.extend(self.is_scan().then(|| "value_t *out".to_owned()));
            parameters.extend((count != "tiles").then(|| "int64_t n".to_owned()));
            parameters.extend(self.bins().map(|_| format!("const {own} *edges")));
        } else {
            parameters.push(if count == "tiles" { "void".to_owned() } else { format!("int64_t {count}") });
        }
        format!("{} {}({})", reducer.result, self.function_name(), listed(parameters))
    }

    /// Declares the count of rows, where the items decide it.
    pub(super) fn c_league(&self) -> Option<String> {
        (self.has_rows() && self.body == Body::Operator).then(|| match self.padded_league() {
            Some(league) => format!("const int64_t league = {league}, width = (n + league - 1) / league;"),
            None => format!("const int64_t width = {}, league = (n + width - 1) / width;", self.row()),
        })
    }
}
