//! What is known of each launch without reading it, and how that is found in a version 2 file.
//!
//! One walk from the front serves whole, cut and damaged files. A list block lets the walk step over
//! the launches that it describes. Where a list is damaged, or does not end at a block, the walk goes
//! through those launches and reads their own headings instead.

use std::collections::HashMap;
use std::fmt;

use serde::de::DeserializeOwned;

use super::block::{self, Block, HEADER_BYTES};
use super::outline::{Loop, Outline};
use super::shell::{Input, OPENING_BYTES, decode};
use super::stored::{End, Heading, List, NumberedSite, Pack, Program, Site, SourceLine, Totals};
use crate::trace::LARGEST;
use crate::verify::Status;
use crate::{Result, host};

/// A launch, as a list shows it. Times are in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the library gives out only the name"))]
pub struct LaunchSummary<'a> {
    /// Its loop's position in the outline.
    pub site: usize,
    pub name: &'a str,
    pub place: Option<&'a SourceLine>,
    /// From the start of the recording.
    pub start: u64,
    pub duration: u64,
    pub status: Status,
    /// The mean and the largest of the workers' busy times, or zeros where they are not known.
    pub mean_busy: u64,
    pub most_busy: u64,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

pub struct Entry {
    /// Of the launch's block.
    pub offset: u64,
    /// Its position in that block, if the block is a pack.
    pub row: u16,
    site: u32,
    status: Status,
    start: u64,
    duration: u64,
    mean_busy: u64,
    most_busy: u64,
}

#[derive(Default)]
pub struct Index {
    pub outline: Outline,
    pub entries: Vec<Entry>,
    pub is_cut_short: bool,
    /// Whether the walk met damage, or missed launches.
    pub is_damaged: bool,
}

impl Index {
    pub fn of_one(title: &str, heading: Heading) -> Self {
        let mut builder = Builder::default();
        builder.add_launch(0, heading);
        builder.index.outline.title = title.to_owned();
        builder.index
    }

    pub fn read(input: &mut Input) -> Result<Self> {
        let mut builder = Builder::default();
        let (mut offset, mut searched_until) = (OPENING_BYTES, 0);
        builder.index.is_cut_short = true;
        while let Some(block) = Block::find(input, offset)? {
            builder.index.is_damaged |= block.offset != offset;
            offset = match builder.add_block(input, block)? {
                Some(next) => next,
                // A damaged block that has lost bytes ends early, so the next is looked for within it.
                // No stretch is searched twice, which keeps the walk linear.
                None if block.offset >= searched_until => {
                    (builder.index.is_damaged, searched_until) = (true, block.end());
                    block.offset + HEADER_BYTES
                }
                None => block.end(),
            };
        }
        if builder.index.outline.command.is_some() {
            // Threads and processes finish their launches in any order.
            builder.index.entries.sort_unstable_by_key(|entry| (entry.start, entry.offset, entry.row));
        }
        builder.index.entries.shrink_to_fit();
        Ok(builder.index)
    }

    pub fn summary(&self, entry: &Entry) -> LaunchSummary<'_> {
        let Site { name, place } = &self.outline.loops[entry.site as usize].site;
        // Whatever the file said, sums of a few times cannot overflow.
        let [start, duration, mean_busy, most_busy] =
            [entry.start, entry.duration, entry.mean_busy, entry.most_busy].map(|time| time.min(LARGEST));
        LaunchSummary {
            site: entry.site as usize,
            name,
            place: place.as_ref(),
            start,
            duration,
            status: entry.status,
            mean_busy,
            most_busy,
        }
    }
}

#[derive(Default)]
struct Builder {
    index: Index,
    site_numbers: HashMap<Site, u32>,
    /// By the numbers that packs use.
    captured_numbers: HashMap<u32, u32>,
}

fn contents<T: DeserializeOwned>(input: &mut Input, block: Block) -> Result<Option<T>> {
    Ok(block.read(input, decode)?.and_then(Result::ok))
}

