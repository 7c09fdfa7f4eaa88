//! Tables, arrays and matrices, as people save them.

use upsweep::{Algorithm, ElementType, Engine, Op, Source};

use crate::support::{assert_says, file, outputs, run, spec, try_run};

/// The running sums of a source's numbers, or the message that refuses it.
fn sums(data: Source, element: Option<ElementType>) -> String {
    let spec = spec!(algorithm: Algorithm::TwoPassScan, threads: Some(1), data: data, element: element);
    try_run(&spec).map_or_else(|error| error.to_string(), |report| outputs(&report).join(" "))
}

fn read(
    name: &str,
    contents: impl AsRef<[u8]>,
    column: Option<&str>,
    element: Option<ElementType>,
) -> String {
    let (_folder, path) = file(name, contents);
    sums(Source::file(path, column), element)
}

fn notes(text: &str, column: Option<&str>) -> String {
    let (_folder, path) = file("a.csv", text);
    run(&spec!(data: Source::file(path, column))).plan().notes().join(" ")
}

fn read_with_decimal(text: &str, mark: &str) -> String {
    let (_folder, path) = file("a.csv", text);
    let data = serde_json::from_value(serde_json::json!({"File": {"path": path, "decimal": mark}})).unwrap();
    sums(data, None)
}

#[test]
fn tables_are_read_however_they_were_saved() {
    for text in [
        "day,rain\nmon,1.5\ntue,2",
        "\u{feff}Rain ;day\r\n\r\n\"1.5\";mon\r\n;tue\r\n2;wed\r\n",
        "day\train\rmon\t1,5\rtue\t2\r",
        "day,rain\r\r\nmon,1.5\r\r\ntue,2\r\r\n",
        "  day    rain\n  mon     1.5\n  \"t e\"     2  \n",
        "day rain\nmon 1,5\ntue 2,0\n",
        "sep=|\nday|rain\nmon|1.5\ntue|2\n",
        "day;rain\nmon, early;1,5\ntue, late;2,0\n",
        "day, rain\n\"a, \"\"b\"\"\nc\", \"1,5\"\n5\" pipe, 2\n",
        "tags,rain\n\"a;5;b\",1.5\n\"c;6;d\",2\n",
        "day,rain,\nmon,1.5,\ntue,2,\n,,\n",
        "day,rain\nmon,1.5,\ntue\0,2,\n",
        "rain\n1,5\n2,0\n",
        "Rain in Seattle\nrain\n1.5\n2\n",
        "Rain in 2024\n\nday,rain\nmon,1.5\ntue,2\n",
        "Rain, 2024\n\nday,rain\nmon,1.5\ntue,2\n",
        "Rain 2024\nday rain\nmon 1.5\ntue 2\n",
        "Rain, Seattle\n\nday,rain\nmon,1.5\ntue,2\n",
        "Rain, Seattle\nday;rain\nmon;1,5\ntue;2,0\n",
        "Report,,\nRows,2,\n,,\nday,rain,sky\nmon,1.5,grey\ntue,2,blue\n",
        "# made by run 5\n# day rain\nmon 1.5\n# tue 7\nwed 2\n",
        "```csv\nday,rain\nmon,1.5\ntue,2\n```\n",
        "day,rain\nmon,1.5\ntue,2\nTotal:,3.5\nAverage,1.75\n",
        // Units.
        "day,rain\n,mm\nmon,1.5\ntue,2\n",
        "day,rain\n,-\nmon,1.5\ntue,2\n",
        "day,rain\n,buckets\nmon,1.5\ntue,2\n",
        "rain\ninches\n1.5\n2\n",
        "Rain, Oslo\n\nday;rain\nname;l/m²\nmon;1,5\ntue;2\n",
        "day\train\n-\t[buckets]\nmon\t1.5\ntue\t2\n",
        "day rain\n    mm\nmon 1.5\ntue 2\n",
        // R's write.table.
        "\"day\" \"rain\"\n\"1\" \"mon\" 1.5\n\"2\" \"tue\" 2\n",
        "\"rain\"\n\"7\" 1,5\n\"12\" 2\n",
        "\"rain\"\n\"New York\",1.5\n\"Oslo\",2\n",
        "day\train\n1\tmon\t1.5\n2\ttue\t2\n",
        "rain\nmon 1.5\ntue 2\n",
    ] {
        for column in [None, Some(" RAIN ")] {
            assert_eq!(read("a.csv", text, column, None), "1.5 3.5", "{text:?} {column:?}");
        }
    }
    for (text, column) in [
        ("1.5\n2\n", None),
        ("1,5\n2\n", None),
        ("2024-01-01,1.5,Oslo\n2024-01-02,2,\"x, y\"\n", None),
        ("\"x, y\" 1,5\n\"z\" 2,0\n", None),
        ("mon;1,5\ntue;2,0\n", None),
        ("Rain report\n1.5, 7\n2, 8\n", Some("1")),
        ("7,5 1,5\n8,5 2,0\n", Some("2")),
        ("Temp Max,x\n1.5,7\n2,8\n", Some("temp_max")),
        ("x,y\nfurlongs,fortnights\n7,1.5\n8,2\n", Some("y")),
        ("\"a\",\"b\"\n\"1\",1.5,7\n\"2\",2,\n", Some("a")),
        ("a,a\n7,1.5\n8,2\n", Some("#2")),
    ] {
        assert_eq!(read("a.csv", text, column, None), "1.5 3.5", "{text:?}");
    }
    assert_eq!(read("a.csv", "n\n9007199254740993\n", None, None), "9007199254740993");
}

