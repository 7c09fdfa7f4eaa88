//! Compaction and sorting, against the standard library's.

use std::sync::atomic::{AtomicBool, Ordering};

use upsweep::op::Element;
use upsweep::{Algorithm, Clock, Control, ElementType, Fault, Op, Pool, Report, RunSpec, Source, Status};

use crate::support::{assert_says, on_gpu, outputs, run, run_on, spec, try_run};

fn engines(algorithm: Algorithm) -> Vec<RunSpec> {
    let on_cpu = [
        spec!(algorithm: algorithm, threads: Some(1), trace: false),
        spec!(algorithm: algorithm, threads: Some(3), chunk: Some(1000)),
        spec!(algorithm: algorithm, threads: Some(7), clock: Clock::Simulated),
    ];
    on_cpu.into_iter().chain(on_gpu(&[algorithm])).collect()
}

/// Each output's bits, which tell zeros and NaNs apart.
fn bits(report: &Report) -> Vec<u64> {
    use upsweep::op::Number::{F32, F64};
    let output = report.output().unwrap();
    let of = |index| match output.get(index).unwrap().numbers()[0] {
        F32(own) => own.to_bits().into(),
        F64(own) => own.to_bits(),
        own => own.to_integer().unwrap() as u64,
    };
    (0..output.len()).map(of).collect()
}

fn floats(count: usize) -> Vec<f32> {
    let (mut random, odd) = (
        fastrand::Rng::with_seed(1),
        [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN, 1e-42, 0.1],
    );
    (0..count)
        .map(|_| if random.bool() { odd[random.usize(..odd.len())] } else { f32::from_bits(random.u32(..)) })
        .collect()
}

#[test]
fn compaction_keeps_none_some_or_all_in_their_order() {
    type Test = fn(&f32) -> bool;
    let tests: [(_, Test); 5] = [
        (">0", |x| *x > 0.0),
        ("<=0.1", |x| *x <= 0.1),
        ("==0", |x| *x == 0.0),
        (">inf", |_| false),
        ("!=nan", |_| true),
    ];
    for (base, items) in engines(Algorithm::Compact)
        .into_iter()
        .flat_map(|base| [0, 1, 20_001].map(|count| (base.clone(), floats(count))))
    {
        for (text, test) in tests {
            let report = run_on(&spec!(keep: Some(text.into()), withhold: text == ">0"; base), &items);
            let expected =
                Vec::from_iter(items.iter().copied().filter(test).map(|item| u64::from(item.to_bits())));
            assert!(
                bits(&report) == expected && report.result().to_string() == expected.len().to_string(),
                "{text} {base:?}"
            );
        }
        if !base.portable {
            let kept = run_on(
                &spec!(keep: Some(">9007199254740992".into()); base),
                &[(1i64 << 53) + 1, -1, 1 << 53],
            );
            assert_eq!(outputs(&kept), ["9007199254740993"]);
        }
    }
}

fn sorts<T: Element>(
    base: &RunSpec,
    keys: &[T],
    order: impl Fn(&T, &T) -> std::cmp::Ordering,
    raw: fn(T) -> u64,
) {
    let mut indices = Vec::from_iter(0..keys.len());
    indices.sort_by(|a, b| order(&keys[*a], &keys[*b]));
    assert!(
        bits(&run_on(base, keys)) == Vec::from_iter(indices.iter().map(|index| raw(keys[*index]))),
        "{base:?}"
    );
    assert!(
        bits(&run_on(&spec!(argsort: true; base), keys))
            == Vec::from_iter(indices.iter().map(|index| *index as u64)),
        "{base:?}"
    );
}

#[test]
fn every_type_sorts_stably_with_nans_last() {
    let mut random = fastrand::Rng::with_seed(2);
    let words = Vec::from_iter(
        (0..9001).map(|_| random.u64(..) >> random.u32(..64) ^ u64::from(random.bool()).wrapping_neg()),
    );
    let by_value = |a: f64, b: f64| a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()));
    for base in engines(Algorithm::RadixSort) {
        for keys in [
            vec![],
            vec![7],
            vec![5; 5000],
            (0..70_000).collect(),
            (0..3000).rev().map(|key| key << 16).collect(),
        ] {
            sorts::<u32>(&base, &keys, Ord::cmp, u64::from);
        }
        sorts(
            &spec!(digit_bits: 3; base),
            &Vec::from_iter(words.iter().map(|word| *word as i32)),
            Ord::cmp,
            |key| key as u64,
        );
        sorts(&base, &floats(9001), |a, b| by_value((*a).into(), (*b).into()), |key| key.to_bits().into());
        if !base.portable {
            sorts(&base, &words, Ord::cmp, |key| key);
            sorts(&base, &Vec::from_iter(words.iter().map(|word| *word as i64)), Ord::cmp, |key| key as u64);
            sorts(
                &base,
                &Vec::from_iter(words.iter().map(|word| f64::from_bits(*word))),
                |a, b| by_value(*a, *b),
                f64::to_bits,
            );
        }
    }
}

#[test]
fn each_fault_is_found_and_named() {
    for (algorithm, fault, words) in [
        (Algorithm::Compact, Fault::InclusivePlaces, "was inclusive"),
        (Algorithm::RadixSort, Fault::UnstableScatter, "is not stable"),
    ] {
        for (base, argsort) in engines(algorithm)
            .into_iter()
            .flat_map(|base| [false, true].map(|argsort| (base.clone(), argsort)))
        {
            let report =
                try_run(&spec!(fault: Some(fault), argsort: argsort, data: Source::random(20_000, 1); base))
                    .unwrap();
            assert!(
                report.verdict().status == Status::Wrong && report.verdict().first_wrong_index.is_some(),
                "{report}"
            );
            assert_says(report.verdict().explanation.clone(), if base.trace { words } else { "Output" });
        }
    }
}

