//! The library that `upsweep record` preloads into a program. `build.rs` compiles it alone.
//!
//! It stands between the program and its OpenMP runtime, passes each call on, and writes what it saw
//! to rings in shared memory. It needs only libc: with `std` it would load the system's `libgcc_s`
//! ahead of one that the program brings.

#![no_std]
#![warn(clippy::undocumented_unsafe_blocks, clippy::unwrap_used)]

mod arch;
mod chunks;
mod entries;
mod gomp;
mod kmp;
mod kokkos;
mod libc;
mod log;
mod modules;
mod runtime;
mod sites;
mod team;
mod thread;
#[path = "../wire.rs"]
mod wire;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    libc::die(c"upsweep: its recording library has a fault\n")
}

// The compiler's own arithmetic routines name this, though nothing here unwinds.
core::arch::global_asm!(
    ".globl rust_eh_personality",
    ".hidden rust_eh_personality",
    "rust_eh_personality: ret"
);
