//! Operators to start from, and reading one from a file.

use std::path::Path;

use super::program::MOST_BYTES;
use crate::error::refuse;
use crate::{Error, Result, host, text};

pub struct Example {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! examples {
    ($($name:literal,)*) => {
        &[$(Example { name: $name, text: include_str!(concat!("../../../assets/operators/", $name, ".wgsl")) }),*]
    };
}

/// The window starts from the first.
pub const EXAMPLES: &[Example] = examples![
    "mean",
    "variance",
    "log-sum-exp",
    "two-largest",
    "matrix-product",
    "best-subarray",
    "brackets",
    "broken-mean",
    "broken-variance",
    "broken-matrix-product",
];

impl Example {
    /// The comment on its first line.
    #[cfg(feature = "gui")]
    pub fn help(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("// ")
    }
}

/// The text of a file, or of the example that a bare name stands for.
pub fn read(path: &Path) -> Result<String> {
    if path.extension().is_none() && path.components().count() == 1 && !path.is_file() {
        let (name, names) = (path.to_string_lossy(), Vec::from_iter(EXAMPLES.iter().map(|own| own.name)));
        let Some(example) = EXAMPLES.iter().find(|own| own.name == name) else {
            refuse!("there is no file or example \"{name}\"; {}", text::suggest(&name, &names));
        };
        return Ok(example.text.to_owned());
    }
    // UTF-16 takes twice the bytes.
    let bytes = host::read(path, 2 * MOST_BYTES + 2)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\0') {
        return Err(Error::file(path, "it is not UTF-8 text; save it again in that encoding"));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
