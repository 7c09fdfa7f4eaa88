//! A loop in Rust on a rayon pool.

use super::rust::{Rust, definitions, finishes};
use super::timed::{Body, Timed};
use super::{Snippet, block, lines, listed, shifted};
use crate::op::Field;
use crate::pattern::LoopKind;
use crate::spec::Schedule;

const PRELUDE: &str = "use rayon::prelude::*;\n\n";
const ATOMICS: &str = "use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};\n\n";
/// Joins neighbours, level by level, which is the ordered join's tree.
const TREE: &str = "while partials.len() > 1 {
    let mut level = partials.into_iter();
    partials = std::iter::from_fn(|| level.by_ref().take(2).reduce(join)).collect();
}";

pub fn write(timed: &Timed, snippet: &mut Snippet) {
    let imports = match timed.schedule() {
        _ if timed.is_scan() => PRELUDE,
        Schedule::Rayon => PRELUDE,
        Schedule::SharedQueue | Schedule::Guided => ATOMICS,
        _ => "",
    };
    let pool = block(
        "fn new_pool() -> Result<rayon::ThreadPool, rayon::ThreadPoolBuildError>",
        &format!("rayon::ThreadPoolBuilder::new().num_threads({}).build()", timed.workers()),
    );
    let body = if timed.is_scan() { scan(timed) } else { reduce(timed) };
    let function = block(&signature(timed), &lines([counts(timed), Some(body)]));
    snippet.code = format!("{imports}{}{pool}\n\n{function}", definitions(timed));
    snippet.warn(timed.is_scan(), "rayon has no scan of its own. This is the one that was timed.");
    snippet.warn(
        timed.is_pinned(),
        "It was timed with each thread on one core, which rayon leaves to a start_handler.",
    );
}

/// Whether the scan writes over its items, which takes a value of their type.
pub fn is_in_place(timed: &Timed) -> bool {
    let formulas = timed.formulas(&Rust(timed.element()));
    timed.is_scan() && timed.spec.in_place && matches!(&formulas[..], [only] if only.field == Field::Element)
}

fn signature(timed: &Timed) -> String {
    let (own, count, in_place) = (timed.element(), timed.unit_names().1, is_in_place(timed));
    let mut parameters = vec!["pool: &rayon::ThreadPool".to_owned()];
    if timed.body == Body::Operator {
        parameters.push(format!("items: &{}[{own}]", if in_place { "mut " } else { "" }));
        parameters.extend((timed.is_scan() && !in_place).then(|| "out: &mut [Value]".to_owned()));
        parameters.extend(timed.bins().map(|_| format!("edges: &[{own}]")));
    } else if count != "tiles" {
        parameters.push(format!("{count}: usize"));
    }
    let result = if timed.body == Body::Effects { "" } else { " -> Value" };
    format!("fn {}({}){result}", timed.function_name(), listed(parameters))
}

/// Declares the count of units, unless it is a parameter.
fn counts(timed: &Timed) -> Option<String> {
    if timed.kind() == LoopKind::Tiles {
        return Some(format!("let tiles: usize = {};", timed.units()));
    }
    let each = if timed.width() > 1 { format!(" / {}", timed.width()) } else { String::new() };
    let league = timed.has_rows().then(|| match timed.padded_league() {
        Some(league) => format!("let (league, width) = ({league}_usize, n.div_ceil({league}));"),
        None => format!("let (league, width) = (n.div_ceil({0}), {0});", timed.row()),
    });
    (timed.body == Body::Operator).then(|| lines([Some(format!("let n = items.len(){each};")), league]))
}

fn finished(timed: &Timed, value: &str) -> String {
    if finishes(timed) { format!("finish({value})") } else { value.to_owned() }
}

/// Joins one item, tile or row into `value`.
fn unit(timed: &Timed) -> String {
    let edges = if timed.bins().is_some() { ", edges" } else { "" };
    let call = |index: &str| match timed.body {
        Body::Operator => format!("add(&mut value, items, {index}{edges});"),
        Body::Own { .. } => format!("body({index}, &mut value);"),
        Body::Effects => format!("body({index});"),
    };
    if timed.has_rows() && timed.body == Body::Operator {
        return block("for i in row * width..n.min((row + 1) * width)", &call("i"));
    } else if timed.kind() != LoopKind::Tiles {
        return call(timed.unit_names().0);
    }
    let dimensions = timed.dimensions();
    let point =
        dimensions.iter().enumerate().map(|(at, it)| shifted(&format!("i{at} as i64"), it.lower.into()));
    let mut text = call(&if timed.body == Body::Operator {
        timed.flat_index(false)
    } else {
        format!("[{}]", listed(point))
    });
    for at in Timed::slowest_first(timed.spec.point_order, dimensions.len()).into_iter().rev() {
        let (side, extent) = (dimensions[at].side, dimensions[at].extent);
        text = block(&format!("for i{at} in low[{at}]..(low[{at}] + {side}).min({extent})"), &text);
    }
    format!("let low = [{}];\n{text}", listed(timed.corners()))
}

