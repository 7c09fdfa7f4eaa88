//! Builds the programs of `tests/programs`. The unit tests include this file too.

#![allow(clippy::unwrap_used)]

use std::path::{Path, PathBuf};
use std::process::Command;

use super::skipping::skip;

/// None, loudly, if there is no such compiler or it has no OpenMP.
pub fn build(compiler: &str, source: &str, flags: &[&str], folder: &Path) -> Option<PathBuf> {
    let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    let program = folder.join(Path::new(source).file_stem().unwrap());
    let mut command = Command::new(compiler);
    command
        .args(["-O1", "-g", "-fopenmp"])
        .arg(programs.join(source))
        .args(flags)
        .args(["-lm", "-o"])
        .arg(&program);
    let output = command.current_dir(folder).output();
    let lack = match &output {
        Ok(output) if output.status.success() => return Some(program),
        Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
        Err(error) => error.to_string(),
    };
    assert!(
        output.is_err() || ["omp.h", "-lomp", "libomp", "cannot find -l"].iter().any(|it| lack.contains(it)),
        "{lack}"
    );
    skip(&format!("{source} under {compiler}"), &lack);
    None
}
