//! Kokkos's tool interface, which names the regions that follow.

use core::cell::Cell;
use core::ffi::c_char;

use crate::libc;
use crate::log::Log;
use crate::thread::Thread;
use crate::wire::{self, tag};

const MOST_BYTES: usize = 256;

/// The name of the outermost launch that this thread is in.
pub struct Label {
    text: Cell<[u8; MOST_BYTES]>,
    length: Cell<usize>,
    /// Of the text, which stays after its launch so that the next of that name need not hash it.
    hash: Cell<u64>,
    depth: Cell<u32>,
    sent: Cell<u64>,
}

impl Label {
    fn begin(&self, name: &[u8]) {
        let name = &name[..name.len().min(MOST_BYTES)];
        if self.depth.replace(self.depth.get() + 1) == 0 && self.text.get()[..self.length.get()] != *name {
            let mut text = [0; MOST_BYTES];
            text[..name.len()].copy_from_slice(name);
            self.text.set(text);
            self.length.set(name.len());
            self.hash.set(wire::hash(name));
        }
    }

    /// Tells the log of a change, and gives the hash.
    #[inline(always)]
    pub fn send(&self, log: &Log) -> u64 {
        let (hash, length) = if self.depth.get() > 0 { (self.hash.get(), self.length.get()) } else { (0, 0) };
        if self.sent.replace(hash) != hash {
            log.write_texts(tag::LABEL, 0, &[], [&self.text.get()[..length]]);
        }
        hash
    }

    pub fn forget_sent(&self) {
        self.sent.set(0);
    }
}

macro_rules! launches {
    ($($begin:ident $end:ident,)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $begin(name: *const c_char, _device: u32, _number: *mut u64) {
            // SAFETY: Kokkos passes a C string, which is copied before this returns.
            Thread::current().label.begin(unsafe { libc::text(name) }.to_bytes());
        }

        #[unsafe(no_mangle)]
        extern "C" fn $end(_number: u64) {
            let depth = &Thread::current().label.depth;
            depth.set(depth.get().saturating_sub(1));
        }
    )*};
}

launches! {
    kokkosp_begin_parallel_for kokkosp_end_parallel_for,
    kokkosp_begin_parallel_reduce kokkosp_end_parallel_reduce,
    kokkosp_begin_parallel_scan kokkosp_end_parallel_scan,
}

/// Kokkos otherwise waits for its devices around every launch once a tool is loaded.
#[unsafe(no_mangle)]
extern "C" fn kokkosp_request_tool_settings(_count: u32, requires_global_fencing: &mut bool) {
    *requires_global_fencing = false;
}
