//! Files damaged at random, with their checksums repaired: none may panic, hang or allocate without
//! bound. It is a binary of its own because it counts allocations.
//!
//! `UPSWEEP_FORGERIES` sets how many ways each file is damaged.

#![allow(clippy::unwrap_used)]

use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use allocation_counter::measure;
use ciborium::Value as Cbor;
use fastrand::Rng;
use upsweep::op::Sum;
use upsweep::{
    Algorithm, Clock, Engine, Fault, Join, Op, Pool, Recorder, Recording, Report, RunSpec, Schedule, Source,
    Sweep,
};

const OPENING: usize = 12;
/// No file here takes a fiftieth of this.
const MOST_BYTES: u64 = 8 << 20;
/// For one file, which takes milliseconds.
const HUNG: Duration = Duration::from_secs(120);
const EXTREMES: [u64; 10] = [0, 1, 2, 4097, 1 << 24, u32::MAX as u64, 1 << 32, 1 << 52, 1 << 63, u64::MAX];

fn extreme(rng: &mut Rng) -> u64 {
    EXTREMES[rng.usize(..EXTREMES.len())]
}

fn frozen(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(name)).unwrap()
}

/// Cuts, doubles or reorders a stretch of `items`.
fn rearrange<T: Clone>(items: &mut Vec<T>, rng: &mut Rng) {
    let start = rng.usize(..=items.len());
    let stretch = start..rng.usize(start..=items.len());
    match rng.u8(..3) {
        0 => drop(items.drain(stretch)),
        1 => drop(items.splice(start..start, items[stretch].to_vec())),
        _ => items[stretch].reverse(),
    }
}

fn damage_bytes(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let Some(at) = rng.choice(0..bytes.len()) else { return };
    match rng.u8(..4) {
        0 => bytes[at] ^= 1 << rng.u8(..8),
        1 => bytes[at] = [0, 1, 0xff][rng.usize(..3)],
        2 => rearrange(bytes, rng),
        // The next string, array or map claims a length of 8 bytes.
        _ => {
            let is_head = |at: &usize| matches!(bytes[*at], 0x40..0x5b | 0x80..0xbb);
            let at = (at..bytes.len()).find(is_head).unwrap_or(at);
            let head = [bytes[at] & 0xe0 | 27].into_iter().chain(extreme(rng).to_be_bytes());
            bytes.splice(at..=at, head);
        }
    }
}

/// Calls `visit` on every number, array and byte string.
fn for_each_part(value: &mut Cbor, visit: &mut dyn FnMut(&mut Cbor)) {
    if value.is_integer() || value.is_float() || value.is_array() || value.is_bytes() || value.is_null() {
        visit(value);
    }
    match value {
        Cbor::Array(items) => items.iter_mut().for_each(|item| for_each_part(item, visit)),
        Cbor::Map(fields) => fields.iter_mut().for_each(|(_, field)| for_each_part(field, visit)),
        _ => {}
    }
}

/// Damages a body. Mostly it stays CBOR, so that the damage gets past the parser.
fn damage_body(body: &mut Vec<u8>, rng: &mut Rng) {
    let mut rest = &body[..];
    let mut items = Cbor::Array(std::iter::from_fn(|| ciborium::from_reader(&mut rest).ok()).collect());
    if rng.u8(..3) == 0 {
        return damage_bytes(body, rng);
    }
    let mut parts = 0;
    for_each_part(&mut items, &mut |_| parts += 1);
    let mut countdown = rng.i64(0..parts);
    for_each_part(&mut items, &mut |part| {
        countdown -= 1;
        match part {
            _ if countdown != -1 => {}
            Cbor::Array(items) => rearrange(items, rng),
            Cbor::Bytes(bytes) => damage_bytes(bytes, rng),
            Cbor::Float(float) => {
                *float = [0.0, -1.0, f64::NAN, f64::INFINITY, 1e308, 1e-308][rng.usize(..6)]
            }
            _ => *part = extreme(rng).into(),
        }
    });
    body.clear();
    items.as_array().unwrap().iter().for_each(|item| ciborium::into_writer(item, &mut *body).unwrap());
}

fn version_1(opening: &[u8], body: &[u8]) -> Vec<u8> {
    [opening, body, &crc32fast::hash(body).to_le_bytes()].concat()
}

#[derive(Clone)]
struct Block {
    marker_and_kind: Vec<u8>,
    body: Vec<u8>,
    claimed_length: Option<u64>,
}

