//! Between the files' types and the live ones.
//!
//! Where the two still have one shape, a macro lists the names. A change to a live type is a compile
//! error here: write its conversion by hand then, and leave the stored type as it is.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::stored::*;
use crate::op::{ElementType, Number};
use crate::spec::{Backend, Join, Order, RunSpec, Schedule, Setting};
use crate::trace::Timer;
use crate::verify::{Cause, Status};
use crate::{op, plan, run, trace, verify};

/// The form that `Live` takes in a file.
pub trait Stored<'a, Live> {
    fn store(live: &'a Live) -> Self;
    /// Checks nothing, and builds no index.
    fn load(self) -> Live;
}

/// Converts structs field by field. The fields after `unsaved` start from their defaults.
macro_rules! same_fields {
    ($($stored:ty = $live:ty { $($field:ident),* $(; unsaved $($unsaved:ident),*)? })*) => {$(
        impl<'a> Stored<'a, $live> for $stored {
            fn store(live: &'a $live) -> Self {
                Self { $($field: Stored::store(&live.$field)),* }
            }

            fn load(self) -> $live {
                type Live = $live;
                Live { $($field: self.$field.load(),)* $($($unsaved: Default::default()),*)? }
            }
        }
    )*};
}
pub(crate) use same_fields;

/// Converts enums variant by variant.
macro_rules! same_variants {
    ($($stored:ty = $live:ty { $($variant:ident $(($only:ident))? $({ $($field:ident),* })?),* })*) => {$(
        impl<'a> Stored<'a, $live> for $stored {
            fn store(live: &'a $live) -> Self {
                type Live = $live;
                match live {$(
                    Live::$variant $(($only))? $({ $($field),* })? =>
                        Self::$variant $((Stored::store($only)))? $({ $($field: Stored::store($field)),* })?,
                )*}
            }

            fn load(self) -> $live {
                type Live = $live;
                match self {$(
                    Self::$variant $(($only))? $({ $($field),* })? =>
                        Live::$variant $(($only.load()))? $({ $($field: $field.load()),* })?,
                )*}
            }
        }
    )*};
}
pub(crate) use same_variants;

macro_rules! stored_as_they_are {
    ($($type:ty),*) => {$(
        impl Stored<'_, $type> for $type {
            fn store(live: &Self) -> Self {
                live.clone()
            }

            fn load(self) -> Self {
                self
            }
        }
    )*};
}

stored_as_they_are!(bool, u8, u32, u64, usize, i64, f32, f64, String, Range<u64>, (usize, u64));
stored_as_they_are!(Backend, Cause, ElementType, Join, Order, RunSpec, Schedule, Setting, Status, Timer);
stored_as_they_are!(plan::Dependence, (Schedule, f64), SmallVec<[Number; 2]>);

impl<'a, Live, S: Stored<'a, Live>> Stored<'a, Vec<Live>> for Vec<S> {
    fn store(live: &'a Vec<Live>) -> Self {
        live.iter().map(S::store).collect()
    }

    fn load(self) -> Vec<Live> {
        self.into_iter().map(S::load).collect()
    }
}

impl<'a, Live, S: Stored<'a, Live>> Stored<'a, Option<Live>> for Option<S> {
    fn store(live: &'a Option<Live>) -> Self {
        live.as_ref().map(S::store)
    }

    fn load(self) -> Option<Live> {
        self.map(S::load)
    }
}

impl<'a, Live, S: Stored<'a, Live>> Stored<'a, Arc<Live>> for Box<S> {
    fn store(live: &'a Arc<Live>) -> Self {
        Box::new(S::store(live))
    }

    fn load(self) -> Arc<Live> {
        Arc::new(S::load(*self))
    }
}

impl<'a> Stored<'a, Vec<u8>> for Bytes<'a> {
    fn store(live: &'a Vec<u8>) -> Self {
        Self(live.into())
    }

    fn load(self) -> Vec<u8> {
        self.0.into_owned()
    }
}

