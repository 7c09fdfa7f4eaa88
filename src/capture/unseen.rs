//! Why a program that ran showed no loop.

use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use object::{Object, ObjectSymbol, ReadCache};

use super::Invocation;

const SET_ID: u32 = 0o6000;
const REGION_STARTS: [&str; 3] = ["GOMP_parallel", "GOMP_parallel_start", "__kmpc_fork_call"];

fn file_of(invocation: &Invocation) -> Option<PathBuf> {
    let program = Path::new(invocation.words.first()?);
    if program.components().count() > 1 {
        return Some(invocation.folder.clone().unwrap_or_default().join(program));
    }
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|it| it.is_file())
}

fn evident(invocation: &Invocation) -> Option<&'static str> {
    let file = File::open(file_of(invocation)?).ok()?;
    if file.metadata().ok()?.permissions().mode() & SET_ID != 0 {
        return Some("it runs as another user or group, so no library can be preloaded into it");
    }
    let cache = ReadCache::new(file);
    let program = object::File::parse(&cache).ok()?;
    let is_start = |symbol: &object::Symbol<_>| symbol.name().is_ok_and(|name| REGION_STARTS.contains(&name));
    let imports = |name| program.dynamic_symbols().any(|symbol| symbol.name() == Ok(name));
    if program.section_by_name(".interp").is_none() {
        Some("it is statically linked, so its calls to OpenMP cannot be seen; link it without -static")
    } else if program.symbols().any(|symbol| is_start(&symbol) && symbol.is_definition()) {
        Some(
            "its OpenMP runtime is statically linked into it, so its calls cannot be seen; link the shared one",
        )
    } else if imports("GOMP_parallel_start") {
        Some("it starts its regions as GCC did before version 4.9, and those are passed through")
    } else if program.dynamic_symbols().any(|symbol| is_start(&symbol)) {
        Some("it uses OpenMP, but this run started no parallel region")
    } else {
        None
    }
}

pub fn why_unseen(invocation: &Invocation) -> String {
    let reason = evident(invocation).unwrap_or(
        "it started no OpenMP region through libgomp or libomp. Was it built with -fopenmp? Threads of its \
         own, other runtimes, and child processes that clear their environment cannot be seen",
    );
    format!("nothing was recorded of {}: {reason}", invocation.name())
}
