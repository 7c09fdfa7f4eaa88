//! Files: their own types, and a reader for every released version. `docs/file-formats.md` gives
//! the layouts.

mod block;
#[cfg(feature = "cli")]
pub mod built_in;
mod captured;
mod convert;
#[cfg(feature = "cli")]
mod document;
mod index;
#[cfg(feature = "cli")]
mod link;
mod outline;
mod perfetto;
mod recording;
mod report;
mod shell;
pub mod stored;
#[cfg(capture)]
mod stream;
#[cfg(test)]
mod tests;
mod version1;
mod writer;

pub(crate) use convert::{Stored, same_fields, same_variants};
#[cfg(feature = "cli")]
pub use document::Document;
#[cfg(feature = "cli")]
pub use index::LaunchSummary;
#[cfg(feature = "cli")]
pub use link::Link;
#[cfg(feature = "cli")]
pub use outline::{Loop, Outline};
pub use recording::Recording;
pub use stored::{Heading, Site, SourceLine};
#[cfg(capture)]
pub use stream::Stream;
pub use version1::{open_sweep, save_sweep};
pub use writer::{Spool, write_single};
