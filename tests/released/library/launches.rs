//! Loops over ranges, tiles and slices, and recording and cancelling them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::json;
use upsweep::op::{Max, Sum};
use upsweep::space::{Indices, Scannable, Slice, SliceMut, Tiles};
use upsweep::{
    Algorithm, Control, Error, Join, Launch, Order, Pool, Recorder, Report, Result, Schedule, Status,
};

use super::reducers::Digits;
use super::signatures;

fn _any_space<'a, S>(_: &'a S) {
    signatures! {
        Launch::schedule => fn(Launch<'a, S>, Schedule) -> Launch<'a, S>;
        Launch::chunk => fn(Launch<'a, S>, usize) -> Launch<'a, S>;
        Launch::join => fn(Launch<'a, S>, Join) -> Launch<'a, S>;
        Launch::control => fn(Launch<'a, S>, &'a Control) -> Launch<'a, S>;
        Launch::record => fn(Launch<'a, S>, &'a mut Recorder) -> Launch<'a, S>;
    }
}

fn _any_scan<'a, S: Scannable>(_: &'a S) {
    signatures! {
        Launch::scan_algorithm => fn(Launch<'a, S>, Algorithm) -> Launch<'a, S>;
        Launch::scan_constants => fn(Launch<'a, S>, u64, u64, u64, u64) -> Launch<'a, S>;
    }
}

fn _each_space<'a>(_: &'a ()) {
    /// The trait is not sealed.
    struct Own;
    impl Scannable for Own {}
    _any_scan(&Own);
    type Add = Sum<u32>;
    signatures! {
        Pool::range => fn(&Pool, Range<usize>) -> Launch<'_, Indices>;
        Launch::<Indices>::for_each => fn(Launch<'a, Indices>, fn(usize)) -> Result<()>;
        Launch::<Indices>::reduce::<Add> => fn(Launch<'a, Indices>, &Add, fn(usize, &mut u32)) -> Result<u32>;
        Launch::<Indices>::scan::<Add> => fn(Launch<'a, Indices>, &Add, fn(usize, &mut u32, bool)) -> Result<u32>;
        Pool::tiles::<2> => fn(&Pool, [Range<i64>; 2]) -> Launch<'_, Tiles<2>>;
        Launch::tile => fn(Launch<'a, Tiles<2>>, [usize; 2]) -> Launch<'a, Tiles<2>>;
        Launch::order => fn(Launch<'a, Tiles<2>>, Order, Order) -> Launch<'a, Tiles<2>>;
        Launch::<Tiles<2>>::for_each => fn(Launch<'a, Tiles<2>>, fn([i64; 2])) -> Result<()>;
        Launch::<Tiles<2>>::reduce::<Add> => fn(Launch<'a, Tiles<2>>, &Add, fn([i64; 2], &mut u32)) -> Result<u32>;
        Pool::slice::<String> => for<'b> fn(&'b Pool, &'b [String]) -> Launch<'b, Slice<'b, String>>;
        Launch::<Slice<u32>>::exclusive => fn(Launch<'a, Slice<'a, u32>>) -> Launch<'a, Slice<'a, u32>>;
        Launch::<Slice<u32>>::reduce::<Add> => fn(Launch<'a, Slice<'a, u32>>, &Add) -> Result<u32>;
        Launch::scan_into::<Add> => fn(Launch<'a, Slice<'a, u32>>, &Add, &mut [u32]) -> Result<u32>;
        Pool::slice_mut::<String> => for<'b> fn(&'b Pool, &'b mut [String]) -> Launch<'b, SliceMut<'b, String>>;
        Launch::<SliceMut<u32>>::exclusive => fn(Launch<'a, SliceMut<'a, u32>>) -> Launch<'a, SliceMut<'a, u32>>;
        Launch::<SliceMut<u32>>::scan::<Add> => fn(Launch<'a, SliceMut<'a, u32>>, &Add) -> Result<u32>;
        Launch::scan_with::<Digits> => fn(Launch<'a, SliceMut<'a, String>>, &Digits) -> Result<String>;
    }
}

#[test]
fn a_pool() {
    signatures! {
        Pool::new => fn(usize) -> Result<Pool>;
        Pool::with_team_grain => fn(Pool, usize) -> Result<Pool>;
        Pool::threads => fn(&Pool) -> usize;
        Pool::max_team_size => fn(&Pool) -> usize;
        Pool::recommended_team_size => fn(&Pool) -> usize;
    }
    let sizes = |pool: &Pool| [pool.threads(), pool.max_team_size(), pool.recommended_team_size()];
    let pool = Pool::new(4).unwrap();
    assert_eq!(sizes(&pool), [4, 4, 1]);
    assert_eq!(sizes(&pool.with_team_grain(2).unwrap()), [4, 4, 2]);
    assert!(matches!(Pool::new(0), Err(Error::Limit { asked: 0, least: 1, most: 1024.., .. })));
}

#[test]
fn a_range() {
    let (pool, visited) = (Pool::new(3).unwrap(), AtomicUsize::new(0));
    pool.range(5..10).for_each(|index| _ = visited.fetch_add(index, Relaxed)).unwrap();
    assert_eq!(visited.into_inner(), 35);

    use Schedule::*;
    for schedule in [Static, Stealing, Cyclic, SharedQueue, Guided, Rayon] {
        let launch = || pool.range(0..10).schedule(schedule).chunk(2);
        assert_eq!(
            launch().reduce(&Digits, |index, text| *text += &index.to_string()).unwrap(),
            "0123456789"
        );
        for join in [Join::Auto, Join::Worker, Join::Ordered] {
            assert_eq!(
                launch().join(join).reduce(&Sum::<u32>::new(), |index, sum| *sum += index as u32).unwrap(),
                45
            );
        }
    }

    for algorithm in [Algorithm::TwoPassScan, Algorithm::HierarchicalScan, Algorithm::SinglePassScan] {
        let before = Mutex::new([0; 20]);
        let launch = pool.range(0..20).scan_algorithm(algorithm).scan_constants(4, 2, 8, 2);
        let total = launch.scan(&Sum::<u64>::new(), |index, sum, is_final| {
            if is_final {
                before.lock().unwrap()[index] = *sum;
            }
            *sum += 2;
        });
        assert_eq!(
            (total.unwrap(), before.into_inner().unwrap()),
            (40, std::array::from_fn(|index| 2 * index as u64))
        );
    }
}

#[test]
fn tiles() {
    let (pool, points) = (Pool::new(2).unwrap(), AtomicUsize::new(0));
    pool.tiles([-2..2, 0..3, 1..6]).for_each(|_| _ = points.fetch_add(1, Relaxed)).unwrap();
    assert_eq!(points.into_inner(), 60);

    let launch = pool.tiles([0..2, 0..4]).tile([2, 2]).order(Order::LastFastest, Order::FirstFastest);
    let visits = launch.reduce(&Digits, |[row, column], text| *text += &format!("{row}{column} "));
    assert_eq!(visits.unwrap(), "00 10 01 11 02 12 03 13 ");
}

#[test]
fn slices() {
    let (pool, mut items, mut output) = (Pool::new(2).unwrap(), [3u32, 1, 7, 0], [0; 4]);
    assert_eq!(pool.slice(&items).reduce(&Max::new()).unwrap(), 7);
    assert_eq!(
        (pool.slice(&items).scan_into(&Sum::new(), &mut output).unwrap(), output),
        (11, [3, 4, 11, 11])
    );
    let launch = pool.slice(&items).exclusive().scan_algorithm(Algorithm::TwoPassScan);
    assert_eq!((launch.scan_into(&Sum::new(), &mut output).unwrap(), output), (11, [0, 3, 4, 11]));
    assert!(matches!(pool.slice(&items).scan_into(&Sum::new(), &mut [0]), Err(Error::Invalid(_))));

    let launch = pool.slice_mut(&mut items).scan_algorithm(Algorithm::HierarchicalScan);
    assert_eq!((launch.scan(&Max::new()).unwrap(), items), (7, [3, 3, 7, 7]));
    let mut words = ["a", "b", "c"].map(str::to_owned);
    assert_eq!(pool.slice_mut(&mut words).exclusive().scan_with(&Digits).unwrap(), "abc");
    assert_eq!(words, ["", "a", "ab"]);
}

#[test]
fn a_recorder_holds_the_last_launch_unless_it_failed() {
    signatures! {
        Recorder::new => fn(String) -> Recorder;
        Recorder::report => fn(&Recorder) -> Option<&Report>;
        Recorder::save => fn(&Recorder, PathBuf) -> Result<()>;
    }
    let (pool, mut recorder, folder) =
        (Pool::new(2).unwrap(), Recorder::new("Counting"), tempfile::tempdir().unwrap());
    let path = folder.path().join("a.upsweep");
    assert!(recorder.report().is_none() && matches!(recorder.save(&path), Err(Error::Invalid(_))));

    for length in [100, 40] {
        pool.range(0..length)
            .chunk(10)
            .record(&mut recorder)
            .reduce(&Sum::<u32>::new(), |_, sum| *sum += 1)
            .unwrap();
    }
    recorder.save(&path).unwrap();
    for report in [recorder.report().unwrap(), &Report::open(&path).unwrap()] {
        assert_eq!(
            (report.result().to_string().as_str(), report.verdict().status),
            ("40", Status::Unchecked)
        );
        assert_eq!((report.trace().unwrap().chunks, &json!(report.plan())["chunk"]), (4, &json!(10)));
        assert!(report.to_string().contains("Counting"));
    }

    let control = Control::new();
    control.cancel();
    let cancelled = pool.range(0..100).control(&control).record(&mut recorder).for_each(|_| ());
    assert!(matches!(cancelled, Err(Error::Cancelled)) && recorder.report().is_none());
}
