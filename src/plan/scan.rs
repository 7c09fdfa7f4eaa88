//! The levels of the hierarchical scan, and the CPU's three scans.

use serde::{Deserialize, Serialize};

use super::{Policy, RangePlan, Space};
use crate::Result;
use crate::error::{refuse, within};
use crate::spec::{Algorithm, RunSpec};

/// A thread of the hierarchical scan is this many vector lanes.
pub const SCAN_LANES: u64 = 32;
/// A tile of the CPU's single-pass scan stays in a core's cache between its two readings.
const TILE_BYTES: u64 = 64 << 10;
const MAX_PER_THREAD: u64 = 4096;

/// The four constants of the hierarchical scan; see the fields of [`RunSpec`].
#[derive(Clone, Copy, Debug)]
pub struct Constants {
    pub per_thread: u64,
    pub per_thread_small: u64,
    pub small_level: u64,
    pub final_entries: u64,
}

impl From<&RunSpec> for Constants {
    fn from(spec: &RunSpec) -> Self {
        let RunSpec { per_thread, per_thread_small, small_level, final_entries, .. } = *spec;
        Self { per_thread, per_thread_small, small_level, final_entries }
    }
}

impl Default for Constants {
    fn default() -> Self {
        Self::from(&RunSpec::default())
    }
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

    /// The first `threads` threads' blocks, in groups of `group`.
    pub fn space(&self, noun: &str, threads: u64, group: u64) -> Space {
        let covered = threads.saturating_mul(self.per_thread).min(self.entries) * self.stride;
        let size = self.stride.saturating_mul(self.per_thread).saturating_mul(group);
        Space::blocks(noun, threads.div_ceil(group), size, covered)
    }
}

/// The levels from the data upwards. The last is the final step, which has one thread.
#[derive(Clone, Debug)]
pub struct Pyramid {
    pub levels: Vec<Level>,
}

impl Pyramid {
    pub fn new(length: u64, constants: Constants) -> Result<Self> {
        let Constants { per_thread, per_thread_small, small_level, final_entries } = constants;
        let why = "entries that one thread scans";
        within("per_thread", per_thread, 2..=MAX_PER_THREAD, why)?;
        within("per_thread_small", per_thread_small, 2..=MAX_PER_THREAD, why)?;
        within("final_entries", final_entries, 1..=MAX_PER_THREAD, why)?;

        let (mut entries, mut stride, mut levels) = (length, 1u64, Vec::new());
        while entries > final_entries {
            let large = levels.is_empty() || entries > small_level;
            let per_thread = if large { per_thread } else { per_thread_small };
            levels.push(Level { entries, stride, per_thread, threads: entries.div_ceil(per_thread) });
            (entries, stride) = (entries / per_thread, stride.saturating_mul(per_thread));
        }
        levels.push(Level { entries, stride, per_thread: entries.max(1), threads: entries.min(1) });
        Ok(Self { levels })
    }

    pub fn top(&self) -> usize {
        self.levels.len() - 1
    }

    pub fn up_name(&self, level: usize) -> String {
        format!("Up, level {level}")
    }

    pub fn down_name(&self, level: usize) -> String {
        if level == self.top() { "Final step".to_owned() } else { format!("Down, level {level}") }
    }

    /// The most joins on the way down: a five-step network and a carry for each round.
    pub fn down_depth(&self) -> u64 {
        self.levels.iter().map(|level| level.per_thread.div_ceil(SCAN_LANES) + 6).sum()
    }
}

#[derive(Clone, Debug)]
pub enum ScanPlan {
    TwoPass(RangePlan),
    Hierarchical {
        pyramid: Pyramid,
        workers: usize,
        chunk: Option<u64>,
    },
    /// Each chunk is a tile.
    SinglePass {
        tiles: RangePlan,
        withhold: bool,
    },
}

impl ScanPlan {
    pub fn new(
        algorithm: Algorithm,
        (length, item_bytes): (u64, usize),
        workers: usize,
        chunk: Option<u64>,
        constants: Constants,
    ) -> Result<Self> {
        let blocks = |chunk| Policy::chunked(chunk).plan(length, workers, true, true);
        let plain = blocks(chunk)?;
        Ok(match algorithm {
            Algorithm::TwoPassScan => Self::TwoPass(plain),
            Algorithm::HierarchicalScan => {
                Self::Hierarchical { pyramid: Pyramid::new(length, constants)?, workers, chunk }
            }
            Algorithm::SinglePassScan => {
                let tile = chunk.unwrap_or((TILE_BYTES / item_bytes.max(1) as u64).max(1));
                Self::SinglePass { tiles: blocks(Some(tile))?, withhold: false }
            }
            _ => refuse!("{algorithm} is not a scan for arrays of any length"),
        })
    }

    /// How many values the scan keeps beside its array.
    pub fn kept_values(&self) -> u64 {
        match self {
            Self::TwoPass(blocks) => 2 * blocks.workers as u64,
            Self::Hierarchical { pyramid, .. } => pyramid.levels[1..].iter().map(|l| l.entries).sum(),
            Self::SinglePass { tiles, .. } => tiles.chunks.saturating_mul(3),
        }
    }
}
