//! The value of any setting, and how each type of field becomes one.

use std::fmt;
use std::path::PathBuf;

use crate::data::{Prices, Source};
use crate::named::{self, Entry, Named};
use crate::text::{parse_count, parse_sides, quoted, shape};
use crate::{Error, Result};

pub const AUTO: &str = "auto";
/// From here up, a power of two is easier to read as one.
const SMALLEST_POWER_SHOWN: u64 = 1 << 16;

/// One value of a setting. It displays as text that [`Kind::parse`] reads back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Not set, and so left to the plan.
    Auto,
    Count(u64),
    Integer(i64),
    Shape(Vec<u64>),
    Bounds(Vec<i64>),
    Name(&'static str),
    Switch(bool),
    Text(String),
    Path(PathBuf),
}

/// What a setting's values are.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Count,
    Integer,
    Shape,
    Bounds,
    Name {
        noun: &'static str,
        entries: fn() -> Vec<Entry>,
    },
    Switch,
    Text,
    Path,
    /// More than one value can say, so it has flags and controls of its own.
    Compound,
}

impl Choice {
    pub fn named(choice: impl Named) -> Self {
        Self::Name(choice.name())
    }

    pub fn count(&self) -> Option<u64> {
        if let Self::Count(count) = self { Some(*count) } else { None }
    }
}

impl Kind {
    pub fn parse(self, text: &str) -> Result<Choice> {
        match self {
            Self::Count => parse_count(text).map(Choice::Count),
            Self::Integer => text
                .parse()
                .map(Choice::Integer)
                .map_err(|_| format!("{} is not a whole number", quoted(text))),
            Self::Shape => parse_sides(text).map(Choice::Shape),
            Self::Bounds => parse_sides(text).map(Choice::Bounds),
            Self::Name { noun, entries } => {
                Ok(Choice::Name(entries()[named::position(noun, &entries(), text)?].name))
            }
            Self::Switch => text.parse().map(Choice::Switch).map_err(|error| error.to_string()),
            Self::Text => Ok(Choice::Text(text.to_owned())),
            Self::Path => Ok(Choice::Path(text.into())),
            Self::Compound => Err("this setting is more than one value".to_owned()),
        }
        .map_err(Error::Invalid)
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => out.pad(AUTO),
            Self::Count(count @ SMALLEST_POWER_SHOWN..) if count.is_power_of_two() => {
                out.pad(&format!("2^{}", count.ilog2()))
            }
            Self::Count(count) => out.pad(&count.to_string()),
            Self::Integer(integer) => out.pad(&integer.to_string()),
            Self::Shape(sides) => out.pad(&shape(sides)),
            Self::Bounds(bounds) => out.pad(&shape(bounds)),
            Self::Name(name) => out.pad(name),
            Self::Switch(is_on) => is_on.fmt(out),
            Self::Text(text) => out.pad(text),
            Self::Path(path) => path.display().fmt(out),
        }
    }
}

/// The type of a field of [`RunSpec`](super::RunSpec).
pub trait Field: Sized {
    const KIND: Kind;

    fn to_choice(&self) -> Choice;

    /// Absent for a choice of another kind.
    fn from_choice(choice: &Choice) -> Option<Self>;
}

macro_rules! plain_fields {
    ($($type:ty => $kind:ident,)*) => {$(
        impl Field for $type {
            const KIND: Kind = Kind::$kind;

            fn to_choice(&self) -> Choice {
                Choice::$kind(self.to_owned())
            }

            fn from_choice(choice: &Choice) -> Option<Self> {
                if let Choice::$kind(value) = choice { Some(value.to_owned()) } else { None }
            }
        }
    )*};
}
plain_fields! { u64 => Count, i64 => Integer, bool => Switch, String => Text, PathBuf => Path, }

/// An empty list is automatic.
macro_rules! list_fields {
    ($($side:ty => $kind:ident,)*) => {$(
        impl Field for Vec<$side> {
            const KIND: Kind = Kind::$kind;

            fn to_choice(&self) -> Choice {
                if self.is_empty() { Choice::Auto } else { Choice::$kind(self.clone()) }
            }

            fn from_choice(choice: &Choice) -> Option<Self> {
                match choice {
                    Choice::Auto => Some(Vec::new()),
                    Choice::$kind(sides) => Some(sides.clone()),
                    _ => None,
                }
            }
        }
    )*};
}
list_fields! { u64 => Shape, i64 => Bounds, }

macro_rules! compound_fields {
    ($($type:ty),*) => {$(
        impl Field for $type {
            const KIND: Kind = Kind::Compound;

            fn to_choice(&self) -> Choice {
                Choice::Auto
            }

            fn from_choice(_: &Choice) -> Option<Self> {
                None
            }
        }
    )*};
}
compound_fields!(Source, Prices);

impl<E: Named> Field for E {
    const KIND: Kind = Kind::Name { noun: E::NOUN, entries: E::entries };

    fn to_choice(&self) -> Choice {
        Choice::named(*self)
    }

    fn from_choice(choice: &Choice) -> Option<Self> {
        E::ALL.iter().copied().find(|own| own.to_choice() == *choice)
    }
}

impl<T: Field> Field for Option<T> {
    const KIND: Kind = T::KIND;

    fn to_choice(&self) -> Choice {
        self.as_ref().map_or(Choice::Auto, T::to_choice)
    }

    fn from_choice(choice: &Choice) -> Option<Self> {
        if *choice == Choice::Auto { Some(None) } else { T::from_choice(choice).map(Some) }
    }
}
