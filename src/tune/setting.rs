//! The settings that can be swept, and where each lives in a spec.

use super::Choice;
use crate::data::Source;
use crate::named::named_enum;
use crate::plan::Plan;
use crate::spec::RunSpec;

named_enum! {
    /// A setting that a sweep can vary.
    pub enum Setting as "setting" {
        /// How chunks are handed to workers
        #[default]
        Schedule = "schedule",
        /// Items, tiles or league ranks in a chunk
        Chunk = "chunk",
        /// CPU threads
        Threads = "threads",
        /// Members of a team, or invocations of a workgroup
        TeamSize = "team-size",
        /// Vector lanes of each member
        VectorLength = "vector-length",
        /// Rows of a team reduction
        League = "league",
        /// The shape of a tile
        Tile = "tile",
        /// Entries for each thread on the hierarchical scan's large levels
        PerThread = "per-thread",
        /// Entries for each thread on its small levels
        PerThreadSmall = "per-thread-small",
        /// The most entries that a small level has
        SmallLevel = "small-level",
        /// The most entries in the final step
        FinalEntries = "final-entries",
        /// The most workgroups in a GPU reduction
        WorkgroupCap = "workgroup-cap",
        /// How partial values are joined
        Join = "join",
        /// Items to generate
        Length = "length",
        /// Where it runs
        Backend = "backend",
    }
}

impl Setting {
    /// Its name in the window.
    pub fn title(self) -> &'static str {
        match self {
            Self::Schedule => "Schedule",
            Self::Chunk => "Chunk",
            Self::Threads => "Threads",
            Self::TeamSize => "Team size",
            Self::VectorLength => "Vector length",
            Self::League => "League",
            Self::Tile => "Tile",
            Self::PerThread => "Per thread",
            Self::PerThreadSmall => "Per thread, small",
            Self::SmallLevel => "Small level",
            Self::FinalEntries => "Final entries",
            Self::WorkgroupCap => "Workgroup cap",
            Self::Join => "Join",
            Self::Length => "Length",
            Self::Backend => "Backend",
        }
    }

    /// Its name in presets, JSON and CSV.
    pub fn key(self) -> String {
        self.to_string().replace('-', "_")
    }

    /// Whether it has any effect on `spec`.
    pub fn applies_to(self, spec: &RunSpec) -> bool {
        match self {
            Self::Length => matches!(spec.data, Source::Generate { .. }),
            _ => spec.uses(&self.key()),
        }
    }

    /// Its value in `spec`.
    pub fn get(self, spec: &RunSpec) -> Choice {
        let count = |count: Option<u64>| count.map_or(Choice::Auto, Choice::Count);
        match self {
            Self::Schedule => Choice::Schedule(spec.schedule),
            Self::Chunk => count(spec.chunk),
            Self::Threads => count(spec.threads),
            Self::TeamSize => count(spec.team_size),
            Self::VectorLength => Choice::Count(spec.vector_length),
            Self::League => count(spec.league),
            Self::Tile if spec.tile.is_empty() => Choice::Auto,
            Self::Tile => Choice::Shape(spec.tile.clone()),
            Self::PerThread => Choice::Count(spec.per_thread),
            Self::PerThreadSmall => Choice::Count(spec.per_thread_small),
            Self::SmallLevel => Choice::Count(spec.small_level),
            Self::FinalEntries => Choice::Count(spec.final_entries),
            Self::WorkgroupCap => count(spec.workgroup_cap),
            Self::Join => Choice::Join(spec.join),
            Self::Length => match spec.data {
                Source::Generate { length, .. } => count(length),
                _ => Choice::Auto,
            },
            Self::Backend => Choice::Backend(spec.backend),
        }
    }

    /// What a run gets when nobody sets it.
    pub fn automatic(self) -> Choice {
        self.get(&RunSpec::default())
    }

    /// Its value in `spec`, with `auto` replaced by what `plan` made of it.
    pub fn resolved(self, spec: &RunSpec, plan: &Plan) -> Choice {
        let planned = match (self, self.get(spec)) {
            (Self::Tile, Choice::Auto) => return Choice::Shape(plan.tile.clone()),
            (Self::Chunk, Choice::Auto) => plan.chunk,
            (Self::Threads, Choice::Auto) => plan.threads,
            (Self::TeamSize, Choice::Auto) => plan.team_size,
            (Self::League, Choice::Auto) => plan.league,
            (Self::Length, Choice::Auto) => Some(plan.length),
            (_, given) => return given,
        };
        planned.map_or(Choice::Auto, Choice::Count)
    }

    /// Puts `choice`, which is from an axis of this setting, into `spec`.
    pub fn set(self, spec: &mut RunSpec, choice: &Choice) {
        match (self, choice) {
            (Self::Schedule, Choice::Schedule(schedule)) => spec.schedule = *schedule,
            (Self::Chunk, _) => spec.chunk = choice.count(),
            (Self::Threads, _) => spec.threads = choice.count(),
            (Self::TeamSize, _) => spec.team_size = choice.count(),
            (Self::VectorLength, Choice::Count(lanes)) => spec.vector_length = *lanes,
            (Self::League, _) => spec.league = choice.count(),
            (Self::Tile, Choice::Shape(sides)) => spec.tile.clone_from(sides),
            (Self::Tile, _) => spec.tile.clear(),
            (Self::PerThread, Choice::Count(entries)) => spec.per_thread = *entries,
            (Self::PerThreadSmall, Choice::Count(entries)) => spec.per_thread_small = *entries,
            (Self::SmallLevel, Choice::Count(entries)) => spec.small_level = *entries,
            (Self::FinalEntries, Choice::Count(entries)) => spec.final_entries = *entries,
            (Self::WorkgroupCap, _) => spec.workgroup_cap = choice.count(),
            (Self::Join, Choice::Join(join)) => spec.join = *join,
            (Self::Backend, Choice::Backend(backend)) => spec.backend = *backend,
            (Self::Length, _) => {
                if let Source::Generate { length, .. } = &mut spec.data {
                    *length = choice.count();
                }
            }
            _ => {}
        }
    }
}
