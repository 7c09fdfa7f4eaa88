//! Cores that workers are pinned to, and memory that the system refuses.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::Mutex;

use upsweep::{Pool, Schedule};

use crate::support::assert_says;

/// Such as `0-3` or `2`.
fn own_cores() -> String {
    let status = std::fs::read_to_string("/proc/thread-self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap().trim().to_owned()
}

#[test]
fn pinned_workers_have_a_core_each_and_the_caller_gets_its_own_back() {
    let before = own_cores();
    let ranges = before.split(',').map(|range| range.split_once('-').unwrap_or((range, range)));
    let allowed = ranges.flat_map(|(first, last)| first.parse::<u32>().unwrap()..=last.parse().unwrap());
    let first_three = BTreeSet::from_iter(allowed.take(3).map(|core| core.to_string()));
    let pool = Pool::pinned(3).unwrap();
    let cores_under = |pool: &Pool, schedule| {
        let seen = Mutex::new(BTreeSet::new());
        pool.range(0..3)
            .schedule(schedule)
            .for_each(|_| _ = seen.lock().unwrap().insert(own_cores()))
            .unwrap();
        seen.into_inner().unwrap()
    };
    assert_eq!(cores_under(&pool, Schedule::Static), first_three);
    assert!(cores_under(&pool, Schedule::Rayon).is_subset(&first_three));
    assert_eq!(own_cores(), before);

    let panics = std::panic::AssertUnwindSafe(|| pool.range(0..3).for_each(|_| panic!("on purpose")));
    assert!(std::panic::catch_unwind(panics).is_err());
    assert_eq!(cores_under(&Pool::new(3).unwrap(), Schedule::Static), BTreeSet::from([before]));
}

#[test]
fn memory_that_is_refused_ends_a_run_with_code_3() {
    let cases = [
        ("--algorithm single-pass-scan --chunk 1 -n 2^23", "the tiles' totals"),
        ("--algorithm two-pass-scan --join ordered --chunk 1 -n 2^24", "the chunks' totals"),
        ("--algorithm hierarchical-scan --per-thread 2 -n 2^25", "the scan's totals"),
        ("--threads 1024", "more threads"),
    ];
    for (arguments, what) in cases {
        let script = format!("ulimit -v 1000000; exec \"$0\" run --generate ones --no-trace {arguments}");
        let mut shell = Command::new("sh");
        // Each of glibc's arenas would take 64 MiB of the limit, and there are more on more cores.
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_upsweep")]).env("MALLOC_ARENA_MAX", "1");
        let output = shell.output().unwrap();
        assert_says(String::from_utf8(output.stderr).unwrap(), what);
        assert_eq!(output.status.code(), Some(3));
    }
}
