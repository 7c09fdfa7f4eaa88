//! Users' own loops and reducers on the CPU.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use upsweep::op::{Histogram, Max, Mean, MinLoc, Sum, Value};
use upsweep::{Control, Error, Join, Order, Pool, Recorder, Recording, Reducer, Report, Schedule, Status};

use crate::support::{SCANS, SCHEDULES, assert_says, file};

pub struct Concatenate;

impl Reducer for Concatenate {
    type Value = String;

    fn init(&self) -> String {
        String::new()
    }

    fn join(&self, earlier: &mut String, later: &String) {
        earlier.push_str(later);
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Spread {
    count: f64,
    sum: f64,
    squares: f64,
}

struct Variance;

impl Reducer for Variance {
    type Value = Spread;

    fn init(&self) -> Spread {
        Spread::default()
    }

    fn join(&self, a: &mut Spread, b: &Spread) {
        *a = Spread { count: a.count + b.count, sum: a.sum + b.sum, squares: a.squares + b.squares };
    }

    fn finish(&self, all: &mut Spread) {
        all.squares = all.squares / all.count - (all.sum / all.count).powi(2);
    }

    fn describe(&self, value: &Spread) -> Value {
        Value::list([value.count, value.sum, value.squares])
    }
}

#[test]
fn a_struct_reducer_is_finished_once_recorded_and_reopened() {
    let (pool, folder) = (Pool::new(3).unwrap(), tempfile::tempdir().unwrap());
    for schedule in SCHEDULES {
        let mut recorder = Recorder::new("Variance");
        let launch = pool.range(1..10).schedule(schedule).chunk(2).record(&mut recorder);
        let add = |i: usize, spread: &mut Spread| {
            Variance.join(spread, &Spread { count: 1.0, sum: i as f64, squares: (i * i) as f64 })
        };
        assert_eq!(launch.reduce(&Variance, add).unwrap().squares, 285.0 / 9.0 - 25.0);
        let path = folder.path().join("variance.upsweep");
        recorder.save(&path).unwrap();
        let report = Report::open(&path).unwrap();
        assert_eq!(report.to_json(), recorder.report().unwrap().to_json());
        assert_eq!((report.verdict().status, report.trace().unwrap().chunks), (Status::Unchecked, 5));
        assert_eq!(report.result().numbers()[1].to_f64(), 45.0);
    }
}

#[test]
fn array_tuple_and_located_values() {
    let (pool, histogram) = (Pool::new(4).unwrap(), Histogram::new([500u32, 100]));
    let counts = pool.range(0..1000).reduce(&histogram, |i, counts| counts[histogram.bin(i as u32)] += 1);
    assert_eq!(counts.unwrap(), [100, 400, 500]);
    let add_powers =
        |i: usize, sums: &mut [u64; 4]| (0..4).for_each(|power| sums[power] += (i as u64).pow(power as u32));
    assert_eq!(pool.range(0..10).reduce(&[Sum::new(); 4], add_powers).unwrap(), [10, 45, 285, 2025]);
    assert_eq!(pool.slice(&[4.0, 1.0, 1.0, 2.0]).reduce(&MinLoc::new()).unwrap().index, 1);
    assert_eq!(pool.slice(&[4.0, 1.0, 1.0, 2.0]).reduce(&Mean::new()).unwrap().value, 2.0);
    assert!(pool.slice::<f32>(&[]).reduce(&Mean::new()).unwrap().value.is_nan());
}

#[test]
fn the_ordered_join_gives_the_same_bits_on_any_schedule_and_thread_count() {
    let data: Vec<f32> = (0..100_003).map(|i| (i as f32).sin() * 1e3).collect();
    let mut sums = BTreeSet::new();
    for pool in [1, 2, 7].map(|threads| Pool::new(threads).unwrap()) {
        for schedule in SCHEDULES {
            sums.insert(
                pool.slice(&data)
                    .schedule(schedule)
                    .chunk(37)
                    .join(Join::Ordered)
                    .reduce(&Sum::new())
                    .unwrap()
                    .to_bits(),
            );
        }
    }
    assert_eq!(sums.len(), 1);
}

#[test]
fn joining_by_worker_is_refused_where_it_would_reorder() {
    let pool = Pool::new(2).unwrap();
    let digits = |schedule| {
        pool.range(0..10)
            .schedule(schedule)
            .join(Join::Worker)
            .reduce(&Concatenate, |i, text| *text += &i.to_string())
    };
    assert_eq!(digits(Schedule::Static).unwrap(), "0123456789");
    assert!(
        matches!(digits(Schedule::Stealing), Err(Error::Invalid(reason)) if reason.contains("does not commute"))
    );
}

#[test]
fn guided_chunks_shrink() {
    let (pool, mut recorder) = (Pool::new(4).unwrap(), Recorder::new(""));
    pool.range(0..100).schedule(Schedule::Guided).chunk(1).record(&mut recorder).for_each(|_| ()).unwrap();
    // A quarter of what is left, rounded up: 25 19 14 11 8 6 5 3 3 2 1 1 1 1.
    assert_eq!(recorder.report().unwrap().trace().unwrap().chunks, 14);
}

#[test]
fn tiles_cover_negative_bounds_exactly() {
    let (pool, seen) = (Pool::new(3).unwrap(), Mutex::new(Vec::new()));
    pool.tiles([-10..0, -1..0]).tile([4, 4]).for_each(|[i, _]| seen.lock().unwrap().push(i)).unwrap();
    let mut seen = seen.into_inner().unwrap();
    seen.sort();
    assert_eq!(seen, (-10..0).collect::<Vec<_>>());
    let six = pool
        .tiles([0..2, -1..2, 0..1, 5..8, 0..2, 0..3])
        .reduce(&Sum::new(), |_, count: &mut u32| *count += 1);
    assert_eq!(six.unwrap(), 108);
}

#[test]
fn either_order_of_tiles_and_points_can_be_switched() {
    let pool = Pool::new(2).unwrap();
    let walk = |between, within| {
        let launch =
            pool.tiles([0..3, 0..3]).tile([2, 2]).order(between, within).schedule(Schedule::Stealing);
        launch.reduce(&Concatenate, |[i, j], text| *text += &format!("{i}{j} ")).unwrap()
    };
    assert_eq!(walk(Order::LastFastest, Order::LastFastest), "00 01 10 11 02 12 20 21 22 ");
    assert_eq!(walk(Order::FirstFastest, Order::LastFastest), "00 01 10 11 20 21 02 12 22 ");
    assert_eq!(walk(Order::LastFastest, Order::FirstFastest), "00 10 01 11 02 12 20 21 22 ");
}

#[test]
fn every_scan_runs_closures_slices_and_own_reducers() {
    let pool = Pool::new(3).unwrap();
    for algorithm in SCANS {
        let prefixes: Vec<_> = (0..1000).map(|_| AtomicU64::new(u64::MAX)).collect();
        let total =
            pool.range(0..1000).scan_algorithm(algorithm).chunk(64).scan(&Sum::new(), |i, sum, is_final| {
                if is_final {
                    assert_eq!(prefixes[i].swap(*sum, Relaxed), u64::MAX);
                }
                *sum += i as u64;
            });
        assert_eq!(total.unwrap(), 499_500);
        assert!((0..1000).all(|i| prefixes[i].load(Relaxed) == (i * i.saturating_sub(1) / 2) as u64));

        let mut letters = ["a", "b", "c", "d", "e"].map(String::from);
        let launch =
            pool.slice_mut(&mut letters).scan_algorithm(algorithm).scan_constants(2, 2, 4, 1).chunk(1);
        assert_eq!(launch.exclusive().scan_with(&Concatenate).unwrap(), "abcde");
        assert_eq!(letters, ["", "a", "ab", "abc", "abcd"]);

        let mut values = [3, 1, 7, 0, 4, 1, 6, 3];
        assert_eq!(pool.slice_mut(&mut values).scan_algorithm(algorithm).scan(&Max::new()).unwrap(), 7);
        assert_eq!(values, [3, 3, 7, 7, 7, 7, 7, 7]);
    }
}

#[test]
fn streaming_stores_are_right_at_any_alignment() {
    let (pool, length) = (Pool::new(2).unwrap(), (4 << 20) + 5);
    let (ones, mut output) = (vec![1u32; length], vec![0; length + 8]);
    for offset in [0, 1, 7] {
        output.fill(0);
        pool.slice(&ones).exclusive().scan_into(&Sum::new(), &mut output[offset..offset + length]).unwrap();
        assert!(output[offset..offset + length].iter().copied().eq(0..length as u32));
        assert_eq!(output[offset + length], 0);
    }
}

/// A program of `steps` steps. Each has a sum, whose result is 100 times the step, and then a loop.
pub fn solver(steps: u64) -> Recorder {
    let (pool, mut recorder) = (Pool::new(2).unwrap(), Recorder::all("Solver"));
    for step in 0..steps {
        let launch = pool.range(0..100).record(recorder.named("dot"));
        launch.reduce(&Sum::new(), |_, sum: &mut u64| *sum += step).unwrap();
        pool.range(0..40).chunk(10).record(recorder.named("update")).for_each(|_| ()).unwrap();
    }
    recorder
}

#[test]
fn a_solver_of_250_launches_is_one_file() {
    let ((_folder, path), recorder) = (file("a.upsweep", ""), solver(125));
    recorder.save(&path).unwrap();
    for recording in [Recording::open(&path).unwrap(), recorder.recording().unwrap()] {
        assert_eq!((recording.title(), recording.len()), ("Solver", 250));
        assert!(!recording.is_cut_short() && !recording.is_damaged());
        for step in 0..125 {
            assert_eq!([0, 1].map(|at| recording.name(2 * step + at)), [Some("dot"), Some("update")]);
            assert_eq!(*recording.launch(2 * step).unwrap().result(), (100 * step as u64).into());
        }
        assert_eq!(recording.name(250), None);
        assert_says(recording.launch(250).unwrap_err().to_string(), "has 250 launches");
    }
    assert_eq!(Report::open(&path).unwrap().to_json(), recorder.report().unwrap().to_json());
}

#[test]
fn a_failed_launch_clears_the_report_and_only_a_recorder_of_all_keeps_the_earlier_ones() {
    let (pool, control) = (Pool::new(2).unwrap(), Control::new());
    control.cancel();
    for (mut recorder, kept) in [(Recorder::new(""), 0), (Recorder::all(""), 2)] {
        assert_says(recorder.recording().unwrap_err().to_string(), "nothing has been recorded");
        for length in [3, 4] {
            pool.range(0..length).record(&mut recorder).for_each(|_| ()).unwrap();
        }
        assert_eq!(recorder.report().unwrap().plan().length(), 4);
        assert_eq!(recorder.recording().unwrap().len(), kept.max(1));
        assert!(pool.range(0..5).control(&control).record(&mut recorder).for_each(|_| ()).is_err());
        assert!(recorder.report().is_none());
        assert_eq!(recorder.recording().map_or(0, |recording| recording.len()), kept);
    }
}

#[test]
fn a_name_serves_one_launch_and_the_rest_are_called_after_their_lines() {
    let (pool, mut recorder) = (Pool::new(2).unwrap(), Recorder::all(""));
    assert!(pool.range(0..9).chunk(0).record(recorder.named("refused")).for_each(|_| ()).is_err());
    let (launch, line) = (pool.range(0..9).record(&mut recorder), line!());
    launch.for_each(|_| ()).unwrap();
    assert_eq!(recorder.recording().unwrap().name(0), Some(&*format!("{}:{line}", file!())));
}

#[cfg(feature = "gpu")]
#[test]
fn cpu_and_gpu_launches_share_a_recording() {
    use crate::support::device::{buffer, gpus};

    let Some(gpu) = gpus().first() else { return };
    let (mut recorder, numbers) = (solver(1), buffer(gpu, &[3, 1, 7, 0]));
    let array = || gpu.array(&numbers, upsweep::ElementType::U32, 3);
    array().record(recorder.named("total")).reduce(upsweep::Op::Sum).unwrap();
    let (teams, line) = (gpu.teams(2).record(&mut recorder), line!());
    teams.for_each("fn body(member: Member, accumulator: ptr<function, Value>) {}").unwrap();
    let recording = recorder.recording().unwrap();
    let names = [0, 1, 2, 3].map(|index| recording.name(index).unwrap());
    assert_eq!(names, ["dot", "update", "total", &format!("{}:{line}", file!())]);
    assert_eq!(*recording.launch(2).unwrap().result(), 11u32.into());
}

#[test]
fn recorders_and_recordings_can_be_shared_between_threads() {
    fn shared<T: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(value: T) -> T {
        value
    }
    let recording = shared(shared(solver(4)).recording().unwrap());
    std::thread::scope(|scope| {
        for (step, recording) in (0..4).map(|step| (step, recording.clone())) {
            scope.spawn(move || {
                assert_eq!(*recording.launch(2 * step).unwrap().result(), (100 * step as u64).into())
            });
        }
    });
}
