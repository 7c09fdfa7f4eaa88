//! Tables, arrays and matrices, as people save them.

use upsweep::{Algorithm, ElementType, Source};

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
