//! What is known of each launch without reading it, and how that is found in a version 2 file.
//!
//! One walk from the front serves whole, cut and damaged files. A list block lets the walk step over
//! the launches that it describes. Where a list is damaged, or does not end at a block, the walk goes
//! through those launches and reads their own headings instead.

use std::collections::HashMap;
use std::fmt;

use serde::de::DeserializeOwned;

use super::block::{self, Block, HEADER_BYTES};
use super::shell::{Input, OPENING_BYTES, decode};
use super::stored::{End, Heading, List, Program, Site, SourceLine};
use crate::Result;
use crate::trace::LARGEST;
use crate::verify::Status;

/// A launch, as a list shows it. Times are in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the library gives out only the name"))]
pub struct LaunchSummary<'a> {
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
    site: u32,
    status: Status,
    start: u64,
    duration: u64,
    mean_busy: u64,
    most_busy: u64,
}

#[derive(Default)]
pub struct Index {
    pub title: String,
    pub entries: Vec<Entry>,
    pub sites: Vec<Site>,
    pub is_cut_short: bool,
    /// Whether the walk met damage, or missed launches.
    pub is_damaged: bool,
}

impl Index {
    pub fn of_one(title: &str, heading: Heading) -> Self {
        let mut builder = Builder::default();
        builder.add_launch(0, heading);
        Self { title: title.to_owned(), ..builder.index }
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
        builder.index.entries.shrink_to_fit();
        Ok(builder.index)
    }

    pub fn summary(&self, entry: &Entry) -> LaunchSummary<'_> {
        let Site { name, place } = &self.sites[entry.site as usize];
        // Whatever the file said, sums of a few times cannot overflow.
        let [start, duration, mean_busy, most_busy] =
            [entry.start, entry.duration, entry.mean_busy, entry.most_busy].map(|time| time.min(LARGEST));
        LaunchSummary {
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
}

fn contents<T: DeserializeOwned>(input: &mut Input, block: Block) -> Result<Option<T>> {
    Ok(block.read(input, decode)?.and_then(Result::ok))
}

impl Builder {
    /// Returns where the walk goes on, unless the block is damaged.
    fn add_block(&mut self, input: &mut Input, block: Block) -> Result<Option<u64>> {
        match block.header.kind {
            block::PROGRAM => {
                let Some(Program { title }) = contents(input, block)? else { return Ok(None) };
                self.index.title = title;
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
                let Some(End { launches }) = contents(input, block)? else { return Ok(None) };
                self.index.is_cut_short = false;
                self.index.is_damaged |= launches != self.index.entries.len() as u64;
            }
            // A later upsweep's.
            _ => {}
        }
        Ok(Some(block.end()))
    }

    fn site_number(&mut self, site: Site) -> u32 {
        *self.site_numbers.entry(site).or_insert_with_key(|site| {
            self.index.sites.push(site.clone());
            self.index.sites.len() as u32 - 1
        })
    }

    fn add_launch(&mut self, offset: u64, heading: Heading) {
        let Heading { site, start, duration, status, mean_busy, most_busy } = heading;
        let site = self.site_number(site);
        self.index.entries.push(Entry { offset, site, status, start, duration, mean_busy, most_busy });
    }

    fn add_list(&mut self, mut offset: u64, list: List) {
        let sites: Vec<u32> = list.sites.into_iter().map(|site| self.site_number(site)).collect();
        for (row, bytes) in list.bytes.iter().enumerate() {
            self.index.entries.push(Entry {
                offset,
                site: sites[list.site[row] as usize],
                status: list.status[row],
                start: list.start[row],
                duration: list.duration[row],
                mean_busy: list.mean_busy[row],
                most_busy: list.most_busy[row],
            });
            offset += bytes;
        }
    }
}

fn is_sound(list: &List) -> bool {
    let List { sites, bytes, site, start, duration, status, mean_busy, most_busy } = list;
    [bytes, site, start, duration, mean_busy, most_busy].iter().all(|column| column.len() == status.len())
        && bytes.iter().all(|bytes| *bytes > HEADER_BYTES)
        && site.iter().all(|site| *site < sites.len() as u64)
}
