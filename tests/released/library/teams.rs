//! Teams on the CPU: their members, collectives and scratch.

use std::cell::Cell;
use std::ops::Range;

use upsweep::op::Sum;
use upsweep::space::Teams;
use upsweep::{Error, Launch, Member, Pool, Result, Scratch, ScratchLevel};

use super::reducers::Digits;
use super::signatures;

fn _signatures<'a, 'env>(_: Member<'a, 'env>) {
    type Add = Sum<u32>;
    signatures! {
        Pool::teams => fn(&Pool, usize) -> Launch<'_, Teams>;
        Launch::team_size => fn(Launch<'a, Teams>, usize) -> Launch<'a, Teams>;
        Launch::vector_length => fn(Launch<'a, Teams>, usize) -> Launch<'a, Teams>;
        Launch::scratch => fn(Launch<'a, Teams>, ScratchLevel, usize, usize) -> Launch<'a, Teams>;
        Launch::<Teams>::for_each => fn(Launch<'a, Teams>, fn(Member<'_, 'env>)) -> Result<()>;
        Launch::<Teams>::reduce::<Add> => fn(Launch<'a, Teams>, &Add, fn(Member<'_, 'env>, &mut u32)) -> Result<u32>;
        Member::league_rank => fn(Member<'a, 'env>) -> usize;
        Member::league_size => fn(Member<'a, 'env>) -> usize;
        Member::team_rank => fn(Member<'a, 'env>) -> usize;
        Member::team_size => fn(Member<'a, 'env>) -> usize;
        Member::barrier => fn(Member<'a, 'env>);
        Member::broadcast::<Cell<u8>> => fn(Member<'a, 'env>, usize, Cell<u8>) -> Cell<u8>;
        Member::broadcast_with::<Cell<u8>> => fn(Member<'a, 'env>, usize, fn() -> Cell<u8>) -> Cell<u8>;
        Member::broadcast_ref::<Pool> => fn(Member<'a, 'env>, usize, fn() -> &'env Pool) -> &'env Pool;
        Member::reduce::<Add> => fn(Member<'a, 'env>, &Add, u32) -> u32;
        Member::scan::<Add> => fn(Member<'a, 'env>, &Add, u32) -> u32;
        Member::single => fn(Member<'a, 'env>, fn());
        Member::single_value::<Cell<u8>> => fn(Member<'a, 'env>, fn() -> Cell<u8>) -> Cell<u8>;
        Member::single_per_thread::<*const u8> => fn(Member<'a, 'env>, fn() -> *const u8) -> *const u8;
        Member::share => fn(Member<'a, 'env>, Range<usize>) -> Range<usize>;
        Member::reduce_range::<Add> => fn(Member<'a, 'env>, Range<usize>, &Add, fn(usize, &mut u32)) -> u32;
        Member::scan_range::<Add> => fn(Member<'a, 'env>, Range<usize>, &Add, fn(usize, &mut u32, bool)) -> u32;
        Member::vector_range => fn(Member<'a, 'env>, Range<usize>) -> Range<usize>;
        Member::scratch::<f32> => fn(Member<'a, 'env>, ScratchLevel, usize) -> Option<Scratch<'a, f32>>;
        Scratch::len => fn(&Scratch<'a, f32>) -> usize;
        Scratch::is_empty => fn(&Scratch<'a, f32>) -> bool;
        Scratch::get => fn(&Scratch<'a, f32>, usize) -> f32;
        Scratch::set => fn(&Scratch<'a, f32>, usize, f32);
        ScratchLevel::advertised_bytes => fn(ScratchLevel) -> usize;
    }
}

#[test]
fn members_know_their_places() {
    let pool = Pool::new(4).unwrap();
    let places = pool.teams(3).team_size(2).vector_length(4).reduce(&Digits, |member, text| {
        assert_eq!((member.league_size(), member.team_size(), member.vector_range(2..5)), (3, 2, 2..5));
        assert_eq!(member.share(10..20), [10..15, 15..20][member.team_rank()]);
        member.single(|| text.push('|'));
        *text += &member.single_per_thread(|| format!("{}{} ", member.league_rank(), member.team_rank()));
    });
    assert_eq!(places.unwrap(), "|00 01 |10 11 |20 21 ");
}

#[test]
fn collectives() {
    let (pool, names, sum) = (Pool::new(2).unwrap(), vec!["a".to_owned(), "b".to_owned()], Sum::<u32>::new());
    let launch = pool.teams(2).team_size(2);
    let outcome = launch.for_each(|member| {
        let rank = member.team_rank();
        assert_eq!((member.broadcast(1, rank), member.broadcast_with(0, || rank + 5)), (1, 5));
        assert_eq!(
            (member.broadcast_ref(1, || &names[rank]), member.single_value(|| rank + 7)),
            (&names[1], 7)
        );
        assert_eq!(member.reduce(&Digits, names[rank].clone()), "ab");
        assert_eq!(member.scan(&Digits, names[rank].clone()), ["", "a"][rank]);

        let (mut calls, mut before) = (0, Vec::new());
        let total = member
            .reduce_range(0..4, &sum, |index, total| (*total, calls) = (*total + index as u32, calls + 1));
        assert_eq!((total, calls), (6, 2));
        let total = member.scan_range(0..4, &sum, |_, total, is_final| {
            before.extend(is_final.then_some(*total));
            *total += 10;
        });
        assert_eq!((total, before), (40, [vec![0, 10], vec![20, 30]][rank].clone()));
    });
    outcome.unwrap();
}

#[test]
fn scratch() {
    let levels = [ScratchLevel::Small, ScratchLevel::Large];
    assert_eq!(
        levels.map(|level| (level as usize, level.advertised_bytes())),
        [(0, 32 << 10), (1, 20 << 20)]
    );
    let pool = Pool::new(2).unwrap();
    for level in levels {
        let total =
            pool.teams(3).team_size(2).scratch(level, 8, 4).reduce(&Sum::<u32>::new(), |member, total| {
                let shared = member.scratch::<u32>(level, 4).unwrap();
                assert!(shared.len() == 4 && !shared.is_empty() && member.scratch::<u32>(level, 1).is_none());
                shared.set(member.team_rank(), 1 + member.team_rank() as u32);
                member.barrier();
                *total += shared.get(1 - member.team_rank());
            });
        assert_eq!(total.unwrap(), 9);
    }
}

#[test]
fn a_team_that_diverges_is_an_error() {
    let pool = Pool::new(2).unwrap();
    let outcome = pool.teams(1).team_size(2).for_each(|member| member.single(|| member.barrier()));
    assert!(matches!(outcome, Err(Error::TeamDiverged)), "{outcome:?}");
}
