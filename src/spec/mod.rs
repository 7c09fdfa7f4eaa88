//! Everything that defines a run, and the presets that store it.

mod choices;
mod lesson;
mod preset;

use std::path::PathBuf;

use serde::Deserialize;
use serde::ser::{Serialize, SerializeStruct, Serializer};

pub use choices::{Algorithm, Backend, Clock, Ending, Fault, Join, Order, Schedule};
pub use lesson::{Expects, Figure, Moment, Question, Quote, Step, View, quotes_in, run_after};
pub use preset::{Preset, newer_version, ron_options, seen_from};

use crate::data::{Prices, Source, Workload};
use crate::op::{ElementType, Op};

/// Tells a setting that is left out from one that is set to `None`.
mod if_present {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer>(value: &Option<T>, out: S) -> Result<S::Ok, S::Error> {
        match value {
            Some(value) => value.serialize(out),
            None => out.serialize_none(),
        }
    }

    pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Option<T>, D::Error> {
        T::deserialize(input).map(Some)
    }
}

/// Declares [`RunSpec`] with each field's default, so that presets can leave defaults out.
macro_rules! settings {
    ($($(#[doc = $doc:literal])* $field:ident as $name:literal: $type:ty = $default:expr,)*) => {
        /// Everything that defines a run. Start from the default and set fields.
        ///
        /// `None` means automatic. A setting that the algorithm or backend has no use for is
        /// ignored, and the plan's notes say so.
        #[derive(Clone, Debug, PartialEq, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct RunSpec {
            $($(#[doc = $doc])* #[serde(rename = $name)] pub $field: $type,)*
        }

        impl Default for RunSpec {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl RunSpec {
            /// Each setting that differs from `other`'s, with both values as a preset writes them.
            pub(crate) fn differences(&self, other: &Self) -> Vec<(&'static str, [String; 2])> {
                let differing = [$((self.$field != other.$field)
                    .then(|| ($name, [&self.$field, &other.$field].map(preset::written)))),*];
                differing.into_iter().flatten().collect()
            }

            /// The preset names of the settings that are not at their defaults.
            pub(crate) fn changed(&self) -> Vec<&'static str> {
                let default = Self::default();
                [$((self.$field != default.$field).then_some($name)),*].into_iter().flatten().collect()
            }
        }

        /// Some of a run's settings, as a step of a lesson gives them.
        #[derive(Clone, Debug, Default, PartialEq, Deserialize, serde::Serialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Changes {
            $(#[serde(rename = $name, with = "if_present", skip_serializing_if = "Option::is_none")]
            $field: Option<$type>,)*
        }

        impl Changes {
            pub fn applied_to(&self, run: RunSpec) -> RunSpec {
                RunSpec { $($field: self.$field.clone().unwrap_or(run.$field),)* }
            }
        }

        impl Serialize for RunSpec {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let changed = self.changed();
                let mut fields = serializer.serialize_struct("RunSpec", changed.len())?;
                $(if changed.contains(&$name) {
                    fields.serialize_field($name, &self.$field)?;
                })*
                fields.end()
            }
        }
    };
}

// Presets leave defaults out, so changing one here changes what stored presets mean.
settings! {
    /// The parallel pattern.
    algorithm as "algorithm": Algorithm = Algorithm::RangeReduce,
    /// Where it runs.
    backend as "backend": Backend = Backend::Cpu,
    /// The operator.
    op as "op": Op = Op::Sum,
    /// The type of the numbers. The automatic one suits the data.
    element as "type": Option<ElementType> = None,
    /// Interleaved channels in each item: 1, 2 or 4.
    tuple as "tuple": u64 = 1,
    /// The bins of a histogram.
    bins as "bins": u64 = 8,
    /// Whether a scan leaves each item out of its own output.
    exclusive as "exclusive": bool = false,
    /// Whether a scan overwrites its input.
    in_place as "in_place": bool = false,
    /// The numbers.
    data as "data": Source = Source::default(),
    /// The cost of each item.
    workload as "workload": Workload = Workload::Uniform,
    /// A file of each item's relative cost, in place of the workload.
    costs as "costs": Option<PathBuf> = None,
    /// CPU threads. The automatic count is one for each core.
    threads as "threads": Option<u64> = None,
    /// How chunks are handed to CPU workers.
    schedule as "schedule": Schedule = Schedule::Static,
    /// Items, tiles or league ranks in a chunk; items in a tile of the single-pass scan.
    chunk as "chunk": Option<u64> = None,
    /// How partial values are joined on the CPU.
    join as "join": Join = Join::Auto,
    /// Rows of a team reduction.
    league as "league": Option<u64> = None,
    /// Members of a team; on the GPU, the invocations of a workgroup over the vector length.
    team_size as "team_size": Option<u64> = None,
    /// Vector lanes of each team member.
    vector_length as "vector_length": u64 = 1,
    /// CPU teams take threads in multiples of this.
    team_grain as "team_grain": u64 = 1,
    /// The scratch level, 0 or 1, through which a team's members pass their shares of a row.
    scratch as "scratch": Option<u64> = None,
    /// The shape of a multi-dimensional range. The automatic one is nearly square.
    extents as "extents": Vec<u64> = Vec::new(),
    /// The first index of each dimension.
    lower_bounds as "lower_bounds": Vec<i64> = Vec::new(),
    /// The shape of a tile. The automatic one is 2 in each dimension but the fastest.
    tile as "tile": Vec<u64> = Vec::new(),
    /// Which index varies fastest from tile to tile.
    tile_order as "tile_order": Order = Order::LastFastest,
    /// Which index varies fastest within a tile.
    point_order as "point_order": Order = Order::LastFastest,
    /// Entries for each thread of the hierarchical scan, on level 0 and on large levels.
    per_thread as "per_thread": u64 = 256,
    /// Entries for each thread on the small levels.
    per_thread_small as "per_thread_small": u64 = 32,
    /// The most entries that a small level has.
    small_level as "small_level": u64 = 4096,
    /// The most entries that one thread scans in the final step.
    final_entries as "final_entries": u64 = 64,
    /// Makes every second tile or workgroup keep its state to itself, to show the fallback.
    withhold as "withhold": bool = false,
    /// The GPU adapter, by its number or part of its name. The automatic one is the most capable.
    adapter as "adapter": Option<String> = None,
    /// Whether GPU kernels use subgroups where the adapter has them.
    subgroups as "subgroups": bool = true,
    /// Whether the GPU is held to WebGPU's default limits.
    portable as "portable": bool = false,
    /// How a GPU reduction joins its workgroups' partials.
    ending as "ending": Ending = Ending::LastWorkgroup,
    /// The most workgroups in a GPU reduction.
    workgroup_cap as "workgroup_cap": Option<u64> = None,
    /// Whether time is measured or modelled.
    clock as "clock": Clock = Clock::Measured,
    /// What the simulated clock charges, if not its usual prices.
    prices as "prices": Option<Prices> = None,
    /// A bug to switch on.
    fault as "fault": Option<Fault> = None,
    /// Timed runs, of which the median is reported. The automatic count is up to 9.
    repeat as "repeat": Option<u64> = None,
    /// Whether the run is recorded.
    trace as "trace": bool = true,
}

impl Changes {
    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.data.iter_mut().filter_map(Source::path_mut).chain(self.costs.iter_mut().flatten())
    }
}

