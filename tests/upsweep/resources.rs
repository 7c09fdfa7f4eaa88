//! Cores that workers are pinned to, and memory that the system refuses.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use upsweep::{Engine, Pool, Schedule};

use crate::support::{assert_says, spec};

/// Such as `0-3` or `2`.
fn cores_of(task: &Path) -> Option<String> {
    let status = std::fs::read_to_string(task.join("status")).ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"))?.trim().to_owned())
}

fn own_cores() -> String {
    cores_of(Path::new("/proc/thread-self")).unwrap()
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

#[test]
fn the_programs_workers_are_pinned_while_it_runs() {
    let mut program = Command::new(env!("CARGO_BIN_EXE_upsweep"));
    let mut child = program.args("run --pin --threads 2 --repeat 1000000".split(' ')).spawn().unwrap();
    let tasks = format!("/proc/{}/task", child.id());
    let is_on_one_core =
        |task: &std::fs::DirEntry| cores_of(&task.path()).is_some_and(|cores| cores.parse::<u32>().is_ok());
    let both_are_pinned = (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        std::fs::read_dir(&tasks).unwrap().flatten().filter(is_on_one_core).count() >= 2
    });
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(both_are_pinned);

    let before = own_cores();
    let report = Engine::new().execute(&spec!(pin: true, threads: Some(2))).unwrap();
    assert_says(report.to_string(), "pinned to one core");
    assert_eq!(own_cores(), before);
}
