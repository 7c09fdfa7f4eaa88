//! Where typed paths start from.

use std::path::{Path, PathBuf};

/// The host's folders, from which typed paths start.
#[derive(Clone, Debug, Default)]
pub struct Folders {
    pub current: PathBuf,
    pub home: Option<PathBuf>,
}

impl Folders {
    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.current.join(path).components().collect()
    }

    pub fn with_home(&self, text: &str) -> PathBuf {
        text.strip_prefix("~/")
            .zip(self.home.as_ref())
            .map_or_else(|| text.into(), |(rest, home)| home.join(rest))
    }
}