impl RunSpec {
    /// The files that the run reads.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.data.path_mut().into_iter().chain(&mut self.costs)
    }

    /// Whether the setting with this preset name has any effect on this run.
    pub(crate) fn uses(&self, setting: &str) -> bool {
        use Algorithm::*;
        let (algorithm, gpu) = (self.algorithm, self.backend == Backend::Gpu);
        let scan = algorithm.is_scan();
        match setting {
            "workload" | "costs" | "in_place" | "schedule" | "join" | "chunk" | "team_size" | "withhold"
            | "subgroups" | "ending" | "workgroup_cap"
                if algorithm.is_network() =>
            {
                false
            }
            "workload" => self.costs.is_none() && !matches!(self.data, Source::Matrix { .. }),
            "prices" => !gpu && self.clock == Clock::Simulated,
            "bins" => self.op == Op::Histogram,
            "exclusive" | "in_place" => scan,
            "threads" | "clock" => !gpu,
            "schedule" | "join" => !gpu && !scan,
            "chunk" => !gpu || matches!(algorithm, RangeReduce | SinglePassScan),
            "league" | "vector_length" | "scratch" => algorithm == TeamReduce,
            "team_size" => gpu || algorithm == TeamReduce,
            "team_grain" => !gpu && algorithm == TeamReduce,
            "extents" | "lower_bounds" | "tile" | "tile_order" | "point_order" => algorithm == MdrangeReduce,
            "per_thread" | "per_thread_small" | "small_level" | "final_entries" => {
                algorithm == HierarchicalScan
            }
            "withhold" => {
                algorithm == SinglePassScan || (gpu && !scan && self.ending == Ending::LastWorkgroup)
            }
            "adapter" | "subgroups" | "portable" => gpu,
            "ending" | "workgroup_cap" => gpu && !scan,
            _ => true,
        }
    }
}
