//! A loop in C with OpenMP.

use super::c::Reducer;
use super::timed::{Body, Timed};
use super::{Snippet, block, lines, listed, shifted};
use crate::pattern::LoopKind;
use crate::spec::Schedule;

const DECLARATION: &str = "#pragma omp declare reduction(joined : value_t : omp_out = join(omp_out, omp_in)) \\
    initializer(omp_priv = identity())\n\n";

pub fn write(timed: &Timed, snippet: &mut Snippet) {
    // The reduction clause joins in any order.
    let in_parts = timed.is_scan() || timed.ordered || !timed.commutes();
    let reducer = Reducer::of(timed, "static", |_| !in_parts);
    let writer = Writer { timed, reducer: &reducer };
    let tiles =
        (timed.kind() == LoopKind::Tiles).then(|| format!("const int64_t tiles = {};", timed.units()));
    let rest = match () {
        () if timed.on_gpu() => writer.on_gpu(),
        () if timed.is_scan() => writer.scan(),
        () if in_parts => writer.in_order(),
        () => writer.in_any_order(),
    };
    let is_declared = !in_parts && reducer.clause.is_none() && timed.body != Body::Effects;
    snippet.code = format!(
        "{}#include <stdint.h>\n{}\n{}{}{}",
        reducer.math_header(),
        if in_parts { "#include <stdlib.h>\n" } else { "" },
        reducer.definitions,
        if is_declared { DECLARATION } else { "" },
        block(&timed.c_signature(&reducer), &lines([tiles, timed.c_league(), Some(rest)]))
    );
    snippet.warn(
        in_parts && !timed.is_scan(),
        "OpenMP's reduction clause joins in any order, so this keeps the partials and joins them by index.",
    );
    snippet.warn(
        timed.is_scan(),
        "This is the scan that was timed. OpenMP's own scan directive chooses its own, and may reorder operands.",
    );
    snippet.warn(
        timed.schedule() == Schedule::Guided,
        "GCC's guided claims shrink as the timed ones did. Clang's start at half the size.",
    );
    snippet.warn(timed.is_pinned(), "It was timed with each thread on one core: set OMP_PROC_BIND=true.");
    snippet.warn(
        timed.on_gpu(),
        "OpenMP takes num_teams and thread_limit as caps, and ends the reduction its own way.",
    );
    snippet.warn(
        timed.on_gpu() && timed.scratch().is_some(),
        "It was timed with scratch, which OpenMP places itself.",
    );
}

struct Writer<'a> {
    timed: &'a Timed<'a>,
    reducer: &'a Reducer,
}

