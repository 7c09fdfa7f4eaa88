//! The user's own Rust: reducers from closures, bodies on chunks, and the checks of both.

use std::fmt::Debug;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use upsweep::op::Sum;
use upsweep::{Cause, Error, Pool, Recorder, Reducer, Schedule, Status, Tuner, Verdict, check_laws, reducer};

use crate::support::{SCHEDULES, assert_says};

macro_rules! moments {
    ($name:ident, $float:ty) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        struct $name {
            count: u32,
            mean: $float,
            squares: $float,
        }

        impl $name {
            /// Welford's update.
            fn add(&mut self, x: $float) {
                let gap = x - self.mean;
                self.count += 1;
                self.mean += gap / self.count as $float;
                self.squares += gap * (x - self.mean);
            }

            /// Chan's, unless `weight` leaves out the gap between the means.
            fn join(self, b: Self, weight: $float) -> Self {
                let (count, gap) = (self.count + b.count, b.mean - self.mean);
                let share = b.count as $float / count.max(1) as $float;
                let between = weight * gap * gap * share * self.count as $float;
                Self { count, mean: self.mean + gap * share, squares: self.squares + b.squares + between }
            }
        }
    };
}
moments!(Moments, f64);
moments!(SmallMoments, f32);

fn times(a: [u32; 4], b: [u32; 4]) -> [u32; 4] {
    std::array::from_fn(|at| {
        a[at & 2].wrapping_mul(b[at & 1]).wrapping_add(a[at | 1].wrapping_mul(b[at | 2]))
    })
}

fn data(seed: u64, length: usize) -> Vec<f64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| 1.0 + 9.0 * rng.f64()).collect()
}

/// The verdict on a recorded launch.
fn verdict<R: Reducer>(reducer: &R, items: &[f64], add: impl Fn(f64, &mut R::Value) + Sync) -> Verdict
where
    R::Value: PartialEq + Debug + 'static,
{
    let (pool, mut recorder) = (Pool::new(3).unwrap(), Recorder::new(""));
    let launch =
        pool.range(0..items.len()).schedule(Schedule::Cyclic).chunk(50).verified().record(&mut recorder);
    launch.reduce(reducer, |i, value| add(items[i], value)).unwrap();
    recorder.recording().unwrap().launch(0).unwrap().verdict().clone()
}

#[test]
fn each_broken_reducer_is_named_on_a_launch() {
    use Cause::{NotAssociative, OperandOrder, WrongIdentity};
    let items = &data(1, 1000);
    let dropping = reducer(|| (0.0, 0u32), |a: (f64, u32), b| (a.0 + b.0, a.1));
    let matrices = reducer(|| [1, 0, 0, 1], times).commutative();
    for (verdict, cause, words) in [
        (
            verdict(&reducer(|| 0, |a: i64, b| a - b), items, |x, own| *own -= x as i64),
            NotAssociative,
            "Not associative: (-",
        ),
        (
            verdict(&reducer(|| 0.0, f64::midpoint), items, |x, own| *own = own.midpoint(x)),
            NotAssociative,
            "Not associative",
        ),
        (
            verdict(&reducer(|| 0.0, f64::max), items, |x, own| *own = own.max(-x)),
            WrongIdentity,
            "0.0 is not an identity: 0.0 • -",
        ),
        (
            verdict(&reducer(|| 0, u64::wrapping_mul), items, |x, own| *own = own.wrapping_mul(x as u64)),
            WrongIdentity,
            "Start from 1.",
        ),
        (
            verdict(&dropping, items, |x, own| *own = (own.0 + x, own.1 + 1)),
            NotAssociative,
            "drops the later operand's `[1]`",
        ),
        (
            verdict(&reducer(Moments::default, |a, b| a.join(b, 0.0)), items, |x, own| own.add(x)),
            NotAssociative,
            "They differ in `squares`",
        ),
        (
            verdict(&reducer(SmallMoments::default, |a, b| a.join(b, 0.0)), items, |x, own| {
                own.add(x as f32)
            }),
            NotAssociative,
            "disagrees with the loop",
        ),
        (
            verdict(&matrices, items, |x, own| *own = times(*own, [x as u32, 1, 1, 0])),
            OperandOrder,
            "Claims to commute",
        ),
    ] {
        assert_eq!((verdict.status, verdict.cause), (Status::Wrong, Some(cause)), "{}", verdict.explanation);
        assert!(verdict.counterexample.is_some());
        assert_says(verdict.explanation, words);
    }
    let parted = verdict(&reducer(Moments::default, |a, b| a.join(b, 0.0)), items, |x, own| own.add(x));
    assert_eq!(parted.first_wrong_index, Some(50), "{}", parted.explanation);
}

