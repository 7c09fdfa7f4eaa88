//! The program and its libraries, as they lie in memory.
//!
//! `dladdr` would wait for the loader's lock, which a library's constructor holds while its parallel
//! region waits for this thread. Nothing here takes that lock.

use core::ffi::{CStr, c_int, c_void};
use core::ops::Range;
use core::slice;

use crate::libc::{self, Loaded};

const PT_LOAD: u32 = 1;
const PT_DYNAMIC: u32 = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
/// The tags of where each table of relocations is, and of its size.
const RELOCATIONS: [(usize, usize); 2] = [(23, 2), (7, 8)];
const SYMBOL_BYTES: usize = 24;

/// Its pointers hold while it stays loaded, as a module whose code is running does.
#[derive(Clone)]
pub struct Module {
    pub span: Range<usize>,
    /// What the loader added to the file's addresses.
    pub bias: usize,
    /// Empty for the program itself.
    pub name: &'static CStr,
    dynamic: *const [usize; 2],
}

impl Module {
    fn find(mut is_wanted: impl FnMut(&Self) -> bool) -> Option<Self> {
        type Search<'a> = (&'a mut dyn FnMut(&Module) -> bool, Option<Module>);
        unsafe extern "C" fn visit(loaded: &Loaded, _: usize, search: *mut c_void) -> c_int {
            // SAFETY: the search is the one below, and the loader describes a module that it holds.
            let (search, headers, name) = unsafe {
                let headers = slice::from_raw_parts(loaded.headers, loaded.header_count.into());
                (&mut *search.cast::<Search>(), headers, libc::text(loaded.name))
            };
            let of_kind = |kind| headers.iter().filter(move |header| header.kind == kind);
            let start = of_kind(PT_LOAD).map(|header| header.address).min().unwrap_or(0);
            let end = of_kind(PT_LOAD).map(|header| header.address + header.size).max().unwrap_or(0);
            let placed = |address: usize| address.wrapping_add(loaded.bias);
            let dynamic = of_kind(PT_DYNAMIC).next().map_or(0, |header| placed(header.address));
            let module =
                Module { span: placed(start)..placed(end), bias: loaded.bias, name, dynamic: dynamic as _ };
            search.1 = (search.0)(&module).then_some(module);
            search.1.is_some().into()
        }
        let mut search: Search = (&mut is_wanted, None);
        // SAFETY: `visit` takes this type of search.
        unsafe { libc::dl_iterate_phdr(visit, (&raw mut search).cast()) };
        search.1
    }

    pub fn holding(address: usize) -> Option<Self> {
        Self::find(|module| module.span.contains(&address))
    }

    /// Every module, in the order of loading.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..).map_while(|wanted| {
            let mut positions = 0..;
            Self::find(|_| positions.next() == Some(wanted))
        })
    }

    pub fn is_ours(&self) -> bool {
        self.span.contains(&(Self::holding as *const () as usize))
    }

    fn tagged(&self, tag: usize) -> Option<usize> {
        // SAFETY: the dynamic section is pairs of words, up to one whose tag is 0.
        let entries = (0..).map_while(|at| unsafe { self.dynamic.as_ref().map(|_| *self.dynamic.add(at)) });
        entries.take_while(|entry| entry[0] != 0).find(|entry| entry[0] == tag).map(|entry| entry[1])
    }

    fn table(&self, tag: usize) -> Option<usize> {
        // The loader adds the bias in place only where the section is writable.
        self.tagged(tag).map(|address| if address < self.bias { address + self.bias } else { address })
    }

    /// Where each OpenMP function that it imports is bound to now. One that is still to be bound
    /// points into the module itself.
    pub fn openmp_bindings(&self) -> impl Iterator<Item = usize> {
        let names = self.table(DT_SYMTAB).zip(self.table(DT_STRTAB));
        let tables = RELOCATIONS.into_iter().filter_map(|(at, size)| self.table(at).zip(self.tagged(size)));
        // SAFETY: the loader has itself read these tables, whose entries are three words each.
        let relocations = tables.flat_map(|(at, size)| unsafe { slice::from_raw_parts(at as _, size / 24) });
        relocations.filter_map(move |&[place, info, _]: &[usize; 3]| {
            let ((symbols, strings), symbol) = (names?, Some(info >> 32).filter(|symbol| *symbol != 0)?);
            // SAFETY: a symbol starts with the offset of its name, and the loader has filled `place`.
            unsafe {
                let offset = *((symbols + symbol * SYMBOL_BYTES) as *const u32);
                let name = libc::text((strings + offset as usize) as _).to_bytes();
                let is_openmp =
                    [&b"omp_"[..], b"GOMP_", b"__kmpc_"].iter().any(|start| name.starts_with(start));
                is_openmp.then(|| (place.wrapping_add(self.bias) as *const usize).read_unaligned())
            }
        })
    }
}