impl Writer<'_> {
    /// Joins one item, tile or row into `value`.
    fn unit(&self, value: &str) -> String {
        let timed = self.timed;
        let call = |index: String| match timed.body {
            Body::Operator => self.reducer.add_to(value),
            Body::Own { .. } => format!("body({index}, &{value});"),
            Body::Effects => format!("body({index});"),
        };
        if timed.kind() != LoopKind::Tiles {
            let statement = call(timed.unit_names().0.to_owned());
            let has_items = timed.has_rows() && timed.body == Body::Operator;
            let row = "for (int64_t i = row * width; i < n && i < (row + 1) * width; i++)";
            return if has_items { block(row, &statement) } else { statement };
        }
        let dimensions = timed.dimensions();
        let point = dimensions.iter().enumerate().map(|(at, it)| shifted(&format!("i{at}"), it.lower.into()));
        let index =
            (timed.body == Body::Operator).then(|| format!("const int64_t i = {};", timed.flat_index(false)));
        let mut text = lines([index, Some(call(listed(point)))]);
        for at in Timed::slowest_first(timed.spec.point_order, dimensions.len()).into_iter().rev() {
            let (side, extent) = (dimensions[at].side, dimensions[at].extent);
            let head = format!(
                "for (int64_t i{at} = low{at}; i{at} < low{at} + {side} && i{at} < {extent}; i{at}++)"
            );
            text = block(&head, &text);
        }
        let corners =
            timed.corners().into_iter().enumerate().map(|(at, corner)| format!("low{at} = {corner}"));
        format!("const int64_t {};\n{text}", listed(corners))
    }

    /// The directive for a loop whose chunk is `chunk` and whose static block is `share`.
    fn directive(&self, chunk: u64, share: Option<&str>) -> String {
        let schedule = match self.timed.schedule() {
            Schedule::Cyclic => format!("static, {chunk}"),
            // Without the modifier, Clang's dynamic steals from blocks.
            Schedule::SharedQueue => format!("monotonic:dynamic, {chunk}"),
            Schedule::Guided => format!("guided, {chunk}"),
            _ => share.map_or("static".to_owned(), |share| format!("static, {share}")),
        };
        format!("#pragma omp parallel for num_threads({}) schedule({schedule})", self.timed.workers())
    }

    /// Declares `block`: a thread's share of the units, in whole chunks.
    fn share(&self) -> String {
        let (count, chunk) = (self.timed.unit_names().1, self.timed.chunk());
        let round = chunk.saturating_mul(self.timed.workers());
        let times = if chunk > 1 { format!(" * {chunk}") } else { String::new() };
        format!(
            "const int64_t block = ({count} > 0 ? ({count} - 1) / {round} + 1 : 1){times}; // one for each thread"
        )
    }

    fn in_any_order(&self) -> String {
        let (timed, Reducer { clause, value, identity, .. }) = (self.timed, self.reducer);
        let (unit, count) = timed.unit_names();
        // A plain static schedule cuts equal blocks, which whole chunks may not make.
        let is_even = timed.units().is_multiple_of(timed.chunk().saturating_mul(timed.workers()));
        let has_share = timed.schedule() == Schedule::Static && !is_even;
        let directive = self.directive(timed.chunk(), has_share.then_some("block"));
        let each =
            block(&format!("for (int64_t {unit} = 0; {unit} < {count}; {unit}++)"), &self.unit("result"));
        let text = match timed.body {
            Body::Effects => format!("{directive}\n{each}"),
            _ => format!(
                "{value} result = {identity};\n{directive} reduction({} : result)\n{each}\nreturn {};",
                clause.unwrap_or("joined"),
                self.reducer.finished("result")
            ),
        };
        lines([has_share.then(|| self.share()), Some(text)])
    }

    /// Cuts the units into parts: chunks for the ordered join, and otherwise the threads' blocks.
    fn parts(&self) -> String {
        let (timed, count) = (self.timed, self.timed.unit_names().1);
        let size = if timed.ordered { timed.chunk().to_string() } else { "block".to_owned() };
        let rest = format!(
            "const int64_t size = {size}, parts = ({count} + size - 1) / size;\n\
             value_t *partials = (value_t *)malloc((parts + 1) * sizeof(value_t));\n\
             if (!partials) abort();\n\
             partials[0] = identity();"
        );
        lines([(timed.schedule() == Schedule::Static).then(|| self.share()), Some(rest)])
    }

    /// Runs `each` for the units of every part, with `partial` starting as `first`.
    fn over_parts(&self, first: &str, each: &str, last: Option<&str>) -> String {
        let (unit, count) = self.timed.unit_names();
        let head = format!(
            "for (int64_t {unit} = part * size; {unit} < {count} && {unit} < (part + 1) * size; {unit}++)"
        );
        let part = lines([
            Some(format!("value_t partial = {first};")),
            Some(block(&head, each)),
            last.map(Into::into),
        ]);
        let directive = self.directive(1, Some(if self.timed.ordered { "block / size" } else { "1" }));
        format!("{directive}\n{}", block("for (int64_t part = 0; part < parts; part++)", &part))
    }

    fn in_order(&self) -> String {
        format!(
            "{}\n{}
for (int64_t step = 1; step < parts; step *= 2) {{
    for (int64_t part = 0; part + step < parts; part += 2 * step) {{
        partials[part] = join(partials[part], partials[part + step]);
    }}
}}
const value_t result = partials[0];
free(partials);
return {};",
            self.parts(),
            self.over_parts("identity()", &self.unit("partial"), Some("partials[part] = partial;")),
            self.reducer.finished("result")
        )
    }

    fn scan(&self) -> String {
        let add = self.reducer.add_to("partial");
        let (total, store) = match (self.timed.body, self.timed.spec.exclusive) {
            (Body::Operator, false) => (add.clone(), format!("{add}\nout[i] = partial;")),
            (Body::Operator, true) => {
                (add.clone(), format!("const value_t before = partial;\n{add}\nout[i] = before;"))
            }
            _ => ("body(i, &partial, 0);".to_owned(), "body(i, &partial, 1);".to_owned()),
        };
        format!(
            "{}\n{}
for (int64_t part = 1; part <= parts; part++) partials[part] = join(partials[part - 1], partials[part]);
{}
const value_t total = partials[parts];
free(partials);
return {};",
            self.parts(),
            self.over_parts("identity()", &total, Some("partials[part + 1] = partial;")),
            self.over_parts("partials[part]", &store, None),
            self.reducer.finished("total")
        )
    }

    fn on_gpu(&self) -> String {
        let (timed, Reducer { clause, value, identity, .. }) = (self.timed, self.reducer);
        let reduction = format!("reduction({} : result)", clause.unwrap_or("joined"));
        let (groups, limit) = (
            timed.plan.workgroups.unwrap_or(1).max(1),
            timed.team_size().saturating_mul(timed.vector_length()),
        );
        let numbers = if timed.width() > 1 { format!("{} * n", timed.width()) } else { "n".to_owned() };
        let edges = timed.bins().map(|bins| format!(", edges[0:{}]", bins - 1)).unwrap_or_default();
        format!(
            "{value} result = {identity};
#pragma omp target teams distribute num_teams({groups}) thread_limit({limit}) {reduction} \\
    map(to : items[0:{numbers}]{edges}) map(tofrom : result)
for (int64_t row = 0; row < league; row++) {{
    const int64_t end = (row + 1) * width < n ? (row + 1) * width : n;
    #pragma omp parallel for {reduction}
    for (int64_t i = row * width; i < end; i++) {{
        {}
    }}
}}
return {};",
            self.reducer.add_to("result"),
            self.reducer.finished("result")
        )
    }
}
