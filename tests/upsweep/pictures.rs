//! `upsweep render`.

use crate::command_line::{call, json_in};
use crate::support::assert_says;

/// The file that the arguments make, and the exit code.
fn rendered(arguments: &str, name: &str) -> (Vec<u8>, Option<i32>) {
    let folder = tempfile::tempdir().unwrap();
    let output = call(folder.path(), &format!("render {arguments} --out {name}"));
    let file = std::fs::read(folder.path().join(name));
    (
        file.unwrap_or_else(|_| panic!("{arguments}: {}", String::from_utf8_lossy(&output.stderr))),
        output.status.code(),
    )
}

fn svg(arguments: &str) -> String {
    String::from_utf8(rendered(arguments, "a.svg").0).unwrap()
}

#[test]
fn every_view_is_drawn_with_real_text() {
    for (arguments, words) in [
        ("stealing-on-a-ramp --view window", "Correct within rounding"),
        ("stealing-on-a-ramp --view index-space", "65,536"),
        ("stealing-on-a-ramp --view timeline", "21 steals"),
        ("stealing-on-a-ramp --view data-flow", "W7 queue"),
        ("stealing-on-a-ramp --view plan", "64 chunks"),
        ("stealing-on-a-ramp -n 4096 --view sweep", "shared-queue"),
        ("stealing-on-a-ramp --view code", "chunk = steal_from_back()"),
        ("stealing-on-a-ramp --view compare --beside static-on-a-ramp", "B · Static blocks on a ramp"),
        ("small-pyramid --view levels", "Magnifier"),
        ("--algorithm blelloch -n 8 --view network", "down-sweep"),
        ("brent-kung --view network", "26 operations in 7 steps"),
        ("false-sharing --view memory", "4 workers write to one cache line: 4 turns, not 1"),
        ("card-bank-conflicts --view memory --step 1", "2 words queue at each of 16 banks: 2 turns, not 1"),
        (
            "card-bank-conflicts --view memory --step 2 --lanes 16 --banks 8",
            "each of 2 banks: 8 turns, not 2",
        ),
    ] {
        assert!(svg(arguments).contains(&format!("{words}</text>")), "{arguments}");
    }
}

#[test]
fn a_question_is_drawn_without_its_answer() {
    let asked = "lesson-01-trees --step 2";
    assert_says(svg(asked), "The run says: 7.");
    for picture in ["--unanswered", "--view question"].map(|option| svg(&format!("{asked} {option}"))) {
        assert!(picture.contains("How many additions") && !picture.contains("The run says"));
        assert!(!picture.contains("7 operations"));
    }
}

#[test]
fn a_step_of_a_network_or_of_a_lesson_can_be_picked() {
    let texts = |step| {
        ["abcd", "abcdefgh"].map(|text| {
            svg(&format!("pairwise-reduce --view network --step {step}")).contains(&format!(">{text}<"))
        })
    };
    assert_eq!([1, 2, 3].map(texts), [[false, false], [true, false], [true, true]]);
    assert!(
        svg("lesson-11-work-and-depth --step 3 -n 8 --view network").contains("17 operations in 3 steps")
    );
    let (picture, code) = rendered("lesson-03-operand-order --step 2 --view network", "a.svg");
    assert!(String::from_utf8(picture).unwrap().contains(">aecgbfdh<") && code == Some(1));
}

#[test]
fn a_png_has_its_size_and_theme_and_a_gif_moves() {
    let corner = |options: &str| {
        let png = rendered(&format!("sklansky --view network --size 400x300 {options}"), "a.png").0;
        let image = image::load_from_memory(&png).unwrap().into_rgb8();
        (image.dimensions(), image.get_pixel(0, 0).0)
    };
    assert_eq!(
        [corner(""), corner("--light")],
        [((800, 600), [0x11, 0x12, 0x16]), ((800, 600), [0xe9, 0xeb, 0xef])]
    );

    let gif = rendered("--values 1,2,3,4 --algorithm sklansky --view network --size 400x300", "a.gif").0;
    let mut decoder = gif::DecodeOptions::new().read_info(&gif[..]).unwrap();
    assert!(std::iter::from_fn(|| decoder.read_next_frame().unwrap().map(drop)).count() > 10);
}

#[test]
fn a_title_stays_text_and_a_recording_is_drawn_without_its_input() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.csv"), "40\n2\n").unwrap();
    std::fs::write(
        folder.path().join("a.ron"),
        r#"(title: "</text><script>\"&", run: (data: File(path: "a.csv")))"#,
    )
    .unwrap();
    json_in(folder.path(), "run a.ron --record a.upsweep --perfetto a.json");
    std::fs::remove_file(folder.path().join("a.csv")).unwrap();
    assert!(call(folder.path(), "render a.upsweep --out a.svg").status.success());
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(
        read("a.svg").contains(">42</text>")
            && read("a.svg").contains("&lt;script&gt;")
            && !read("a.svg").contains("<script")
    );
    let trace: serde_json::Value = serde_json::from_str(&read("a.json")).unwrap();
    assert_says(trace["traceEvents"][0]["args"]["name"].as_str().unwrap().to_owned(), "</text><script>\"&");
}

#[test]
fn a_picture_that_cannot_be_made_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, words) in [
        (
            "tiles --view network --out a.png",
            "choose from window, index-space, timeline, data-flow, code, plan",
        ),
        ("tiles --out a.jpg", ".png, .svg or .gif"),
        ("tiles --size 9000x900 --out a.png", "the width is 9,000"),
        ("lesson-01-trees --step 5 --out a.png", "from 1 to 4"),
        ("sklansky --step 5 --out a.png", "from 0 to 4"),
    ] {
        let output = call(folder.path(), &format!("render {arguments}"));
        assert_says(String::from_utf8_lossy(&output.stderr).into_owned(), words);
        assert_eq!((output.status.code(), std::fs::read_dir(&folder).unwrap().count()), (Some(2), 0));
    }
}

#[test]
fn a_launch_of_a_recording_can_be_picked() {
    let (pool, mut recorder) = (upsweep::Pool::new(2).unwrap(), upsweep::Recorder::all("Two loops"));
    for (name, length) in [("short", 444), ("long", 888)] {
        pool.range(0..length).record(recorder.named(name)).for_each(|_| ()).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    recorder.save(folder.path().join("two.upsweep")).unwrap();
    let render = |options: &str| call(folder.path(), &format!("render {options} --out a.svg"));
    for (options, position) in [("two.upsweep --launch 1", "1 of 2"), ("two.upsweep", "2 of 2")] {
        assert!(render(options).status.success());
        let picture = std::fs::read_to_string(folder.path().join("a.svg")).unwrap();
        assert!(
            picture.contains(&format!(">{position}<")) && picture.contains(">888<") == (position == "2 of 2"),
            "{options}"
        );
    }
    for (options, cause) in
        [("two.upsweep --launch 3", "from 1 to 2"), ("tiles --launch 1", "needs a .upsweep file")]
    {
        assert!(String::from_utf8(render(options).stderr).unwrap().contains(cause), "{options}");
    }
}
