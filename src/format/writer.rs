//! Writes version 2 recordings. Nothing that is written is gone back to, so a file that stops
//! anywhere opens up to its last whole launch.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use tempfile::SpooledTempFile;

use super::Stored;
use super::block::{self, HEADER_BYTES, Header};
use super::shell::{Checksum, RECORDING, encode};
use super::stored::{self, Clause, Division, End, Heading, List, Program, Site, Totals};
use crate::run::Report;
use crate::verify::Status;

/// Launches are gathered under one list until they take this much.
const BATCH_BYTES: usize = 1 << 20;
/// A longer recording moves from memory to a temporary file.
const IN_MEMORY_BYTES: usize = 8 << 20;

impl Heading {
    pub fn new(site: Site, start: u64, report: &Report) -> Self {
        let busy = report.trace.as_ref().and_then(|trace| trace.busy_times()).unwrap_or_default();
        let (duration, status) = (report.timing.median_ns() as u64, report.verdict.status);
        let (plan, trace) = (&report.plan, report.trace.as_ref());
        let division = Division {
            clause: plan.schedule.map(|schedule| Clause::like(schedule, plan.chunk)),
            threads: plan.threads.unwrap_or(0),
            iterations: Some(plan.length),
            chunks: trace.map(|trace| trace.chunks()),
        };
        let (mean_busy, most_busy) = (busy.mean as u64, busy.most as u64);
        Self { site, start, duration, status, mean_busy, most_busy, division }
    }

    pub(super) fn totals(&self) -> Totals {
        let Self { duration: time, status, mean_busy, most_busy, .. } = *self;
        let Division { clause, threads, iterations, chunks } = self.division;
        let wrong = u64::from(status == Status::Wrong);
        Totals {
            launches: 1,
            time,
            mean_busy,
            most_busy,
            clause,
            threads,
            iterations,
            chunks,
            wrong,
            ..Totals::default()
        }
    }

    /// For a report that comes from no known place.
    pub fn of_report(report: &Report) -> Self {
        let name =
            report.spec.as_ref().map_or_else(|| report.title.clone(), |spec| spec.algorithm.to_string());
        Self::new(Site { name, place: None }, 0, report)
    }
}

impl List {
    fn push(&mut self, heading: &Heading, launch: Header) {
        let site = self.sites.iter().position(|site| *site == heading.site).unwrap_or_else(|| {
            self.sites.push(heading.site.clone());
            self.totals.push(Totals::default());
            self.sites.len() - 1
        });
        self.totals[site].add(&heading.totals());
        self.bytes.push(HEADER_BYTES + launch.body.length);
        self.site.push(site as u64);
        self.start.push(heading.start);
        self.duration.push(heading.duration);
        self.status.push(heading.status);
        self.mean_busy.push(heading.mean_busy);
        self.most_busy.push(heading.most_busy);
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        block::write(block::LIST, &|out| encode(self, out), out)
    }
}

fn write_start(title: &str, out: &mut dyn Write) -> io::Result<()> {
    RECORDING.write_opening(out)?;
    block::write(block::PROGRAM, &|out| encode(&Program { title: title.to_owned(), command: None }, out), out)
}

fn encode_launch(heading: &Heading, report: &stored::Report, out: &mut dyn Write) -> io::Result<()> {
    encode(heading, out)?;
    encode(report, out)
}

fn write_end(launches: u64, out: &mut dyn Write) -> io::Result<()> {
    block::write(block::END, &|out| encode(&End { launches, ending: None }, out), out)
}

/// Writes a whole recording of one launch, without making a copy of its columns.
pub fn write_single(heading: &Heading, report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let stored = stored::Report::store(report);
    let header = Header::of(block::LAUNCH, &|out| encode_launch(heading, &stored, out))?;
    let mut list = List::default();
    list.push(heading, header);
    write_start(&report.title, out)?;
    list.write(out)?;
    header.write(out)?;
    encode_launch(heading, &stored, out)?;
    write_end(1, out)
}

/// Launches that wait to be written behind their list.
#[derive(Default)]
struct Batch {
    list: List,
    blocks: Vec<u8>,
}

impl Batch {
    fn push(&mut self, heading: &Heading, report: &Report) -> io::Result<()> {
        let (mut body, stored) = (Vec::new(), stored::Report::store(report));
        let sum = Checksum::of(&mut body, &|out| encode_launch(heading, &stored, out))?;
        let header = Header { kind: block::LAUNCH, body: sum };
        header.write(&mut self.blocks)?;
        self.blocks.append(&mut body);
        self.list.push(heading, header);
        Ok(())
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.list.write(out)?;
        out.write_all(&self.blocks)
    }
}

/// A recording that is still growing, in bounded memory.
pub struct Spool {
    /// Reading it back moves its position, hence the lock.
    file: Mutex<SpooledTempFile>,
    /// How much of the file is whole batches. A failed write may have left more.
    whole_bytes: u64,
    batch: Batch,
    launches: u64,
}

impl Spool {
    pub fn new() -> Self {
        Self { file: Mutex::new(Self::temporary()), whole_bytes: 0, batch: Batch::default(), launches: 0 }
    }

    pub fn temporary() -> SpooledTempFile {
        SpooledTempFile::new(IN_MEMORY_BYTES)
    }

    pub fn is_empty(&self) -> bool {
        self.launches == 0
    }

    /// Moves a full batch out to the file. A failure loses nothing.
    pub fn make_room(&mut self) -> io::Result<()> {
        if self.batch.blocks.len() >= BATCH_BYTES {
            let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
            file.seek(SeekFrom::Start(self.whole_bytes))?;
            self.whole_bytes += Checksum::of(file, &|out| self.batch.write(out))?.length;
            self.batch = Batch::default();
        }
        Ok(())
    }

    pub fn push(&mut self, heading: &Heading, report: &Report) -> io::Result<()> {
        self.batch.push(heading, report).map(|()| self.launches += 1)
    }

    /// Writes a whole recording of the launches so far.
    pub fn write(&self, title: &str, out: &mut dyn Write) -> io::Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        write_start(title, out)?;
        file.rewind()?;
        io::copy(&mut Read::take(&mut *file, self.whole_bytes), out)?;
        self.batch.write(out)?;
        write_end(self.launches, out)
    }
}
