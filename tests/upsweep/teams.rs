//! What Kokkos's team tests establish, on both of its schedules.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use upsweep::op::Sum;
use upsweep::space::Teams;
use upsweep::{Error, Launch, Member, Pool, Recorder, Schedule, ScratchLevel, Status};

use crate::library::Concatenate;

const BOTH: [Schedule; 2] = [Schedule::Static, Schedule::Stealing];
const COUNT: Sum<u64> = Sum::new();

/// Calls `test` with a way to launch the largest teams of a pool, and with the member count.
fn on_largest_teams(leagues: &[usize], test: impl for<'a> Fn(&dyn Fn() -> Launch<'a, Teams>, usize)) {
    for threads in [1, 5] {
        let pool = Pool::new(threads).unwrap();
        for (schedule, league) in
            BOTH.into_iter().flat_map(|schedule| leagues.iter().map(move |league| (schedule, *league)))
        {
            test(&|| pool.teams(league).team_size(pool.max_team_size()).schedule(schedule), league * threads);
        }
    }
}

fn id(member: Member) -> usize {
    member.team_rank() + member.team_size() * member.league_rank()
}

/// Asserts that `holds` is true on every member, and that every member ran.
fn assert_on_all<'env>(
    launch: Launch<Teams>,
    members: usize,
    holds: impl Fn(Member<'_, 'env>) -> bool + Sync,
) {
    assert_eq!(
        launch.reduce(&COUNT, |member, count| *count += u64::from(holds(member))).unwrap(),
        members as u64
    );
}

#[test]
fn each_member_stores_its_id() {
    on_largest_teams(&[0, 2, 1000], |launch, members| {
        let slots: Vec<_> = (0..members).map(|_| AtomicUsize::new(usize::MAX)).collect();
        launch().for_each(|member| slots[id(member)].store(id(member), Relaxed)).unwrap();
        assert_on_all(launch(), members, |member| slots[id(member)].load(Relaxed) == id(member));
    });
}

#[test]
fn ids_sum_to_triangular_numbers() {
    on_largest_teams(&[0, 2, 1000], |launch, members| {
        let add = |member: Member, [plain, next]: &mut [u64; 2]| {
            (*plain, *next) = (*plain + id(member) as u64, *next + id(member) as u64 + 1)
        };
        let n = members as u64;
        assert_eq!(
            launch().reduce(&[COUNT; 2], add).unwrap(),
            [n * n.saturating_sub(1) / 2, n * (n + 1) / 2]
        );
    });
}

fn count_singles(leagues: &[usize]) {
    let pool = Pool::new(2).unwrap();
    for (schedule, league) in
        BOTH.into_iter().flat_map(|schedule| leagues.iter().map(move |league| (schedule, *league)))
    {
        let count = pool
            .teams(league)
            .schedule(schedule)
            .reduce(&COUNT, |member, count| member.single(|| *count += 1));
        assert_eq!(count.unwrap(), league as u64);
    }
}

#[test]
fn one_single_for_each_team_in_large_leagues() {
    count_singles(&[(1 << 24) - 1, 1 << 24, 1 << 25, (1 << 25) + 1]);
}

#[test]
#[ignore = "slow"]
fn one_single_for_each_team_in_a_league_of_2_to_the_29() {
    count_singles(&[1 << 29]);
}

#[test]
fn every_member_receives_the_struct_from_single() {
    #[derive(Clone, PartialEq)]
    struct Bounds {
        first: usize,
        end: usize,
    }
    let pool = Pool::new(8).unwrap();
    for (schedule, size) in BOTH.into_iter().flat_map(|schedule| [1, 2, 4, 8].map(|size| (schedule, size))) {
        for items in [1usize, 100, 10_000, 1_000_000] {
            let launch = pool.teams(items.div_ceil(1024)).team_size(size).schedule(schedule);
            let covered = launch.reduce(&COUNT, |member, covered| {
                let first = member.league_rank() * 1024;
                let bounds = member.single_value(|| Bounds { first, end: items.min(first + 1024) });
                assert!(bounds == Bounds { first, end: items.min(first + 1024) });
                *covered += member.share(bounds.first..bounds.end).len() as u64;
            });
            assert_eq!(covered.unwrap(), items as u64);
        }
    }
}

#[test]
#[ignore = "needs 4 GB of free memory"]
fn four_gigabytes_of_scratch_and_not_8_bytes_more() {
    const BYTES: usize = 4_022_364_480;
    let pool = Pool::new(2).unwrap();
    for schedule in BOTH {
        let launch = pool.teams(1).team_size(2).schedule(schedule).scratch(ScratchLevel::Large, BYTES, 0);
        assert_on_all(launch, 2, |member| {
            let all = member.scratch::<f64>(ScratchLevel::Large, BYTES / 8).unwrap();
            member.single(|| all.set(all.len() - 1, 2.5));
            member.barrier();
            all.get(all.len() - 1) == 2.5 && member.scratch::<f64>(ScratchLevel::Large, 1).is_none()
        });
    }
}

#[test]
fn scratch_is_shared_bounded_and_rewound() {
    let pool = Pool::new(7).unwrap();
    for level in [ScratchLevel::Small, ScratchLevel::Large] {
        assert_on_all(pool.teams(50).team_size(3).scratch(level, 8, 16), 150, |member| {
            let (bytes, triples) =
                (member.scratch::<u8>(level, 3).unwrap(), member.scratch::<[u32; 3]>(level, 4).unwrap());
            let (rank, league) = (member.team_rank(), member.league_rank());
            bytes.set(rank, (rank + league) as u8);
            triples.set(rank, [(rank * league) as u32; 3]);
            member.barrier();
            let shared = (0..3).all(|other| {
                bytes.get(other) == (other + league) as u8
                    && triples.get(other) == [(other * league) as u32; 3]
            });
            shared && member.scratch::<u8>(level, 1).is_none()
        });
    }
}

