//! The built-in reducers, and the numbers they work on.

mod closures;
pub(crate) mod code;
mod definition;
mod element;
mod list;
mod located;
mod number;
mod operation;
pub(crate) mod own;
mod plain;
pub(crate) mod random;
mod reducer;
pub(crate) mod reference;
mod value;
mod vector;

// rustfmt does not follow a `mod` that a macro writes, so the list below cannot declare these.
mod affine;
mod all;
mod and;
mod any;
mod concat;
mod count_nonzero;
mod histogram;
mod max;
mod max_loc;
mod mean;
mod min;
mod min_loc;
mod min_max;
mod or;
mod product;
mod sum;
mod xor;

// Stored files depend on these names and their order, so a new operator goes last.
list::operators! {
    #[default]
    pub sum::Sum,
    pub product::Product,
    pub min::Min,
    pub max::Max,
    pub min_max::MinMax,
    pub min_loc::MinLoc,
    pub max_loc::MaxLoc,
    pub and::And,
    pub or::Or,
    pub xor::Xor,
    pub all::All,
    pub any::Any,
    pub mean::Mean,
    pub histogram::Histogram,
    pub affine::Affine,
    concat::Concat,
    pub count_nonzero::CountNonzero,
}

pub use closures::{FnReducer, reducer};
pub use element::{Element, ElementType};
pub use located::Located;
pub use mean::Average;
pub use number::Number;
pub use reducer::{Operator, Reducer};
pub use value::Value;

pub(crate) use definition::{Definition, Field, Fields, Glyph, JoinKind, Runs, Tuples, Types};
pub(crate) use element::{Arithmetic, with_element};
pub(crate) use operation::Operation;
pub(crate) use reducer::{ItemReducer, Loops};
pub(crate) use value::{Form, Layout};
pub(crate) use vector::{Lanes, Vector, sort_key};
#[cfg(feature = "gpu")]
pub(crate) use {histogram::lowest_equal, vector::nans};
