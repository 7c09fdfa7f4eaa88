//! Standard input and other pipes, which give their bytes only once.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use crate::text::bytes;
use crate::{Control, Error, Result, host};

/// The stage of a run whose pipe has not ended.
pub const AWAITING_PIPE: &str = "Waiting for piped data";
/// The most that is taken from a pipe or unpacked from gzip, neither of which says how much will come.
pub const STREAM_LIMIT: u64 = 2 << 30;
const BLOCK_BYTES: usize = 1 << 16;
const CANCEL_GAP: Duration = Duration::from_millis(5);

/// All that came through a pipe.
#[derive(Clone)]
pub struct Piped(Arc<Vec<u8>>);

impl AsRef<[u8]> for Piped {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Set once the pipe has ended.
type Outcome = Arc<OnceLock<Result<Piped>>>;

static PIPES: Mutex<BTreeMap<PathBuf, Outcome>> = Mutex::new(BTreeMap::new());
static KEEPS_PIPES: AtomicBool = AtomicBool::new(false);

fn pipes() -> MutexGuard<'static, BTreeMap<PathBuf, Outcome>> {
    PIPES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on every pipe is read once and kept, as standard input always is. The program reads its
/// data many times over, where a library's caller may well fill the same pipe anew.
#[cfg(feature = "cli")]
pub fn keep_pipes() {
    KEEPS_PIPES.store(true, Relaxed);
}

/// Lets a named pipe that has ended be read again.
#[cfg(feature = "gui")]
pub fn forget_pipe(path: &Path) {
    let key = key(path);
    pipes().retain(|own, outcome| *own != key || is_unnamed_pipe(path) || outcome.get().is_none());
}

fn is_standard_input(path: &Path) -> bool {
    path == "-" || path == "/dev/stdin"
}

/// Whether `path` means something only to this process, as a shell's `<(…)` does.
pub fn is_unnamed_pipe(path: &Path) -> bool {
    is_standard_input(path) || path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd")
}

/// What a run is called after its file.
#[cfg(feature = "cli")]
pub fn title_of(path: &Path) -> String {
    let name = path.file_name().filter(|_| !is_unnamed_pipe(path));
    name.map_or("Piped data".into(), |name| name.to_string_lossy().into_owned())
}

/// Refuses what is neither a plain file nor a pipe. Returns the size of a plain file.
pub fn check_source(path: &Path) -> Result<Option<u64>> {
    #[cfg(unix)]
    use std::os::unix::fs::FileTypeExt;
    if is_standard_input(path) || pipes().contains_key(&key(path)) {
        return Ok(None);
    }
    match std::fs::metadata(path) {
        #[cfg(unix)]
        Ok(metadata) if metadata.file_type().is_fifo() => Ok(None),
        Err(_) if is_unnamed_pipe(path) => Err(Error::file(path, "that pipe is gone; give the data again")),
        _ => host::file_size(path).map(Some),
    }
}

fn key(path: &Path) -> PathBuf {
    if is_standard_input(path) { "-".into() } else { std::path::absolute(path).unwrap_or(path.into()) }
}

/// A thread of its own does the waiting, so that a cancel is seen. What that has read is not lost.
pub fn read(path: &Path, control: &Control) -> Result<Piped> {
    let (key, mut kept) = (key(path), pipes());
    let outcome = match kept.get(&key) {
        Some(outcome) => Arc::clone(outcome),
        None => Arc::clone(kept.entry(key.clone()).or_insert(start_reading(path.to_owned())?)),
    };
    drop(kept);
    control.begin(AWAITING_PIPE, 1);
    let piped = loop {
        match outcome.get() {
            Some(Ok(piped)) => break Ok(piped.clone()),
            Some(Err(Error::OutOfMemory(reason))) => break Err(Error::OutOfMemory(reason.clone())),
            Some(Err(Error::File { reason, .. })) => break Err(Error::file(path, reason)),
            Some(Err(other)) => break Err(Error::file(path, other)),
            None => control.check().map(|()| std::thread::sleep(CANCEL_GAP))?,
        }
    };
    if !is_standard_input(path) && !KEEPS_PIPES.load(Relaxed) {
        pipes().remove(&key);
    }
    control.begin("Reading", 1);
    piped
}

fn start_reading(path: PathBuf) -> Result<Outcome> {
    let outcome = Outcome::default();
    let shared = Arc::clone(&outcome);
    let read = move || {
        let source: Box<dyn Read> = match is_standard_input(&path) {
            true => Box::new(std::io::stdin()),
            false => Box::new(File::open(&path).map_err(|error| Error::file(&path, error))?),
        };
        read_to_end(&path, source, STREAM_LIMIT, &Control::new()).map(|bytes| Piped(bytes.into()))
    };
    let started = std::thread::Builder::new().spawn(move || drop(shared.set(read())));
    started.map(|_| outcome).map_err(|error| Error::Unsupported(format!("no thread could start: {error}")))
}

/// Reads a source of unknown length, of at most `limit` bytes.
pub fn read_to_end(path: &Path, mut source: impl Read, limit: u64, control: &Control) -> Result<Vec<u8>> {
    let (mut all, mut block) = (Vec::new(), vec![0; BLOCK_BYTES]);
    loop {
        control.check()?;
        let count = match source.read(&mut block) {
            Ok(0) => return Ok(all),
            Ok(count) => count,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(Error::file(path, error)),
        };
        if (all.len() + count) as u64 > limit {
            let reason = format!("it goes on past {}, the limit for a pipe or gzip", bytes(limit));
            return Err(Error::file(path, format!("{reason}; save it as a plain file first")));
        }
        host::grow("the file", &mut all, count)?;
        all.extend_from_slice(&block[..count]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_that_never_ends_is_refused_at_the_limit() {
        let read = |source: &mut dyn Read| read_to_end("a".as_ref(), source, 1 << 20, &Control::new());
        assert_eq!(read(&mut std::io::repeat(b'1').take(1 << 20)).unwrap().len(), 1 << 20);
        let message = read(&mut std::io::repeat(b'1')).unwrap_err().to_string();
        assert!(message.contains("goes on past 1"), "{message}");
    }
}
