//! Presets edited by hand, limits, and things going wrong around the program.

use std::process::Stdio;

use upsweep::{Engine, Preset};

use crate::command_line::{call, json_in, upsweep};
use crate::support::{assert_says, file};

fn opened(contents: impl AsRef<[u8]>) -> Result<Preset, String> {
    let (_folder, path) = file("a.ron", contents);
    Preset::open(path).map_err(|error| error.to_string())
}

#[test]
fn a_preset_may_have_comments_any_unicode_encoding_and_few_fields() {
    let text = "// Mine\r\n(title: \"Größe\", /* no version */ run: (chunk: 4,),)\r\n";
    let utf_16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), format!("\u{feff}{text}").into(), utf_16] {
        let preset = opened(bytes).unwrap();
        assert_eq!((preset.title.as_str(), preset.run.chunk), ("Größe", Some(4)));
    }
    assert_eq!(opened("()").unwrap(), Preset::default());
    assert_says(opened(b"(title: \"Gr\xf6\xdfe\")").unwrap_err(), "not UTF-8");
}

#[test]
fn a_mistake_in_a_lesson_is_named() {
    for (steps, words) in [
        ("(say: \"{ballance}\")", "step 1: there is no figure \"ballance\"; did you mean \"balance\"?"),
        ("(), (ask: (question: \"?\", figure: \"output\"))", "step 2: \"output\" needs one number"),
        ("\n(change: (chunck: 2))", "line 2: there is no field \"chunck\"; did you mean \"chunk\"?"),
        ("(ask: (question: \"?\", figure: \"steps\", answer: \"3\"))", "there is no field \"answer\""),
    ] {
        assert_says(opened(format!("(steps: [{steps}])")).unwrap_err(), words);
    }
}

#[test]
fn a_preset_beyond_a_limit_is_refused() {
    assert_says(opened(format!("(title: \"{}\")", "x".repeat(17 << 20))).unwrap_err(), "the limit is 16 MiB");
    assert_says(opened(format!("(steps: [{}])", "(),".repeat(1001))).unwrap_err(), "the limit is 1000");
    assert_says(opened(format!("(novelty: {})", "[".repeat(100_000))).unwrap_err(), "line 1");
}

#[test]
fn a_mangled_preset_is_refused_or_planned_and_never_panics() {
    const SCRAPS: [&str; 12] =
        ["", "0", "-1", "18446744073709551615", "(", ")", "\"", "{", "}", "None", "é", ","];
    let (mut rng, mut engine, mut planned) = (fastrand::Rng::with_seed(1), Engine::new(), 0);
    for whole in
        [include_str!("../formats/preset-v1.ron"), include_str!("../formats/lesson-v1.ron")].repeat(600)
    {
        let mut words: Vec<_> = whole
            .split_inclusive([' ', '(', '[', '{'])
            .flat_map(|word| <[_; 2]>::from(word.split_at(word.find([',', ')', ']', '}']).unwrap_or(0))))
            .collect();
        let at = rng.usize(..words.len());
        words[at] = SCRAPS[rng.usize(..SCRAPS.len())];
        planned += usize::from(opened(words.concat()).is_ok_and(|preset| engine.plan(&preset.run).is_ok()));
    }
    assert!((100..1100).contains(&planned), "{planned}");
}

#[test]
fn limits_are_refused_with_their_size() {
    let folder = tempfile::tempdir().unwrap();
    let many = Vec::from_iter((1..=100).map(|count| count.to_string())).join(",");
    for (arguments, code, words) in [
        ("run --threads 1025".to_owned(), 2, "from 1 to 1,024"),
        ("run -n 2^62 --workload mandelbrot".to_owned(), 3, "out of memory"),
        ("run --algorithm sklansky -n 2^40".to_owned(), 2, "from 0 to 4,096"),
        (format!("sweep --chunk {many} --threads {many}"), 2, "from 0 to 4,096"),
    ] {
        let output = call(folder.path(), &arguments);
        assert_says(String::from_utf8_lossy(&output.stderr).into_owned(), words);
        assert_eq!(output.status.code(), Some(code));
    }
}

#[test]
fn each_fault_alone_makes_a_run_that_exits_with_1_and_each_preset_does_as_it_says() {
    let folder = tempfile::tempdir().unwrap();
    let faults = "drop-chunk double-chunk wrong-identity swap-operands unordered-join skip-carry missing-barrier missing-single \
        crossed-head lost-carry";
    for fault in faults.split(' ') {
        let output = call(folder.path(), &format!("run --fault {fault} --json"));
        let verdict = &serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["verdict"];
        assert!(
            output.status.code() == Some(1)
                && verdict["first_wrong_index"].is_u64()
                && verdict["cause"].is_string(),
            "{fault}"
        );
    }
    let presets = json_in(folder.path(), "presets");
    let count = |field: &str, value: serde_json::Value| {
        presets.as_array().unwrap().iter().filter(|preset| preset[field] == value).count()
    };
    assert_eq!((count("lesson", true.into()), count("expects", "wrong".into())), (28, 3));
}

#[test]
fn the_help_has_examples_and_there_are_completions() {
    let printed = |arguments| String::from_utf8(call(&std::env::temp_dir(), arguments).stdout).unwrap();
    for command in ["--help", "run --help", "sweep --help"] {
        assert_says(printed(command), "Examples:");
    }
    for shell in ["completions bash", "completions zsh", "completions fish", "completions powershell"] {
        assert_says(printed(shell), "team-size");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for arguments in [&["presets"][..], &["completions", "bash"], &["run", "--json"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = upsweep().args(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0), "{arguments:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_save_that_fails_leaves_the_old_file_whole() {
    // Past a file size limit a write fails, as on a full disk, whether or not its signal was ignored.
    for trap in ["trap '' XFSZ;", "ulimit -c 0;"] {
        let (folder, path) = file("a.upsweep", "the old file");
        let script = format!("{trap} ulimit -f 8; exec \"$0\" run --chunk 4 --record a.upsweep");
        let mut shell = std::process::Command::new("sh");
        let output =
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_upsweep")]).current_dir(&folder).output().unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert_eq!(std::fs::read_to_string(path).unwrap(), "the old file");
        assert!(std::fs::read_dir(&folder).unwrap().count() == 1, "a draft was left");
    }
}
