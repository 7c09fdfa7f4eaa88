//! Tables, arrays and matrices, as people save them.

use upsweep::{Algorithm, ElementType, Op, Source};

use crate::support::{assert_says, file, outputs, run, spec, try_run};

/// The running sums of a file's numbers, or the message that refuses it.
fn read(
    name: &str,
    contents: impl AsRef<[u8]>,
    column: Option<&str>,
    element: Option<ElementType>,
) -> String {
    let (_folder, path) = file(name, contents);
    let spec = spec!(algorithm: Algorithm::TwoPassScan, data: Source::file(path, column), element: element);
    try_run(&spec).map_or_else(|error| error.to_string(), |report| outputs(&report).join(" "))
}

#[test]
fn csv_columns_are_found() {
    for (text, column) in [
        ("day,rain\nmon,1.5\ntue,2\n", Some("rain")),
        ("day,rain\nmon,1.5\ntue,2", None),
        ("\u{feff}Rain ;day\r\n\r\n\"1.5\";mon\r\n;tue\r\n2;wed\r\n", Some("rain")),
        ("mon\t1.5\ntue\t2\n", Some("2")),
        ("1.5\n2\n", None),
    ] {
        assert_eq!(read("a.csv", text, column, None), "1.5 3.5", "{text:?}");
    }
    assert_eq!(read("a.csv", "n\n9007199254740993\n", None, None), "9007199254740993");
}

#[test]
fn skipped_cells_and_a_row_of_totals_are_noted() {
    let (_folder, path) = file("a.csv", "day,rain\nmon,1\ntue,\nTotal,1\n");
    let notes = run(&spec!(data: Source::file(path, None))).plan().notes().join(" ");
    assert_says(notes, "Skipped 1 empty cell. Line 4 looks like a row of totals");
}

#[test]
fn a_bad_table_is_refused_with_its_cause() {
    let refusal = |text, column, element| read("a.csv", text, column, element);
    assert_says(refusal("a,rain\n1,2\n", Some("rian"), None), "did you mean \"rain\"?");
    assert_says(refusal("a,b\n1,2\n", None, None), "choose a column of numbers: a, b");
    assert_says(refusal("a\r\n1\r\n\r\nn/a\r\n", None, None), "line 4: \"n/a\" is not a number");
    assert_says(refusal("a,b\n1,2\n1,2,5\n", Some("b"), None), "line 3: 3 cells");
    assert_says(refusal("a\n1\n-1\n", None, Some(ElementType::U32)), "line 3: \"-1\" does not fit in u32");
    assert_says(refusal("a\n1.5\n", None, Some(ElementType::I32)), "not a whole number");
    assert_says(refusal("a\n1e60\n", None, Some(ElementType::F32)), "does not fit in f32");
    assert_says(refusal("", None, None), "it is empty");
}

