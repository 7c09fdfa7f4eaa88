//! A sweep, version 1. `tune/file.rs` converts it.

use serde::{Deserialize, Serialize};

use super::{Plan, Report};
use crate::data::Prices;
use crate::spec::{Backend, Join, RunSpec, Schedule, Setting};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sweep<'a> {
    pub title: String,
    pub base: RunSpec,
    pub axes: Vec<Axis>,
    pub cells: Vec<Cell<'a>>,
    pub reference: Option<Cell<'a>>,
    pub best: Option<usize>,
    pub diagnosis: Option<Diagnosis>,
    pub progress: Progress,
    pub own_code: bool,
    pub predicted: bool,
    pub claim_prices: Vec<(Schedule, f64)>,
    pub copy_speed: Option<f64>,
    pub cores: u64,
    pub adapter: Option<String>,
    pub declined: Option<String>,
    pub balance_only: bool,
    pub disturbed: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Axis {
    pub setting: Setting,
    pub values: Vec<Choice>,
}

#[derive(Serialize, Deserialize)]
pub enum Choice {
    Auto,
    Count(u64),
    Shape(Vec<u64>),
    Schedule(Schedule),
    Join(Join),
    Backend(Backend),
    /// Any other setting's choice, by its name on the command line.
    Name(String),
    Switch(bool),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cell<'a> {
    pub coordinates: Vec<usize>,
    pub options: Vec<Choice>,
    pub status: CellStatus,
    pub reason: Option<String>,
    pub samples: Vec<f64>,
    pub time: Option<Estimate>,
    pub tied: bool,
    pub automatic: bool,
    pub confirmed: bool,
    pub oversubscribed: bool,
    pub software: bool,
    pub plan: Plan,
    pub bytes: Option<u64>,
    pub prices: Option<Prices>,
    pub recording: Option<Box<Report<'a>>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CellStatus {
    #[default]
    Pending,
    Exact,
    Rounding,
    Unchecked,
    Wrong,
    Refused,
    Inconclusive,
}

#[derive(Serialize, Deserialize)]
pub struct Estimate {
    pub median: f64,
    pub low: f64,
    pub high: f64,
    pub confidence: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Diagnosis {
    pub shares: Shares,
    pub loss: Option<Loss>,
    pub finding: String,
    pub advice: String,
    pub setting: Option<Setting>,
}

#[derive(Serialize, Deserialize)]
pub struct Shares {
    pub work: f64,
    pub scheduling: f64,
    pub barriers: f64,
    pub idle: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    Imbalance,
    SchedulingOverhead,
    Launch,
    BarrierWaits,
    IdleThreads,
    Oversubscription,
    FewWorkgroups,
    ThinWave,
    UnevenWorkgroups,
    LookBack,
    WideTeams,
    SmallPasses,
    MemoryLimit,
    Contention,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub stage: Stage,
    pub fraction: f32,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    #[default]
    Waiting,
    Calibrating,
    Verifying,
    Timing,
    Confirming,
    Finished,
    Cancelled,
}
