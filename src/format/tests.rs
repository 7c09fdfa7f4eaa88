//! Version 2, byte by byte. `tests/damage.rs` damages files at random.

use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ciborium::Value as Cbor;

use super::block::{self, Block, HEADER_BYTES};
use super::shell::{Input, OPENING_BYTES, encode};
use super::{Heading, Recording, Site, Spool};
use crate::{Clock, Engine, Report, Result, RunSpec, Source};

fn report() -> Report {
    let (data, clock) = (Source::random(4, 1), Clock::Simulated);
    Engine::new().execute(&RunSpec { data, clock, threads: Some(1), ..RunSpec::default() }).unwrap()
}

/// A recording whose launches have their own index as their result and their start.
fn numbered(launches: u64) -> Vec<u8> {
    let (mut spool, mut report, mut bytes) = (Spool::new(), report(), Vec::new());
    for number in 0..launches {
        report.result = number.into();
        let site = Site { name: format!("loop {}", number % 3), place: None };
        spool.make_room().unwrap();
        spool.push(&Heading::new(site, number, &report), &report).unwrap();
    }
    spool.write("Numbers", &mut bytes).unwrap();
    bytes
}

fn open(bytes: &[u8]) -> Result<Recording> {
    Recording::read(Path::new("memory"), Cursor::new(bytes.to_vec()))
}

fn blocks(bytes: &[u8]) -> Vec<Block> {
    let mut input = Input::new(Path::new("memory"), Cursor::new(bytes.to_vec())).unwrap();
    let first = Block::at(&mut input, OPENING_BYTES).unwrap();
    std::iter::successors(first, |block| Block::at(&mut input, block.end()).unwrap()).collect()
}

fn launch_blocks(bytes: &[u8]) -> Vec<Block> {
    blocks(bytes).into_iter().filter(|block| block.header.kind == block::LAUNCH).collect()
}

/// The numbers of the launches that can be read.
fn survivors(recording: &Recording) -> Vec<u64> {
    let number = |index| {
        let (report, summary) = (recording.launch(index).ok()?, recording.summary(index));
        assert_eq!(report.result, summary.start.into());
        assert_eq!(summary.name, format!("loop {}", summary.start % 3));
        Some(summary.start)
    };
    (0..recording.len()).filter_map(number).collect()
}

#[test]
fn a_file_cut_at_any_byte_opens_up_to_its_last_whole_launch() {
    let whole = numbered(3);
    let launches = launch_blocks(&whole);
    for size in 0..=whole.len() {
        let expected = launches.iter().filter(|launch| launch.end() <= size as u64).count() as u64;
        match open(&whole[..size]) {
            Ok(recording) => {
                assert_eq!(survivors(&recording), Vec::from_iter(0..expected), "{size}");
                assert_eq!((recording.len() as u64, recording.title()), (expected, "Numbers"));
                assert_eq!((recording.is_cut_short(), recording.is_damaged()), (size < whole.len(), false));
            }
            Err(error) => {
                let cause = if size < 8 { "not an upsweep recording" } else { "cut short" };
                assert!(expected == 0 && error.to_string().contains(cause), "{size}: {error}");
            }
        }
    }
}

#[test]
fn a_flipped_byte_is_noticed_and_loses_at_most_the_launch_that_it_is_in() {
    let whole = numbered(3);
    let launches = launch_blocks(&whole);
    let headers = blocks(&whole).into_iter().flat_map(|block| block.offset..block.offset + HEADER_BYTES);
    for at in headers.chain((OPENING_BYTES..whole.len() as u64).step_by(13)) {
        let mut bytes = whole.clone();
        bytes[at as usize] ^= 0x10;
        let is_spared = |number: &u64| {
            let launch = launches[*number as usize];
            !(launch.offset..launch.end()).contains(&at)
        };
        let recording = open(&bytes).unwrap();
        let left = survivors(&recording);
        assert_eq!(left, Vec::from_iter((0..3).filter(is_spared)), "{at}");
        assert!(left.len() < recording.len() || recording.warning().is_some(), "{at}");
    }
}

#[test]
fn a_launch_that_has_lost_bytes_takes_no_other_with_it() {
    let mut bytes = numbered(4);
    let inside = launch_blocks(&bytes)[1].offset as usize + 100;
    bytes.drain(inside..inside + 300);
    let recording = open(&bytes).unwrap();
    assert_eq!((survivors(&recording), recording.is_damaged()), (vec![0, 2, 3], true));
}