fn broadcasts<T: Clone + PartialEq + Send + 'static>(make: fn(usize) -> T) {
    on_largest_teams(&[0, 2, 16, 1000], |launch, members| {
        assert_on_all(launch(), members, |member| {
            let (source, own) = (member.league_rank() % member.team_size(), 3 * member.team_rank() + 7);
            let plain = member.broadcast(source, make(own));
            let doubled = member.broadcast_with(source, || make(2 * own));
            plain == make(3 * source + 7) && doubled == make(2 * (3 * source + 7))
        });
    });
}

#[test]
fn any_plain_value_is_broadcast() {
    #[derive(Clone, PartialEq)]
    struct Metres(u32);
    broadcasts(|value| value as u8);
    broadcasts(|value| -(value as i64));
    broadcasts(|value| value as f32);
    broadcasts(|value| value as f64);
    broadcasts(|value| value % 2 == 1);
    broadcasts(|value| Metres(value as u32));
}

#[test]
fn references_are_broadcast_and_come_out_of_single() {
    let table: Vec<usize> = (0..64).map(|rank| 3 * rank + 7).collect();
    on_largest_teams(&[0, 2, 16, 1000], |launch, members| {
        assert_on_all(launch().vector_length(1024), members, |member| {
            let (source, own) = (member.league_rank() % member.team_size(), &table[member.team_rank()]);
            std::ptr::eq(member.broadcast_ref(source, || own), &table[source])
                && std::ptr::eq(member.broadcast_ref(0, || member.single_per_thread(|| own)), &table[0])
                && std::ptr::eq(member.single_per_thread(|| own), own)
        });
    });
}

#[test]
fn a_handle_passed_by_value_runs_nested_ranges() {
    fn count(member: Member) -> u64 {
        member.reduce_range(0..10, &COUNT, |_, count| *count += member.vector_range(0..7).len() as u64)
    }
    for schedule in BOTH {
        assert_on_all(Pool::new(1).unwrap().teams(1).team_size(1).schedule(schedule), 1, |member| {
            count(member) == 70
        });
    }
}

#[test]
fn collectives_keep_rank_order() {
    let pool = Pool::new(9).unwrap();
    assert_on_all(pool.teams(20).team_size(4), 80, |member| {
        let own = member.team_rank().to_string();
        let mut prefixes = Vec::new();
        let total = member.scan_range(3..10, &Concatenate, |index, text, is_final| {
            prefixes.extend(is_final.then(|| text.clone()));
            *text += &index.to_string();
        });
        member.reduce(&Concatenate, own.clone()) == "0123"
            && member.scan(&Concatenate, own) == "0123"[..member.team_rank()]
            && member.share(3..10) == [3..5, 5..7, 7..9, 9..10][member.team_rank()]
            && total == "3456789"
            && member.share(3..10).map(|index| &total[..index - 3]).eq(prefixes.iter().map(String::as_str))
    });
}

#[test]
fn a_reducer_that_does_not_commute_sees_members_in_order() {
    let pool = Pool::new(6).unwrap();
    let expected: String = (0..120).map(|id| format!("{id} ")).collect();
    for schedule in crate::support::SCHEDULES {
        let launch = pool.teams(40).team_size(3).schedule(schedule).chunk(3);
        assert_eq!(
            launch.reduce(&Concatenate, |member, text| *text += &format!("{} ", id(member))).unwrap(),
            expected
        );
    }
}

#[test]
fn the_grain_rounds_teams_up_and_the_trace_shows_it() {
    let pool = Pool::new(9).unwrap().with_team_grain(2).unwrap();
    assert_eq!((pool.max_team_size(), pool.recommended_team_size()), (8, 2));
    let mut recorder = Recorder::new("");
    pool.teams(10).team_size(3).record(&mut recorder).for_each(|member| member.barrier()).unwrap();
    let report = recorder.report().unwrap();
    let plan = serde_json::to_value(report.plan()).unwrap();
    assert_eq!(["teams", "team_alloc", "team_iter"].map(|name| plan[name].as_u64().unwrap()), [2, 4, 5]);
    assert_eq!((report.verdict().status, report.trace().unwrap().chunks), (Status::Unchecked, 10));
}

#[test]
fn an_impossible_policy_names_its_limit() {
    let limit = |launch: Launch<Teams>| match launch.for_each(|_| ()) {
        Err(Error::Limit { what, most, .. }) => (what, most),
        other => panic!("{other:?}"),
    };
    let (small, large) = (Pool::new(4).unwrap(), Pool::new(70).unwrap());
    assert_eq!(limit(small.teams(1).team_size(5)), ("the team size", 4));
    assert_eq!(limit(small.teams(1).team_size(0)), ("the team size", 4));
    assert_eq!(limit(large.teams(1).team_size(65)), ("the team size", 64));
    assert_eq!(limit(small.teams(1).vector_length(1025)), ("the vector length", 1024));
    assert_eq!(
        limit(small.teams(1).team_size(2).scratch(ScratchLevel::Small, 32_767, 1)),
        ("level-0 scratch", 32_768)
    );
    assert!(matches!(
        small.teams(1).scratch(ScratchLevel::Large, usize::MAX, 8).for_each(|_| ()),
        Err(Error::OutOfMemory(_))
    ));
    assert!(matches!(Pool::new(0), Err(Error::Limit { .. })));
}
