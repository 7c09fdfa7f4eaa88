//! Skipping a test that this machine cannot run. The unit tests include this file too.

use std::io::Write;

/// Says loudly that a test is skipped, or fails where CI has promised that it can run.
pub fn skip(what: &str, why: &dyn std::fmt::Display) {
    assert!(std::env::var_os("UPSWEEP_NO_SKIPS").is_none(), "{what} cannot be skipped here: {why}");
    // Written past the test harness, which hides what a passing test prints.
    let _ = writeln!(std::io::stderr(), "\n*** SKIPPED {what}: {why} ***");
}