#[test]
fn tables_are_read_in_the_encodings_of_windows() {
    let units = || "\u{feff}day\tdébit\r\nmon\t1.5\r\n".encode_utf16();
    let little: Vec<_> = units().flat_map(u16::to_le_bytes).collect();
    let big = units().flat_map(u16::to_be_bytes).collect();
    for bytes in [little, big, b"day;d\xe9bit\nmon;1,5\n".to_vec()] {
        assert_eq!(read("a.csv", bytes, Some("Débit"), None), "1.5");
    }
    assert_says(read("a.xlsx", b"PK\x03\x04\x14\0", None, None), "save a spreadsheet as CSV");
}

#[test]
fn numbers_are_read_as_each_country_writes_them() {
    for cell in [
        "-1,234.5",
        "-1.234,5",
        "-1 234,5",
        "-1\u{a0}234,5",
        "-1\u{202f}234,5",
        "-1'234.5",
        "\u{2212}1234.5",
        "-1,2345E+03",
    ] {
        for text in
            [format!("x\n{cell}\n"), format!("day;x\nmon;{cell}\n"), format!("day,x\nmon,\"{cell}\"\n")]
        {
            assert_eq!(read("a.csv", &text, None, None), "-1234.5", "{text:?}");
        }
    }
    assert_eq!(read("a.csv", "x\n1,234\n1,000,000\n", None, None), "1234 1001234");
    assert_eq!(read("a.csv", "x\n1,125\n0,125\n", None, None), "1.125 1.25");
    assert_eq!(read("a.csv", "x;y\n1.125;0,5\n", Some("x"), None), "1125");
    assert_says(notes("x\n1.234,5\n", None), "decimal comma: \"1.234,5\" is 1234.5");
    assert_says(read("a.csv", "x\n1.5\n2,5\n", None, None), "line 3: \"2,5\" has another decimal mark");
    assert_says(read("a.csv", "d;x\na;1,23,4\n", Some("x"), None), "line 2: \"1,23,4\" is not a number");
}

#[test]
fn numbers_that_read_two_ways_need_their_decimal_mark() {
    for (text, point, comma) in [("x\n1,125\n", "1125", "1.125"), ("d;x\na;1.125\n", "1.125", "1125")] {
        assert_says(read("a.csv", text, None, None), "125\" could be a fraction or a number of thousands");
        assert_says(read("a.csv", text, None, None), "line 2");
        assert_eq!([read_with_decimal(text, "Point"), read_with_decimal(text, "Comma")], [point, comma]);
    }
    assert_says(read("a.csv", "1,5\n2,5\n", None, None), "--decimal");
    assert_says(read("a.csv", "1,5 mon\n2,25 tue\n", None, None), "at its commas or at its spaces");
    assert_eq!(read_with_decimal("1,5 mon\n2,25 tue\n", "Comma"), "1.5 3.75");
    assert_eq!(read_with_decimal("1,5\n2,25\n", "Comma"), "1.5 3.75");
    assert_eq!(read_with_decimal("1,500\n2,250\n", "Point"), "1500 3750");
    assert_says(read_with_decimal("d;x\na;1,5\n", "Point"), "not a number with a decimal point");
    assert_says(notes("x\n1.125\n", None), "\"1.125\" is read as a fraction");
}

#[test]
fn a_header_may_hold_numbers() {
    for (text, column) in [
        ("day,2023,2024\nmon,7,1\ntue,8,2\n", "3"),
        ("day,2024\nmon,1\ntue,2\n", "2024"),
        ("id,10,20\n1,7,1\n2,8,2\n", "3"),
        (",0,1\n0,7,1\n1,8,2\n", "1"),
    ] {
        assert_eq!(read("a.csv", text, Some(column), None), "1 3", "{text:?}");
        assert_says(notes(text, Some(column)), "Line 1 is read as the header");
    }
    assert_eq!(read("a.csv", "ann,2020,2021\nbob,2018,2022\n", Some("2"), None), "2020 4038");
    assert_says(notes("day,2024\nmon,1\n", None), "Line 1 is read as data");
}

