//! A loop in C++ with Kokkos.

use super::c::{C, Reducer};
use super::timed::{Body, Timed};
use super::{Snippet, block, lines, listed};
use crate::op::Field;
use crate::pattern::LoopKind;
use crate::spec::{Ending, Order, Schedule};

/// Kokkos's own reducers, by OpenMP's names for them.
const REDUCERS: [(&str, &str); 8] = [
    ("+", "Sum"),
    ("*", "Prod"),
    ("min", "Min"),
    ("max", "Max"),
    ("&", "BAnd"),
    ("|", "BOr"),
    ("&&", "LAnd"),
    ("||", "LOr"),
];

const JOINED: &str = "struct Joined {
    using reducer = Joined;
    using value_type = value_t;
    using result_view_type = Kokkos::View<value_t, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
    value_t *result;
    KOKKOS_FUNCTION Joined(value_t &into) : result(&into) {}
    KOKKOS_FUNCTION void init(value_t &value) const { value = identity(); }
    KOKKOS_FUNCTION void join(value_t &a, const value_t &b) const { a = ::join(a, b); }
    KOKKOS_FUNCTION value_t &reference() const { return *result; }
    KOKKOS_FUNCTION bool references_scalar() const { return true; }
    result_view_type view() const { return result_view_type(result); }
};

";

fn own_reducer(clause: &str) -> Option<&'static str> {
    REDUCERS.iter().find(|(name, _)| *name == clause).map(|(_, reducer)| *reducer)
}

pub fn write(timed: &Timed, snippet: &mut Snippet) {
    // Its logical reducers take only integers.
    let takes_type = |clause: &str| !timed.element().is_float() || !["&&", "||"].contains(&clause);
    let has_clause = |clause: &str| !timed.is_scan() && own_reducer(clause).is_some() && takes_type(clause);
    let reducer = Reducer::of(timed, "KOKKOS_INLINE_FUNCTION", has_clause);
    let (types, body) = match timed.is_scan() {
        true => scan(timed, &reducer),
        false => {
            let is_joined = reducer.clause.is_none() && timed.body != Body::Effects;
            (if is_joined { JOINED } else { "" }.to_owned(), launch(timed, &reducer))
        }
    };
    let function = block(&timed.c_signature(&reducer), &body);
    let math = reducer.math_header();
    snippet.code = format!("#include <Kokkos_Core.hpp>\n{math}\n{}{types}{function}", reducer.definitions);

    let (gpu, threads) = (timed.on_gpu(), timed.workers().saturating_mul(timed.team_size()));
    snippet.warn(
        !gpu,
        format!("This is for Kokkos's OpenMP backend, started with --kokkos-num-threads={threads}."),
    );
    snippet.warn(
        !timed.commutes() && !timed.is_scan(),
        "That backend joins static blocks in order, which this relies on. A GPU backend does not.",
    );
    snippet.warn(timed.is_pinned(), "It was timed with each thread on one core: set OMP_PROC_BIND=true.");
    snippet.warn(
        timed.scratch().is_some(),
        "It was timed with the members' shares of a row passing through this scratch.",
    );
    let ending = match timed.spec.ending {
        Ending::LastWorkgroup => "the last of which joined them all",
        Ending::SecondDispatch => "and a second dispatch to join them",
    };
    let groups = crate::text::counted(timed.plan.workgroups.unwrap_or(1), "workgroup");
    snippet.warn(gpu, format!("It ran as {groups}, {ending}. Kokkos chooses its own grid and ending."));
    snippet.warn(gpu, "The arrays must be in the device's memory.");
}

fn policy(timed: &Timed) -> String {
    let is_dynamic = matches!(timed.schedule(), Schedule::Stealing | Schedule::SharedQueue);
    let kind = format!("Kokkos::Schedule<Kokkos::{}>", if is_dynamic { "Dynamic" } else { "Static" });
    // Under Clang a static parallel_for deals its chunks round, so a chunk must be a whole block.
    let is_dealt = timed.body == Body::Effects && timed.kind() == LoopKind::Range && !is_dynamic;
    let chunk = match is_dealt {
        true => format!(".set_chunk_size(n / {} + 1)", timed.workers()),
        false if timed.on_gpu() => String::new(),
        false => format!(".set_chunk_size({})", timed.chunk().min(i32::MAX as u64)),
    };
    if timed.has_rows() {
        let scratch = timed
            .scratch()
            .map(|(level, bytes)| format!("\n    .set_scratch_size({level}, Kokkos::PerThread({bytes}))"));
        let (team, lanes) = (timed.team_size(), timed.vector_length());
        return format!(
            "Kokkos::TeamPolicy<{kind}>(league, {team}, {lanes}){chunk}{}",
            scratch.unwrap_or_default()
        );
    }
    if timed.kind() != LoopKind::Tiles {
        return format!("Kokkos::RangePolicy<{kind}>(0, n){chunk}");
    }
    let side = |order| if order == Order::LastFastest { "Right" } else { "Left" };
    let ([outer, inner], all) =
        ([timed.spec.tile_order, timed.spec.point_order].map(side), timed.dimensions());
    format!(
        "Kokkos::MDRangePolicy<{kind}, Kokkos::IndexType<int64_t>,\n    \
         Kokkos::Rank<{}, Kokkos::Iterate::{outer}, Kokkos::Iterate::{inner}>>({{{}}}, {{{}}}, {{{}}})",
        all.len(),
        listed(all.iter().map(|it| it.lower)),
        listed(all.iter().map(|it| i128::from(it.lower) + i128::from(it.extent))),
        listed(all.iter().map(|it| it.side))
    )
}

