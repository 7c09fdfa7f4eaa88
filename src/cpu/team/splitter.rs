//! Rayon's own splitting, for teams. Rayon schedules single threads, so one of its threads stands in
//! for each team: it hands each of its leaves over, and stays busy until the team has run it.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, sync_channel};

use crate::cpu::schedule::Claim;
use crate::cpu::workers::for_each_rayon_leaf;
use crate::cpu::{Pool, lock};
use crate::plan::RangePlan;
use crate::{Control, Result};

/// What each team's stand-in sends: a leaf, and then nothing, which is taken once that has run.
type Feed = Receiver<Option<Range<u64>>>;

pub struct Leaves(Vec<Mutex<Option<Feed>>>);

impl Leaves {
    /// Starts the stand-ins. They end when the league has been run, or when the teams stop listening.
    pub fn start(league: &RangePlan, pool: &Pool, control: &Control) -> Result<Self> {
        let (senders, receivers): (Vec<_>, Vec<_>) = (0..league.workers).map(|_| sync_channel(0)).unzip();
        let chunks = league.chunks;
        pool.spare_threads(league.workers, control)?.spawn(move || {
            for_each_rayon_leaf(chunks, |team, leaf| {
                let _ = senders[team].send(Some(leaf)).and_then(|()| senders[team].send(None));
            });
        });
        Ok(Self(receivers.into_iter().map(|receiver| Mutex::new(Some(receiver))).collect()))
    }

    /// For the leader of `team`. Dropping it frees that team's stand-in.
    pub fn take(&self, team: usize) -> impl FnMut() -> Option<Claim> + use<> {
        let receiver = lock(&self.0[team]).take();
        move || Some(Claim { chunks: receiver.as_ref()?.iter().flatten().next()?, stolen_from: None })
    }
}
