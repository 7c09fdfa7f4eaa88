//! The addresses that a thread has been called from, with what is known of each.

use core::cell::Cell;
use core::ffi::{CStr, c_int, c_void};
use core::ops::Range;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use core::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize};
use core::{iter, mem, ptr};

use crate::entries::Entry;
use crate::libc;
use crate::log::Log;
use crate::modules::Module;
use crate::runtime::Runtime;
use crate::wire::{self, SITE_SLOTS, tag};

/// Counts calls of `dlclose`, after which an address may be another module's.
static UNLOADS: AtomicU64 = AtomicU64::new(0);
static HOMES: AtomicPtr<Home> = AtomicPtr::new(ptr::null_mut());

#[unsafe(no_mangle)]
unsafe extern "C" fn dlclose(handle: *mut c_void) -> c_int {
    static REAL: AtomicUsize = AtomicUsize::new(0);
    // SAFETY: libc has the function, with this signature.
    unsafe {
        if REAL.load(Relaxed) == 0 {
            REAL.store(libc::dlsym(libc::RTLD_NEXT, c"dlclose".as_ptr()) as usize, Relaxed);
        }
        let result =
            mem::transmute::<usize, unsafe extern "C" fn(*mut c_void) -> c_int>(REAL.load(Relaxed))(handle);
        UNLOADS.fetch_add(1, AcqRel);
        result
    }
}

/// A module that calls have come from.
pub struct Home {
    span: Range<usize>,
    bias: usize,
    /// As the loader has it.
    name: &'static CStr,
    path: &'static CStr,
    path_hash: u64,
    pub runtime: Option<&'static Runtime>,
    pub is_ours: bool,
    earlier: *const Home,
}

impl Home {
    fn of(module: Module, entry: Entry) -> &'static Self {
        // SAFETY: homes are whole before they are listed, and are never freed.
        let mut homes =
            unsafe { iter::successors(HOMES.load(Acquire).as_ref(), |home| home.earlier.as_ref()) };
        if let Some(home) = homes.find(|home| home.span == module.span && home.name == module.name) {
            return home;
        }
        let is_ours = module.is_ours();
        let runtime = if is_ours { None } else { Runtime::serving(&module, entry) };
        let file = if module.name.is_empty() { c"/proc/self/exe" } else { module.name };
        let new = libc::allocate::<Self>(1);
        // SAFETY: both texts are fresh copies that are never freed. No other thread sees the new memory
        // until the exchange succeeds.
        unsafe {
            let name = libc::text(libc::strdup(module.name.as_ptr()));
            let path = libc::text(libc::realpath(file.as_ptr(), ptr::null_mut()));
            let path = if path.is_empty() { name } else { path };
            let (Module { span, bias, .. }, path_hash) = (module, wire::hash(path.to_bytes()));
            new.write(Self { span, bias, name, path, path_hash, runtime, is_ours, earlier: ptr::null() });
            let _ = HOMES.fetch_update(AcqRel, Acquire, |earlier| {
                (*new).earlier = earlier;
                Some(new)
            });
            &*new
        }
    }
}

pub struct Site {
    address: Cell<usize>,
    /// None for code that was made while the program ran.
    pub home: Cell<Option<&'static Home>>,
    is_announced: Cell<bool>,
    /// How many spans this thread has written for the loop that starts here.
    pub spans: Cell<u64>,
}

impl Site {
    fn offset(&self) -> u64 {
        self.address.get().wrapping_sub(self.home.get().map_or(0, |home| home.bias)) as u64
    }

    pub fn key(&self, label: u64) -> u64 {
        wire::loop_key(self.home.get().map_or(0, |home| home.path_hash), self.offset(), label)
    }
}

/// An open-addressed table, emptied when it is crowded or a module has gone.
pub struct Sites {
    slots: [Site; SITE_SLOTS],
    count: Cell<usize>,
    unloads: Cell<u64>,
}

impl Sites {
    #[inline(always)]
    pub fn find(&self, address: usize, entry: Entry) -> &Site {
        let site = &self.slots[Self::first_slot(address)];
        let is_fresh = site.address.get() == address && self.unloads.get() == UNLOADS.load(Relaxed);
        if is_fresh { site } else { self.search(address, entry) }
    }

    #[inline(always)]
    fn first_slot(address: usize) -> usize {
        address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - SITE_SLOTS.ilog2())
    }

    #[inline(never)]
    fn search(&self, address: usize, entry: Entry) -> &Site {
        let unloads = UNLOADS.load(Acquire);
        if self.unloads.replace(unloads) != unloads || self.count.get() > SITE_SLOTS * 7 / 8 {
            self.clear();
        }
        let mut slot = Self::first_slot(address);
        while ![0, address].contains(&self.slots[slot].address.get()) {
            slot = (slot + 1) % SITE_SLOTS;
        }
        let site = &self.slots[slot];
        if site.address.get() == 0 {
            site.home
                .set(libc::keeping_errno(|| Module::holding(address).map(|module| Home::of(module, entry))));
            site.address.set(address);
            site.is_announced.set(false);
            site.spans.set(0);
            self.count.set(self.count.get() + 1);
        }
        site
    }

    pub fn clear(&self) {
        self.slots.iter().for_each(|site| site.address.set(0));
        self.count.set(0);
    }

    /// The slot by which events may name a site. `note` is the compiler's own account of the place.
    #[inline(always)]
    pub fn announce<'a>(&self, site: &Site, log: &Log, note: impl FnOnce() -> &'a CStr) -> usize {
        let slot = (ptr::from_ref(site).addr() - self.slots.as_ptr().addr()) / size_of::<Site>();
        if !site.is_announced.replace(true) {
            let home = site.home.get();
            let runtime = home.and_then(|home| home.runtime).map_or(c"", |runtime| runtime.name);
            let texts = [home.map_or(c"", |home| home.path), runtime, note()];
            log.write_texts(tag::SITE, slot, &[site.offset()], texts.map(CStr::to_bytes));
        }
        slot
    }
}
