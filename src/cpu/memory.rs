//! Memory that grows with the input or the threads, for which the system's refusal is an error.

use crate::{Control, Error, Result, host, text};

/// Allocators map a block this large straight from the system, and give it back untouched.
const PROBE_BYTES: u64 = 64 << 20;
/// Values that are made between two looks for a cancel.
const STEP: usize = 1 << 16;

pub fn refused(what: &str, bytes: u64) -> Error {
    Error::OutOfMemory(format!("the system refused {} for {what}", text::bytes(bytes)))
}

/// `count` values from `make`.
pub fn filled<T>(what: &str, count: u64, control: &Control, mut make: impl FnMut() -> T) -> Result<Vec<T>> {
    let (mut values, bytes) = (Vec::new(), count.saturating_mul(size_of::<T>() as u64));
    host::reserve(what, bytes)?;
    let count = usize::try_from(count).unwrap_or(usize::MAX);
    values.try_reserve_exact(count).map_err(|_| refused(what, bytes))?;
    while values.len() < count {
        control.check()?;
        values.resize_with(count.min(values.len().saturating_add(STEP)), &mut make);
    }
    Ok(values)
}

/// Checks that there is room for `bytes` of small allocations, each of which would abort if it failed.
pub fn room_for(what: &str, bytes: u64) -> Result<()> {
    host::reserve(what, bytes)?;
    let mut probe = Vec::<u8>::new();
    let size = usize::try_from(bytes.saturating_add(PROBE_BYTES)).unwrap_or(usize::MAX);
    probe.try_reserve_exact(size).map_err(|_| refused(what, bytes))?;
    // An allocation that nothing uses would be optimised away.
    std::hint::black_box(probe);
    Ok(())
}
