//! Reductions and scans in segments, against loops that are written here.

use upsweep::op::{MaxLoc, Sum};
use upsweep::{
    Algorithm, Backend, Cause, ElementType, Fault, Op, Pool, Recorder, Report, RunSpec, Schedule, Source,
    Status, reducer,
};

use crate::data_files::npy;
use crate::support::{
    SCHEDULES, assert_says, file, json, on_gpu, outputs, plan, run, run_on, scans, spec, try_run,
};

/// One reduction on each backend, and then every scan.
fn engines() -> Vec<RunSpec> {
    [spec!(threads: Some(3))].into_iter().chain(on_gpu(&[Algorithm::RangeReduce])).chain(scans()).collect()
}

fn is_scan(spec: &RunSpec) -> bool {
    spec.algorithm != Algorithm::RangeReduce
}

fn all(report: &Report) -> String {
    outputs(report).join(" ")
}

/// Thousands inside a chunk, one across many, heads on chunks' edges, and empty ones.
fn mixed_lengths(seed: u64) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut lengths = vec![0, 64, 64, 0, 0, 4096 - 128, 20_000, 1, 255, 256, 257, 1023, 1025];
    lengths.extend((0..3000).map(|_| random.usize(0..5)));
    lengths.extend((0..40).map(|_| random.usize(0..700)));
    lengths
}

fn offsets(lengths: &[usize]) -> Vec<usize> {
    (0..=lengths.len()).map(|count| lengths[..count].iter().sum()).collect()
}

#[test]
fn sums_of_any_lengths_from_either_end_and_any_start_are_a_plain_loops() {
    let (lengths, mut random) = (mixed_lengths(1), fastrand::Rng::with_seed(2));
    let segments =
        Vec::from_iter(lengths.iter().map(|length| Vec::from_iter((0..*length).map(|_| random.i64(-9..10)))));
    let mut text = "key,value\n".to_owned();
    for (key, items) in segments.iter().enumerate() {
        // A row with no value is skipped, and leaves its key an empty segment.
        text.extend(
            items
                .iter()
                .map(|item| format!("k{key},{item}\n"))
                .chain(items.is_empty().then(|| format!("k{key},\n"))),
        );
    }
    let (_folder, path) = file("keyed.csv", text);
    for base in engines() {
        for (exclusive, reverse, start) in
            [(false, false, 0), (true, true, 100), (true, false, 0), (false, true, -7)]
        {
            let scanned = |items: &Vec<i64>| {
                let in_turn = |sum: &mut i64, item: &i64| {
                    *sum += item;
                    Some(if exclusive { *sum - item } else { *sum })
                };
                let backwards = Vec::from_iter(items.iter().rev().scan(start, in_turn));
                if reverse {
                    backwards.into_iter().rev().collect()
                } else {
                    Vec::from_iter(items.iter().scan(start, in_turn))
                }
            };
            let expected: Vec<i64> = match is_scan(&base) {
                true => segments.iter().flat_map(scanned).collect(),
                false => segments.iter().map(|items| start + items.iter().sum::<i64>()).collect(),
            };
            let spec = spec!(data: Source::file(&path, Some("value")), key_column: Some("key".into()), exclusive: exclusive,
                reverse: reverse, initial: (start != 0).then(|| start.to_string()), element: Some(ElementType::I32),
                chunk: (base.backend == Backend::Cpu).then_some(if exclusive { 64 } else { 8192 }); base);
            assert!(outputs(&run(&spec)) == Vec::from_iter(expected.iter().map(i64::to_string)), "{spec:?}");
        }
    }
}

