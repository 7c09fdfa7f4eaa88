//! The options that override a preset.

use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::Result;
use crate::data::{Decimal, Generator, Source, Workload};
use crate::error::refuse;
use crate::named::Named;
use crate::op::{ElementType, Op};
use crate::spec::{Algorithm, Backend, Clock, Ending, Fault, Join, Order, RunSpec, Schedule};
use crate::text::{parse_count, parse_sides};

pub fn choice<E: Named>() -> impl TypedValueParser<Value = E> {
    let values = E::ALL.iter().map(|choice| PossibleValue::new(choice.name()).help(choice.help()));
    PossibleValuesParser::new(values).try_map(|name| crate::named::parse("choice", &name))
}

/// A count, or `auto`.
#[derive(Clone, Copy)]
struct Auto(Option<u64>);

impl FromStr for Auto {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(Self((text != "auto").then(|| parse_count(text)).transpose()?))
    }
}

/// Numbers between `x`s.
#[derive(Clone)]
struct Sides<T>(Vec<T>);

impl<T: FromStr> FromStr for Sides<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        parse_sides(text).map(Self)
    }
}

#[derive(Args)]
pub struct Options {
    /// The parallel pattern [default: range-reduce, or one that suits the other options]
    #[arg(long, value_parser = choice::<Algorithm>(), value_name = "NAME", help_heading = "What")]
    algorithm: Option<Algorithm>,
    /// Where it runs [default: cpu]
    #[arg(long, value_parser = choice::<Backend>(), help_heading = "What")]
    backend: Option<Backend>,
    /// The operator [default: sum]
    #[arg(long, value_parser = choice::<Op>(), value_name = "NAME", help_heading = "What")]
    op: Option<Op>,
    /// The type of the numbers [default: one that suits the data]
    #[arg(long = "type", value_parser = choice::<ElementType>(), value_name = "TYPE", help_heading = "What")]
    element: Option<ElementType>,
    /// Leave each item out of its own output
    #[arg(long, help_heading = "What")]
    exclusive: bool,
    /// Scan over the input
    #[arg(long, help_heading = "What")]
    in_place: bool,
    /// Interleaved channels in an item
    #[arg(long, value_name = "1|2|4", help_heading = "What")]
    tuple: Option<u64>,
    /// The bins of a histogram [default: 8]
    #[arg(long, value_name = "N", help_heading = "What")]
    bins: Option<u64>,

    /// Numbers typed out, such as "3,1,7"
    #[arg(long, allow_hyphen_values = true, conflicts_with_all = ["input", "matrix", "column", "generate", "length", "seed"], help_heading = "Data")]
    values: Option<String>,
    /// A CSV or .npy file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["generate", "length", "seed"], help_heading = "Data")]
    input: Option<PathBuf>,
    /// The CSV column, by name or by number from 1
    #[arg(long, value_name = "NAME", help_heading = "Data")]
    column: Option<String>,
    /// The table's decimal mark, where its numbers leave that in doubt
    #[arg(long, value_parser = choice::<Decimal>(), value_name = "MARK", help_heading = "Data")]
    decimal: Option<Decimal>,
    /// A Matrix Market file: an item is a row's sum, and costs the row's length
    #[arg(long, value_name = "FILE.mtx", conflicts_with_all = ["input", "column", "generate", "length", "seed"], help_heading = "Data")]
    matrix: Option<PathBuf>,
    /// Make the data up [default: random]
    #[arg(long, value_parser = choice::<Generator>(), value_name = "RULE", help_heading = "Data")]
    generate: Option<Generator>,
    /// Items to generate, such as 1000 or 2^20 [default: 65536]
    #[arg(short = 'n', long, value_parser = parse_count, help_heading = "Data")]
    length: Option<u64>,
    /// The seed of random data [default: 1]
    #[arg(long, help_heading = "Data")]
    seed: Option<u64>,
    /// The cost of each item [default: uniform]
    #[arg(long, value_parser = choice::<Workload>(), help_heading = "Data")]
    workload: Option<Workload>,
    /// A column of each item's relative cost, measured from your own code
    #[arg(long, value_name = "FILE", conflicts_with = "workload", help_heading = "Data")]
    costs: Option<PathBuf>,

    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N|auto", help_heading = "Policy")]
    threads: Option<Auto>,
    /// How chunks are handed out [default: static]
    #[arg(long, value_parser = choice::<Schedule>(), help_heading = "Policy")]
    schedule: Option<Schedule>,
    /// Items, tiles or league ranks in a chunk; items in a tile of the single-pass scan
    #[arg(long, value_name = "N|auto", help_heading = "Policy")]
    chunk: Option<Auto>,
    /// How partial values are joined [default: auto]
    #[arg(long, value_parser = choice::<Join>(), help_heading = "Policy")]
    join: Option<Join>,