/// What the workers share, and an iterator over the chunks that one of them takes.
fn claims(schedule: Schedule) -> (&'static str, &'static str) {
    match schedule {
        Schedule::Cyclic => (
            "// The chunks are dealt round like cards.",
            "(worker.index()..chunks).step_by(worker.num_threads())",
        ),
        Schedule::SharedQueue => (
            "// Every thread takes the next chunk from one queue.\nlet next = AtomicUsize::new(0);",
            "std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|chunk| *chunk < chunks)",
        ),
        Schedule::Guided => (
            "// A claim takes one thread's share of the chunks that are left.
let next = AtomicUsize::new(0);
let after = |first: usize| first + (chunks - first).div_ceil(pool.current_num_threads());
let claim = || next.fetch_update(Relaxed, Relaxed, |first| (first < chunks).then(|| after(first))).ok();",
            "std::iter::from_fn(claim).flat_map(|first| first..after(first))",
        ),
        _ => (
            "// Each thread gets exactly one block, which par_iter's own splitting does not promise.
let quota = chunks.div_ceil(pool.current_num_threads());",
            "worker.index() * quota..chunks.min((worker.index() + 1) * quota)",
        ),
    }
}

fn reduce(timed: &Timed) -> String {
    let ((name, count), size, has_value) = (timed.unit_names(), timed.chunk(), timed.body != Body::Effects);
    let each = block(&format!("for {name} in chunk * size..{count}.min((chunk + 1) * size)"), &unit(timed));
    let fold = if has_value { format!("let mut value = identity();\n{each}\nvalue") } else { each };
    let start = format!(
        "let (size, chunks) = ({size}, {count}.div_ceil({size}));\n{};",
        block("let fold = |chunk: usize|", &fold)
    );
    let (shared, claims) = claims(timed.schedule());
    let on_each_thread = |work: &str| {
        let worker = if claims.contains("worker") { "worker" } else { "_" };
        block(&format!("pool.broadcast(|{worker}|"), &format!("let claims = {claims};\nclaims.{work}")) + ")"
    };
    let split = "pool.install(|| (0..chunks).into_par_iter()";
    let root = finished(timed, "partials.pop().unwrap_or_else(identity)");
    let rest = match (timed.schedule(), timed.ordered) {
        (Schedule::Rayon, _) if !has_value => format!("{split}.for_each(fold));"),
        (Schedule::Rayon, false) => finished(timed, &format!("{split}.map(fold).reduce(identity, join))")),
        (Schedule::Rayon, true) => {
            format!("let mut partials: Vec<Value> = {split}.map(fold).collect());\n{TREE}\n{root}")
        }
        _ if !has_value => format!("{shared}\n{};", on_each_thread("for_each(&fold)")),
        (_, false) => format!(
            "{shared}\nlet partials = {};\n{}",
            on_each_thread("map(&fold).fold(identity(), join)"),
            finished(timed, "partials.into_iter().fold(identity(), join)")
        ),
        (_, true) => format!(
            "{shared}\nlet folded = {};
let mut folded: Vec<_> = folded.into_iter().flatten().collect();
folded.sort_by_key(|(chunk, _)| *chunk);
let mut partials: Vec<Value> = folded.into_iter().map(|(_, value)| value).collect();\n{TREE}\n{root}",
            on_each_thread("map(|chunk| (chunk, fold(chunk))).collect::<Vec<_>>()")
        ),
    };
    format!("{start}\n{rest}")
}

fn scan(timed: &Timed) -> String {
    let (chunk, is_own, in_place) = (timed.chunk(), timed.body != Body::Operator, is_in_place(timed));
    // The parts are chunks for the ordered join, and otherwise the threads' blocks.
    let (size, most) =
        if timed.ordered { (chunk.to_string(), "quota") } else { (format!("quota * {chunk}"), "1") };
    let indices = "for i in part * size..n.min((part + 1) * size)";
    let total =
        block(indices, if is_own { "body(i, &mut value, false);" } else { "add(&mut value, items, i);" });
    let add =
        if in_place { "add(&mut value, out, at);" } else { "add(&mut value, items, part * size + at);" };
    let store = match timed.spec.exclusive {
        true => format!("let before = value;\n{add}\nout[at] = before;"),
        false => format!("{add}\nout[at] = value;"),
    };
    let (parts, pattern, each) = match is_own {
        true => {
            ("carries.into_par_iter()".to_owned(), "mut value", block(indices, "body(i, &mut value, true);"))
        }
        false => (
            format!("{}.par_chunks_mut(size).zip(carries)", if in_place { "items" } else { "out" }),
            "(out, mut value)",
            block("for at in 0..out.len()", &store),
        ),
    };
    format!(
        "let quota = n.div_ceil({chunk}).div_ceil(pool.current_num_threads()).max(1);
let size = {size};
{};
let parts = (0..n.div_ceil(size)).into_par_iter().with_max_len({most});
let mut carries: Vec<Value> = pool.install(|| parts.map(total_of).collect());
let mut total = identity();
for carry in &mut carries {{
    let own = std::mem::replace(carry, total.clone());
    total = join(total, own);
}}
let parts = {parts}.enumerate().with_max_len({most});
{}));
{}",
        block("let total_of = |part: usize|", &format!("let mut value = identity();\n{total}\nvalue")),
        block(
            &format!("pool.install(|| parts.for_each(|({}, {pattern})|", if in_place { "_" } else { "part" }),
            &each
        ),
        finished(timed, "total")
    )
}