#[test]
fn an_argsort_counts_the_rows_that_were_missing() {
    let spec = spec!(algorithm: Algorithm::RadixSort, argsort: true, skip_missing: true, data: Source::Values("4 NA 1 NA 3".into()));
    assert_eq!(outputs(&run(&spec)), ["2", "4", "0"]);
}

#[test]
fn bad_settings_are_refused_with_their_cause() {
    for (spec, words) in [
        (spec!(algorithm: Algorithm::Compact, keep: Some("3".into())), "such as \">3\""),
        (spec!(algorithm: Algorithm::Compact, op: Op::Max), "no operator"),
        (spec!(algorithm: Algorithm::RadixSort, digit_bits: 9), "bits in a digit"),
        (spec!(algorithm: Algorithm::RadixSort, data: Source::random(1 << 40, 1)), "31 bits"),
    ] {
        assert_says(try_run(&spec).unwrap_err().to_string(), words);
    }
    for base in on_gpu(&[Algorithm::RadixSort, Algorithm::Compact]).into_iter().filter(|spec| spec.portable) {
        let spec = spec!(element: Some(ElementType::U32), data: Source::random(1 << 26, 1); base);
        assert_says(try_run(&spec).unwrap_err().to_string(), "one of the device's bindings");
    }
}

#[test]
fn the_library_filters_and_sorts() {
    let (pool, mut random) = (Pool::new(3).unwrap(), fastrand::Rng::with_seed(3));
    let pairs = Vec::from_iter((0..50_000u16).map(|index| [random.u16(..), index]));
    let kept = pool.slice(&pairs).chunk(999).filter(|pair| pair[0] % 3 == 0).unwrap();
    assert!(kept == Vec::from_iter(pairs.iter().copied().filter(|pair| pair[0] % 3 == 0)));
    let asked = [(); 9].map(|()| AtomicBool::new(false));
    let only_once = |item: &usize| !asked[*item].swap(true, Ordering::Relaxed);
    let changed = pool.slice(&[0, 1, 2, 3, 4, 5, 6, 7, 8]).chunk(5).filter(only_once);
    assert_says(changed.unwrap_err().to_string(), "two answers");

    // One to four digits differ, so the keys end in either array.
    for bits in [0, 8, 16, 24, 32] {
        let keys = Vec::from_iter((0..20_000).map(|_| (random.u64(..) >> 32 >> (32 - bits)) as u32));
        let (mut sorted, mut expected) = (keys.clone(), keys.clone());
        pool.slice_mut(&mut sorted).sort().unwrap();
        expected.sort_unstable();
        assert!(
            sorted == expected
                && pool
                    .slice(&keys)
                    .argsort()
                    .unwrap()
                    .iter()
                    .map(|index| keys[*index as usize])
                    .eq(expected)
        );
    }
}

#[test]
fn a_cancelled_sort_keeps_every_key() {
    let (pool, keys) = (
        Pool::new(2).unwrap(),
        Vec::from_iter((0..400_000u64).map(|key| key.wrapping_mul(0x9e37_79b9_7f4a_7c15))),
    );
    for micros in [0, 2000, 6000, 15_000] {
        let (control, mut own, mut expected) = (Control::new(), keys.clone(), keys.clone());
        std::thread::scope(|scope| {
            scope.spawn(|| pool.slice_mut(&mut own).control(&control).sort());
            std::thread::sleep(std::time::Duration::from_micros(micros));
            control.cancel();
        });
        [&mut own, &mut expected].into_iter().for_each(|keys| keys.sort_unstable());
        assert!(own == expected);
    }
}

#[cfg(feature = "gpu")]
#[test]
fn the_library_cuts_filters_and_sorts_gpu_buffers() {
    use crate::support::device::{buffer, gpus, read};
    for gpu in gpus() {
        let (input, output) = (buffer(gpu, &[3, 1, 7, 0, 4, 1, 6, 3]), buffer(gpu, &[9; 8]));
        let array = || gpu.array(&input, ElementType::U32, 8);
        array().segments(3).reduce_into(Op::Sum, &output).unwrap();
        assert_eq!(read(gpu, &output), [11, 5, 9, 9, 9, 9, 9, 9]);
        assert_eq!(
            (array().filter_into(">3", &output).unwrap(), &read(gpu, &output)[..4]),
            (3, &[7, 4, 6, 9][..])
        );
        array().segments(3).scan_into(Op::Max, Algorithm::HierarchicalScan, &output).unwrap();
        assert_eq!(read(gpu, &output), [3, 3, 7, 0, 4, 4, 6, 6]);
        array().sort_into(&output).unwrap();
        assert_eq!(read(gpu, &output), [0, 1, 1, 3, 3, 4, 6, 7]);
        array().argsort_into(&output).unwrap();
        assert_eq!(read(gpu, &output), [3, 1, 5, 0, 7, 4, 6, 2]);
        for refused in [array().sort_into(&input), array().segments(3).reduce(Op::Sum).map(drop)] {
            assert_says(refused.unwrap_err().to_string(), "another buffer");
        }
    }
}
