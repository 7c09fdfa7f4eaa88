//! The planner and the real threads, against partitions observed from Kokkos 4.3.01 with OpenMP.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::ThreadId;

use serde_json::{Value as Json, json};
use upsweep::{Algorithm, Generator, Pool, Schedule, Source};

use crate::support::{plan, spec};

/// One configuration in this many is also run.
const SAMPLE: usize = 7;

fn numbers(text: &str, separator: char) -> Vec<u64> {
    text.split(separator).map(|number| number.parse().unwrap()).collect()
}

/// The rows of a table, grouped by their first `keys` columns.
fn grouped(table: &str, keys: usize) -> BTreeMap<Vec<u64>, Vec<Vec<u64>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for row in table.lines().skip(1).map(|line| numbers(line, ',')) {
        groups.entry(row[..keys].to_vec()).or_default().push(row[keys..].to_vec());
    }
    groups
}

fn partitions(blocks: impl Iterator<Item = [u64; 3]>) -> Json {
    blocks.map(|[worker, begin, end]| json!({"worker": worker, "begin": begin, "end": end})).collect()
}

/// The pool's worker number of the calling thread: rayon's threads are its helpers.
fn worker() -> u64 {
    rayon::current_thread_index().map_or(0, |helper| helper as u64 + 1)
}

/// The first, the end and the count of the indices that each worker ran.
#[derive(Default)]
struct Seen(Mutex<BTreeMap<u64, [u64; 3]>>);

impl Seen {
    fn note(&self, index: usize) {
        let mut seen = self.0.lock().unwrap();
        let [first, end, count] = seen.entry(worker()).or_insert([index as u64, 0, 0]);
        (*first, *end, *count) = (*first, index as u64 + 1, *count + 1);
    }

    fn assert_blocks(self, expected: impl Iterator<Item = [u64; 3]>) {
        let expected: BTreeMap<_, _> =
            expected.map(|[worker, begin, end]| (worker, [begin, end, end - begin])).collect();
        assert_eq!(self.0.into_inner().unwrap(), expected);
    }
}

#[test]
fn ranges_are_partitioned_as_in_kokkos() {
    let table = grouped(include_str!("../kokkos/range_static.csv"), 3);
    assert_eq!(table.values().map(Vec::len).sum::<usize>(), 1373);
    for (number, (key, rows)) in table.iter().enumerate() {
        let [threads, length, request] = key[..] else { unreachable!() };
        let blocks = || rows.iter().map(|row| [row[1], row[2], row[3]]);
        let data = Source::generate(Generator::Ones, length);
        let planned =
            plan(&spec!(threads: Some(threads), data: data, chunk: (request > 0).then_some(request)));
        assert_eq!(
            (&planned["chunk"], &planned["partitions"]),
            (&json!(rows[0][0]), &partitions(blocks())),
            "{key:?}"
        );

        if number % SAMPLE == 0 && length < 100_000 {
            let (pool, seen) = (Pool::new(threads as usize).unwrap(), Seen::default());
            let launch = pool.range(0..length as usize);
            (if request > 0 { launch.chunk(request as usize) } else { launch })
                .for_each(|index| seen.note(index))
                .unwrap();
            seen.assert_blocks(blocks());
        }
    }
}

#[test]
fn teams_are_formed_as_in_kokkos() {
    let table = grouped(include_str!("../kokkos/team_static.csv"), 4);
    assert_eq!(table.values().map(Vec::len).sum::<usize>(), 1772);
    for (number, (key, rows)) in table.iter().enumerate() {
        let [threads, league, team_size, request] = key[..] else { unreachable!() };
        let planned = plan(&spec!(
            algorithm: Algorithm::TeamReduce, threads: Some(threads), league: Some(league),
            team_size: Some(team_size), chunk: (request > 0).then_some(request)
        ));
        let figures = ["chunk", "team_alloc", "team_iter"].map(|name| planned[name].as_u64().unwrap());
        assert_eq!(figures, rows[0][..3], "{key:?}");
        assert_eq!(
            planned["partitions"],
            partitions(rows.iter().map(|row| [row[3], row[5], row[6]])),
            "{key:?}"
        );
        assert!(rows.iter().all(|row| row[4] == row[3] * figures[1]), "{key:?}");

        if number % SAMPLE == 0 && league <= 1000 {
            let (pool, seen) = (Pool::new(threads as usize).unwrap(), Seen::default());
            let launch = pool.teams(league as usize).team_size(team_size as usize);
            let launch = if request > 0 { launch.chunk(request as usize) } else { launch };
            launch.for_each(|member| seen.note(member.league_rank())).unwrap();
            seen.assert_blocks(
                rows.iter().flat_map(|row| (0..team_size).map(|rank| [row[4] + rank, row[5], row[6]])),
            );
        }
    }
}

