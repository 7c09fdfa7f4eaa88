//! The table of settings. A row becomes a field of [`RunSpec`] and of presets, a flag, a control in
//! the window and, if it is `swept`, an axis. Its comment is the help for all of them.
//!
//! Presets leave defaults out, so changing a default here changes what stored presets mean.

use std::path::PathBuf;

use super::Section::{Grouping, More, Own, Policy, Slider, Top};
use super::Tried::{Fitted, Powers};
use super::field::Field;
use super::setting::settings;
use super::{
    Accumulator, Algorithm, Backend, Choice, Clock, Ending, Fault, Join, Kind, Order, Rung, Schedule,
    SettingRow, Split,
};
use crate::data::{CostUnit, Prices, RowLengths, Source, Workload};
use crate::op::{ElementType, Op};

pub const MAX_THREADS: u64 = 1024;
const MAX_PER_THREAD: u64 = 4096;
const SCANNED_BY_ONE: &str = "entries that one thread scans";

fn on_cpu(spec: &RunSpec) -> bool {
    spec.backend == Backend::Cpu
}

fn on_gpu(spec: &RunSpec) -> bool {
    spec.backend == Backend::Gpu
}

fn has_operator(spec: &RunSpec) -> bool {
    spec.algorithm.takes_operator()
}

fn has_costs(spec: &RunSpec) -> bool {
    spec.costs.is_some() && spec.uses(Setting::Costs)
}