impl Builder {
    /// Returns where the walk goes on, unless the block is damaged.
    fn add_block(&mut self, input: &mut Input, block: Block) -> Result<Option<u64>> {
        match block.header.kind {
            block::PROGRAM => {
                let Some(Program { title, command }) = contents(input, block)? else { return Ok(None) };
                (self.index.outline.title, self.index.outline.command) = (title, command);
            }
            block::SITE => {
                let Some(NumberedSite { number, site }) = contents(input, block)? else { return Ok(None) };
                let number = self.captured_number(number);
                self.index.outline.loops[number as usize].describe(site);
            }
            block::PACK => {
                let Some(pack) = contents(input, block)? else { return Ok(None) };
                self.add_pack(block.offset, &pack)?;
            }
            block::LIST => {
                let Some(list) = contents(input, block)?.filter(is_sound) else { return Ok(None) };
                let end = list.bytes.iter().fold(block.end(), |end, bytes| end.saturating_add(*bytes));
                if end == input.size || Block::at(input, end)?.is_some() {
                    self.add_list(block.end(), list);
                    return Ok(Some(end));
                }
            }
            block::LAUNCH => {
                let Some(heading) = contents(input, block)? else { return Ok(None) };
                self.add_launch(block.offset, heading);
            }
            block::END => {
                let Some(End { launches, ending }) = contents(input, block)? else { return Ok(None) };
                ending.into_iter().for_each(|ending| self.index.outline.end(ending));
                self.index.is_cut_short = false;
                self.index.is_damaged |= launches != self.index.entries.len() as u64;
            }
            // A later upsweep's.
            _ => {}
        }
        Ok(Some(block.end()))
    }

    fn site_number(&mut self, site: Site) -> u32 {
        let loops = &mut self.index.outline.loops;
        *self.site_numbers.entry(site).or_insert_with_key(|site| {
            loops.push(Loop::at(site.clone()));
            loops.len() as u32 - 1
        })
    }

    /// A loop whose own block is lost keeps a name that says so.
    fn captured_number(&mut self, number: u32) -> u32 {
        let loops = &mut self.index.outline.loops;
        *self.captured_numbers.entry(number).or_insert_with(|| {
            loops.push(Loop::unnamed());
            loops.len() as u32 - 1
        })
    }

    fn add_totals(&mut self, site: u32, totals: &Totals) {
        self.index.outline.loops[site as usize].totals.add(totals);
    }

    fn add_entry(&mut self, entry: Entry) {
        self.index.outline.last_until(entry.start.saturating_add(entry.duration));
        self.index.entries.push(entry);
    }

    fn add_launch(&mut self, offset: u64, heading: Heading) {
        let totals = heading.totals();
        let Heading { site, start, duration, status, mean_busy, most_busy, .. } = heading;
        let site = self.site_number(site);
        self.add_totals(site, &totals);
        self.add_entry(Entry { offset, row: 0, site, status, start, duration, mean_busy, most_busy });
    }

    fn add_list(&mut self, mut offset: u64, list: List) {
        let sites: Vec<u32> = list.sites.into_iter().map(|site| self.site_number(site)).collect();
        sites.iter().zip(&list.totals).for_each(|(site, totals)| self.add_totals(*site, totals));
        for (row, bytes) in list.bytes.iter().enumerate() {
            let (site, status, time) = (sites[list.site[row] as usize], list.status[row], list.duration[row]);
            let (start, mean_busy, most_busy) = (list.start[row], list.mean_busy[row], list.most_busy[row]);
            if list.totals.is_empty() {
                let wrong = u64::from(status == Status::Wrong);
                self.add_totals(
                    site,
                    &Totals { launches: 1, time, mean_busy, most_busy, wrong, ..Totals::default() },
                );
            }
            self.add_entry(Entry {
                offset,
                row: 0,
                site,
                status,
                start,
                duration: time,
                mean_busy,
                most_busy,
            });
            offset += bytes;
        }
    }

    fn add_pack(&mut self, offset: u64, pack: &Pack) -> Result<()> {
        self.index.outline.last_until(pack.elapsed);
        for (number, totals) in &pack.totals {
            let site = self.captured_number(*number);
            self.add_totals(site, totals);
        }
        for (row, (head, _)) in (0..=u16::MAX).zip(pack.rows()) {
            let (site, status) = (self.captured_number(head.site), head.check.status());
            let (start, duration, mean_busy, most_busy) =
                (head.start, head.duration, head.mean_busy, head.most_busy);
            host::grow("the list of launches", &mut self.index.entries, 1)?;
            self.add_entry(Entry { offset, row, site, status, start, duration, mean_busy, most_busy });
        }
        Ok(())
    }
}

fn is_sound(list: &List) -> bool {
    let List { sites, bytes, site, start, duration, status, mean_busy, most_busy, .. } = list;
    [bytes, site, start, duration, mean_busy, most_busy].iter().all(|column| column.len() == status.len())
        && bytes.iter().all(|bytes| *bytes > HEADER_BYTES)
        && site.iter().all(|site| *site < sites.len() as u64)
}