impl Stored<'_, ElementType> for TypeName {
    fn store(live: &ElementType) -> Self {
        Self(*live)
    }

    fn load(self) -> ElementType {
        self.0
    }
}

same_fields! {
    Report<'a> = run::Report { title, spec, plan, result, verdict, timing, trace; unsaved output }
    Plan = plan::Plan {
        length, element, threads, league, row, team_size, vector_length, teams, team_alloc, team_iter,
        workgroups, tiles, chunk, chunks, final_entries, operations, steps, rounds, segments, rows, path, extents, tile,
        partitions, levels, depends_on, notes; unsaved from_data, relative_costs, schedule
    }
    Partition = plan::Partition { worker, begin, end }
    Level = plan::Level { entries, stride, per_thread, threads }
    Value = op::Value { form, numbers }
    Layout = op::Layout { form, types }
    Verdict = verify::Verdict {
        status, first_wrong_index, explanation, cause, reference, error, bound, wrong_at, wrong_unit,
        wrong_node, wrong_lane, lost, counterexample, laws, schedule_is_right; unsaved wrong_output
    }
    LawCheck = verify::LawCheck { outcome, cause, title, detail, advice, example, groupings }
    Grouping = verify::Grouping { leaves, inner, leans_left, result }
    Timing = run::Timing { nanoseconds, timer, adapter, software, device_bytes, disturbed, interpreted }

    Trace<'a> = trace::Trace {
        timer, ordered_only, length, end, passes, joined_pass, joins, levels, tracks, accesses, identity,
        network, workgroup, later_workgroups, device, notes
    }
    Device = trace::Device { resident, bytes, copy_speed }
    Pass<'a> = trace::Pass {
        name, space, running, covers_input, time, chunk, sampled_every, merged, lanes; unsaved by_unit, crowd
    }
    Space = plan::Space { noun, count, items, arrangement }
    Tiling = plan::Tiling { lower, extents, tile, tile_order, point_order }
    Lane<'a> = trace::Lane {
        role, owned, marks, waited, claims, steals, fingerprint, starts, busy, begins, ends, stolen_from,
        partials, running
    }
    Mark = trace::Mark { time, event }
    Integers<'a> = trace::Integers { wide, bytes }
    Values<'a> = trace::Values { layout, bytes }
    JoinEvent = trace::JoinEvent { time, by, operands, value }
    LevelState<'a> = trace::LevelState {
        name, entries, stride, totals, prefixes, exclusive, totalled_in, scanned_in
    }
    Track<'a> = trace::Track { name, pass, first, values }
    Access = trace::Access { name, memory, bytes, addresses }
    Kept<'a> = trace::Kept { entries, values }
    Network<'a> = trace::Network { circuit, times, values; unsaved nodes }
    Circuit = plan::Circuit { length, lanes, steps, outputs, total }
    Step = plan::Step { gates, races }
    Gate = plan::Gate { target, earlier, later }
    Workgroup<'a> = trace::Workgroup { lanes, subgroups }
}

same_variants! {
    Form = op::Form { Plain, Located, Extremes, Average, Affine, List, Text }
    Outcome = verify::Outcome { Holds, Broken, Warning, Aside }
    Memory = trace::Memory { Device, Atomic, Workgroup, Registers, Host }
    Running = trace::Running { Accumulator, Prefix }
    Arrangement = plan::Arrangement { Blocks { origin, size }, Dealt { origin, size }, Tiles(tiling) }
    Role = trace::Role { Worker, Member { team, rank }, Idle, Slot, Unit { unit, slot } }
    Phase = trace::Phase { Load, Tree, Write, Finish }
    Event = trace::Event {
        Barrier, Rendezvous, Broadcast, Reduce, Scan, Single, Scratch { level, bytes, granted },
        LookBack { tile, distance, fallbacks }, Phase(phase)
    }
    Operands = trace::Operands { Lane(lane), Halves { begin, middle, end }, Alone, Workgroups { last } }
}
