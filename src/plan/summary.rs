//! A plan as users see it.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Dependence, RangePlan, TeamPlan, Tiling};
use crate::data::Costs;
use crate::op::ElementType;
use crate::spec::{Choice, RunSpec, Schedule, Setting};
use crate::text::{counted, grouped, shape, span};

/// A cyclic schedule has a partition for every chunk.
const MOST_PARTITIONS: u64 = 16_384;
const PRINTED_PARTITIONS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Partition {
    pub worker: u64,
    pub begin: u64,
    pub end: u64,
}

/// Entry i of a level stands for the `stride` items that end at item (i + 1) × `stride` - 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Level {
    pub entries: u64,
    pub stride: u64,
    pub per_thread: u64,
    /// Includes a last thread with a short block, which has no entry in the level above.
    pub threads: u64,
}

impl Level {
    /// The threads whose blocks are whole, and so total into the level above.
    pub fn whole_threads(&self) -> u64 {
        self.entries / self.per_thread
    }
}

/// Declares [`Plan`] with figures that apply to some runs only, and their labels.
macro_rules! plan_with_figures {
    ($($figure:ident: $label:literal,)*) => {
        /// What a run does: its chunks, teams, tiles or levels.
        ///
        /// It serialises as the JSON of `upsweep plan --json`, and displays as that command's text.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Plan {
            pub(crate) length: u64,
            #[serde(rename = "type", skip_serializing_if = "Option::is_none", with = "element_name")]
            pub(crate) element: Option<ElementType>,
            $(#[serde(skip_serializing_if = "Option::is_none")] pub(crate) $figure: Option<u64>,)*
            #[serde(skip_serializing_if = "Vec::is_empty")]
            pub(crate) extents: Vec<u64>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            pub(crate) tile: Vec<u64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub(crate) partitions: Option<Vec<Partition>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub(crate) levels: Option<Vec<Level>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub(crate) depends_on: Option<Dependence>,
            pub(crate) notes: Vec<String>,
            /// Which of the notes came from reading the data.
            #[serde(skip)]
            pub(crate) from_data: Range<usize>,
            /// Costs that have no unit, which show the balance better than their tiny times do.
            #[serde(skip)]
            pub(crate) relative_costs: Option<Costs>,
            /// For a recording's list of loops.
            #[serde(skip)]
            pub(crate) schedule: Option<Schedule>,
        }

        impl Plan {
            /// The figures that apply, with their labels.
            pub(crate) fn figures(&self) -> Vec<(&'static str, String)> {
                let shapes = [("Extents", &self.extents), ("Tile", &self.tile)];
                let shapes = shapes.into_iter().filter(|(_, sides)| !sides.is_empty());
                let counts = [("Length", Some(self.length)), $(($label, self.$figure)),*];
                let counts = counts.into_iter().filter_map(|(label, count)| Some((label, grouped(count?))));
                counts.chain(shapes.map(|(label, sides)| (label, shape(sides)))).collect()
            }
        }
    };
}

plan_with_figures! {
    threads: "Threads",
    league: "League",
    row: "Row",
    team_size: "Team size",
    vector_length: "Vector length",
    teams: "Teams",
    team_alloc: "team_alloc",
    team_iter: "team_iter",
    workgroups: "Workgroups",
    tiles: "Tiles",
    chunk: "Chunk",
    chunks: "Chunks",
    final_entries: "Final entries",
    operations: "Operations",
    steps: "Steps",
    rounds: "Rounds",
    segments: "Segments",
    rows: "Rows",
    path: "Path",
}

/// JSON names a type as the command line does.
mod element_name {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    use crate::op::ElementType;

    pub fn serialize<S: Serializer>(element: &Option<ElementType>, out: S) -> Result<S::Ok, S::Error> {
        element.map(|element| element.to_string()).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Option<ElementType>, D::Error> {
        Option::<String>::deserialize(input)?.map(|name| name.parse().map_err(D::Error::custom)).transpose()
    }
}

/// Those of the workers' blocks that are not empty.
pub fn partitions(blocks: impl Iterator<Item = (u64, Range<u64>)>) -> Vec<Partition> {
    let owned = blocks.filter(|(_, block)| !block.is_empty());
    owned.map(|(worker, block)| Partition { worker, begin: block.start, end: block.end }).collect()
}

impl Plan {
    /// The number of items.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// What the bits of the result and the outputs depend on. For a loop of your own, it is what decides
    /// the grouping of the joins, which matters only if your reducer rounds. An old recording does not say.
    pub fn depends_on(&self) -> Option<Dependence> {
        self.depends_on
    }

