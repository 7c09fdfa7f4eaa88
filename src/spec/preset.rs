//! Presets: a run's settings as short, versioned RON.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use ron::extensions::Extensions;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Expects, RunSpec, Step};
use crate::data::is_unnamed_pipe;
use crate::{Error, Result, host, text};

const VERSION: u32 = 1;
const SIZE_LIMIT: u64 = 16 << 20;
const NESTING_LIMIT: usize = 64;
const MOST_STEPS: usize = 1000;

/// The name and text of each file in `presets/`, from `build.rs`. The window opens on the first.
const BUILT_IN: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/presets.rs"));

/// A run's settings, with a title.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Preset {
    version: u32,
    /// A short name for lists and the window's title.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// What the run shows.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The part of a course that a lesson belongs to.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) unit: String,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) expects: Expects,
    /// The settings.
    pub run: RunSpec,
    /// With any, it is a lesson.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) steps: Vec<Step>,
}

impl Default for Preset {
    fn default() -> Self {
        Self::new("", RunSpec::default())
    }
}

fn is_default(expects: &Expects) -> bool {
    *expects == Expects::default()
}

pub fn ron_options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .with_recursion_limit(NESTING_LIMIT)
}

/// Lines end alike on every system.
pub fn ron_style() -> ron::ser::PrettyConfig {
    ron::ser::PrettyConfig::new().new_line("\n")
}

/// The complaint about a RON file whose `version` is above `latest`, whatever else it holds.
pub fn newer_version(text: &str, kind: &str, latest: u32) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(rename = "Preset")]
    struct Versioned {
        version: u32,
    }
    text::too_new(kind, ron_options().from_str::<Versioned>(text).ok()?.version, latest)
}

impl Preset {
    /// A preset without a description.
    pub fn new(title: impl Into<String>, run: RunSpec) -> Self {
        Self {
            version: VERSION,
            title: title.into(),
            description: String::new(),
            unit: String::new(),
            expects: Expects::Correct,
            run,
            steps: Vec::new(),
        }
    }

    /// The presets that are built in, with their names.
    pub fn built_in() -> impl Iterator<Item = (&'static str, Self)> {
        // A test opens every file in `presets/`, so none is dropped here.
        static PARSED: LazyLock<Vec<(&str, Preset)>> = LazyLock::new(|| {
            BUILT_IN.iter().filter_map(|(name, text)| Some((*name, Preset::parse(text).ok()?))).collect()
        });
        PARSED.iter().cloned()
    }

    /// Reads a preset file. A relative data path in it is taken from the preset's folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut preset = Self::parse(&Self::text_of(path)?).map_err(|reason| Error::file(path, reason))?;
        for data in preset.paths_mut() {
            *data = path.parent().unwrap_or(Path::new("")).join(&data);
        }
        Ok(preset)
    }

    pub(crate) fn text_of(path: &Path) -> Result<String> {
        host::read_text(path, SIZE_LIMIT)
    }

    /// Writes a preset file, leaving defaults out. A failure leaves any old file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_extension(path)?;
        let text = self.text_at(path)?;
        host::save(path, |out| out.write_all(text.as_bytes()))
    }

    /// What a file at `path` would hold.
    pub(crate) fn text_at(&self, path: &Path) -> Result<String> {
        let mut stored = self.clone();
        for data in stored.paths_mut() {
            *data = seen_from(host::folder_of(path), data);
        }
        // An operator's text keeps its lines.
        let escapes = self.run.kernel.is_none();
        let style = ron_style().depth_limit(2).compact_arrays(true).escape_strings(escapes);
        let text = ron_options().to_string_pretty(&stored, style);
        text.map(|text| text + "\n").map_err(|error| Error::file(path, error))
    }

    /// Whether it is a lesson with goals to meet or faults to find.
    #[cfg(feature = "gui")]
    pub(crate) fn is_lab(&self) -> bool {
        self.steps.iter().any(Step::is_lab_work)
    }

    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.run.paths_mut().chain(self.steps.iter_mut().flat_map(Step::paths_mut))
    }

    /// Files are told apart by their extensions, and this keeps a slip from replacing a data file.
    pub(crate) fn check_extension(path: &Path) -> Result<()> {
        host::require_extension(path, &["ron"], "a preset's name must end in .ron")
    }

    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        newer_version(text, "preset", VERSION).map_or(Ok(()), Err)?;
        read_ron::<Self>(text)?.checked()
    }

    pub(crate) fn checked(self) -> Result<Self, String> {
        text::too_new("preset", self.version, VERSION).map_or(Ok(()), Err)?;
        if self.steps.len() > MOST_STEPS {
            return Err(format!("it has {} steps, and the limit is {MOST_STEPS}", self.steps.len()));
        }
        for (number, step) in (1..).zip(&self.steps) {
            step.check().map_err(|reason| format!("step {number}: {reason}"))?;
        }
        Ok(Self { version: VERSION, ..self })
    }
}

/// The error names the line, and any name that was probably meant.
pub fn read_ron<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    ron_options().from_str(text).map_err(|error| {
        let reason = match &error.code {
            ron::Error::NoSuchStructField { expected, found, .. } => {
                format!("there is no field \"{found}\"; {}", text::suggest(found, expected))
            }
            ron::Error::NoSuchEnumVariant { expected, found, .. } => {
                format!("there is no choice \"{found}\"; {}", crate::named::hint(found, expected))
            }
            ron::Error::ExceededRecursionLimit => "its brackets are nested too deeply".to_owned(),
            other => match pasted_character(text, error.span.end.line) {
                Some(pasted) => format!("{other}; this line has {pasted}, which may need retyping"),
                None => other.to_string(),
            },
        };
        format!("line {}: {reason}", error.span.end.line)
    })
}

/// What a word processor or a web page puts in place of a plain space or quote.
fn pasted_character(text: &str, line: usize) -> Option<&'static str> {
    text.lines().nth(line.checked_sub(1)?)?.chars().find_map(|character| match character {
        '\u{a0}' | '\u{202f}' => Some("a no-break space"),
        '“' | '”' | '„' => Some("a curly quote"),
        _ => None,
    })
}

/// `file` relative to `folder` if they share more than the root, so that both can move together.
pub fn seen_from(folder: &Path, file: &Path) -> PathBuf {
    let resolve = |path: &Path| {
        let real = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path));
        real.unwrap_or_else(|_| path.to_owned())
    };
    let folder = resolve(folder);
    let file = resolve(host::folder_of(file)).join(file.file_name().unwrap_or_default());
    let shared: Vec<_> = folder.components().zip(file.components()).take_while(|(a, b)| a == b).collect();
    if !shared.iter().any(|(part, _)| matches!(part, Component::Normal(_))) {
        return file;
    }
    let up = folder.components().skip(shared.len()).map(|_| Component::ParentDir);
    let relative: PathBuf = up.chain(file.components().skip(shared.len())).collect();
    if is_unnamed_pipe(&relative) { Path::new(".").join(relative) } else { relative }
}
