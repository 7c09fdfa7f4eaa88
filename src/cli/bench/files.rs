//! The files suite: opening a long recording, beside reading all of its file.

use std::hint::black_box;
use std::path::Path;

use super::{Bench, Table, Target, timed};
use crate::op::Sum;
use crate::{Error, Pool, Recorder, Recording, Result};

const LAUNCHES: usize = 100_000;
const NAMES: [&str; 3] = ["product", "dot", "update"];
const PEER: &str = "reading the file";

fn record(launches: usize, path: &Path) -> Result<()> {
    let (pool, mut recorder) = (Pool::new(2)?, Recorder::all("A long program"));
    for number in 0..launches {
        let launch = pool.range(0..64).chunk(8).record(recorder.named(NAMES[number % NAMES.len()]));
        launch.reduce(&Sum::new(), |_, sum: &mut u64| *sum += number as u64)?;
    }
    recorder.save(path)
}

impl Bench {
    pub(super) fn time_files(&self, table: &mut Table) -> Result<()> {
        let folder = crate::host::TemporaryFolder::new()?;
        let path = &folder.path().join("long.upsweep");
        let failed = |error| Error::file(path, error);
        record((LAUNCHES >> self.shrink).max(NAMES.len()), path)?;
        let size = crate::host::file_size(path)?;
        let held = Recording::open(path)?.bytes();
        table.add("Memory for 10^5 launches", held as f64, (PEER, size as f64), Target::Memory(0.05));

        // The second size ends within the last launch.
        for (work, kept) in [("Open 10^5 launches, read one", size), ("The same, cut short", size - 100)] {
            std::fs::File::options()
                .write(true)
                .open(path)
                .and_then(|file| file.set_len(kept))
                .map_err(failed)?;
            let mut is_right = true;
            let mut open = || {
                let recording = Recording::open(path)?;
                let number = recording.len() / 2;
                let sum = recording.launch(number)?.result;
                is_right &= sum == (64 * number as u64).into() && recording.is_cut_short() == (kept < size);
                Ok(())
            };
            let read = || std::fs::read(path).map(|bytes| drop(black_box(bytes))).map_err(failed);
            let [ours, theirs] = self.interleave([&mut || timed(1, &mut open), &mut || timed(1, read)])?;
            table.require(is_right, work);
            table.add(work, ours, (PEER, theirs), Target::Time(1.0));
        }
        Ok(())
    }
}