#[test]
fn every_operator_type_and_tuple_verifies_on_the_cpu() {
    use ElementType::*;
    use Op::*;
    let (mut random, mut ran) = (fastrand::Rng::with_seed(3), 0);
    let bases = Vec::from_iter(engines().into_iter().filter(|spec| spec.backend == Backend::Cpu));
    let ops = [
        Sum,
        Product,
        Min,
        Max,
        MinMax,
        MinLoc,
        MaxLoc,
        And,
        Or,
        Xor,
        All,
        Any,
        Mean,
        Histogram,
        Affine,
        CountNonzero,
    ];
    for (op, element) in
        ops.into_iter().flat_map(|op| [U32, I32, U64, I64, F32, F64].map(|element| (op, element)))
    {
        for (base, length) in bases.iter().flat_map(|base| [5, 37, 1500].map(|length| (base, length))) {
            let spec = spec!(op: op, element: Some(element), segments: Some(length), data: Source::random(5003, random.u64(..)),
                exclusive: random.bool(), reverse: random.bool(), initial: random.bool().then(|| "1".to_owned()),
                tuple: [1, 1, 1, 2][random.usize(..4)], schedule: SCHEDULES[random.usize(..6)],
                chunk: [None, Some(4800), Some(33)][random.usize(..3)]; base);
            // Some operators take no floats or tuples, or cannot be scanned.
            if try_run(
                &spec!(segments: None, initial: None, reverse: false, data: Source::random(1, 1); spec),
            )
            .is_ok()
            {
                assert!(run(&spec).verdict().is_accurate(), "{spec:?}");
                ran += 1;
            }
        }
    }
    assert!(ran > 900, "{ran}");
}

#[test]
fn operators_of_every_shape_verify_on_the_gpu() {
    let own = "struct Value { last: u32, at: u32, count: u32 }
        fn identity() -> Value { return Value(0u, 0u, 0u); }
        fn item(x: u32, index: u32) -> Value { return Value(x, index, 1u); }
        fn join(a: Value, b: Value) -> Value {
            return Value(select(a.last, b.last, b.count > 0u), select(a.at, b.at, b.count > 0u), a.count + b.count);
        }";
    for (base, turn) in engines().into_iter().zip(0..) {
        let base = spec!(segments: Some(700), data: Source::random(9001, 1), exclusive: turn % 2 == 1, reverse: turn % 3 == 0; base);
        let wide = if base.portable { ElementType::F32 } else { ElementType::F64 };
        run(
            &spec!(op: Op::Affine, element: Some(ElementType::U32), initial: Some("3, 4".into()), withhold: true; base),
        );
        run(&spec!(op: Op::MaxLoc, element: Some(wide), initial: Some("0.9".into()); base));
        run(&spec!(op: Op::Mean, tuple: 2; base));
        run(&spec!(kernel: Some(own.into()), initial: Some("5".into()); base));
        if !is_scan(&base) {
            assert_eq!(outputs(&run(&spec!(op: Op::Histogram, bins: 3; base))).len(), 13);
        }
    }
}

#[test]
fn an_axis_has_numpys_meaning_and_shape() {
    let (folder, path) = file(
        "cube.npy",
        npy("<i4", "False", "2, 3, 2", bytemuck::cast_slice(&[1, 9, 2, 8, 7, 3, 4, 0, 6, 5, 6, 1i32])),
    );
    for base in engines() {
        let along = |op, axis| run(&spec!(data: Source::file(&path, None), op: op, axis: Some(axis); base));
        let report = along(Op::Sum, 1);
        let (expected, shape) = match is_scan(&base) {
            true => ("1 9 3 17 10 20 4 0 10 5 16 6", "(2, 3, 2"),
            false => ("10 20 16 6", "(2, 2"),
        };
        assert_eq!(all(&report), expected);
        report.output().unwrap().save(folder.path().join("out.npy")).unwrap();
        assert_says(
            String::from_utf8_lossy(&std::fs::read(folder.path().join("out.npy")).unwrap()).into(),
            shape,
        );
        if !is_scan(&base) {
            assert_eq!(all(&along(Op::Sum, -3)), "5 9 8 13 13 4");
            assert_eq!(all(&along(Op::MaxLoc, 1)), "7 at 2 9 at 0 6 at 1 5 at 1");
        }
    }
    let flat = spec!(data: Source::file(&path, None));
    assert_says(run(&flat).plan().notes().join(" "), "2x3x2 was flattened");
    assert_says(try_run(&spec!(axis: Some(3); flat)).unwrap_err().to_string(), "there is no axis 3");
    let (_folder, hollow) = file("hollow.npy", npy("<f4", "False", "2, 0", &[]));
    assert_eq!(
        all(&run(&spec!(data: Source::file(&hollow, None), axis: Some(1), initial: Some("4".into())))),
        "4 4"
    );
}