    /// Rows of a team reduction
    #[arg(long, value_name = "N|auto", help_heading = "Teams")]
    league: Option<Auto>,
    /// Members of a team, or invocations of a workgroup
    #[arg(long, value_name = "N|auto", help_heading = "Teams")]
    team_size: Option<Auto>,
    /// Vector lanes of each member [default: 1]
    #[arg(long, value_name = "N", help_heading = "Teams")]
    vector_length: Option<u64>,
    /// CPU teams take threads in multiples of this [default: 1]
    #[arg(long, value_name = "N", help_heading = "Teams")]
    team_grain: Option<u64>,
    /// Pass the members' shares of a row through this scratch level
    #[arg(long, value_name = "0|1", help_heading = "Teams")]
    scratch: Option<u64>,

    /// The shape of a multi-dimensional range
    #[arg(long, value_name = "100x200", help_heading = "Tiles")]
    extents: Option<Sides<u64>>,
    /// The first index of each dimension
    #[arg(long, value_name = "-10x0", allow_hyphen_values = true, help_heading = "Tiles")]
    lower_bounds: Option<Sides<i64>>,
    /// The shape of a tile
    #[arg(long, value_name = "8x8", help_heading = "Tiles")]
    tile: Option<Sides<u64>>,
    /// Which index varies fastest from tile to tile
    #[arg(long, value_parser = choice::<Order>(), value_name = "ORDER", help_heading = "Tiles")]
    tile_order: Option<Order>,
    /// Which index varies fastest within a tile
    #[arg(long, value_parser = choice::<Order>(), value_name = "ORDER", help_heading = "Tiles")]
    point_order: Option<Order>,

    /// Entries for each thread, on level 0 and on large levels [default: 256]
    #[arg(long, value_name = "N", help_heading = "Hierarchical scan")]
    per_thread: Option<u64>,
    /// Entries for each thread on small levels [default: 32]
    #[arg(long, value_name = "N", help_heading = "Hierarchical scan")]
    per_thread_small: Option<u64>,
    /// The most entries that a small level has [default: 4096]
    #[arg(long, value_name = "N", help_heading = "Hierarchical scan")]
    small_level: Option<u64>,
    /// The most entries in the final step [default: 64]
    #[arg(long, value_name = "N", help_heading = "Hierarchical scan")]
    final_entries: Option<u64>,

    /// The adapter, by its number in `upsweep devices` or part of its name
    #[arg(long, value_name = "N|NAME", help_heading = "GPU")]
    adapter: Option<String>,
    /// Go through workgroup memory even where there are subgroups
    #[arg(long, help_heading = "GPU")]
    no_subgroups: bool,
    /// Keep to WebGPU's default limits
    #[arg(long, help_heading = "GPU")]
    portable: bool,
    /// How a reduction joins its workgroups' partials [default: last-workgroup]
    #[arg(long, value_parser = choice::<Ending>(), help_heading = "GPU")]
    ending: Option<Ending>,
    /// The most workgroups in a reduction
    #[arg(long, value_name = "N|auto", help_heading = "GPU")]
    workgroup_cap: Option<Auto>,

    /// Where times come from [default: measured]
    #[arg(long, value_parser = choice::<Clock>(), help_heading = "How")]
    clock: Option<Clock>,
    /// Break the run on purpose, for the verifier to find
    #[arg(long, value_parser = choice::<Fault>(), value_name = "NAME", help_heading = "How")]
    fault: Option<Fault>,
    /// Make every second tile or workgroup keep its state to itself, to show the fallback
    #[arg(long, help_heading = "How")]
    withhold: bool,
    /// Timed runs; 1 also skips the GPU's warm-up [default: up to 9]
    #[arg(long, value_name = "N|auto", help_heading = "How")]
    repeat: Option<Auto>,
    /// Do not record
    #[arg(long, help_heading = "How")]
    no_trace: bool,
}

