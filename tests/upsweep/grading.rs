//! `upsweep grade`.

use serde_json::json;

use crate::command_line::{call, json_in};
use crate::support::assert_says;

#[test]
fn a_folder_gets_a_row_for_each_file_and_a_table() {
    let folder = tempfile::tempdir().unwrap();
    let (root, formats) = (folder.path(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats"));
    std::fs::create_dir_all(root.join("class/group 7")).unwrap();
    std::fs::copy(format!("{formats}/lab-v1.ron"), root.join("lab.ron")).unwrap();
    std::fs::copy(format!("{formats}/hand-in-v1.handin"), root.join("class/group 7/a.handin")).unwrap();
    std::fs::write(root.join("class/report.pdf"), b"%PDF-1.7\n\xff\x00").unwrap();
    std::fs::write(root.join("class/.DS_Store"), "").unwrap();
    let marks = json_in(root, "grade lab.ron class --output class/marks.csv");
    let scores = Vec::from_iter(marks["hand_ins"].as_array().unwrap().iter().map(|row| row["score"].clone()));
    assert_eq!((&marks["steps"], scores), (&json!([1, 2, 3]), vec![json!(3), json!(null)]));
    assert_eq!(json_in(root, "grade lab.ron class --output class/marks.csv"), marks);
    assert_says(std::fs::read_to_string(root.join("class/marks.csv")).unwrap(), "a.handin,3,3,1,1,1,1,");

    for (arguments, words) in [
        ("grade tiles class", "is no lesson"),
        ("grade lab.ron nowhere", "nowhere"),
        ("grade lab.ron class --output marks.xlsx", ".csv"),
    ] {
        let output = call(root, arguments);
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert_says(String::from_utf8_lossy(&output.stderr).into_owned(), words);
    }
}
