//! One launch: the whole of a version 1 recording, and the body of a version 2 launch block.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use smallvec::SmallVec;

use super::Trace;
use crate::op::{ElementType, Number};
use crate::plan::Dependence;
use crate::spec::RunSpec;
use crate::trace::Timer;
use crate::verify::{Cause, Status};

#[derive(Serialize, Deserialize)]
pub struct Report<'a> {
    pub title: String,
    pub spec: Option<RunSpec>,
    pub plan: Plan,
    pub result: Value,
    pub verdict: Verdict,
    pub timing: Timing,
    pub trace: Option<Trace<'a>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub length: u64,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub element: Option<TypeName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threads: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub league: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team_size: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vector_length: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub teams: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team_alloc: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team_iter: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroups: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tiles: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunk: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunks: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_entries: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operations: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rounds: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub segments: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub extents: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tile: Vec<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partitions: Option<Vec<Partition>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<Vec<Level>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depends_on: Option<Dependence>,
    pub notes: Vec<String>,
}

/// A type as the command line names it.
pub struct TypeName(pub ElementType);

impl Serialize for TypeName {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for TypeName {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map(Self).map_err(D::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Partition {
    pub worker: u64,
    pub begin: u64,
    pub end: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Level {
    pub entries: u64,
    pub stride: u64,
    pub per_thread: u64,
    pub threads: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Plain,
    Located,
    Extremes,
    Average,
    Affine,
    List,
    Text,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Value {
    pub form: Form,
    #[serde(deserialize_with = "numbers")]
    pub numbers: SmallVec<[Number; 2]>,
}

/// A `SmallVec` would reserve whatever count the file claims, where a `Vec` waits to see the items.
fn numbers<'de, D: Deserializer<'de>>(input: D) -> Result<SmallVec<[Number; 2]>, D::Error> {
    Vec::deserialize(input).map(|numbers| SmallVec::from_slice(&numbers))
}

#[derive(Serialize, Deserialize)]
pub struct Verdict {
    pub status: Status,
    pub first_wrong_index: Option<u64>,
    pub explanation: String,
    #[serde(default)]
    pub cause: Option<Cause>,
    pub reference: Value,
    pub error: Option<f64>,
    pub bound: Option<f64>,
    pub wrong_at: Option<u64>,
    #[serde(default)]
    pub wrong_unit: Option<(usize, u64)>,
    #[serde(default)]
    pub wrong_node: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wrong_lane: Option<usize>,
    #[serde(default)]
    pub lost: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub laws: Vec<LawCheck>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule_is_right: Option<bool>,
}

#[derive(Serialize, Deserialize)]
pub struct LawCheck {
    pub outcome: Outcome,
    pub cause: Option<Cause>,
    pub title: String,
    pub detail: String,
    pub advice: String,
    pub example: Option<String>,
    pub groupings: Vec<Grouping>,
}

#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Holds,
    Broken,
    Warning,
    Aside,
}

#[derive(Serialize, Deserialize)]
pub struct Grouping {
    pub leaves: Vec<String>,
    pub inner: Option<String>,
    pub leans_left: bool,
    pub result: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Timing {
    pub nanoseconds: Vec<u64>,
    pub timer: Timer,
    pub adapter: Option<String>,
    pub software: bool,
    pub device_bytes: Option<u64>,
    pub disturbed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interpreted: bool,
}
