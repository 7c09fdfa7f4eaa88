//! Lessons and labs with no window: running a step, judging an answer or a goal, hand-ins, and marking them.

mod answers;
#[cfg(feature = "gui")]
mod authoring;
mod facts;
mod goals;
mod grade;
mod hand_in;
mod marks;
mod problems;
mod staging;
#[cfg(test)]
mod tests;

#[cfg(feature = "gui")]
pub use answers::is_right;
#[cfg(feature = "gui")]
pub use authoring::add_step;
#[cfg(feature = "gui")]
pub use facts::Prose;
#[cfg(feature = "gui")]
pub use goals::Check;
pub use grade::grade;
#[cfg(feature = "gui")]
pub use hand_in::{Attempt, HandIn};
pub use marks::Marks;
pub use problems::problems;
#[cfg(all(test, feature = "gui"))]
pub use staging::cpu_form;
#[cfg(feature = "gui")]
pub use staging::{Request, RunOutput, Staged, Staging, StandIn, perform};
