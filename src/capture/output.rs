//! Gathers launches into packs, and has a thread of its own name their loops and write them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};

use super::Recorded;
use super::launch::{Launch, Watch};
use super::sites::{Clues, Identity, Known, Sites};
use super::symbols::Symbols;
use crate::format::stored::{Check, Command, Ending, LoopSite, Pack, Program, Totals, Traits};
use crate::format::{Loop, Outline, Stream};
use crate::{Error, Result};

/// A file's packs start small and grow to this, so that even a little room on a disk holds some.
const PACK_BYTES: usize = 1 << 18;
const FIRST_PACK_BYTES: usize = 1 << 10;
/// How many packs may wait for the disk, or for names, before the program has to.
const QUEUE: usize = 64;
/// A loop's launches are all listed up to this many, and then ever fewer.
const LISTED: u64 = 1 << 20;
const LISTED_BETWEEN_HALVINGS: u64 = 1 << 16;

pub enum Message {
    Site(Option<u64>, Box<Clues>),
    Pack(Option<u64>, Pack, u64),
}

#[derive(Default)]
struct Tally {
    keys: Vec<u64>,
    other_starts: Vec<Known>,
    launches: u64,
    listed: u64,
    /// Since the last pack.
    totals: Totals,
}

#[derive(Default)]
struct Output {
    numbers: HashMap<Identity, u32>,
    last: Option<(Identity, u32)>,
    tallies: Vec<Tally>,
    pack: Pack,
    rows: u64,
    sent_bytes: usize,
    sent_at: u64,
}

pub struct Outputs {
    by_rank: BTreeMap<Option<u64>, Output>,
    lists_launches: bool,
    scratch: Vec<u8>,
    sender: SyncSender<Message>,
}

impl Outputs {
    pub fn new(lists_launches: bool) -> (Self, Receiver<Message>) {
        let (sender, receiver) = mpsc::sync_channel(QUEUE);
        (Self { by_rank: BTreeMap::new(), lists_launches, scratch: Vec::new(), sender }, receiver)
    }

    pub fn add(&mut self, rank: Option<u64>, launch: &mut Launch, sites: &Sites, watch: &Watch) {
        let Some(identity) = launch.identity else { return };
        let output = self.by_rank.entry(rank).or_default();
        let number = output.last.filter(|last| last.0 == identity).map(|last| last.1).unwrap_or_else(|| {
            *output.numbers.entry(identity).or_insert_with(|| {
                let clues = sites.clues(identity, launch.code, launch.caller, &launch.team);
                let _ = self.sender.send(Message::Site(rank, Box::new(clues)));
                output.tallies.push(Tally { keys: vec![sites.key(identity)], ..Tally::default() });
                output.tallies.len() as u32 - 1
            })
        });
        output.last = Some((identity, number));
        let tally = &mut output.tallies[number as usize];
        if let Some(anchor) = launch.other_start.filter(|other| !tally.other_starts.contains(other)) {
            tally.other_starts.push(anchor);
            tally.keys.push(sites.key(Identity { anchor, ..identity }));
        }
        let mut totals = launch.seal(number, watch);
        let halvings = tally.listed.checked_sub(LISTED).map_or(0, |more| 1 + more / LISTED_BETWEEN_HALVINGS);
        let is_listed = u64::from(tally.launches.trailing_zeros()) >= halvings
            || launch.head.check == Check::Failed && tally.totals.wrong == 0;
        totals.traits = totals.traits | Traits::THINNED.when(!is_listed);
        tally.totals.add(&totals);
        tally.launches += 1;
        if is_listed && self.lists_launches {
            output.pack.push(&launch.head, &launch.team, &mut self.scratch);
            (tally.listed, output.rows) = (tally.listed + 1, output.rows + 1);
            if output.pack.launches.len() >= output.sent_bytes.clamp(FIRST_PACK_BYTES, PACK_BYTES) {
                output.send(rank, launch.end, &self.sender);
            }
        }
    }

    /// Sends what has waited for a tenth of a second, which is the most that killing upsweep loses.
    pub fn flush(&mut self, elapsed: u64, is_last: bool) {
        for (rank, output) in &mut self.by_rank {
            if is_last || output.sent_at == 0 || elapsed > output.sent_at + 100_000_000 {
                output.send(*rank, elapsed, &self.sender);
            }
        }
    }

