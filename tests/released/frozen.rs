//! The frozen samples, and comparing today's JSON with theirs.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value as Json};

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/v1")
}

pub fn read(path: impl AsRef<Path>) -> Map<String, Json> {
    serde_json::from_slice(&std::fs::read(folder().join(path)).unwrap()).unwrap()
}

/// One command on one frozen file, and what the release made of it.
pub struct Sample {
    pub folder: PathBuf,
    pub file: String,
    pub reported: Json,
}

impl Sample {
    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.file)
    }

    pub fn name(&self) -> String {
        self.path().display().to_string()
    }
}

/// The files with `extension` that `command` was given. There must be `count` of them.
pub fn samples(command: &str, extension: &str, count: usize) -> Vec<Sample> {
    let folders = std::fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    let mut samples = Vec::new();
    for folder in folders.filter(|folder| folder.join("reported.json").exists()) {
        for (line, reported) in read(folder.join("reported.json")) {
            let (given, file) = line.split_once(' ').unwrap();
            if given == command && file.ends_with(extension) {
                samples.push(Sample { folder: folder.clone(), file: file.to_owned(), reported });
            }
        }
    }
    assert_eq!(samples.len(), count, "samples of `{command} *{extension}`");
    samples.sort_by_key(Sample::path);
    samples
}

/// How closely a field must follow its frozen value.
#[derive(Clone, Copy)]
pub enum Hold {
    /// Equal, except that an object may gain fields.
    Value,
    /// As `Value`, with floats within this share of each other.
    Near(f64),
    /// Equal or null.
    #[cfg(feature = "cli")]
    ValueOrNull,
    /// A list that still has each frozen entry.
    Entries,
    /// The same fields with the same types. A list may have any length, and a null may be filled in.
    Type,
    /// There, with any value.
    Name,
}

/// Gives the hold of a field from its path, such as `cells.options.chunk`. With none, a field is held
/// as its parent is.
pub type Rule<'a> = &'a dyn Fn(&str) -> Option<Hold>;

#[track_caller]
pub fn assert_holds(what: &str, frozen: &Json, now: &Json, rule: Rule) {
    let mut broken = Vec::new();
    compare("", frozen, now, (Hold::Value, rule), &mut broken);
    assert!(broken.is_empty(), "{what}\n{}", broken.join("\n"));
}

#[track_caller]
pub fn assert_kept(what: &str, frozen: &Json, now: &Json) {
    assert_holds(what, frozen, now, &|_| None);
}

pub fn is_kept(frozen: &Json, now: &Json) -> bool {
    let mut broken = Vec::new();
    compare("", frozen, now, (Hold::Value, &|_| None), &mut broken);
    broken.is_empty()
}

fn compare(path: &str, frozen: &Json, now: &Json, (outer, rule): (Hold, Rule), broken: &mut Vec<String>) {
    let hold = rule(path).unwrap_or(outer);
    let mut compare_entries = |pairs: &mut dyn Iterator<Item = (&Json, &Json)>| {
        pairs.for_each(|(frozen, now)| compare(path, frozen, now, (hold, rule), broken));
        true
    };
    let holds = match (hold, frozen, now) {
        (Hold::Name, ..) | (Hold::Type, Json::Null, _) => true,
        #[cfg(feature = "cli")]
        (Hold::ValueOrNull, _, Json::Null) => true,
        (_, Json::Object(frozen), Json::Object(now)) => {
            for (name, frozen) in frozen {
                let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                match now.get(name) {
                    Some(now) => compare(&path, frozen, now, (hold, rule), broken),
                    None => broken.push(format!("{path} is gone")),
                }
            }
            true
        }
        (Hold::Entries, Json::Array(frozen), Json::Array(now)) => {
            frozen.iter().all(|frozen| now.iter().any(|now| is_kept(frozen, now)))
        }
        (Hold::Type, Json::Array(frozen), Json::Array(now)) => compare_entries(&mut frozen.iter().zip(now)),
        (Hold::Type, ..) => std::mem::discriminant(frozen) == std::mem::discriminant(now),
        (_, Json::Array(frozen), Json::Array(now)) => {
            frozen.len() == now.len() && compare_entries(&mut frozen.iter().zip(now))
        }
        (Hold::Near(share), Json::Number(frozen), Json::Number(now)) if frozen.is_f64() => {
            let (frozen, now) = (frozen.as_f64().unwrap(), now.as_f64().unwrap());
            (frozen - now).abs() <= share * frozen.abs().max(1e-3)
        }
        _ => frozen == now,
    };
    if !holds {
        broken.push(format!("{path} was {frozen}, and is {now}"));
    }
}

#[test]
fn the_comparison_allows_additions_and_notices_losses() {
    use serde_json::json;
    let frozen = json!({"a": {"b": [1, 2.0]}, "c": null});
    let holds = |now: Json, hold: Hold| {
        let mut broken = Vec::new();
        compare("", &frozen, &now, (Hold::Value, &|path| (path == "a.b").then_some(hold)), &mut broken);
        broken.is_empty()
    };
    let with = |b: Json| json!({"a": {"b": b, "new": 1}, "c": null});
    assert!(holds(with(json!([1, 2.0])), Hold::Value));
    assert!(!holds(with(json!([1, 2.1])), Hold::Value) && !holds(with(json!([1])), Hold::Value));
    assert!(holds(with(json!([1, 2.1])), Hold::Near(0.1)) && !holds(with(json!([1, 2.3])), Hold::Near(0.1)));
    assert!(holds(with(json!([2.0, 7, 1])), Hold::Entries) && !holds(with(json!([1, 7])), Hold::Entries));
    assert!(holds(with(json!([5])), Hold::Type) && !holds(with(json!(["5"])), Hold::Type));
    assert!(holds(with(json!("any")), Hold::Name) && !holds(json!({"a": {}, "c": null}), Hold::Name));
    assert!(!holds(json!({"a": {"b": [1, 2.0]}}), Hold::Value));
}