fn add_a_field_to_every_struct(value: &mut Cbor) {
    match value {
        Cbor::Array(items) => items.iter_mut().for_each(add_a_field_to_every_struct),
        Cbor::Map(fields) => {
            // Settings change what a run means, so one that is not known is refused.
            let is_spec = |key: &Cbor| key.as_text() == Some("spec");
            fields
                .iter_mut()
                .filter(|(key, _)| !is_spec(key))
                .for_each(|(_, it)| add_a_field_to_every_struct(it));
            let is_variant = fields[0].0.as_text().is_some_and(|key| key.starts_with(char::is_uppercase));
            let is_range = fields.len() == 2 && fields[0].0.as_text() == Some("start");
            if !is_variant && !is_range {
                fields.insert(0, ("novelty".into(), Cbor::Bytes(vec![7; 5000])));
            }
        }
        _ => {}
    }
}

#[test]
fn unknown_blocks_and_fields_are_skipped_and_saved_again() {
    let whole = numbered(2);
    let mut later = whole[..OPENING_BYTES as usize].to_vec();
    for old in blocks(&whole) {
        let (mut rest, mut body) =
            (&whole[(old.offset + HEADER_BYTES) as usize..old.end() as usize], Vec::new());
        while !rest.is_empty() {
            let mut item: Cbor = ciborium::from_reader(&mut rest).unwrap();
            add_a_field_to_every_struct(&mut item);
            encode(&item, &mut body).unwrap();
        }
        block::write(*b"new!", &|out| out.write_all(b"not even CBOR"), &mut later).unwrap();
        block::write(old.header.kind, &|out| out.write_all(&body), &mut later).unwrap();
    }
    let recording = open(&later).unwrap();
    assert_eq!((survivors(&recording), recording.warning()), (vec![0, 1], None));
    assert_eq!(recording.launch(1).unwrap().to_json(), open(&whole).unwrap().launch(1).unwrap().to_json());

    let folder = tempfile::tempdir().unwrap();
    recording.save(folder.path().join("a.upsweep")).unwrap();
    assert_eq!(std::fs::read(folder.path().join("a.upsweep")).unwrap(), later);
}

struct Counting(Cursor<Vec<u8>>, Arc<AtomicU64>);

impl Read for Counting {
    fn read(&mut self, bytes: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(bytes).inspect(|count| _ = self.1.fetch_add(*count as u64, Relaxed))
    }
}

impl Seek for Counting {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn a_long_recording_opens_without_being_read_through() {
    let whole = numbered(12_000);
    assert!(whole.len() > 10 << 20, "it should have outgrown the spool's memory");
    // A cut costs the launches under one list, which take a megabyte at most.
    for (lost, launches, allowance) in [(0, 12_000, 0), (100, 11_999, 1 << 20)] {
        let read = Arc::new(AtomicU64::new(0));
        let bytes = Counting(Cursor::new(whole[..whole.len() - lost].to_vec()), read.clone());
        let recording = Recording::read(Path::new("memory"), bytes).unwrap();
        assert_eq!((recording.len(), recording.is_cut_short()), (launches, lost > 0));
        for index in [0, 5000, launches - 1] {
            assert_eq!(recording.launch(index).unwrap().result, (index as u64).into());
        }
        assert!(read.load(Relaxed) < whole.len() as u64 / 30 + allowance, "{read:?} of {}", whole.len());
    }
}

#[test]
fn the_pass_that_joins_refer_to_is_stored_and_checked() {
    let mut report = report();
    let trace = report.trace.as_mut().unwrap();
    trace.passes.push(trace.passes[0].clone());
    (trace.passes[1].name, trace.joined_pass) = ("Second".to_owned(), 1);
    let reread = |report: &Report| serde_json::from_str::<Report>(&serde_json::to_string(report).unwrap());
    assert_eq!(reread(&report).unwrap().trace.unwrap().joined_pass().unwrap().name, "Second");
    report.trace.as_mut().unwrap().joined_pass = 2;
    assert!(reread(&report).unwrap_err().to_string().contains("contradicts itself"));
}
