//! Reads the sources, and checks that each thing is known in one place only.

use std::path::{Path, PathBuf};

/// Each module imports only those before it.
const LAYERS: [&str; 25] = [
    "text", "error", "host", "control", "named", "op", "data", "spec", "plan", "trace", "cpu", "gpu",
    "verify", "pattern", "run", "format", "launch", "capture", "tune", "program", "course", "replay", "app",
    "gui", "cli",
];

/// The path below `src/` and the text of each Rust or WGSL file, less tests and benchmarks.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut folders, mut found): (Vec<PathBuf>, _) = (vec![root.clone()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
            if path.is_dir() {
                folders.push(path);
            } else if !name.contains("tests") && !name.contains("bench") {
                let text = std::fs::read_to_string(path).unwrap();
                found.push((name, text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()));
            }
        }
    }
    assert!(found.len() > 200);
    found
}

fn text_of(path: &str) -> String {
    sources().into_iter().find(|(own, _)| own == path).unwrap().1
}

/// Whether `name` stands in `text` as a word of its own.
fn names(text: &str, name: &str) -> bool {
    let is_part = |character: char| character.is_alphanumeric() || character == '_';
    text.match_indices(name)
        .any(|(at, _)| !text[..at].ends_with(is_part) && !text[at + name.len()..].starts_with(is_part))
}

#[test]
fn only_its_family_and_the_list_name_an_algorithm() {
    let list = text_of("spec/algorithms.rs");
    // Such as `Sklansky = "sklansky" => network::scans::Sklansky,`.
    let lines = list.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    let algorithms: Vec<_> = lines.filter(|words| words.len() == 5 && words[3] == "=>").collect();
    assert!(algorithms.len() >= 13);
    for (path, text) in sources().iter().filter(|(path, _)| path != "spec/algorithms.rs") {
        for words in &algorithms {
            let home = format!("pattern/{}/", words[4].split("::").next().unwrap());
            let is_named = names(text, words[0]) || names(text, words[2].trim_matches('"'));
            assert!(!is_named || path.starts_with(&home), "{path} names {}", words[0]);
        }
    }
}

#[test]
fn only_its_own_file_matches_on_an_operator() {
    for (path, text) in sources().iter().filter(|(path, _)| !path.starts_with("op/")) {
        let code =
            Vec::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//"))).join("\n");
        let is_variant = |rest: &str| rest.starts_with(char::is_uppercase) && !rest.starts_with("ALL");
        assert_eq!(
            code.split("Op::").skip(1).find(|rest| is_variant(rest)).map(|rest| &rest[..8]),
            None,
            "{path}"
        );
    }
}

#[test]
fn a_module_imports_only_those_before_it() {
    for (path, text) in sources() {
        let module = path.split(['/', '.']).next().unwrap();
        let Some(own) = LAYERS.iter().position(|layer| *layer == module) else {
            assert!(["lib", "main", "build"].contains(&module), "{path} is in no layer");
            continue;
        };
        for later in &LAYERS[own + 1..] {
            assert!(!text.contains(&format!("crate::{later}::")), "{path} imports {later}");
        }
    }
}