    /// Of each workgroup.
    #[cfg(feature = "gpu")]
    pub(crate) fn invocations(&self) -> Option<u64> {
        Some(self.team_size? * self.vector_length.unwrap_or(1))
    }

    /// Every value that was rounded, chosen or ignored, in sentences.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    #[cfg(feature = "gui")]
    pub(crate) fn data_notes(&self) -> &[String] {
        &self.notes[self.from_data.clone()]
    }

    pub(crate) fn of_range(plan: &RangePlan) -> Self {
        let workers = plan.workers as u64;
        let mut notes = Vec::new();
        let owned = if plan.schedule == Schedule::Cyclic {
            if plan.chunks > MOST_PARTITIONS {
                notes.push(format!("Only the first {} partitions are listed.", grouped(MOST_PARTITIONS)));
            }
            let chunks = 0..plan.chunks.min(MOST_PARTITIONS);
            partitions(chunks.map(|chunk| (chunk % workers, plan.units(chunk..chunk + 1))))
        } else {
            partitions((0..workers).filter_map(|worker| Some((worker, plan.partition(worker as usize)?))))
        };
        Self {
            length: plan.count,
            threads: Some(workers),
            chunk: Some(plan.chunk),
            chunks: Some(plan.chunks),
            partitions: Some(owned),
            depends_on: Some(plan.dependence()),
            schedule: Some(plan.schedule),
            notes,
            ..Self::default()
        }
    }

    pub(crate) fn of_tiles(tiling: &Tiling, plan: &RangePlan) -> Self {
        let (extents, tile) = (tiling.extents.clone(), tiling.tile.clone());
        Self { length: tiling.points(), tiles: Some(plan.count), extents, tile, ..Self::of_range(plan) }
    }

    pub(crate) fn of_teams(plan: &TeamPlan) -> Self {
        Self {
            threads: Some(plan.threads as u64),
            league: Some(plan.league.count),
            team_size: Some(plan.team_size as u64),
            teams: Some(plan.league.workers as u64),
            team_alloc: Some(plan.team_alloc as u64),
            team_iter: Some(plan.team_iter()),
            ..Self::of_range(&plan.league)
        }
    }

    /// The value of `setting` in `spec`, with `auto` replaced by what this plan of it chose.
    pub(crate) fn resolved(&self, setting: Setting, spec: &RunSpec) -> Choice {
        let chosen = match (setting, setting.get(spec)) {
            (Setting::Tile, Choice::Auto) if !self.tile.is_empty() => {
                return Choice::Shape(self.tile.clone());
            }
            (Setting::Extents, Choice::Auto) if !self.extents.is_empty() => {
                return Choice::Shape(self.extents.clone());
            }
            (Setting::Chunk, Choice::Auto) => self.chunk,
            (Setting::Threads, Choice::Auto) => self.threads,
            (Setting::TeamSize, Choice::Auto) => self.team_size,
            (Setting::League, Choice::Auto) => self.league,
            (Setting::Length, Choice::Auto) => Some(self.length),
            (_, given) => return given,
        };
        chosen.map_or(Choice::Auto, Choice::Count)
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(element) = self.element {
            writeln!(out, "{:<14}{element}", "Type")?;
        }
        for (label, figure) in self.figures() {
            writeln!(out, "{label:<14}{figure}")?;
        }
        let owned = self.partitions.as_deref().unwrap_or_default();
        let owner = if self.teams.is_some() { "Team" } else { "Worker" };
        for Partition { worker, begin, end } in owned.iter().take(PRINTED_PARTITIONS) {
            writeln!(out, "{:<14}{}", format!("{owner} {worker}"), span(&(*begin..*end)))?;
        }
        if let Some(more @ 1..) = owned.len().checked_sub(PRINTED_PARTITIONS) {
            writeln!(out, "{:<14}and {}", "", counted(more as u64, "more partition"))?;
        }
        for (index, level) in self.levels.iter().flatten().enumerate() {
            let (entries, threads) = (counted(level.entries, "entry"), counted(level.threads, "thread"));
            let (name, stride) = (format!("Level {index}"), grouped(level.stride));
            writeln!(out, "{name:<14}{entries}, stride {stride}, {} each for {threads}", level.per_thread)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "{:<14}{note}", "Note"))
    }
}
