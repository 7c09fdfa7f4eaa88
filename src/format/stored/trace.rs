//! A launch's trace. Times are nanoseconds from the start of the launch.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Bytes, Form, Value};
use crate::op::ElementType;
use crate::spec::Order;
use crate::trace::Timer;

#[derive(Serialize, Deserialize)]
pub struct Trace<'a> {
    pub timer: Timer,
    pub ordered_only: bool,
    pub length: u64,
    pub end: u64,
    #[serde(rename = "phases")]
    pub passes: Vec<Pass<'a>>,
    /// In version 1 it is always the first.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub joined_pass: usize,
    pub joins: Vec<JoinEvent>,
    pub levels: Vec<LevelState<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tracks: Vec<Track<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accesses: Vec<Access>,
    #[serde(default)]
    pub identity: Value,
    #[serde(default)]
    pub network: Option<Network<'a>>,
    #[serde(default)]
    pub workgroup: Option<Workgroup<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub later_workgroups: Vec<Workgroup<'a>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<Device>,
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Device {
    pub resident: Option<u64>,
    pub bytes: Option<u64>,
    /// In bytes a nanosecond.
    pub copy_speed: Option<f64>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// A pass.
#[derive(Serialize, Deserialize)]
pub struct Pass<'a> {
    pub name: String,
    pub space: Space,
    pub running: Running,
    pub covers_input: bool,
    pub time: Range<u64>,
    pub chunk: u64,
    pub sampled_every: u64,
    pub merged: u64,
    pub lanes: Vec<Lane<'a>>,
}

#[derive(Serialize, Deserialize)]
pub enum Running {
    Accumulator,
    Prefix,
}

#[derive(Serialize, Deserialize)]
pub struct Space {
    pub noun: String,
    pub count: u64,
    pub items: Range<u64>,
    pub arrangement: Arrangement,
}

#[derive(Serialize, Deserialize)]
pub enum Arrangement {
    Blocks { origin: u64, size: u64 },
    Dealt { origin: u64, size: u64 },
    Tiles(Tiling),
}

#[derive(Serialize, Deserialize)]
pub struct Tiling {
    pub lower: Vec<i64>,
    pub extents: Vec<u64>,
    pub tile: Vec<u64>,
    pub tile_order: Order,
    pub point_order: Order,
}

#[derive(Serialize, Deserialize)]
pub struct Lane<'a> {
    pub role: Role,
    pub owned: Option<Range<u64>>,
    pub marks: Vec<Mark>,
    pub waited: u64,
    pub claims: u64,
    pub steals: u64,
    pub fingerprint: u64,
    pub starts: Integers<'a>,
    /// The total length of the spans up to and including each.
    pub busy: Integers<'a>,
    pub begins: Integers<'a>,
    pub ends: Integers<'a>,
    /// The lane that each was stolen from plus one, or zero.
    #[serde(rename = "victims")]
    pub stolen_from: Integers<'a>,
    pub partials: Values<'a>,
    pub running: Values<'a>,
}

#[derive(Serialize, Deserialize)]
pub enum Role {
    Worker,
    Member { team: u32, rank: u32 },
    Idle,
    Slot,
    Unit { unit: u32, slot: u32 },
}

#[derive(Serialize, Deserialize)]
pub struct Mark {
    pub time: Range<u64>,
    pub event: Event,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Barrier,
    Rendezvous,
    Broadcast,
    Reduce,
    Scan,
    Single,
    Scratch { level: u8, bytes: u64, granted: bool },
    LookBack { tile: u64, distance: u32, fallbacks: u32 },
    Phase(Phase),
}

#[derive(Serialize, Deserialize)]
pub enum Phase {
    Load,
    Tree,
    Write,
    Finish,
}

/// Little-endian, 8 bytes each if `wide` and otherwise 4.
#[derive(Serialize, Deserialize)]
pub struct Integers<'a> {
    pub wide: bool,
    pub bytes: Bytes<'a>,
}

/// Packed little-endian.
#[derive(Serialize, Deserialize)]
pub struct Values<'a> {
    pub layout: Layout,
    pub bytes: Bytes<'a>,
}

#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub form: Form,
    pub types: Vec<ElementType>,
}

#[derive(Serialize, Deserialize)]
pub struct JoinEvent {
    pub time: u64,
    pub by: usize,
    pub operands: Operands,
    pub value: Value,
}

#[derive(Serialize, Deserialize)]
pub enum Operands {
    Lane(usize),
    Halves { begin: u64, middle: u64, end: u64 },
    Alone,
    Workgroups { last: Option<u64> },
}

#[derive(Serialize, Deserialize)]
pub struct LevelState<'a> {
    pub name: String,
    pub entries: u64,
    pub stride: u64,
    pub totals: Kept<'a>,
    pub prefixes: Kept<'a>,
    pub exclusive: bool,
    pub totalled_in: Option<usize>,
    pub scanned_in: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Track<'a> {
    pub name: String,
    pub pass: usize,
    pub first: u64,
    pub values: Values<'a>,
}

/// One step's address for each invocation or worker, which is null for one that sat it out.
#[derive(Serialize, Deserialize)]
pub struct Access {
    pub name: String,
    pub memory: Memory,
    pub bytes: u64,
    pub addresses: Vec<Option<u64>>,
}

#[derive(Serialize, Deserialize)]
pub enum Memory {
    Device,
    Atomic,
    Workgroup,
    Registers,
    Host,
}

/// All of a level's values up to 16,384 entries, and beyond that 128 evenly spaced runs of 128.
#[derive(Serialize, Deserialize)]
pub struct Kept<'a> {
    pub entries: u64,
    pub values: Values<'a>,
}

#[derive(Serialize, Deserialize)]
pub struct Network<'a> {
    pub circuit: Circuit,
    pub times: Vec<Range<u64>>,
    pub values: Values<'a>,
}

#[derive(Serialize, Deserialize)]
pub struct Circuit {
    pub length: u32,
    pub lanes: u32,
    pub steps: Vec<Step>,
    pub outputs: Vec<usize>,
    pub total: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Step {
    pub gates: Vec<Gate>,
    pub races: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Gate {
    pub target: u32,
    pub earlier: u32,
    pub later: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct Workgroup<'a> {
    pub lanes: Values<'a>,
    pub subgroups: Values<'a>,
}
