//! What release 0.1.0 promised: its files, its command line and its library.
//!
//! These tests and the files in `tests/formats/v1/` are never edited. If one fails, users' files or
//! programs would fail too. They hold results, names and types, and leave wording and speed free.

#![allow(clippy::unwrap_used)]

#[cfg(feature = "cli")]
mod command_line;
mod files;
mod frozen;
mod library;
#[cfg(feature = "cli")]
mod program;
#[cfg(feature = "gpu")]
#[path = "../upsweep/skipping.rs"]
mod skipping;

/// Whether GPU cases can run. If they were built and cannot, it says so loudly.
#[cfg(any(feature = "cli", feature = "gpu"))]
fn has_gpu() -> bool {
    #[cfg(feature = "gpu")]
    {
        use upsweep::{Error, Gpu, GpuOptions};
        static MISSING: std::sync::LazyLock<Option<String>> =
            std::sync::LazyLock::new(|| match Gpu::open(&GpuOptions::default()) {
                Ok(_) => None,
                Err(Error::Unsupported(reason)) => Some(reason),
                Err(error) => panic!("the GPU is there, but fails: {error}"),
            });
        if let Some(reason) = &*MISSING {
            skipping::skip(&format!("GPU cases of {}", std::thread::current().name().unwrap_or("?")), reason);
        }
        MISSING.is_none()
    }
    #[cfg(not(feature = "gpu"))]
    false
}
