//! Peers written in other languages, compiled on the spot if their compiler is there.

use std::collections::HashMap;
use std::process::Command;

use crate::host::TemporaryFolder;
use crate::{Error, Result};

pub struct Peer {
    folder: TemporaryFolder,
}

const PROGRAM: &str = "peer";

fn output_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let failed = |reason: &dyn std::fmt::Display| Error::Unsupported(format!("{name} failed: {reason}"));
    let output = command.output().map_err(|error| failed(&error))?;
    if !output.status.success() {
        return Err(failed(&String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

impl Peer {
    pub fn compile(compiler: &str, flags: &[&str], file_name: &str, source: &str) -> Result<Self> {
        let folder = TemporaryFolder::new()?;
        let (path, header) = (folder.path().join(file_name), folder.path().join("timing.cuh"));
        for (path, text) in [(&path, source), (&header, include_str!("../../../tests/peers/timing.cuh"))] {
            std::fs::write(path, text).map_err(|error| Error::unwritten(path, &error))?;
        }
        output_of(Command::new(compiler).args(flags).arg(&path).arg("-o").arg(folder.path().join(PROGRAM)))?;
        Ok(Self { folder })
    }

    pub fn path(&self) -> std::path::PathBuf {
        self.folder.path().join(PROGRAM)
    }

    pub fn run(&self, arguments: &[u64]) -> Result<String> {
        output_of(Command::new(self.path()).args(arguments.iter().map(u64::to_string)))
    }

    /// Nanoseconds by name, from a peer that prints lines of `name,microseconds`.
    pub fn times(&self, arguments: &[u64]) -> Result<HashMap<String, f64>> {
        let csv = self.run(arguments)?;
        let pairs = csv.lines().filter_map(|line| line.rsplit_once(','));
        pairs.map(|(work, microseconds)| Ok((work.to_owned(), figure(microseconds)? * 1e3))).collect()
    }
}

pub fn figure(text: &str) -> Result<f64> {
    text.trim()
        .parse()
        .map_err(|_| Error::Unsupported(format!("a peer printed \"{text}\" in place of a time")))
}
