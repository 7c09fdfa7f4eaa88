//! Sparse products, against a loop over the entries that is written here.

use upsweep::{
    Algorithm, Cause, Clock, Csr, ElementType, Fault, Join, Pool, Recorder, RowLengths, RunSpec, Schedule,
    Source, Split, Status,
};

use crate::data_files::npy;
use crate::support::{assert_says, file, on_gpu, outputs, run, spec, try_run};

const SPLITS: [Split; 3] = [Split::Rows, Split::Teams, Split::MergePath];

fn engines() -> Vec<RunSpec> {
    let base = spec!(algorithm: Algorithm::Spmv);
    let on_cpu = [
        spec!(threads: Some(2), chunk: Some(7), schedule: Schedule::Stealing; base),
        spec!(threads: Some(6), clock: Clock::Simulated; base),
    ];
    let all = on_cpu.into_iter().chain(on_gpu(&[Algorithm::Spmv]));
    all.flat_map(|base| SPLITS.map(|split| spec!(split: split; base))).collect()
}

/// Entries in no order, some of them twice. One row has half, and the first and last rows have none.
fn scattered(rows: usize, width: usize, count: usize) -> Vec<(usize, usize, i32)> {
    let mut random = fastrand::Rng::with_seed(count as u64);
    let entry = |_| {
        (
            if random.bool() { rows / 2 } else { random.usize(1..rows - 1) },
            random.usize(..width),
            random.i32(-9..10),
        )
    };
    (0..count).map(entry).collect()
}

#[test]
fn every_split_multiplies_heavy_empty_and_oblong_matrices() {
    // The last has a row that a software adapter takes in several passes.
    for (rows, width, count) in [(3, 1, 0), (5000, 40, 900), (60, 700, 40_000)] {
        let (entries, vector) =
            (scattered(rows, width, count), Vec::from_iter((0..width as i32).map(|index| index % 7 - 3)));
        let mut text = format!("%%MatrixMarket matrix coordinate integer general\n{rows} {width} {count}\n");
        text.extend(
            entries.iter().map(|(row, column, value)| format!("{} {} {value}\n", row + 1, column + 1)),
        );
        let (_folder, matrix) = file("a.mtx", text);
        let (_folder, path) =
            file("x.npy", npy("<i4", "False", &format!("{width},"), bytemuck::cast_slice(&vector)));
        let mut expected = vec![0; rows];
        entries.iter().for_each(|(row, column, value)| expected[*row] += value * vector[*column]);
        for (base, element) in
            engines().into_iter().zip([ElementType::I32, ElementType::F32].into_iter().cycle())
        {
            let spec = spec!(data: Source::matrix(&matrix), vector: Some(path.clone()), element: Some(element); base);
            let report = run(&spec);
            assert!(
                outputs(&report).iter().map(|sum| sum.parse::<f64>().unwrap() as i32).eq(expected.clone()),
                "{spec:?}"
            );
            assert_eq!(report.result().to_string(), expected.iter().sum::<i32>().to_string());
        }
    }
}

#[test]
fn floats_stay_within_their_bound_and_a_late_tile_is_totalled_again() {
    for (base, turn) in engines().into_iter().zip(0..) {
        let element = if base.portable || turn % 2 == 0 { ElementType::F32 } else { ElementType::F64 };
        let spec = spec!(row_lengths: RowLengths::PowerLaw, data: Source::random(50_000, 2), element: Some(element), withhold: true,
            join: if base.portable { Join::Ordered } else { Join::Auto }; base);
        assert!(matches!(run(&spec).verdict().status, Status::Exact | Status::Rounding), "{spec:?}");
    }
}