#[test]
fn a_missing_value_keeps_its_row_and_its_segment() {
    let base = spec!(data: Source::Values("NA 2 NA 5, NA NA NA NA, 7 NA 7 1".into()), skip_missing: true, segments: Some(4));
    let scan = spec!(algorithm: Algorithm::TwoPassScan; base);
    assert_eq!(all(&run(&base)), "7 0 15");
    assert_eq!(all(&run(&spec!(op: Op::MaxLoc; base))), "5 at 3 none 7 at 8");
    assert_eq!(all(&run(&spec!(op: Op::Mean; base))), "3.5 NaN 5");
    assert_eq!(all(&run(&scan)), "0 2 2 7 0 0 0 0 7 7 14 15");
    assert_eq!(
        all(&run(&spec!(exclusive: true, initial: Some("1".into()); scan))),
        "1 1 3 3 1 1 1 1 1 8 8 15"
    );
    assert_eq!(all(&run(&spec!(reverse: true; scan))), "7 7 5 5 0 0 0 0 15 8 8 1");
    let located = outputs(&run(&spec!(reverse: true, op: Op::MaxLoc; scan)));
    assert_eq!(located[8..], ["7 at 8", "7 at 10", "7 at 10", "1 at 11"]);
}

#[test]
fn a_tables_keys_are_read_as_people_save_them() {
    for text in [
        "year,rain\n2012,1.5\n2012,2\n2013,4\n2012,8\nTotal,15.5\n",
        "\u{feff}year;rain\r\n2012;1,5\r\n\"2012\";2\r\n# dry\r\n2013;4\r\n2012;8\r\n",
    ] {
        let (_folder, path) = file("rain.csv", text);
        let report = run(&spec!(data: Source::file(&path, None), key_column: Some("Year".into())));
        assert_eq!(json(&report)["result"], serde_json::json!([3.5, 4.0, 8.0]));
        assert_says(report.plan().notes().join(" "), "\"2012\" comes back");
    }
    let (_folder, path) = file("rain.csv", "city,rain\nOslo,1\noslo.,2\n");
    let report = run(&spec!(data: Source::file(&path, None), key_column: Some("city".into())));
    assert_says(report.plan().notes().join(" "), "on line 3 is nearly \"Oslo\"");
}

#[test]
fn the_start_of_a_date_makes_years_or_months() {
    let (_folder, path) =
        file("rain.csv", "day,rain\n2012-01-30,1\n2012-01-31,2\n2012-02-01,4\n2013-02-01,8\né,16\n");
    for (length, totals) in [(1, vec![15, 16]), (4, vec![7, 8, 16]), (7, vec![3, 4, 8, 16])] {
        let spec = spec!(data: Source::file(&path, Some("rain")), key_column: Some("day".into()), key_length: Some(length));
        assert_eq!(json(&run(&spec))["result"], serde_json::json!(totals));
    }
}