impl Block {
    fn take(rest: &mut &[u8]) -> Option<Self> {
        let header = rest.split_off(..24)?;
        let body = rest.split_off(..u64::from_le_bytes(header[8..16].try_into().unwrap()) as usize)?;
        Some(Self { marker_and_kind: header[..8].to_vec(), body: body.to_vec(), claimed_length: None })
    }

    fn bytes(&self) -> Vec<u8> {
        let length = self.claimed_length.unwrap_or(self.body.len() as u64).to_le_bytes();
        let header =
            [&self.marker_and_kind[..], &length, &crc32fast::hash(&self.body).to_le_bytes()].concat();
        [&header[..], &crc32fast::hash(&header).to_le_bytes(), &self.body].concat()
    }
}

fn damaged(file: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (opening, mut rest) = file.split_at(OPENING);
    let blows = rng.u8(1..4);
    if opening[8] == 1 {
        let mut body = rest[..rest.len() - 4].to_vec();
        (0..blows).for_each(|_| damage_body(&mut body, rng));
        return version_1(opening, &body);
    }
    let mut blocks: Vec<_> = std::iter::from_fn(|| Block::take(&mut rest)).collect();
    for _ in 0..blows {
        let Some([at, other]) = (!blocks.is_empty()).then(|| [(); 2].map(|()| rng.usize(..blocks.len())))
        else {
            break;
        };
        match rng.u8(..10) {
            0 | 1 => rearrange(&mut blocks, rng),
            2 => blocks[at].claimed_length = Some(extreme(rng)),
            3 => blocks[at].marker_and_kind = blocks[other].marker_and_kind.clone(),
            // The larger is more likely a launch.
            _ => {
                let at = std::cmp::max_by_key(at, other, |at| blocks[*at].body.len());
                damage_body(&mut blocks[at].body, rng);
            }
        }
    }
    opening.iter().copied().chain(blocks.iter().flat_map(Block::bytes)).collect()
}

/// Opens a file, and prints and exports all that opens. Returns whether anything did.
fn use_recording(path: &Path) -> bool {
    let Ok(recording) = Recording::open(path) else { return false };
    let use_launch = |index: &usize| {
        let Ok(report) = recording.launch(*index) else { return false };
        let texts = [report.to_string(), report.plan().to_string(), report.to_json()];
        assert!(texts.iter().all(|text| !text.is_empty()) && recording.name(*index).is_some());
        assert_eq!(report.save_perfetto(path.with_extension("json")).is_ok(), report.trace().is_some());
        true
    };
    (0..recording.len()).filter(use_launch).count() > 0
}

fn use_sweep(path: &Path) -> bool {
    let Ok(sweep) = Sweep::open(path) else { return false };
    assert!([sweep.to_string(), sweep.to_json(), sweep.summary()].iter().all(|text| !text.is_empty()));
    sweep.save_csv(path.with_extension("csv")).unwrap();
    true
}