#[test]
fn each_kind_of_file_gives_its_real_entries() {
    let (_folder, halves) = file("x.csv", "x\n0.5\n1\n2\n");
    let matrix = |kind: &str, body: &str| format!("%%MatrixMarket matrix {kind}\n{body}").into_bytes();
    for (name, contents, expected) in [
        ("a.mtx", matrix("coordinate integer symmetric", "3 3 2\n2 1 4\n3 3 5\n"), ["4", "2", "10"]),
        ("a.mtx", matrix("coordinate real skew-symmetric", "3 3 1\n3 1 2\n"), ["-4", "0", "1"]),
        ("a.mtx", matrix("coordinate pattern general", "3 3 2\n1 3\n1 1\n"), ["2.5", "0", "0"]),
        ("a.mtx", matrix("array real general", "3 3\n1\n2\n3\n0\n0\n0\n1\n0\n0\n"), ["2.5", "1", "1.5"]),
        (
            "a.npy",
            npy("<i4", "False", "3, 3", bytemuck::cast_slice(&[1, 0, 1, 2, 0, 0, 3, 0, 0i32])),
            ["2.5", "1", "1.5"],
        ),
    ] {
        let (_folder, path) = file(name, contents);
        let spec =
            spec!(algorithm: Algorithm::Spmv, data: Source::file(&path, None), vector: Some(halves.clone()));
        assert_eq!(outputs(&run(&spec)), expected);
    }
    let short = try_run(&spec!(algorithm: Algorithm::Spmv, vector: Some(halves)));
    assert_says(short.unwrap_err().to_string(), "the vector has 3 numbers, and the matrix has 4,096 columns");
}

#[test]
fn a_product_that_wraps_says_so() {
    let (_folder, path) =
        file("a.mtx", "%%MatrixMarket matrix coordinate integer general\n1 1 1\n1 1 65536\n");
    let (_folder, vector) = file("x.csv", "65536\n");
    let report = run(
        &spec!(algorithm: Algorithm::Spmv, data: Source::matrix(path), vector: Some(vector), element: Some(ElementType::I32)),
    );
    assert_eq!(
        (report.result().to_string(), report.verdict().cause),
        ("0".to_owned(), Some(Cause::Overflow))
    );
}

#[test]
fn a_lost_carry_is_found_in_its_row() {
    for base in engines() {
        let outcome = try_run(&spec!(fault: Some(Fault::LostCarry); base));
        if base.split != Split::MergePath {
            assert_says(outcome.unwrap_err().to_string(), "must be merge-path");
            continue;
        }
        let report = outcome.unwrap();
        let verdict = report.verdict();
        assert_eq!(
            (verdict.cause, verdict.first_wrong_index),
            (Some(Cause::LostWork), Some(4096 / 3)),
            "{report}"
        );
    }
}

#[test]
fn a_heavy_row_defeats_the_split_by_rows_alone() {
    let balance = |split| {
        let spec = spec!(algorithm: Algorithm::Spmv, split: split, threads: Some(8), clock: Clock::Simulated, schedule: Schedule::SharedQueue);
        run(&spec).trace().unwrap().balance.unwrap()
    };
    assert!(balance(Split::Rows) < 0.3 && balance(Split::MergePath) > 0.99);
}

#[test]
fn the_library_multiplies_and_checks_its_matrix() {
    let (pool, starts, columns, values) =
        (Pool::new(3).unwrap(), [0, 0, 5, 6, 6], [0, 1, 2, 1, 0, 2], [1, 2, 3, 4, 5, 6i64]);
    let (matrix, mut recorder) = (Csr::new(3, &starts, &columns, &values).unwrap(), Recorder::new("Product"));
    for split in SPLITS {
        let mut product = [9; 4];
        pool.matrix(matrix)
            .split(split)
            .chunk(2)
            .record(&mut recorder)
            .multiply(&[1, 10, 100], &mut product)
            .unwrap();
        assert_eq!(
            (product, recorder.report().unwrap().verdict().status),
            ([0, 366, 600, 0], Status::Unchecked)
        );
    }
    assert_says(Csr::new(2, &starts, &columns, &values).unwrap_err().to_string(), "entry 2 is in column 2");
    assert_says(Csr::new(3, &[0, 7, 6], &columns, &values).unwrap_err().to_string(), "never fall");
    assert_says(pool.matrix(matrix).multiply(&[1], &mut [0; 4]).unwrap_err().to_string(), "4 by 3");
}