#[test]
fn whatever_is_left_out_is_noted() {
    let all = notes("Rain\nday,rain\nmon,1\ntue,\n# dry\nTotal,1\n", None);
    for note in
        ["1 title line", "Skipped 1 empty cell", "Skipped 1 comment", "Left out the totals from line 6"]
    {
        assert_says(all.clone(), note);
    }
    assert_says(notes("t,rain\ns,mm\n1,2\n", Some("t")), "Skipped line 2, which is read as units");
    assert_says(notes("\"x\" \"y\"\n\"1\" 5 7\n", Some("x")), "the rows' names");
    assert_says(notes("rain\n1\n\n2\n", None), "Skipped 1 empty cell");
    assert_says(notes("rain\n1\n2\n4\n7\n", None), "The last number is the sum of the others");
    let closed = notes("day,rain\nmon,1\ntue,\nTotal,\nAverage,\n", None);
    assert_says(closed, "Left out the totals from line 4 on. Skipped 1 empty cell.");
    let firms = "firm,n\nShell,1\nTotal,2\nBP,4\n";
    assert_eq!(read("a.csv", firms, None, None), "1 3 7");
    assert_says(notes(firms, None), "Line 3 looks like a row of totals");
}

#[test]
fn a_bad_first_row_is_not_lost_as_a_title_or_header() {
    for (text, cause) in [
        ("day,rain\nmon,oops\ntue,2\nwed,3\n", "line 2: \"oops\" is not a number"),
        ("rain\noops\n2\n", "line 2: \"oops\""),
        ("rain\nn/a\n2\n", "line 2: \"n/a\" is not a number; use --skip-missing"),
        ("day,rain\nmon,5%\ntue,2\nwed,3\n", "line 2: \"5%\""),
        ("day,rain\nmon,$5\ntue,2\nwed,3\n", "line 2: \"$5\""),
        ("day,rain\nmon,-\ntue,2\n", "line 2: \"-\""),
        ("a,b\nerror,error\n1,x\n2,y\n", "line 2: \"error\""),
        ("rain\n1\nmm\n2\n", "line 3: \"mm\""),
        ("id,rain\n1,1,5\n2,2,5\n", "line 2: 3 cells, where the header has 2"),
        ("mon,n/a\ntue,2\n", "line 1: \"n/a\""),
        ("1.2.3\n2\n", "line 1: \"1.2.3\""),
        ("day,rain\nmon,1,5\ntue,2,5\n", "line 2: 3 cells, where the header has 2"),
        ("x,y\n1,2\n3\n4\n5\n", "line 3: 1 cell, where the header has 2"),
        ("rain\n", "column \"rain\" holds no numbers"),
        ("time\n5 ms\n6 s\n", "line 2"),
        ("day;price\nmon;$1,5\ntue;$2,5\n", "no column holds plain numbers; line 2"),
        ("n,note\n1,\"open\n2,x\n3,y\n", "line 2: a quote is opened and never closed"),
        ("n,note\n1,\"open\n2,\"x\"\n", "line 2: a quote is opened and never closed"),
    ] {
        assert_says(read("a.csv", text, None, None), cause);
    }
}

#[test]
fn a_bad_table_is_refused_with_its_cause() {
    let refusal = |text, column, element| read("a.csv", text, column, element);
    assert_says(refusal("a,rain\n1,2\n", Some("rian"), None), "did you mean \"rain\"?");
    assert_says(refusal("a,b\n1,2\n", None, None), "choose a column of numbers: a, b. Name it with --column");
    assert_says(
        refusal("a,a\n1,2\n", Some("a"), None),
        "several columns are named \"a\"; give --column its number",
    );
    assert_says(
        refusal("a,b\n\"x\ny\",1\n\nz,\"1\n234\"\n", Some("b"), None),
        "line 5: \"1↵234\" is not a number",
    );
    assert_says(refusal("a\r\n1\r\n\r\nn/a\r\n", None, None), "line 4: \"n/a\" is not a number");
    assert_says(refusal("a,b\n1,2\n1,2,5\n", Some("b"), None), "line 3: 3 cells");
    assert_says(refusal("a\n1\n-1\n", None, Some(ElementType::U32)), "line 3: \"-1\" does not fit in u32");
    assert_says(refusal("a\n1.5\n", None, Some(ElementType::I32)), "not a whole number");
    assert_says(refusal("a\n1e60\n", None, Some(ElementType::F32)), "does not fit in f32");
    assert_says(refusal("", None, None), "it is empty");
}

pub fn npy(dtype: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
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
    let nested = format!("{}1{},", "{".repeat(40), "}".repeat(40));
    assert_says(sums(npy("<u4", "False", &nested, &[])), "too many brackets");
    assert_says(sums(npy("<c8", "False", "1,", &[0; 8])), "not an integer");
    assert_says(sums(b"a,b\n1,2\n3,4\n5,6".to_vec()), "not a NumPy");
    assert_says(
        read("a.npy", npy("<i1", "False", "1,", &[0xff]), None, Some(ElementType::U32)),
        "-1, at index 0",
    );
}