#[test]
fn one_call_checks_a_reducer_on_values() {
    fn wrong(outcome: upsweep::Result<Vec<String>>, words: &str) {
        assert!(matches!(&outcome, Err(Error::Wrong(why)) if why.contains(words)), "{outcome:?}");
    }
    wrong(check_laws(&reducer(|| 0, |a: i32, b| a - b), 1..9), "(1 • 2) • 3 = -4, but 1 • (2 • 3) = 2");
    wrong(check_laws(&reducer(|| 0.0, f32::midpoint), [1.0, 2.0, 4.0]), "Not associative");
    wrong(
        check_laws(&reducer(|| (0, 0), |a: (i32, i32), b| (a.0 + b.0, a.1.max(b.1))), [(-4, -4)]),
        "They differ in `[1]`",
    );
    wrong(check_laws(&reducer(|| 0, |a: u32, b| a * b), [2]), "0 • 2 = 0, not 2");
    let texts = ["1", "2", "\"3"].map(str::to_owned);
    wrong(
        check_laws(&reducer(String::new, |a, b: String| a + &b).commutative(), texts.clone()),
        "Claims to commute",
    );
    assert!(check_laws(&reducer(String::new, |a, b: String| a + &b), texts).unwrap().is_empty());
    let singles = data(1, 50).into_iter().map(|mean| Moments { count: 1, mean, squares: 0.0 });
    assert_says(
        check_laws(&reducer(Moments::default, |a, b| a.join(b, 0.0)), singles).unwrap().concat(),
        "`squares` is always 0.0",
    );
    assert!(matches!(check_laws(&Sum::<u32>::new(), []), Err(Error::Invalid(_))));
}

#[test]
fn honest_reducers_pass_on_100_seeds_and_on_hard_data() {
    let shapes: [fn(f64) -> f64; 5] =
        [|x| x, |x| 1e5 + x, |x| 100.0 * (x - 5.5), |x| (4.0 * x - 20.0).exp(), |_| 0.0];
    let add_logs = |a: f32, b: f32| {
        if a.min(b) == f32::NEG_INFINITY { a.max(b) } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
    };
    for seed in 0..100 {
        let items =
            &Vec::from_iter(data(seed, 1 + 7 * seed as usize).into_iter().map(shapes[seed as usize % 5]));
        for verdict in [
            verdict(&reducer(Moments::default, |a, b| a.join(b, 1.0)).commutative(), items, |x, own| {
                own.add(x)
            }),
            verdict(&reducer(SmallMoments::default, |a, b| a.join(b, 1.0)).commutative(), items, |x, own| {
                own.add(x as f32)
            }),
            verdict(&reducer(|| f32::NEG_INFINITY, add_logs).commutative(), items, |x, own| {
                *own = add_logs(*own, x as f32)
            }),
            verdict(&Sum::<f32>::new(), items, |x, own| *own += x as f32),
            verdict(&reducer(|| 0.0, f64::max), items, |x, own| *own = own.max(x.abs())),
            verdict(&reducer(|| [1, 0, 0, 1], times), items, |x, own| {
                *own = times(*own, [x as u32, 1, 1, 0])
            }),
        ] {
            assert!(
                matches!(verdict.status, Status::Exact | Status::Rounding),
                "seed {seed}: {}",
                verdict.explanation
            );
        }
    }
}