/// The program adds the table, the diagnosis, the diff and predictions. A panic would exit with 101.
#[cfg(feature = "cli")]
fn run_the_program(path: &Path, options: &[&str]) {
    let command = if path.ends_with("a.sweep") { "sweep" } else { "run" };
    let mut calls = vec![vec![command, path.to_str().unwrap()]];
    if path.ends_with("program.upsweep") {
        calls.push(vec!["diff", calls[0][1], calls[0][1]]);
        calls.extend(["1", "2", "3"].map(|id| vec!["sweep", calls[0][1], "--predict", "--loop", id]));
    }
    for call in calls {
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_upsweep"))
            .args(call)
            .args(options)
            .output()
            .unwrap();
        assert!(matches!(output.status.code(), Some(0..=2)), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

fn withstand(name: &'static str, files: Vec<Vec<u8>>, use_file: fn(&Path) -> bool) {
    let tries: u64 = std::env::var("UPSWEEP_FORGERIES").map_or(120, |count| count.parse().unwrap());
    let (sender, receiver) = channel();
    let worker = std::thread::spawn(move || {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        for (number, file) in files.iter().enumerate() {
            let mut opened = 0;
            for seed in 0..tries {
                sender.send(format!("file {number}, seed {seed}")).unwrap();
                std::fs::write(&path, damaged(file, &mut Rng::with_seed(seed << 8 | number as u64))).unwrap();
                let mut did_open = false;
                let peak = measure(|| did_open = use_file(&path)).bytes_max;
                assert!(peak < MOST_BYTES, "it took {peak} bytes");
                opened += u64::from(did_open);
                #[cfg(feature = "cli")]
                if did_open && opened % 8 == 0 {
                    run_the_program(&path, if opened % 16 == 0 { &["--json"] } else { &[] });
                }
            }
            assert!((tries / 20..tries).contains(&opened), "{opened} of {tries} opened");
        }
    });
    let mut case = String::new();
    loop {
        match receiver.recv_timeout(HUNG) {
            Ok(next) => case = next,
            Err(RecvTimeoutError::Timeout) => panic!("{case} hangs"),
            Err(RecvTimeoutError::Disconnected) => return assert!(worker.join().is_ok(), "{case} failed"),
        }
    }
}

/// Small runs that have every part of a trace between them, and are the same each time.
fn reports() -> Vec<Report> {
    let changes: [fn(&mut RunSpec); 6] = [
        |spec| (spec.schedule, spec.fault) = (Schedule::Stealing, Some(Fault::DropChunk)),
        |spec| (spec.algorithm, spec.join, spec.op) = (Algorithm::MdrangeReduce, Join::Ordered, Op::MinLoc),
        |spec| (spec.algorithm, spec.team_size, spec.league) = (Algorithm::TeamReduce, Some(2), Some(3)),
        |spec| (spec.algorithm, spec.per_thread, spec.final_entries) = (Algorithm::HierarchicalScan, 4, 3),
        |spec| (spec.algorithm, spec.op) = (Algorithm::SinglePassScan, Op::Mean),
        |spec| (spec.algorithm, spec.op, spec.data) = (Algorithm::Blelloch, Op::Concat, Source::random(3, 1)),
    ];
    let run = |change: fn(&mut RunSpec)| {
        let mut spec = RunSpec::default();
        (spec.data, spec.threads, spec.chunk) = (Source::random(12, 1), Some(2), Some(3));
        spec.clock = Clock::Simulated;
        change(&mut spec);
        Engine::new().execute(&spec).unwrap()
    };
    changes.map(run).into()
}

#[test]
fn damaged_version_1_recordings_do_no_harm() {
    let sample = frozen("recording-v1.upsweep");
    // A report's serde form is the body of version 1.
    let old = |report: &Report| {
        let mut body = Vec::new();
        ciborium::into_writer(report, &mut body).unwrap();
        version_1(&sample[..OPENING], &body)
    };
    withstand("a.upsweep", reports().iter().map(old).chain([sample.clone()]).collect(), use_recording);
}

#[test]
fn damaged_version_2_recordings_do_no_harm() {
    let folder = tempfile::tempdir().unwrap();
    let saved = |report: &Report| {
        report.save(folder.path().join("a.upsweep")).unwrap();
        std::fs::read(folder.path().join("a.upsweep")).unwrap()
    };
    let files = reports().iter().map(saved).chain([frozen("recording-v2-launches.upsweep")]).collect();
    withstand("a.upsweep", files, use_recording);
}

#[test]
fn damaged_recordings_of_programs_do_no_harm() {
    withstand("program.upsweep", vec![frozen("recording-v2-program.upsweep"); 3], use_recording);
}

#[test]
fn damaged_sweeps_do_no_harm() {
    withstand("a.sweep", vec![frozen("sweep-v1.sweep"); 3], use_sweep);
}

#[test]
fn memory_follows_what_is_viewed_and_not_what_was_recorded() {
    const LAUNCHES: u64 = 30_000;
    let (folder, pool) = (tempfile::tempdir().unwrap(), Pool::new(1).unwrap());
    let (path, mut recorder) = (folder.path().join("a.upsweep"), Recorder::all("Long"));
    let mut record = |numbers: std::ops::Range<u64>| {
        for number in numbers {
            let launch = pool.range(0..1).record(recorder.named("one"));
            launch.reduce(&Sum::new(), |_, sum: &mut u64| *sum += number).unwrap();
        }
        recorder.save(&path).unwrap();
    };
    record(0..LAUNCHES / 2);
    let recording = measure(|| record(LAUNCHES / 2..LAUNCHES)).bytes_max;
    let size = std::fs::metadata(&path).unwrap().len();
    assert!(recording < 4 << 20 && size > 24 << 20, "{recording} bytes to record a file of {size}");

    let opening = measure(|| {
        let launch = Recording::open(&path).unwrap().launch(12_345).unwrap();
        assert_eq!(*launch.result(), 12_345u64.into());
    });
    assert!(opening.bytes_max < 128 * LAUNCHES, "{opening:?}");
}