    /// Each rank's keys. The writer ends once this has been called.
    pub fn into_keys(self) -> Vec<Vec<Vec<u64>>> {
        self.by_rank
            .into_values()
            .map(|output| output.tallies.into_iter().map(|it| it.keys).collect())
            .collect()
    }
}

impl Output {
    fn send(&mut self, rank: Option<u64>, elapsed: u64, sender: &SyncSender<Message>) {
        let fresh = (0..).zip(&mut self.tallies).filter(|(_, tally)| tally.totals.launches > 0);
        let totals: Vec<_> =
            fresh.map(|(number, tally)| (number, std::mem::take(&mut tally.totals))).collect();
        if !totals.is_empty() {
            let launches = std::mem::take(&mut self.pack.launches);
            (self.sent_bytes, self.sent_at) = (self.sent_bytes + launches.len(), elapsed);
            let _ = sender.send(Message::Pack(
                rank,
                Pack { elapsed, totals, launches },
                std::mem::take(&mut self.rows),
            ));
        }
    }
}

/// One rank's file and outline.
pub struct Writer {
    outline: Outline,
    path: Option<PathBuf>,
    stream: Option<Stream>,
    failure: Option<Error>,
}

/// `run.upsweep` becomes `run.rank3.upsweep`.
fn path_of(path: &Path, rank: Option<u64>) -> PathBuf {
    rank.map_or_else(|| path.to_owned(), |rank| path.with_extension(format!("rank{rank}.upsweep")))
}

/// Runs until the outputs are gone. Without `symbols`, loops get no names.
pub fn write_all(
    messages: Receiver<Message>,
    program: &Program,
    path: Option<&Path>,
    mut symbols: Option<Symbols>,
) -> Vec<Writer> {
    let mut writers = BTreeMap::new();
    for message in messages {
        let (Message::Site(rank, _) | Message::Pack(rank, ..)) = message;
        let writer = writers.entry(rank).or_insert_with(|| Writer::new(program, path, rank));
        match message {
            Message::Site(_, clues) => {
                writer.add_site(symbols.as_mut().map(|it| it.describe(&clues)).unwrap_or_default())
            }
            Message::Pack(_, pack, rows) => writer.add_pack(&pack, rows),
        }
    }
    writers.into_values().collect()
}

impl Writer {
    fn new(Program { title, command }: &Program, path: Option<&Path>, rank: Option<u64>) -> Self {
        let title = rank.map_or_else(|| title.clone(), |rank| format!("{title} (rank {rank})"));
        let program = Program { title, command: command.clone().map(|command| Command { rank, ..command }) };
        let path = path.map(|path| path_of(path, rank));
        let (stream, failure) = match path.as_deref().map(|path| Stream::create(path, &program)).transpose() {
            Ok(stream) => (stream, None),
            Err(error) => (None, Some(error)),
        };
        Self {
            outline: Outline { title: program.title, command: program.command, ..Outline::default() },
            path,
            stream,
            failure,
        }
    }

    /// After one failure nothing more is written, so the file is only cut short.
    fn write(&mut self, write: impl FnOnce(&mut Stream) -> Result<()>) {
        if self.failure.is_none() {
            self.failure = self.stream.as_mut().and_then(|stream| write(stream).err());
        }
    }

    fn add_site(&mut self, site: LoopSite) {
        let (number, mut new) = (self.outline.loops.len() as u32, Loop::unnamed());
        new.describe(site.clone());
        self.outline.loops.push(new);
        self.write(|stream| stream.site(number, site));
    }

    fn add_pack(&mut self, pack: &Pack, rows: u64) {
        pack.totals.iter().for_each(|(site, totals)| self.outline.loops[*site as usize].totals.add(totals));
        self.write(|stream| stream.pack(pack, rows));
    }

    pub fn finish(mut self, ending: Ending, keys: Vec<Vec<u64>>) -> Recorded {
        self.outline.end(ending.clone());
        self.write(|stream| stream.end(ending));
        let file = self.path.filter(|_| self.stream.is_some_and(|stream| stream.launches() > 0));
        Recorded { outline: self.outline, keys, file, failure: self.failure }
    }
}