#[test]
fn every_kind_of_launch_can_be_verified() {
    let (pool, items) = (Pool::new(2).unwrap(), Vec::from_iter(1..=64u64));
    for (start, is_right) in [(1, true), (0, false)] {
        let (product, mut scanned) = (&reducer(move || start, u64::wrapping_mul), items.clone());
        let times = |x: u64, own: &mut u64| *own = own.wrapping_mul(x | 1);
        let outcomes = [
            pool.range(0..64)
                .verified()
                .reduce_chunks(product, |range, own| range.for_each(|i| times(items[i], own))),
            pool.range(0..64).verified().scan(product, |i, own, _| times(items[i], own)),
            pool.chunks((&items, &items))
                .verified()
                .reduce(product, |_, (a, _), own| a.iter().for_each(|x| times(*x, own))),
            pool.tiles([0..8, 0..8]).verified().reduce(product, |[i, j], own| times((8 * i + j) as u64, own)),
            pool.teams(64)
                .team_size(2)
                .verified()
                .reduce(product, |member, own| member.single(|| times(items[member.league_rank()], own))),
            pool.slice_mut(&mut scanned).verified().scan_with(product),
        ];
        for outcome in outcomes {
            assert_eq!(outcome.is_ok(), is_right, "{outcome:?}");
            assert!(is_right || outcome.unwrap_err().to_string().contains("0 is not an identity"));
        }
    }
}

#[test]
fn a_tuner_verifies_each_cell_and_times_none_of_the_checks() {
    let (items, calls) = (data(2, 400), AtomicU64::new(0));
    let sweep = |start: f64, rounds| {
        let tuner = Tuner::new("").chunks([16]).threads([2]).rounds(rounds);
        let product = reducer(move || start, |a: f64, b| a * b);
        tuner.run(|trial| {
            trial.chunks(&items).verified().reduce(&product, |indices, part, own| {
                calls.fetch_add(u64::from(indices.len() == 1), Relaxed);
                part.iter().for_each(|x| *own *= x / 5.0)
            })
        })
    };
    assert!(sweep(0.0, 1).unwrap().recommended().is_none());
    let checks = [1, 5].map(|rounds| {
        calls.store(0, Relaxed);
        assert!(sweep(1.0, rounds).unwrap().recommended().is_some());
        calls.load(Relaxed)
    });
    // If the automatic choice happens to lose, it is checked once more for its diagnosis.
    assert!(checks[0] > 0 && 4 * checks[1] <= 5 * checks[0], "{checks:?}");
}

#[test]
fn each_chunk_gets_its_own_part_of_every_slice() {
    let pool = Pool::new(3).unwrap();
    for (schedule, length, chunk) in
        SCHEDULES.into_iter().flat_map(|own| [(own, 0, 4), (own, 1001, 7), (own, 5, usize::MAX)])
    {
        let (input, mut doubled, mut places) =
            (Vec::from_iter(0..length), vec![0; length], vec![String::new(); length]);
        let launch = pool.chunks((&mut doubled, &input[..], &mut places[..])).schedule(schedule).chunk(chunk);
        let order = launch.reduce(
            &reducer(Vec::new, |a, b| [a, b].concat()),
            |indices, (doubled, input, places), seen| {
                doubled.iter_mut().zip(input).for_each(|(out, x)| *out += 2 * x);
                places.iter_mut().zip(indices).for_each(|(place, index)| *place += &index.to_string());
                seen.extend_from_slice(input);
            },
        );
        assert_eq!(order.unwrap(), input);
        assert!((0..length).all(|at| doubled[at] == 2 * at && places[at] == at.to_string()));
    }
    let unequal = pool.chunks((&[1, 2], &mut [1, 2, 3])).for_each(|_, _| unreachable!());
    assert_says(unequal.unwrap_err().to_string(), "one has 2 items and another 3");
    let covered = AtomicU64::new(0);
    pool.range(10..110)
        .chunk(30)
        .for_each_chunk(|range| _ = covered.fetch_add(range.sum::<usize>() as u64, Relaxed))
        .unwrap();
    assert_eq!(covered.into_inner(), 5950);
}
