//! The list of views. Lessons store their names.

use crate::named::named_enum;

/// Hands the list to the macro `$then`. A view of a run names its module in `gui/views/`, and any other
/// has only a title.
macro_rules! views {
    ($then:ident) => {
        $then! {
            /// The whole window
            #[default]
            Window = "window" => ("Whole window"),
            /// Who owned and who ran each chunk
            IndexSpace = "index-space" => index_space,
            /// Each worker's chunks against time
            Timeline = "timeline" => timeline,
            /// Queues, accumulators and joins
            DataFlow = "data-flow" => data_flow,
            /// A scan's totals and prefixes
            Levels = "levels" => levels,
            /// The wires and values of a network or a tree
            Network = "network" => network,
            /// How the settings became chunks, teams and levels
            Plan = "plan" => plan,
            /// The whole window, on a recording's loops
            Program = "program" => ("Program"),
            /// The heat map or curve of a sweep
            Sweep = "sweep" => ("Sweep"),
            /// The algorithm's lines, with each worker on its own
            Code = "code" => code,
            /// Two runs on one time axis, and what differs between them
            Compare = "compare" => ("Comparison"),
            /// The text of your own operator, and the laws that it keeps
            Operator = "operator" => ("Your operator"),
            /// Where segments begin, and the carries that stop there
            Segments = "segments" => segments,
            /// Each item's flag, its place and its way there
            Compaction = "compaction" => compaction,
            /// One digit's counts, and where they send each key
            Sort = "sort" => sort,
            /// Who got which entries of a matrix
            Sparse = "sparse" => sparse,
            /// The banks and cache lines that one step touches, and the turns that takes
            Memory = "memory" => memory,
            /// A lesson's question, unanswered, beside its run
            Question = "question" => ("Question"),
        }
    };
}
#[cfg(feature = "gui")]
pub(crate) use views;

macro_rules! declare {
    ($(#[doc = $help:literal] $(#[$default:ident])? $variant:ident = $name:literal => $home:tt,)*) => {
        named_enum! {
            /// Something that the window shows.
            pub enum View as "view" {
                $(#[doc = $help] $(#[$default])? $variant = $name,)*
            }
        }
    };
}
views!(declare);

#[cfg(feature = "gui")]
impl View {
    /// Those that a family brings with it. A run has at most one, which is its main view.
    pub const PATTERNS: [Self; 5] =
        [Self::Segments, Self::Compaction, Self::Sort, Self::Sparse, Self::Memory];
}
