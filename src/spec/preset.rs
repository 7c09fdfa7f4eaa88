//! Presets: a run's settings as short, versioned RON.

use std::path::{Component, Path, PathBuf};

use ron::extensions::Extensions;
use serde::{Deserialize, Serialize};

use super::RunSpec;
use crate::{Error, Result, host, text};

const VERSION: u32 = 1;
const SIZE_LIMIT: u64 = 16 << 20;

macro_rules! built_in {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../presets/", $name, ".ron")))),*]
    };
}

/// The first is the one that the window opens on.
const BUILT_IN: &[(&str, &str)] = built_in![
    "stealing-on-a-ramp",
    "static-on-a-ramp",
    "stealing-on-your-cores",
    "ordered-join",
    "tiles",
    "teams",
    "two-pass-scan",
    "small-pyramid",
    "single-pass-scan",
    "gpu-reduce",
    "gpu-teams",
    "gpu-hierarchical-scan",
    "gpu-single-pass-scan",
];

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
    /// The settings.
    pub run: RunSpec,
}

impl Default for Preset {
    fn default() -> Self {
        Self::new("", RunSpec::default())
    }
}

fn ron_options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

impl Preset {
    /// A preset without a description.
    pub fn new(title: impl Into<String>, run: RunSpec) -> Self {
        Self { version: VERSION, title: title.into(), description: String::new(), run }
    }

    /// The presets that are built in, with their names.
    pub fn built_in() -> impl Iterator<Item = (&'static str, Self)> {
        // A test opens every file in `presets/`, so none is dropped here.
        BUILT_IN.iter().filter_map(|(name, text)| Some((*name, Self::parse(text).ok()?)))
    }

    /// Reads a preset file. A relative data path in it is taken from the preset's folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = String::from_utf8(host::read(path, SIZE_LIMIT)?)
            .map_err(|_| Error::file(path, "it is not UTF-8 text"))?;
        let mut preset = Self::parse(&text).map_err(|reason| Error::file(path, reason))?;
        for data in preset.run.paths_mut() {
            *data = path.parent().unwrap_or(Path::new("")).join(&data);
        }
        Ok(preset)
    }

    /// Writes a preset file, leaving defaults out. A failure leaves any old file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_extension(path)?;
        let mut stored = self.clone();
        for data in stored.run.paths_mut() {
            *data = seen_from(host::folder_of(path), data);
        }
        let style = ron::ser::PrettyConfig::new().depth_limit(2).compact_arrays(true);
        let text = ron_options().to_string_pretty(&stored, style);
        let text = text.map_err(|error| Error::file(path, error))?;
        host::save(path, |out| writeln!(out, "{text}"))
    }

    /// Files are told apart by their extensions, and this keeps a slip from replacing a data file.
    pub(crate) fn check_extension(path: &Path) -> Result<()> {
        host::require_extension(path, &["ron"], "a preset's name must end in .ron")
    }

    fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(rename = "Preset")]
        struct Versioned {
            version: u32,
        }

        let text = text.trim_start_matches('\u{feff}');
        if let Ok(Versioned { version }) = ron_options().from_str(text)
            && version > VERSION
        {
            return Err(format!(
                "it is a version {version} preset from a newer upsweep; this one reads up to version {VERSION}"
            ));
        }
        let preset: Self = ron_options().from_str(text).map_err(|error| {
            let reason = match &error.code {
                ron::Error::NoSuchStructField { expected, found, .. } => {
                    format!("there is no field \"{found}\"; {}", text::suggest(found, expected))
                }
                ron::Error::NoSuchEnumVariant { expected, found, .. } => {
                    format!("there is no choice \"{found}\"; {}", text::suggest(found, expected))
                }
                other => other.to_string(),
            };
            format!("line {}: {reason}", error.span.end.line)
        })?;
        Ok(Self { version: VERSION, ..preset })
    }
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
    up.chain(file.components().skip(shared.len())).collect()
}
