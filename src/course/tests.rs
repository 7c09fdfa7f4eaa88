//! Marking, and what is wrong with a lesson.

use super::hand_in::HandIn;
use super::{Marks, grade, problems};
use crate::{Control, Engine, Preset};

const FORMATS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats");

fn lesson(steps: &str) -> Result<Preset, String> {
    let run =
        "(type: U32, data: Generate(kind: Ones, length: 256), workload: Ramp, threads: 4, clock: Simulated)";
    Preset::parse(&format!("(version: 1, title: \"Ramp\", run: {run}, steps: [{steps}])"))
}

/// The marks of files that hold `texts`.
fn marked(texts: &[String]) -> Marks {
    let steps = r#"(goal: (wants: ["balance > 90%"]), lock: ["threads"], hints: ["a"]),
                   (ask: (question: "?", figure: "result"))"#;
    let folder = tempfile::tempdir().unwrap();
    let files = Vec::from_iter((0..texts.len()).map(|number| folder.path().join(format!("{number}.handin"))));
    files.iter().zip(texts).for_each(|(file, text)| std::fs::write(file, text).unwrap());
    grade(&lesson(steps).unwrap(), &files, &Control::new()).unwrap()
}

fn handed_in(name: &str, settings: &str, answer: &str) -> String {
    let work = format!("[(step: 1, settings: ({settings})), (step: 2, answer: {answer:?})]");
    format!("(version: 1, name: {name:?}, lesson: \"Ramp\", steps: 2, score: 2, work: {work})")
}

#[test]
fn only_answers_and_free_settings_are_believed() {
    let cases = [
        ("schedule: Cyclic, chunk: 1", "256", [true, true], ""),
        ("", "255", [false, false], "wanted balance > 90%"),
        ("threads: 1", " 256 ", [false, true], "\"threads\", which is locked"),
        ("workload: Uniform", "", [false, false], "\"workload\", which is locked"),
        ("data: Generate(kind: Ones, length: 4)", "", [false, false], "which is locked"),
        ("data: File(path: \"marks.csv\")", "", [false, false], "which is locked"),
        ("prices: (round_ns: 0)", "", [false, false], "\"prices\", which is locked"),
        ("clock: Measured", "", [false, false], "\"clock\", which is locked"),
        ("chunk: 0", "", [false, false], "cannot be run"),
        ("kernel: \"fn\"", "", [false, false], "cannot be run"),
    ];
    let marks = marked(&cases.map(|(settings, answer, ..)| handed_in("", settings, answer)));
    for (row, (settings, _, points, note)) in marks.rows.iter().zip(cases) {
        assert_eq!(row.points.as_deref(), Some(&points[..]), "{settings}");
        assert!(row.notes.concat().contains(note), "{settings}: {:?}", row.notes);
    }
}

#[test]
fn a_damaged_file_has_a_row_and_no_score_and_spoils_no_other() {
    let sound = handed_in("A", "", "256");
    let mut texts = Vec::from_iter((0..sound.len()).map(|end| sound[..end].to_owned()));
    texts.extend([
        sound.replace("version: 1", "version: 2"),
        sound.replace("Ramp", "Other"),
        sound.replace("step: 1", "step: 2"),
        "(".repeat(9999),
    ]);
    texts.push(format!("\u{feff}{sound}\r\n"));
    let marks = marked(&texts);
    let (last, damaged) = marks.rows.split_last().unwrap();
    assert!(damaged.iter().all(|row| row.points.is_none() && !row.notes.is_empty()), "{marks}");
    assert!(marks.to_string().contains("newer") && marks.to_string().contains("another lesson"));
    assert_eq!(last.points, Some(vec![false, true]));
    let stray = &marked(&[sound.replace("step: 1", "step: 9")]).rows[0];
    assert!(stray.points == last.points && stray.notes.concat().contains("step 9"), "{:?}", stray.notes);
}

#[test]
fn names_stay_text_in_a_spreadsheet_and_a_terminal() {
    let names = ["=1+1", "@SUM(A1)", "-2", "007", "3/4", "May 2", "TRUE", "May", "O'Neil, \"Jo\"", "Zoë"];
    let (marks, folder) = (marked(&names.map(|name| handed_in(name, "", ""))), tempfile::tempdir().unwrap());
    marks.save_csv(&folder.path().join("marks.csv")).unwrap();
    let rows = csv::Reader::from_path(folder.path().join("marks.csv")).unwrap().into_records();
    let expected =
        names.iter().enumerate().map(|(at, name)| format!("{}{name}", if at < 7 { "'" } else { "" }));
    assert_eq!(Vec::from_iter(rows.map(|row| row.unwrap()[0].to_owned())), Vec::from_iter(expected));
    assert!(!marked(&[handed_in("\u{1b}[2J", "", "")]).to_string().contains('\u{1b}'));
}

#[test]
fn a_lab_and_a_hand_in_of_version_1_open_whole() {
    let (lab, file) =
        (Preset::open(format!("{FORMATS}/lab-v1.ron")).unwrap(), format!("{FORMATS}/hand-in-v1.handin"));
    let marks = grade(&lab, &[file.clone().into()], &Control::new()).unwrap();
    let row = &marks.rows[0];
    assert_eq!((&*row.name, &row.points, row.hints), ("Group 7", &Some(vec![true; 3]), 1), "{marks}");
    let (folder, opened) = (tempfile::tempdir().unwrap(), HandIn::open(file.as_ref()).unwrap());
    HandIn::new("Group 7", &lab, opened.work.clone()).save(&folder.path().join("a.handin")).unwrap();
    assert_eq!(HandIn::open(&folder.path().join("a.handin")).unwrap(), opened);
    lab.save(folder.path().join("a.ron")).unwrap();
    assert_eq!(Preset::open(folder.path().join("a.ron")).unwrap(), lab);
}

#[test]
fn a_step_that_cannot_work_is_reported_when_its_file_is_opened() {
    for (step, words) in [
        (r#"(goal: (wants: ["time < 300"]))"#, "a time with its unit"),
        (r#"(goal: (wants: ["tiem < 3 us"]))"#, "\"time\""),
        (r#"(goal: (task: "Go"))"#, "wants nothing"),
        (r#"(lock: ["thread"])"#, "\"threads\""),
        (r#"(only: ["prices"])"#, "cannot be left to a student"),
        (r#"(hide: DropChunk)"#, "needs a question"),
        (r#"(say: "{x, y}")"#, "write {{ and }}"),
        (r#"(ask: (question: "?", figure: "turns"))"#, "has no answer"),
        (r#"(ask: (question: "?", figure: "result", choices: ["1", "2"]))"#, "none of its choices"),
        (r#"(goal: (wants: ["time < 1 s"]))"#, "met before"),
        (r#"(goal: (wants: ["turns = 1"]))"#, "no such figure"),
        (r#"(change: (op: Max), hide: WrongIdentity, ask: (question: "?", figure: "turns"))"#, "no answer"),
        (r#"(card: "card-atomic")"#, "recorded with another"),
        (r#"(card: "card-atomc")"#, "card-atomic"),
    ] {
        let tried = |lesson| problems(&lesson, &mut Engine::new(), &Control::new()).unwrap().concat();
        let complaint = lesson(step).map_or_else(|reason| reason, tried);
        assert!(complaint.contains(words), "{step}: {complaint}");
    }
}