#[test]
fn tiles_are_dealt_as_in_kokkos() {
    let lines: Vec<_> = include_str!("../kokkos/mdrange_tiles.csv").lines().skip(1).collect();
    assert_eq!(lines.len(), 119);
    for line in lines {
        let [threads, extents, tile, tiles, points] = line.split(',').collect::<Vec<_>>()[..] else {
            unreachable!()
        };
        let (threads, extents) = (threads.parse().unwrap(), numbers(extents, 'x'));
        let planned = plan(
            &spec!(algorithm: Algorithm::MdrangeReduce, threads: Some(threads), extents: extents.clone()),
        );
        assert_eq!(
            (&planned["tile"], planned["tiles"].to_string().as_str()),
            (&json!(numbers(tile, 'x')), tiles),
            "{line}"
        );

        let pool = Pool::new(threads as usize).unwrap();
        let counts: Vec<_> = (0..threads).map(|_| AtomicUsize::new(0)).collect();
        let count = || _ = counts[worker() as usize].fetch_add(1, SeqCst);
        match extents.iter().map(|extent| 0..*extent as i64).collect::<Vec<_>>().as_slice() {
            [a, b] => pool.tiles([a.clone(), b.clone()]).for_each(|_| count()),
            [a, b, c] => pool.tiles([a.clone(), b.clone(), c.clone()]).for_each(|_| count()),
            _ => unreachable!(),
        }
        .unwrap();
        assert_eq!(
            counts.iter().map(|count| count.load(SeqCst) as u64).collect::<Vec<_>>(),
            numbers(points, ';'),
            "{line}"
        );
    }
}

#[test]
fn a_thief_takes_from_the_back_of_each_next_worker() {
    let (order, arrived) = (Mutex::new(HashMap::<ThreadId, Vec<usize>>::new()), AtomicUsize::new(0));
    let wait_for = |count| {
        while arrived.load(SeqCst) < count {
            std::thread::yield_now();
        }
    };
    let pool = Pool::new(4).unwrap();
    let stall_all_but_worker_1 = |chunk| {
        order.lock().unwrap().entry(std::thread::current().id()).or_default().push(chunk);
        arrived.fetch_add(1, SeqCst);
        wait_for(if worker() == 1 { 4 } else { 16 });
    };
    pool.range(0..16).schedule(Schedule::Stealing).chunk(1).for_each(stall_all_but_worker_1).unwrap();
    let mut orders: Vec<_> = order.into_inner().unwrap().into_values().collect();
    orders.sort();
    assert_eq!(orders, [vec![0], vec![4, 5, 6, 7, 11, 10, 9, 15, 14, 13, 3, 2, 1], vec![8], vec![12]]);
}

#[test]
fn the_hierarchical_scan_has_the_documented_levels() {
    let level = |entries: u64, stride: u64, per_thread: u64, threads: u64| json!({"entries": entries, "stride": stride, "per_thread": per_thread, "threads": threads});
    let expected = [
        (12, json!([level(4096, 1, 256, 16)]), 16),
        (16, json!([level(65_536, 1, 256, 256), level(256, 256, 32, 8)]), 8),
        (20, json!([level(1 << 20, 1, 256, 4096), level(4096, 256, 32, 128), level(128, 8192, 32, 4)]), 4),
    ];
    for (log2, levels, last) in expected {
        for backend in [upsweep::Backend::Cpu, upsweep::Backend::Gpu] {
            let planned = plan(
                &spec!(algorithm: Algorithm::HierarchicalScan, backend: backend, data: Source::random(1 << log2, 1)),
            );
            assert_eq!((&planned["levels"], &planned["final_entries"]), (&levels, &json!(last)));
        }
    }
}
