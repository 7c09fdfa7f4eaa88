//! The parts of the window around the views.

mod breakpoints;
pub mod compare;
pub mod course;
pub mod diagnosis;
pub mod dialogs;
mod diff;
mod gallery;
pub mod inspector;
mod launches;
pub mod lesson;
pub mod presenter;
pub mod run;
mod settings;
mod slider;
mod sliders;
mod task;
pub mod top_bar;
pub mod transport;
mod verdict;
mod work_span;