fn launch(timed: &Timed, reducer: &Reducer) -> String {
    let value = reducer.value;
    let joined = reducer
        .clause
        .and_then(own_reducer)
        .map_or("Joined".to_owned(), |it| format!("Kokkos::{it}<{value}>"));
    let indices = match timed.kind() {
        _ if timed.has_rows() => vec!["team".to_owned()],
        LoopKind::Tiles => Vec::from_iter((0..timed.dimensions().len()).map(|at| format!("i{at}"))),
        _ => vec!["i".to_owned()],
    };
    let index = if timed.has_rows() { "const Kokkos::TeamPolicy<>::member_type &" } else { "int64_t " };
    let (parameters, indices) =
        (listed(indices.iter().map(|name| format!("{index}{name}"))), listed(&indices));
    let policy = lines([timed.c_league(), Some(format!("auto policy = {};", policy(timed)))]);
    let add = reducer.add_to("partial");
    let body = match timed.body {
        Body::Effects => {
            return format!(
                "{policy}\nKokkos::parallel_for(policy, KOKKOS_LAMBDA({parameters}) {{ body({indices}); }});"
            );
        }
        Body::Own { .. } => format!("body({indices}, &partial);"),
        Body::Operator if timed.has_rows() => {
            let range = if timed.vector_length() > 1 { "TeamVectorRange" } else { "TeamThreadRange" };
            format!(
                "const int64_t row = team.league_rank();
const int64_t begin = row * width < n ? row * width : n, end = begin + width < n ? begin + width : n;
{value} total = {};
Kokkos::parallel_reduce(Kokkos::{range}(team, begin, end), [&](int64_t i, {value} &share) {{
    {}
}}, {joined}(total));
Kokkos::single(Kokkos::PerTeam(team), [&] {{ {joined}(total).join(partial, total); }});",
                reducer.identity,
                reducer.add_to("share")
            )
        }
        Body::Operator if timed.kind() == LoopKind::Tiles => {
            format!("const int64_t i = {};\n{add}", timed.flat_index(true))
        }
        Body::Operator => add,
    };
    format!(
        "{policy}\n{value} result = {};\n{}, {joined}(result));\nreturn {};",
        reducer.identity,
        block(
            &format!("Kokkos::parallel_reduce(policy, KOKKOS_LAMBDA({parameters}, {value} &partial)"),
            &body
        ),
        reducer.finished("result")
    )
}

/// A scan takes its operator from a functor, which this returns beside the function's body.
fn scan(timed: &Timed, reducer: &Reducer) -> (String, String) {
    let (add, is_own) = (reducer.add_to("partial"), timed.body != Body::Operator);
    let store = |value| format!("if (final) out[i] = {value};");
    let each = match timed.spec.exclusive {
        _ if is_own => "body(i, &partial, final);".to_owned(),
        true => format!("const value_t before = partial;\n{add}\n{}", store("before")),
        false => format!("{add}\n{}", store("partial")),
    };
    let arrays = format!("const {} *items;\nvalue_t *out;", C(timed.element()).name(Field::Element));
    let members = lines([
        Some("using value_type = value_t;".to_owned()),
        (!is_own).then_some(arrays),
        Some("KOKKOS_FUNCTION void init(value_t &value) const { value = identity(); }".to_owned()),
        Some(
            "KOKKOS_FUNCTION void join(value_t &a, const value_t &b) const { a = ::join(a, b); }".to_owned(),
        ),
        Some(block("KOKKOS_FUNCTION void operator()(int64_t i, value_t &partial, bool final) const", &each)),
    ]);
    let body = format!(
        "auto policy = {};\nvalue_t total = identity();\nKokkos::parallel_scan(policy, Prefixes{{{}}}, total);\nreturn {};",
        policy(timed),
        if is_own { "" } else { "items, out" },
        reducer.finished("total")
    );
    (block("struct Prefixes", &members) + ";\n\n", body)
}
