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
use crate::format::stored::{Excerpt, LoopSite, Traits};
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
    /// For each region's code and label, the anchor that has each directive.
    taken: HashMap<(Address, Option<String>, SourceLine), (u64, Role)>,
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
        let Clues { anchor, role, code, caller, label, traits, .. } = clues;
        let is_entry = (&anchor.module, anchor.offset) == (&code.module, code.offset);
        // A return address is one past its call.
        let (inside, calling) =
            (anchor.offset.saturating_sub(u64::from(!is_entry)), caller.offset.saturating_sub(1));
        let noted = noted_place(&anchor.note).or_else(|| noted_place(&caller.note));
        let function = (noted.as_ref().map(|(_, function, _)| function.clone()))
            .or_else(|| self.module(anchor).function(inside))
            .or_else(|| self.module(caller).function(calling).filter(|_| caller.module == code.module));
        let mut frames = self.module(anchor).lines(inside);
        frames.drain(..if is_entry { frames.len().saturating_sub(1) } else { 0 });
        frames.extend(noted.map(|(file, _, line)| SourceLine { file, line }));
        // A labelled loop's directive is in Kokkos's own headers, and the launch is what its user wrote.
        let is_users = |place: &SourceLine| !place.file.contains("/Kokkos_");
        let launch =
            label.as_ref().and_then(|_| self.module(caller).lines(calling).into_iter().find(is_users));
        let role = if is_entry { Role::First } else { *role };
        // An iterator's code may be inlined where the loop starts, so each frame is tried, and then the region.
        let region = self.module(code).lines(code.offset).pop().map(|place| (place, Role::First));
        let mut starts =
            frames.iter().map(|place| (place.clone(), role)).chain(region.filter(|_| role == Role::Started));
        let place = launch
            .or_else(|| starts.find_map(|(place, role)| self.directive(place, role, clues)))
            .or_else(|| frames.pop());
        let source = place.as_ref().and_then(excerpt);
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
            runtime: runtime
                .unwrap_or_else(|| if traits.has(Traits::LLVM) { "libomp" } else { "libgomp" }.to_owned()),
            source,
        }
    }

    /// The directive of the loop whose code is at `place`, if its file can be read.
    ///
    /// Compilers give a call to the runtime the line of the directive, of the `for`, of the body's end, of the
    /// region that it starts, or of the loop before it. So the directive must suit the schedule that was seen,
    /// and be no other loop's.
    fn directive(&mut self, place: SourceLine, role: Role, clues: &Clues) -> Option<SourceLine> {
        let (lines, given) = (lines_of(&place)?, place.line as usize - 1);
        let directive = |at: usize| {
            Some((at, Directive::at(&lines, at)?)).filter(|(_, it)| it.is_loop() || it.is_parallel())
        };
        let earlier = match role {
            Role::Started | Role::Before => (0..=given).rev().find_map(directive),
            Role::First => directive(given),
            Role::After => None,
        };
        let later = (given + 1..lines.len()).find_map(directive).filter(|(_, it)| !it.is_parallel());
        let own = (clues.anchor.offset, clues.role);
        let suited = earlier
            .into_iter()
            .chain(later)
            .filter(|(_, it)| it.is_loop() && it.could_give(clues.clause, clues.traits));
        let suited = Vec::from_iter(
            suited.map(|(at, _)| SourceLine { file: place.file.clone(), line: at as u32 + 1 }),
        );
        let mut is_free = |place: &&SourceLine| {
            *self.taken.entry((clues.code.clone(), clues.label.clone(), (*place).clone())).or_insert(own)
                == own
        };
        // A compiler may copy a loop's start, but code between two barriers is then not that loop.
        suited
            .iter()
            .find(&mut is_free)
            .or(suited.first().filter(|_| !clues.traits.has(Traits::HIDDEN)))
            .cloned()
    }
}

/// None unless the file has the place's line.
fn lines_of(place: &SourceLine) -> Option<Vec<String>> {
    let bytes = host::file_size(place.file.as_ref())
        .and_then(|_| host::read(place.file.as_ref(), MOST_SOURCE_BYTES))
        .ok()?;
    let lines = Vec::from_iter(encoding_rs::UTF_8.decode(&bytes).0.split_terminator('\n').map(str::to_owned));
    (place.line as usize <= lines.len()).then_some(lines)
}

fn excerpt(place: &SourceLine) -> Option<Excerpt> {
    let (lines, at) = (lines_of(place)?, place.line as usize - 1);
    let first = at.saturating_sub(CONTEXT.0);
    let kept = lines[first..lines.len().min(at + 1 + CONTEXT.1)]
        .iter()
        .map(|line| line[..line.floor_char_boundary(MOST_LINE_BYTES)].to_owned());
    Some(Excerpt { first_line: first as u32 + 1, lines: kept.collect() })
}
