//! The user's own operator: WGSL that naga checks, and that is then lowered to instructions which the
//! CPU can evaluate.

mod arithmetic;
mod builtins;
mod emitter;
#[cfg(feature = "cli")]
mod examples;
mod expressions;
mod fields;
#[cfg(feature = "gpu")]
mod guarded;
mod instruction;
mod machine;
mod parse;
mod program;
mod statements;
#[cfg(test)]
mod tests;
#[cfg(any(feature = "cli", feature = "gpu"))]
mod tokens;

pub use arithmetic::{Cell, Slack, roundoff};
#[cfg(feature = "cli")]
pub use examples::EXAMPLES;
#[cfg(feature = "cli")]
pub use examples::read;
#[cfg(feature = "gpu")]
pub use fields::{Field, fields_of};
pub use machine::{Evaluated, Evaluator};
#[cfg(feature = "gpu")]
pub use parse::{Complaint, parse};
#[cfg(feature = "gui")]
pub use program::MOST_BYTES;
#[cfg(feature = "gpu")]
pub use program::PART;
pub use program::Program;
#[cfg(feature = "gui")]
pub use tokens::Token;
#[cfg(any(feature = "cli", feature = "gpu"))]
pub use tokens::tokens;