settings! {
    fields {
        /// The parallel pattern. With no preset, the command line chooses one that suits the other options.
        Algorithm, algorithm as "algorithm": Algorithm = Algorithm::default()
            => SettingRow::new("Pattern", "What", Own);
        /// Where it runs.
        Backend, backend as "backend": Backend = Backend::Cpu
            => SettingRow::new("Runs on", "What", Own).swept(Fitted);
        /// The operator.
        Op, op as "op": Op = Op::default()
            => SettingRow::new("Operator", "What", Own).when(has_operator);
        /// Your own operator, in WGSL, in place of a built-in one.
        Kernel, kernel as "kernel": Option<String> = None
            => SettingRow::new("Your operator", "What", Own).when(has_operator);
        /// The type of the numbers. The automatic one suits the data.
        Element, element as "type": Option<ElementType> = None
            => SettingRow::new("Type", "What", More);
        /// Interleaved channels in each item.
        Tuple, tuple as "tuple": u64 = 1
            => SettingRow::new("Tuple", "What", More)
                .among(&[1, 2, 4])
                .when(|spec| spec.kernel.is_none() && has_operator(spec));
        /// The bins of a histogram.
        Bins, bins as "bins": u64 = 8
            => SettingRow::new("Bins", "What", Top).when(|spec| spec.op.has_bins());
        /// Leave each item out of its own output.
        Exclusive, exclusive as "exclusive": bool = false
            => SettingRow::new("Exclusive", "What", Top).by_family();
        /// Write a scan's output over its input.
        InPlace, in_place as "in_place": bool = false
            => SettingRow::new("In place", "What", More).by_family();

        /// A new segment every so many items. A reduction gives a value for each, and a scan restarts at each.
        Segments, segments as "segments": Option<u64> = None
            => SettingRow::new("Segments of", "Segments", Grouping)
                .when(|spec| spec.algorithm.takes_segments())
                .within("the length of a segment", 1..=u64::MAX, "a segment cannot be empty");
        /// A new segment wherever the text of this column of the table changes.
        KeyColumn, key_column as "key_column": Option<String> = None
            => SettingRow::new("Key column", "Segments", Grouping)
                .when(|spec| spec.algorithm.takes_segments() && matches!(spec.data, Source::File { .. }));
        /// Compare only the first so many characters of each key. Of a date such as 2012-01-31, 4 are its year.
        KeyLength, key_length as "key_length": Option<u64> = None
            => SettingRow::new("Key length", "Segments", Grouping)
                .when(|spec| spec.algorithm.takes_segments() && spec.key_column.is_some())
                .within("the length of a key", 1..=1 << 16, "a key cannot be empty");
        /// Reduce or scan along this axis of a .npy array, as NumPy does. -1 is the last.
        Axis, axis as "axis": Option<i64> = None
            => SettingRow::new("Axis", "Segments", Grouping)
                .when(|spec| spec.algorithm.takes_segments() && matches!(spec.data, Source::File { .. }));
        /// Scan from the end.
        Reverse, reverse as "reverse": bool = false
            => SettingRow::new("Reverse", "Segments", Grouping)
                .when(|spec| spec.algorithm.takes_segments() && spec.algorithm.is_scan());
        /// Start each segment from this item, which is joined once.
        Initial, initial as "initial": Option<String> = None
            => SettingRow::new("Initial value", "Segments", Grouping).when(|spec| spec.algorithm.takes_segments());

        /// The items to keep, such as ">3". The tests are >, >=, <, <=, == and !=.
        Keep, keep as "keep": Option<String> = None
            => SettingRow::new("Keep", "Patterns", Top).by_family();
        /// Output the indices that would sort the keys.
        Argsort, argsort as "argsort": bool = false
            => SettingRow::new("Indices", "Patterns", Top).by_family();
        /// The bits in a digit. A sort takes a pass for each digit in which the keys differ.
        DigitBits, digit_bits as "digit_bits": u64 = 8
            => SettingRow::new("Digit bits", "Patterns", Slider)
                .by_family()
                .within("the bits in a digit", 1..=8, "every worker keeps a count for each digit")
                .swept(Powers(2..=8));
        /// How a sparse matrix is shared out.
        Split, split as "split": Split = Split::MergePath
            => SettingRow::new("Split", "Patterns", Slider).by_family().swept(Fitted);
        /// The vector that the matrix multiplies: a .npy array, a Matrix Market array or one column. By default, ones.
        Vector, vector as "vector": Option<PathBuf> = None
            => SettingRow::new("Vector", "Patterns", Own).by_family();
        /// The rows of a matrix that is made up, whose entries are the data.
        RowLengths, row_lengths as "row_lengths": RowLengths = RowLengths::OneHeavy
            => SettingRow::new("Row lengths", "Patterns", Top)
                .by_family()
                .when(|spec| !matches!(spec.data, Source::Matrix { .. }));

        /// The numbers.
        Data, data as "data": Source = Source::default()
            => SettingRow::new("Data", "Data", Own);
        /// Leave out NA, n/a, null and NaN. A scan repeats its running value there.
        SkipMissing, skip_missing as "skip_missing": bool = false
            => SettingRow::new("Skip missing", "Data", More)
                .when(|spec| matches!(spec.data, Source::File { .. } | Source::Values(_)) || has_costs(spec));
        /// The cost of each item.
        Workload, workload as "workload": Workload = Workload::Uniform
            => SettingRow::new("Cost per item", "Data", Own)
                .by_family()
                .when(|spec| spec.costs.is_none() && !matches!(spec.data, Source::Matrix { .. }));
        /// A file of each item's cost, in place of the workload.
        Costs, costs as "costs": Option<PathBuf> = None
            => SettingRow::new("Costs", "Data", Own).by_family();
        /// The column of the costs file, by its name or its number from 1.
        CostColumn, cost_column as "cost_column": Option<String> = None
            => SettingRow::new("Cost column", "Data", Top).when(has_costs);
        /// The costs are real times in this unit, and the run is simulated at those times.
        CostUnit, cost_unit as "cost_unit": Option<CostUnit> = None
            => SettingRow::new("Cost unit", "Data", Top).when(has_costs);

        /// CPU threads. The automatic count is one for each core.
        Threads, threads as "threads": Option<u64> = None
            => SettingRow::new("Threads", "Policy", Slider)
                .when(on_cpu)
                .within("the thread count", 1..=MAX_THREADS, "the most that a pool has")
                .swept(Fitted);
        /// Keep each worker on one core.
        Pin, pin as "pin": bool = false
            => SettingRow::new("Pin threads", "Policy", More).when(|spec| on_cpu(spec) && !spec.is_simulated());
        /// How chunks are handed to CPU workers.
        Schedule, schedule as "schedule": Schedule = Schedule::Static
            => SettingRow::new("Schedule", "Policy", Slider).by_family().when(on_cpu).swept(Fitted);
        /// The items, tiles or league ranks that a worker takes at a time.
        Chunk, chunk as "chunk": Option<u64> = None
            => SettingRow::new("Chunk", "Policy", Slider)
                .by_family()
                .within("the chunk size", 1..=u64::MAX, "a chunk cannot be empty")
                .swept(Fitted);
        /// How partial values are joined. Ordered gives the same bits on any schedule and thread count.
        Join, join as "join": Join = Join::Auto
            => SettingRow::new("Join", "Policy", Policy).by_family().swept(Fitted);

        /// The rows that the teams share out.
        League, league as "league": Option<u64> = None
            => SettingRow::new("League", "Teams", Policy).by_family().swept(Fitted);
        /// Members of a team; on the GPU, the invocations of a workgroup over the vector length.
        TeamSize, team_size as "team_size": Option<u64> = None
            => SettingRow::new("Team size", "Teams", Slider).by_family().swept(Fitted);
        /// Vector lanes of each team member.
        VectorLength, vector_length as "vector_length": u64 = 1
            => SettingRow::new("Vector length", "Teams", Slider).by_family().swept(Powers(1..=32));
        /// CPU teams take threads in multiples of this.
        TeamGrain, team_grain as "team_grain": u64 = 1
            => SettingRow::new("Team grain", "Teams", More).by_family().when(on_cpu);
        /// The scratch level through which a team's members pass their shares of a row.
        Scratch, scratch as "scratch": Option<u64> = None
            => SettingRow::new("Scratch level", "Teams", More)
                .by_family()
                .among(&[0, 1])
                .within("the scratch level", 0..=1, "there are two");

        /// The shape of a multi-dimensional range. The automatic one is nearly square.
        Extents, extents as "extents": Vec<u64> = Vec::new()
            => SettingRow::new("Extents", "Tiles", Policy).by_family();
        /// The first index of each dimension.
        LowerBounds, lower_bounds as "lower_bounds": Vec<i64> = Vec::new()
            => SettingRow::new("Lower bounds", "Tiles", More).by_family();
        /// The shape of a tile. The automatic one is 2 in each dimension but the fastest.
        Tile, tile as "tile": Vec<u64> = Vec::new()
            => SettingRow::new("Tile", "Tiles", Slider).by_family().swept(Fitted);
        /// Which index varies fastest from tile to tile.
        TileOrder, tile_order as "tile_order": Order = Order::LastFastest
            => SettingRow::new("Tile order", "Tiles", More).by_family();
        /// Which index varies fastest within a tile.
        PointOrder, point_order as "point_order": Order = Order::LastFastest
            => SettingRow::new("Point order", "Tiles", More).by_family();

        /// Entries for each thread of a scan by levels, on level 0 and on large levels.
        PerThread, per_thread as "per_thread": u64 = 256
            => SettingRow::new("Per thread", "Levels", Slider)
                .by_family()
                .within("per_thread", 2..=MAX_PER_THREAD, SCANNED_BY_ONE)
                .swept(Powers(32..=2048));
        /// Entries for each thread on the small levels.
        PerThreadSmall, per_thread_small as "per_thread_small": u64 = 32
            => SettingRow::new("Small block", "Levels", More)
                .by_family()
                .within("per_thread_small", 2..=MAX_PER_THREAD, SCANNED_BY_ONE)
                .swept(Powers(8..=256));
        /// The most entries that a small level has.
        SmallLevel, small_level as "small_level": u64 = 4096
            => SettingRow::new("Small level", "Levels", More).by_family().swept(Powers(256..=65_536));
        /// The most entries that one thread scans in the final step.
        FinalEntries, final_entries as "final_entries": u64 = 64
            => SettingRow::new("Final entries", "Levels", More)
                .by_family()
                .within("final_entries", 1..=MAX_PER_THREAD, SCANNED_BY_ONE)
                .swept(Powers(16..=1024));

        /// Make every second tile or workgroup keep its state to itself, to show the fallback.
        Withhold, withhold as "withhold": bool = false
            => SettingRow::new("Withhold", "How", More).by_family();

        /// The GPU adapter, by its number or part of its name. The automatic one is the most capable.
        Adapter, adapter as "adapter": Option<String> = None
            => SettingRow::new("Adapter", "GPU", More).when(on_gpu);
        /// Use subgroups where the adapter has them.
        Subgroups, subgroups as "subgroups": bool = true
            => SettingRow::new("Subgroups", "GPU", More).by_family().when(on_gpu);
        /// Keep to WebGPU's default limits.
        Portable, portable as "portable": bool = false
            => SettingRow::new("Default limits", "GPU", More).when(on_gpu);
        /// How a GPU reduction joins its workgroups' partials.
        Ending, ending as "ending": Ending = Ending::LastWorkgroup
            => SettingRow::new("Ending", "GPU", Policy).by_family().when(on_gpu);
        /// The most workgroups in a GPU reduction.
        WorkgroupCap, workgroup_cap as "workgroup_cap": Option<u64> = None
            => SettingRow::new("Workgroup cap", "GPU", Slider)
                .by_family()
                .when(on_gpu)
                .within("the workgroup cap", 1..=16_384, "one workgroup joins all the partials")
                .swept(Fitted);

        /// Which kernel of the textbook's ladder runs a GPU reduction.
        Rung, rung as "rung": Rung = Rung::Tuned
            => SettingRow::new("Rung", "Ladder", Slider).by_family().when(on_gpu).rare().swept(Fitted);
        /// Neighbouring invocations load items that lie this far apart. 1 is coalesced.
        Stride, stride as "stride": u64 = 1
            => SettingRow::new("Load stride", "Ladder", Slider)
                .by_family()
                .when(on_gpu)
                .within("the stride", 1..=1024, "an invocation's consecutive items")
                .swept(Powers(1..=32));
        /// Leave a gap in workgroup memory after every 32 values, which moves the next ones to other banks.
        Padding, padding as "padding": bool = false
            => SettingRow::new("Padding", "Ladder", Policy).by_family().when(on_gpu);
        /// Where the workers of a CPU reduction keep their running values.
        Accumulator, accumulator as "accumulator": Accumulator = Accumulator::Private
            => SettingRow::new("Accumulator", "Ladder", Slider).by_family().when(on_cpu).rare().swept(Fitted);

        /// Whether time is measured or modelled.
        Clock, clock as "clock": Clock = Clock::Measured
            => SettingRow::new("Clock", "How", Policy).when(|spec| on_cpu(spec) && (spec.clock == Clock::Simulated || !spec.is_simulated()));
        /// What the simulated clock charges, if not its usual prices.
        Prices, prices as "prices": Option<Prices> = None
            => SettingRow::new("Prices", "How", Own).when(RunSpec::is_simulated);
        /// A bug to switch on, for the verifier to find.
        Fault, fault as "fault": Option<Fault> = None
            => SettingRow::new("Fault", "How", Own);
        /// Timed runs, of which the median is reported. The automatic count is up to 9, and 1 skips a
        /// GPU's warm-up.
        Repeat, repeat as "repeat": Option<u64> = None
            => SettingRow::new("Repeats", "How", More).within("the repeat count", 1..=1_000_000, "timed runs");
        /// Record the run.
        Trace, trace as "trace": bool = true
            => SettingRow::new("Record", "How", More);
    }
    parts {
        /// Items to generate, such as 1000 or 2^20. The automatic count suits the algorithm.
        Length as "length": Option<u64>, length in Source::Generate { length, .. } = data
            => SettingRow::new("Length", "Data", Own)
                .when(|spec| matches!(spec.data, Source::Generate { .. }))
                .swept(Fitted);
    }
}
