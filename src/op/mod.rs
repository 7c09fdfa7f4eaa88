//! The built-in reducers, and the numbers they work on.

mod affine;
mod concat;
mod element;
mod extremes;
mod histogram;
mod mean;
mod number;
mod operation;
mod plain;
mod reducer;
mod value;

pub use affine::Affine;
pub use element::{Element, ElementType};
pub use extremes::{Located, MaxLoc, MinLoc, MinMax};
pub use histogram::Histogram;
pub use mean::{Average, Mean};
pub use number::Number;
pub use operation::Op;
pub use plain::{All, And, Any, Max, Min, Or, Product, Sum, Xor};
pub use reducer::{Operator, Reducer};
pub use value::Value;

pub(crate) use concat::{Concat, TEXT_WORDS};
pub(crate) use element::{Arithmetic, with_element};
pub(crate) use operation::Operation;
pub(crate) use reducer::Leaf;
pub(crate) use value::{Form, Layout};