fn npy(dtype: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn npy_arrays_are_read_in_their_own_type_and_order() {
    let sums = |bytes| read("a.npy", bytes, None, None);
    assert_eq!(sums(npy(">i2", "False", "2,", &[0xff, 0xfe, 1, 0])), "-2 254");
    assert_eq!(sums(npy("|u1", "True", "2, 3", &[1, 8, 2, 16, 4, 32])), "1 3 7 15 31 63");
    assert_eq!(sums(npy("<f8", "False", "", &2.5f64.to_le_bytes())), "2.5");
    assert_says(sums(npy("<u4", "False", "1000000000000,", &[0; 8])), "cut short");
    assert_says(sums(npy("<c8", "False", "1,", &[0; 8])), "not an integer");
    assert_says(sums(b"a,b\n1,2\n3,4\n5,6".to_vec()), "not a NumPy");
    assert_says(
        read("a.npy", npy("<i1", "False", "1,", &[0xff]), None, Some(ElementType::U32)),
        "-1, at index 0",
    );
}

/// The running sums of a matrix's rows, or the message that refuses it.
fn read_matrix(contents: impl AsRef<[u8]>, element: Option<ElementType>) -> String {
    let (_folder, path) = file("a.mtx", contents);
    let spec = spec!(algorithm: Algorithm::TwoPassScan, data: Source::matrix(path), element: element);
    try_run(&spec).map_or_else(|error| error.to_string(), |report| outputs(&report).join(" "))
}

fn matrix(rest: &str) -> String {
    read_matrix(format!("%%MatrixMarket matrix {rest}"), None)
}

#[test]
fn matrix_rows_are_summed_in_every_layout() {
    for (text, sums) in [
        ("coordinate real general\n3 2 3\n1 1 1.5\n3 2 2.5D-1\n1 2 1\n", "2.5 2.5 2.75"),
        ("coordinate pattern symmetric\n3 3 3\n1 1\n2 1\n3 1\n", "3 4 5"),
        ("coordinate integer symmetric\n2 2 1\n1 2 7\n", "7 14"),
        ("coordinate integer skew-symmetric\n2 2 1\n2 1 7\n", "-7 0"),
        ("array integer general\n2 3\n1\n2\n4\n8\n16\n32\n", "21 63"),
        ("array integer symmetric\n3 3\n1\n2\n4\n8\n16\n32\n", "7 33 85"),
        ("array integer skew-symmetric\n3 3\n1\n2\n4\n", "-3 -6 0"),
        ("coordinate integer general\n1 2 2\n1 1 9007199254740992\n1 2 1\n", "9007199254740993"),
        ("array real general\n1 3\n1e30\n1.5\n-1e30\n", "1.5"),
    ] {
        assert_eq!(matrix(text), sums, "{text:?}");
    }
    let saved = "\u{feff}%%matrixmarket MATRIX Coordinate Real General\r\n% é\r\n\r\n 2\t2 2\r\n1 1 .5 % half\r\n\r\n2 2 1";
    assert_eq!(read_matrix(saved, None), "0.5 1.5");
}

#[test]
fn a_matrix_is_described_and_gives_one_number_an_item() {
    let (_folder, path) =
        file("a.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n");
    let spec = spec!(data: Source::matrix(path));
    assert_says(run(&spec).plan().notes().join(" "), "2 rows, 2 columns and 3 entries once mirrored");
    assert_says(try_run(&spec!(op: Op::Affine; spec)).unwrap_err().to_string(), "one number for each row");
}

#[test]
fn a_bad_matrix_is_refused_with_its_cause() {
    for (text, cause) in [
        ("coordinate complex general\n1 1 1\n1 1 1 0\n", "complex matrices are not read"),
        ("coordinate complex hermitian\n1 1 0\n", "hermitian"),
        ("coordinate real general\n", "ends before its line of sizes"),
        ("coordinate real general\n2 2 1000000000000\n", "line 2: it claims 1,000,000,000,000 entries"),
        ("array real general\n99999999999 99999999999\n", "cannot hold"),
        ("coordinate real general\n1000000000000000 1 0\n", "out of memory"),
        ("coordinate real general\n2 2 2\n1 1 1\n", "line 3: it ends after 1 of its 2 entries"),
        ("coordinate real general\n2 2 1\n1 1 1\n2 2 1\n", "line 4: there is more than the 1 entry"),
        ("coordinate real general\n2 2 1\n0 1 1\n", "line 3: row \"0\" is not from 1 to 2"),
        ("coordinate real general\n2 2 1\n1 3 1\n", "line 3: column \"3\""),
        ("coordinate real general\n2 2 1\n1 1\n", "line 3: an entry takes 3 numbers"),
        ("coordinate real general\n2 2 1\n1 1 1,5\n", "line 3: \"1,5\" is not a number"),
        ("coordinate integer general\n2 2 1\n1 1 1.5\n", "not a whole number"),
        ("coordinate real symmetric\n2 3 0\n", "is square"),
        (
            "coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n",
            "line 4: a symmetric matrix stores one triangle",
        ),
        ("coordinate real skew-symmetric\n2 2 1\n1 1 1\n", "only zeros on its diagonal"),
        ("array real general\n1 2\n1e308\n1e308\n", "row 1 does not fit in f64"),
    ] {
        assert_says(matrix(text), cause);
    }
    assert_says(read_matrix("1 1 1\n1 1 1\n", None), "starts with a line such as");
    let negative = "%%MatrixMarket matrix array integer general\n1 1\n-2\n";
    assert_says(read_matrix(negative, Some(ElementType::U32)), "row 1 sums to -2, which does not fit in u32");
}
