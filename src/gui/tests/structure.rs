//! Reads the window's own sources, and checks what they import.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each module's path, such as `gui::views::plan`, and its code.
type Sources = BTreeMap<String, String>;

/// The code of `app/` and `gui/`, without comments and tests.
fn sources() -> Sources {
    fn read(path: &Path, module: String, found: &mut Sources) {
        if path.is_file() {
            let text = std::fs::read_to_string(path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
            found.insert(module, Vec::from_iter(lines).join("\n"));
            return;
        }
        for entry in path.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            match entry.file_stem().unwrap().to_str().unwrap() {
                "tests" => {}
                "mod" => read(&entry, module.clone(), found),
                name => read(&entry, format!("{module}::{name}"), found),
            }
        }
    }
    let mut found = Sources::new();
    for folder in ["app", "gui"] {
        read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder), folder.to_owned(), &mut found);
    }
    found
}

/// Every path in `code`, with braces multiplied out: `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn paths(code: &str) -> Vec<String> {
    let (mut found, mut prefixes, mut path) = (Vec::new(), Vec::<String>::new(), String::new());
    for character in code.chars() {
        if character.is_alphanumeric() || "_:*".contains(character) {
            path.push(character);
            continue;
        }
        let whole = prefixes.last().cloned().unwrap_or_default() + &std::mem::take(&mut path);
        if character == '{' && whole.ends_with("::") {
            prefixes.push(whole);
        } else if whole.contains("::") && !whole.ends_with("::") {
            found.push(whole.trim_start_matches('*').trim_end_matches("::self").to_owned());
        }
        if character == '}' {
            prefixes.pop();
        }
    }
    found
}

/// The files that `module` names. A name that a `mod.rs` re-exports counts as that file's, which in turn
/// names the file that has it.
fn imports(module: &str, sources: &Sources) -> BTreeSet<String> {
    let (mut found, mut in_scope) = (BTreeSet::new(), BTreeMap::new());
    for path in paths(&sources[module]) {
        let mut place = module.to_owned();
        for (position, name) in path.split("::").enumerate() {
            place = match name {
                "crate" => String::new(),
                "self" => place,
                "super" => place.rsplit_once("::").map_or("", |(parent, _)| parent).to_owned(),
                _ if position == 0 && in_scope.contains_key(name) => String::clone(&in_scope[name]),
                _ => format!("{place}::{name}").trim_start_matches("::").to_owned(),
            };
        }
        if let Some(name) = place.rsplit("::").next().filter(|_| sources.contains_key(&place)) {
            in_scope.insert(name.to_owned(), place.clone());
        }
        let mut enclosing = std::iter::successors(Some(&*place), |place| Some(place.rsplit_once("::")?.0));
        found.extend(enclosing.find(|place| sources.contains_key(*place)).map(str::to_owned));
    }
    found.remove(module);
    found
}

/// The files that lie on an import circle, or between two.
fn circles(sources: &Sources) -> Vec<String> {
    let mut left: BTreeMap<_, _> =
        sources.keys().map(|name| (name.clone(), imports(name, sources))).collect();
    loop {
        let before = left.clone();
        left.retain(|name, imported| {
            imported.iter().any(|other| before.contains_key(other))
                && before.values().any(|others| others.contains(name))
        });
        if left.len() == before.len() {
            return left.into_keys().collect();
        }
    }
}

#[test]
fn the_windows_files_import_each_other_in_no_circle() {
    let sources = sources();
    assert!(imports("gui::layout", &sources).contains("gui::panels::lesson"));
    assert_eq!(circles(&sources), [""; 0]);
}

#[test]
fn a_circle_is_found_through_a_re_export_and_through_a_path_in_a_body() {
    for (module, line, other) in [
        ("app::history", "use super::State;", "app::state"),
        ("app::notice", "use crate::{Error, app::{tune::Tune}};", "app::tune"),
        ("gui::theme", "fn f() { crate::gui::views::title(view); }", "gui::views::card"),
        ("gui::widgets", "use super::panels;\nfn f() { panels::top_bar::show(); }", "gui::panels::top_bar"),
    ] {
        let mut sources = sources();
        sources.get_mut(module).unwrap().push_str(&format!("\n{line}\n"));
        let found = circles(&sources);
        assert!(
            found.iter().any(|name| name == module) && found.iter().any(|name| name == other),
            "{found:?}"
        );
    }
}

#[test]
fn the_state_names_no_toolkit_file_thread_or_clock() {
    let words =
        ["egui", "eframe", "rfd", "gui", "thread", "mpsc", "crossbeam_channel", "Instant", "SystemTime"];
    let words = [&words[..], &["fs", "env", "process", "Engine", "Pool"]].concat();
    // Other modules' ways to the file system.
    let calls = ["::open(", ".save(", ".launch(", ".exists(", "host::read", "host::save", "path::absolute"];
    let sources = sources();
    let state: Vec<_> = sources.iter().filter(|(module, _)| module.starts_with("app")).collect();
    assert!(state.len() > 10);
    for (module, code) in state {
        let mut own_words = code.split(|character: char| !character.is_alphanumeric() && character != '_');
        assert_eq!(own_words.find(|word| words.contains(word)), None, "in {module}");
        assert_eq!(calls.iter().find(|call| code.contains(**call)), None, "in {module}");
    }
}
