//! What an operator says about itself. Other modules ask this, and never match on an [`Op`].

use std::fmt;
use std::str::FromStr;

use super::code::{Formula, Writer};
use super::random::Draw;
use super::{ElementType, Form, Number, Op};
use crate::named::{self, Named};

/// It has no `Default`, so an operator that leaves a field out does not compile.
pub struct Definition {
    /// On the command line.
    pub name: &'static str,
    pub help: &'static str,
    /// Whether the operands of a join may be swapped.
    pub commutes: bool,
    /// Whether its joins of floats round, so that their grouping matters.
    pub rounds: bool,
    pub join: JoinKind,
    pub types: Types,
    pub tuples: Tuples,
    /// How many input numbers make one channel of an item: 1 or 2.
    pub arity: usize,
    /// How a value is printed and saved.
    pub form: Form,
    pub fields: Fields,
    pub runs: Runs,
    /// Declares `PartItem` and `Part`, which are one channel of an item and of a value, and
    /// `part_identity`, `part_lift` and `part_join`. An operator with bins declares the whole `Item`,
    /// `Value`, `identity`, `lift` and `join` instead. Both may use what `gpu/wgsl/op/` declares.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code))]
    pub wgsl: &'static str,
    /// Makes random data on which a fault changes the result.
    pub random: fn(&Draw) -> Number,
    /// The type of that data, unless the user chooses one.
    pub random_type: ElementType,
    /// A number that changes nearly any value it is joined with, for the fault of a wrong identity.
    /// It is converted as by `as`, so an infinity becomes an integer type's extreme.
    pub unlike_identity: f64,
    /// Its identifier in OpenMP's `reduction` clause, if OpenMP has one.
    pub openmp: Option<&'static str>,
    /// One channel's fields, for code to paste. A value that is no fixed list of numbers has none.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub formulas: fn(&Writer) -> Vec<Formula>,
    pub glyph: Glyph,
}

/// The element types that an operator takes. A `why` follows its name in a sentence: "divides".
#[derive(Clone, Copy, PartialEq)]
pub enum Types {
    All,
    Integers {
        why: &'static str,
    },
    /// Integers are converted first, where the data is ours to convert.
    Floats {
        why: &'static str,
    },
    /// Letters' codes, as `u32`. Typed values are read as letters.
    Letters,
}

/// The tuple sizes that an operator takes.
#[derive(Clone, Copy)]
pub enum Tuples {
    All,
    OnlyOne { why: &'static str },
}

/// The numbers in one channel of a value, as arrays and devices hold them.
#[derive(Clone, Copy, PartialEq)]
pub enum Fields {
    Fixed(&'static [Field]),
    /// A count for each of the run's bins.
    Bins,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    /// A number of the input's type.
    Element,
    /// An index or a count: unsigned, and as wide as the input's type.
    Counter,
}

/// What a join does, as far as that decides which loop is fastest. It changes no result.
#[derive(Clone, Copy, PartialEq)]
pub enum JoinKind {
    Plain,
    /// It keeps one of its operands, so a prefix seldom changes.
    Selects,
    Multiplies,
}

/// The algorithms that an operator runs in.
#[derive(Clone, Copy, PartialEq)]
pub enum Runs {
    Anywhere,
    /// Not in a scan or a network, which keep a value for every item.
    InReductions,
    /// Only in networks and trees, which have few items.
    InNetworks,
}

/// The sign on a join in the window.
#[derive(Clone, Copy, PartialEq)]
pub enum Glyph {
    Plus,
    Times,
    Ring,
}

impl Op {
    pub(crate) fn form(self) -> Form {
        self.definition().form
    }

    pub(crate) const fn commutes(self) -> bool {
        self.definition().commutes
    }

    pub(crate) fn takes_letters(self) -> bool {
        self.definition().types == Types::Letters
    }

    /// Why data of the `given` type is converted to floats first, if it is.
    pub(crate) fn why_converted(self, given: ElementType) -> Option<&'static str> {
        match self.definition().types {
            Types::Floats { why } => Some(why).filter(|_| !given.is_float()),
            Types::All | Types::Integers { .. } | Types::Letters => None,
        }
    }

    #[inline]
    pub(crate) fn arity(self) -> usize {
        self.definition().arity
    }

    pub(crate) fn has_bins(self) -> bool {
        self.definition().fields == Fields::Bins
    }

    /// Whether a value is the size of an item, so that a scan can overwrite its input.
    pub(crate) fn is_closed(self) -> bool {
        match self.definition().fields {
            Fields::Fixed(fields) => fields.len() == self.arity(),
            Fields::Bins => false,
        }
    }

    /// Whether a value holds an index or a count.
    pub(crate) fn counts(self) -> bool {
        match self.definition().fields {
            Fields::Fixed(fields) => fields.contains(&Field::Counter),
            Fields::Bins => true,
        }
    }

    pub(crate) fn can_be_scanned(self) -> bool {
        self.definition().runs != Runs::InReductions
    }

    pub(crate) fn needs_network(self) -> bool {
        self.definition().runs == Runs::InNetworks
    }

    pub(crate) fn random_type(self) -> ElementType {
        self.definition().random_type
    }

    pub(crate) fn glyph(self) -> Glyph {
        self.definition().glyph
    }

    /// The operator to show a fault of order with: the first that runs anywhere and does not commute.
    pub(crate) fn showing_order() -> Self {
        let shows = |op: &Self| !op.commutes() && op.definition().runs == Runs::Anywhere;
        Self::LIST.iter().copied().find(shows).unwrap_or_default()
    }
}

impl Named for Op {
    const NOUN: &'static str = "operator";
    const ALL: &'static [Self] = Self::LIST;

    fn name(self) -> &'static str {
        self.definition().name
    }

    fn help(self) -> &'static str {
        self.definition().help
    }
}

impl fmt::Display for Op {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl FromStr for Op {
    type Err = crate::Error;

    fn from_str(name: &str) -> crate::Result<Self> {
        named::parse(name)
    }
}