#[test]
fn a_crossed_head_is_found_in_every_engine() {
    for (base, exclusive) in engines().into_iter().zip([false, true].into_iter().cycle()) {
        let spec = spec!(data: Source::random(30_000, 1), segments: Some(777), exclusive: exclusive, fault: Some(Fault::CrossedHead); base);
        let report = try_run(&spec).unwrap();
        let verdict = report.verdict();
        assert_eq!(
            (verdict.status, verdict.cause, verdict.first_wrong_index),
            (Status::Wrong, Some(Cause::RepeatedWork), Some(10_101)),
            "{report}"
        );
        assert_says(verdict.explanation.clone(), "crossed the head at item 10,101");
    }
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cause() {
    for (spec, words) in [
        (spec!(segments: Some(0)), "cannot be empty"),
        (spec!(segments: Some(2), axis: Some(0)), "one of --segments"),
        (spec!(axis: Some(0)), "needs a .npy array"),
        (spec!(key_column: Some("a".into())), "needs a table"),
        (spec!(segments: Some(2), algorithm: Algorithm::Blelloch), "takes no segments"),
        (spec!(initial: Some("x".into())), "the initial value: \"x\" is not a number"),
        (spec!(fault: Some(Fault::CrossedHead)), "needs segments"),
        (spec!(fault: Some(Fault::CrossedHead), segments: Some(1 << 20)), "a second segment"),
    ] {
        assert_says(try_run(&spec).unwrap_err().to_string(), words);
    }
    assert_eq!(plan(&spec!(segments: Some(1000)))["segments"], 66);
    assert_eq!(
        run_on::<u32>(&spec!(initial: Some("5".into()), algorithm: Algorithm::SinglePassScan), &[])
            .result()
            .to_string(),
        "5"
    );
}

#[test]
fn the_library_reduces_and_scans_segments_with_any_reducer() {
    let (pool, offsets) = (Pool::new(3).unwrap(), offsets(&mixed_lengths(4)));
    let numbers = Vec::from_iter((0..*offsets.last().unwrap() as u32).map(|index| index * 7 % 10));
    let parts = || offsets.windows(2).map(|pair| &numbers[pair[0]..pair[1]]);
    let mut recorder = Recorder::new("Rows");
    let launch =
        pool.slice(&numbers).segments(&offsets).initial(2).schedule(Schedule::Stealing).record(&mut recorder);
    assert!(
        launch.reduce_each(&Sum::new()).unwrap()
            == Vec::from_iter(parts().map(|part| 2 + part.iter().sum::<u32>()))
    );
    assert_eq!(recorder.report().unwrap().verdict().status, Status::Unchecked);
    let found = pool.slice(&numbers).segments(&offsets).reduce_each(&MaxLoc::new()).unwrap();
    assert_eq!([0, 1, 2].map(|segment| found[segment].index), [usize::MAX, 7, 67]);
    let mut sums = vec![0; numbers.len()];
    pool.slice(&numbers).exclusive().segments(&offsets).scan_each_into(&Sum::new(), &mut sums).unwrap();
    assert!(
        sums == Vec::from_iter(
            parts()
                .flat_map(|part| part.iter().scan(0, |sum, item| Some(std::mem::replace(sum, *sum + item))))
        )
    );

    let (words, cuts) = (Vec::from_iter("abcdefg".chars().map(String::from)), [0, 3, 3, 7]);
    let concatenate = reducer(String::new, |a, b| format!("{a}{b}"));
    assert_eq!(
        pool.slice(&words).segments(&cuts).chunk(2).reduce_each_with(&concatenate).unwrap(),
        ["abc", "", "defg"]
    );
    for algorithm in crate::support::SCANS {
        let mut own = words.clone();
        let launch = pool.slice_mut(&mut own).segments(&cuts).reverse().initial("-".into());
        launch.scan_algorithm(algorithm).chunk(2).scan_each_with(&concatenate).unwrap();
        assert_eq!(own, ["-cba", "-cb", "-c", "-gfed", "-gfe", "-gf", "-g"]);
    }
    assert_says(
        pool.slice(&words).segments(&[0, 4, 2, 7]).reduce_each_with(&concatenate).unwrap_err().to_string(),
        "never fall",
    );
}
