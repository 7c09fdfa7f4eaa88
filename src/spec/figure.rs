//! The facts of a run that a lesson can name.

use crate::named::{Named, named_enum};
use crate::text::suggest;

named_enum! {
    /// A fact of a run, which a lesson may quote or ask for.
    pub enum Figure as "figure" {
        /// The result
        #[default]
        Result = "result",
        /// What the result should be
        Reference = "reference",
        /// "correct" or "wrong"
        Verdict = "verdict",
        /// The verifier's sentences
        Explanation = "explanation",
        /// The first wrong index
        WrongIndex = "wrong-index",
        /// The scan's output at the index that follows
        Output = "output",
        /// The scan's first outputs
        Outputs = "outputs",
        /// A network's joins
        Operations = "operations",
        /// A network's steps
        Steps = "steps",
        /// The run's time
        Time = "time",
        /// Mean busy time over the largest
        Balance = "balance",
        /// Where most time was lost
        Loss = "loss",
        /// The worker that was busy longest
        Busiest = "busiest",
        /// The chunks that were run
        Chunks = "chunks",
        /// The chunks that were stolen
        Steals = "steals",
        /// The number of the first chunk that was stolen
        FirstStolen = "first-stolen",
        /// The launches or passes
        Passes = "passes",
        /// The entries of the scan's level whose number follows
        Entries = "entries",
        /// The members of a team, or the invocations of a workgroup
        TeamSize = "team-size",
        /// A workgroup's subgroups
        Subgroups = "subgroups",
        /// A GPU's workgroups
        Workgroups = "workgroups",
        /// The workgroup that arrived last
        LastToArrive = "last-to-arrive",
        /// The faster of the network and the one beside it
        Faster = "faster",
        /// The CPU's threads
        Threads = "threads",
        /// The items in a chunk
        Chunk = "chunk",
        /// All the workers' busy time
        Work = "work",
        /// The longest chunk of each pass, added up
        Span = "span",
        /// Work over span
        Parallelism = "parallelism",
        /// Work over the run's time
        SpeedUp = "speed-up",
        /// The turns that memory takes for the step's subgroup
        Turns = "turns",
        /// That subgroup's active lanes
        ActiveLanes = "active-lanes",
        /// The subgroups that have an active lane
        BusySubgroups = "busy-subgroups",
        /// The most workgroups that ran at once
        Resident = "resident",
        /// The workgroups over those that ran at once, rounded up
        Waves = "waves",
        /// The GPU's name
        Adapter = "adapter",
        /// The fault that was switched on, or "none"
        Fault = "fault",
        /// Whether your own operator's laws were "kept" or "broken"
        Laws = "laws",
        /// The segments
        Segments = "segments",
        /// The time of the sweep's cell whose number follows
        Cell = "cell",
        /// The settings of the sweep's best cell
        Fastest = "fastest",
        /// The program's loop that loses most time
        WorstLoop = "worst-loop",
    }
}

impl Figure {
    /// Whether neither timing nor the count of cores can change it.
    pub fn is_same_on_any_machine(self) -> bool {
        use Figure::*;
        matches!(
            self,
            Result
                | Reference
                | Verdict
                | Output
                | Outputs
                | Operations
                | Steps
                | Passes
                | Entries
                | Turns
                | ActiveLanes
                | BusySubgroups
                | Fault
                | Laws
                | Segments
                | Cell
                | Fastest
                | WorstLoop
        )
    }
}

/// A figure as a lesson names it: `steps`, `output 3` or `beside time`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quote {
    pub figure: Figure,
    pub index: u64,
    /// Whether it is of the network that runs beside the step's own.
    pub beside: bool,
}

impl std::str::FromStr for Quote {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = text.split_whitespace().peekable();
        let (beside, name) = (words.next_if_eq(&"beside").is_some(), words.next().unwrap_or_default());
        let figure = name.parse().map_err(|_| {
            let names: Vec<_> = Figure::ALL.iter().map(|figure| figure.name()).collect();
            format!("there is no figure \"{name}\"; {}", suggest(name, &names))
        })?;
        match (
            matches!(figure, Figure::Output | Figure::Entries | Figure::Cell),
            words.next().map(str::parse),
            words.next(),
        ) {
            (true, Some(Ok(index)), None) => Ok(Self { figure, index, beside }),
            (false, None, _) => Ok(Self { figure, index: 0, beside }),
            (true, ..) => Err(format!("\"{name}\" needs one number after it")),
            (false, ..) => Err(format!("\"{name}\" takes nothing after it")),
        }
    }
}