#[test]
fn npy_versions_and_types_are_read_without_loss() {
    for version in [2, 3] {
        let header = "{'descr': '>f4', 'fortran_order': False, 'shape': (1,), }\n";
        let length = (header.len() as u32).to_le_bytes();
        let bytes =
            [b"\x93NUMPY", &[version, 0][..], &length, header.as_bytes(), &1.5f32.to_be_bytes()].concat();
        assert_eq!(read("a.npy", bytes, None, None), "1.5");
    }
    for (dtype, data, element, value) in [
        ("|b1", &[1][..], "u32", "1"),
        ("|i1", &[0x80], "i32", "-128"),
        ("<u2", &[0xff; 2], "u32", "65535"),
        (">i4", &i32::MIN.to_be_bytes(), "i32", "-2147483648"),
        ("<u4", &[0xff; 4], "u32", "4294967295"),
        (">i8", &(i64::MIN + 1).to_be_bytes(), "i64", "-9223372036854775807"),
        ("<u8", &[0xff; 8], "u64", "18446744073709551615"),
        ("<f2", &[0x00, 0xbe], "f32", "-1.5"),
        (">f2", &[0x00, 0x01], "f32", "5.9604645e-8"),
        ("<f2", &[0x00, 0xfc], "f32", "-inf"),
        ("<f4", &0.1f32.to_le_bytes(), "f32", "0.1"),
        (">f8", &0.1f64.to_be_bytes(), "f64", "0.1"),
    ] {
        let (_folder, path) = file("a.npy", npy(dtype, "False", "1,", data));
        let data = Source::file(path, None);
        assert_says(run(&spec!(data: data.clone())).plan().notes().join(" "), &format!("type {element}"));
        assert_eq!(sums(data, None), value);
    }
}

fn read_matrix(contents: impl AsRef<[u8]>, element: Option<ElementType>) -> String {
    let (_folder, path) = file("a.mtx", contents);
    sums(Source::matrix(path), element)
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
        ("coordinate real hermitian\n2 2 2\n1 1 0.5\n2 1 7\n", "7.5 14.5"),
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

/// Damages small files at random. `UPSWEEP_FUZZ_ROUNDS` makes it run longer.
#[test]
fn damaged_files_never_cause_a_panic() {
    let rounds = std::env::var("UPSWEEP_FUZZ_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    let seeds: [(&str, &[u8]); 8] = [
        ("a.csv", "Rain, 2024\n\nday;mm\n\"m\"\"o\";1.234,5\ntue;−2\nTotal;3\n".as_bytes()),
        ("a.csv", b"sep=,\r\n,2023,2024\r\na,1,\"1,5\"\r\nb,,3\r\n"),
        ("a.csv", b"# x mm\n1 2e3\n3  4\n"),
        ("a.csv", b"mm\n1,5\n\n2 000\n"),
        ("a.npy", &npy(">i2", "True", "2, 3", &[7; 12])),
        ("a.npy", &npy("<f8", "False", "1,", &[7; 8])),
        ("a.mtx", b"%%MatrixMarket matrix coordinate real symmetric\n% c\n3 3 2\n1 1 1D0\n3 2 -2\n"),
        ("a.mtx", b"%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n"),
    ];
    let pieces: Vec<_> =
        "\"|\n|\r|,|;|\t| |.|-|#|# |0|1|(|)|é|\u{a0}|\0|nan|e999|18446744073709551615".split('|').collect();
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(8));
    let mut engine = Engine::new();
    for _ in 0..rounds {
        let (name, seed) = random.choice(seeds).unwrap();
        let mut bytes = seed.to_vec();
        for _ in 0..random.usize(1..5) {
            let start = random.usize(..=bytes.len());
            let end = bytes.len().min(start + random.choice([0, 0, 1, 1, 4, 30]).unwrap());
            let patch = match random.u8(..4) {
                0 => Vec::new(),
                1 => vec![random.u8(..)],
                _ => random.choice(&pieces).unwrap().as_bytes().to_vec(),
            };
            bytes.splice(start..end, patch);
        }
        let path = folder.path().join(name);
        std::fs::write(&path, &bytes).unwrap();
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| match name {
            "a.mtx" => drop(engine.plan(&spec!(data: Source::matrix(path)))),
            "a.npy" => drop(sums(Source::file(path, None), None)),
            _ => drop(engine.plan(
                &spec!(data: Source::file(path, random.choice([None, Some("mm"), Some("2")]).unwrap())),
            )),
        }));
        assert!(outcome.is_ok(), "{}", bytes.escape_ascii());
    }
}
