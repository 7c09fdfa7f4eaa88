//! Finds a loop's function, file and line from its addresses.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::File;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use addr2line::Loader;
use object::{Object, ObjectSymbol, ReadCache, SymbolKind};

use super::directive::Directive;
use super::names::{noted_place, plain_name};
use super::sites::{Address, Clues, Role};
use crate::format::SourceLine;
use crate::format::stored::{Excerpt, LoopSite};
use crate::host;

const MOST_SOURCE_BYTES: u64 = 16 << 20;
/// How many lines are kept before and after a loop's own.
const CONTEXT: (usize, usize) = (3, 12);
const MOST_LINE_BYTES: usize = 400;

#[derive(Default)]
struct Module {
    lines: Option<Loader>,
    /// Sorted. The nearest symbol is not enough, since in a stripped library it is another function's.
    functions: Vec<(Range<u64>, String)>,
}

#[derive(Default)]
pub struct Symbols {
    modules: HashMap<Vec<u8>, Module>,
}

fn path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

fn file_name(bytes: &[u8]) -> String {
    path(bytes).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Module {
    fn open(path: &Path, may_have_debug_file: bool) -> Option<Self> {
        host::file_size(path).ok()?;
        let cache = ReadCache::new(File::open(path).ok()?);
        let file = object::File::parse(&cache).ok()?;
        if let Some([first, rest @ ..]) = file.build_id().ok().flatten().filter(|_| may_have_debug_file) {
            let rest: String = rest.iter().map(|byte| format!("{byte:02x}")).collect();
            let packaged = PathBuf::from(format!("/usr/lib/debug/.build-id/{first:02x}/{rest}.debug"));
            if let Some(module) = Self::open(&packaged, false) {
                return Some(module);
            }
        }
        let symbols = file
            .symbols()
            .chain(file.dynamic_symbols())
            .filter(|it| it.kind() == SymbolKind::Text && it.size() > 0);
        let mut functions: Vec<_> = symbols
            .filter_map(|it| {
                Some((it.address()..it.address().checked_add(it.size())?, it.name().ok()?.to_owned()))
            })
            .collect();
        functions.sort_by_key(|(span, _)| span.start);
        Some(Self { lines: file.has_debug_symbols().then(|| Loader::new(path).ok()).flatten(), functions })
    }

    fn function(&self, offset: u64) -> Option<String> {
        let (span, symbol) =
            self.functions[..self.functions.partition_point(|(span, _)| span.start <= offset)].last()?;
        span.contains(&offset).then(|| plain_name(symbol))?
    }

    /// From the innermost inlined function outwards.
    fn lines(&self, offset: u64) -> Vec<SourceLine> {
        let Some(mut frames) = self.lines.as_ref().and_then(|lines| lines.find_frames(offset).ok()) else {
            return Vec::new();
        };
        let places = std::iter::from_fn(|| frames.next().ok()?).filter_map(|frame| frame.location);
        places
            .filter_map(|it| {
                Some(SourceLine { file: it.file?.to_owned(), line: it.line.filter(|line| *line > 0)? })
            })
            .collect()
    }
}

impl Symbols {
    fn module(&mut self, address: &Address) -> &Module {
        self.modules
            .entry(address.module.clone())
            .or_insert_with_key(|it| Module::open(path(it), true).unwrap_or_default())
    }

    pub fn describe(&mut self, clues: &Clues) -> LoopSite {
        let Clues { anchor, role, code, caller, label, is_llvm } = clues;
        let is_entry = (&anchor.module, anchor.offset) == (&code.module, code.offset);
        // A return address is one past its call.
        let (inside, calling) =
            (anchor.offset.saturating_sub(u64::from(!is_entry)), caller.offset.saturating_sub(1));
        let noted = noted_place(&anchor.note).or_else(|| noted_place(&caller.note));
        let function = (noted.as_ref().map(|(_, function, _)| function.clone()))
            .or_else(|| self.module(anchor).function(inside))
            .or_else(|| self.module(caller).function(calling).filter(|_| caller.module == code.module));
        let found = if is_entry {
            self.module(anchor).lines(inside).pop()
        } else {
            self.module(anchor).lines(inside).into_iter().next()
        };
        let found = found.or_else(|| noted.map(|(file, _, line)| SourceLine { file, line }));
        // A labelled loop's directive is in Kokkos's own headers, and the launch is what its user wrote.
        let is_users = |place: &SourceLine| !place.file.contains("/Kokkos_");
        let launch =
            label.as_ref().and_then(|_| self.module(caller).lines(calling).into_iter().find(is_users));
        let (place, source) = match (launch, found) {
            (Some(place), _) => with_source(place, None),
            (_, Some(place)) => with_source(place, Some(if is_entry { Role::First } else { *role })),
            (None, None) => (None, None),
        };
        // A Fortran procedure outside any module has an underscore added.
        let is_fortran = place.as_ref().is_some_and(|place| super::directive::is_fortran(&place.file));
        let function = function
            .map(|name| name.strip_suffix('_').filter(|_| is_fortran).map_or(name.clone(), str::to_owned));
        let runtime = file_name(&code.runtime)
            .split(['.', '-'])
            .next()
            .filter(|name| !name.is_empty())
            .map(str::to_owned);
        LoopSite {
            function,
            label: label.clone(),
            place,
            module: file_name(&anchor.module),
            offset: anchor.offset,
            runtime: runtime.unwrap_or_else(|| if *is_llvm { "libomp" } else { "libgomp" }.to_owned()),
            source,
        }
    }
}

/// Moves a place to its loop's directive, and takes the lines around it, if the file can be read.
///
/// Compilers give a call to the runtime the line of the directive, of the `for`, of the body's end, or of
/// the region that it starts.
fn with_source(mut place: SourceLine, role: Option<Role>) -> (Option<SourceLine>, Option<Excerpt>) {
    let bytes =
        host::file_size(place.file.as_ref()).and_then(|_| host::read(place.file.as_ref(), MOST_SOURCE_BYTES));
    let bytes = bytes.unwrap_or_default();
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    let given = place.line as usize - 1;
    if given >= lines.len() {
        return (Some(place), None);
    }
    let directive = |at: usize| Some((at, Directive::at(&lines, at)?));
    let is_boundary = |(_, it): &(usize, Directive)| it.is_loop() || it.is_parallel();
    let earlier = || (0..=given).rev().filter_map(directive).find(is_boundary).filter(|(_, it)| it.is_loop());
    let later = || {
        (given + 1..lines.len()).filter_map(directive).find(is_boundary).filter(|(_, it)| !it.is_parallel())
    };
    let later_static = || later().filter(|(_, it)| it.is_static());
    let found = match role {
        Some(Role::Started) => earlier().or_else(later),
        Some(Role::Before) => earlier().or_else(later_static),
        Some(Role::First) => directive(given).filter(|(_, it)| it.is_loop()).or_else(later_static),
        Some(Role::After) => later_static(),
        None => None,
    };
    let at = found.map_or(given, |(at, _)| at);
    place.line = at as u32 + 1;
    let first = at.saturating_sub(CONTEXT.0);
    let kept = lines[first..lines.len().min(at + 1 + CONTEXT.1)]
        .iter()
        .map(|line| line[..line.floor_char_boundary(MOST_LINE_BYTES)].to_owned());
    (Some(place), Some(Excerpt { first_line: first as u32 + 1, lines: kept.collect() }))
}