impl Options {
    /// The settings to start from when there is no preset.
    pub fn fitting_spec(&self) -> RunSpec {
        // Only an operator that does not commute shows these faults.
        let reorders = matches!(self.fault, Some(Fault::SwapOperands | Fault::UnorderedJoin));
        let op = if reorders && self.values.is_none() && self.input.is_none() && self.matrix.is_none() {
            Op::Affine
        } else {
            Op::Sum
        };
        let is_letters = self.op == Some(Op::Concat);
        let data = Source::Generate {
            kind: if is_letters { Generator::Iota } else { Generator::Random },
            length: None,
            seed: 1,
        };
        RunSpec { algorithm: self.fitting_algorithm(), op, data, ..RunSpec::default() }
    }

    /// The algorithm follows from the options that only some algorithms use.
    fn fitting_algorithm(&self) -> Algorithm {
        let gpu = self.backend == Some(Backend::Gpu);
        let constants = [self.per_thread, self.per_thread_small, self.small_level, self.final_entries];
        let scans = self.exclusive || self.in_place || self.fault == Some(Fault::SkipCarry);
        let needs_teams = matches!(self.fault, Some(Fault::MissingBarrier | Fault::MissingSingle));
        if self.op == Some(Op::Concat) {
            Algorithm::Sklansky
        } else if self.extents.is_some() || self.tile.is_some() {
            Algorithm::MdrangeReduce
        } else if needs_teams
            || self.league.is_some()
            || self.vector_length.is_some()
            || (self.team_size.is_some() && !gpu)
        {
            Algorithm::TeamReduce
        } else if constants.iter().any(Option::is_some) || (scans && gpu) {
            Algorithm::HierarchicalScan
        } else if scans {
            Algorithm::TwoPassScan
        } else {
            Algorithm::RangeReduce
        }
    }

    pub fn apply(&self, spec: &mut RunSpec) -> Result<()> {
        macro_rules! set {
            ($($field:ident),* => |$given:ident| $value:expr) => {
                $(if let Some($given) = self.$field.clone() { spec.$field = $value; })*
            };
        }
        set!(algorithm, backend, op, tuple, bins, workload, schedule, join, vector_length, team_grain => |given| given);
        set!(tile_order, point_order, per_thread, per_thread_small, small_level, final_entries, ending, clock => |given| given);
        spec.costs.take_if(|_| self.workload.is_some());
        set!(element, scratch, adapter, costs, fault => |given| Some(given));
        set!(threads, chunk, league, team_size, workgroup_cap, repeat, extents, lower_bounds, tile => |given| given.0);
        spec.exclusive |= self.exclusive;
        spec.in_place |= self.in_place;
        spec.portable |= self.portable;
        spec.withhold |= self.withhold;
        spec.subgroups &= !self.no_subgroups;
        spec.trace &= !self.no_trace;
        self.apply_data(&mut spec.data)
    }

    fn apply_data(&self, data: &mut Source) -> Result<()> {
        if let Some(values) = &self.values {
            *data = Source::Values(values.clone());
        } else if let Some(path) = &self.input {
            *data = if crate::host::has_extension(path, "mtx") {
                Source::matrix(path)
            } else {
                Source::file(path, None)
            };
        } else if let Some(path) = &self.matrix {
            *data = Source::matrix(path);
        } else if self.generate.is_some() && !matches!(data, Source::Generate { .. }) {
            *data = Source::default();
        }
        match data {
            Source::File { column, decimal, .. } => {
                (*column, *decimal) = (self.column.clone().or(column.take()), self.decimal.or(*decimal))
            }
            _ if self.column.is_some() || self.decimal.is_some() => {
                refuse!("--column and --decimal need a CSV file; give one with --input")
            }
            _ => {}
        }
        match data {
            Source::Generate { kind, length, seed } => {
                (*kind, *length, *seed) =
                    (self.generate.unwrap_or(*kind), self.length.or(*length), self.seed.unwrap_or(*seed));
            }
            _ if self.length.is_some() || self.seed.is_some() => {
                refuse!("-n and --seed are for generated data; add --generate")
            }
            _ => {}
        }
        Ok(())
    }
}
