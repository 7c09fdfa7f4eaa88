//! Compiles the OpenMP snippets together, with GCC and with Clang.

use std::process::Command;

use super::super::c::{C, Reducer};
use super::super::timed::Body;
use super::super::{Language, listed};
use super::cases::{self, Case, EDGES, reported};
use super::{Program, check, is_installed, output_of};
use crate::Schedule;
use crate::op::{Field, Number};
use crate::pattern::LoopKind;

const SCHEDULES: [Schedule; 4] =
    [Schedule::Static, Schedule::Cyclic, Schedule::SharedQueue, Schedule::Guided];
/// Each snippet gets its own copy of these.
const NAMES: &str =
    "value_t identity join joined add below above finish reduce scan run body data outputs total call";
const START: &str = r#"#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#define SHOW(x) printf(_Generic(x, uint32_t: "%u ", int32_t: "%d ", uint64_t: "%lu ", int64_t: "%ld ", default: "%.17g "), x);
"#;

fn literal(number: &Number) -> String {
    match number.to_f64() {
        _ if number.to_integer().is_some() => format!("{}ull", number.raw()),
        value if value.is_nan() => "NAN".to_owned(),
        value if value.is_infinite() => "INFINITY".to_owned(),
        value => format!("{value:?}"),
    }
}

/// A body for the blank, which does what the operator does.
fn own_body(case: &Case) -> String {
    let (indices, item) = match case.timed().kind() {
        LoopKind::Tiles => ("int64_t i0, int64_t i1", "(i0 + 4) * 7 + i1 - 2"),
        _ => ("int64_t i", "i"),
    };
    let definitions = Reducer::of(&case.built_in(), "static", |_| false).definitions;
    match case.body {
        Body::Operator => String::new(),
        Body::Effects => format!(
            "static uint32_t total;\nstatic void body({indices}) {{ __atomic_fetch_add(&total, data[{item}], 0); }}"
        ),
        Body::Own { .. } if case.timed().is_scan() => format!(
            "{definitions}static value_t outputs[{}];\nstatic void body(int64_t i, value_t *value, int is_final) \
             {{ add(value, data, i); if (is_final) outputs[i] = *value; }}",
            case.plan.length
        ),
        Body::Own { .. } => {
            format!(
                "{definitions}static void body({indices}, value_t *value) {{ add(value, data, {item}); }}"
            )
        }
    }
}

fn program(case: &Case, language: Language) -> Option<Program> {
    let (timed, length, code) = (case.built_in(), case.plan.length, case.code(language)?);
    let (c, is_own) = (C(timed.element()), case.body != Body::Operator);
    let own = c.name(Field::Element);
    let show = |value| match timed.bins() {
        Some(bins) => format!("for (int bin = 0; bin < {bins}; bin++) SHOW(result.count[bin])"),
        None => reported(value, &timed.formulas(&c)).iter().map(|number| format!("SHOW({number})")).collect(),
    };
    let arguments = [
        (!is_own).then(|| "data".to_owned()),
        (!is_own && timed.is_scan()).then(|| "outputs".to_owned()),
        (timed.kind() != LoopKind::Tiles).then(|| length.to_string()),
        timed.bins().map(|_| "edges".to_owned()),
    ];
    let call = format!("{}({})", case.timed().function_name(), listed(arguments.into_iter().flatten()));
    let mut steps = Vec::new();
    steps.extend(timed.bins().map(|_| format!("const {own} edges[] = {{{}}};", listed(EDGES))));
    steps.extend((!is_own && timed.is_scan()).then(|| format!("value_t outputs[{length} + 1];")));
    steps.push(match case.body {
        Body::Effects => format!("{call};\nuint32_t result = total;"),
        _ => format!("__typeof__({call}) result = {call};"),
    });
    steps.extend(
        timed.is_scan().then(|| format!("for (int i = 0; i < {length}; i++) {{ {} }}", show("outputs[i]"))),
    );
    steps.push(show("result"));
    let data = case.items.iter().map(|number| format!("({own}){}, ", literal(number))).collect::<String>();
    let source = format!(
        "static const {own} data[] = {{{data}0}};\n{}\n{code}\nstatic void call(void) {{\n{}\n}}",
        own_body(case),
        steps.join("\n")
    );
    Some(Program { source, expected: case.expected.clone() })
}

fn showing_owners(case: Case) -> Program {
    let (length, code) = (case.plan.length, case.code(Language::OpenMp).unwrap());
    let source = format!(
        "static int32_t outputs[{length}];\nstatic void body(int64_t i) {{ outputs[i] = omp_get_thread_num(); }}\n\
         {code}\nstatic void call(void) {{ run({length}); for (int i = 0; i < {length}; i++) SHOW(outputs[i]) }}"
    );
    Program { source, expected: case.expected }
}

fn one_file(programs: &[Program]) -> String {
    let renamed = |(number, program): (usize, &Program)| {
        let each = |line: &dyn Fn(&str) -> String| NAMES.split(' ').map(line).collect::<String>();
        let define = each(&|name| format!("#define {name} {name}_{number}\n"));
        format!("{define}{}\n{}", program.source, each(&|name| format!("#undef {name}\n")))
    };
    let calls: String = (0..programs.len()).map(|number| format!("call_{number}(); puts(\"\");\n")).collect();
    format!(
        "{START}{}int main(void) {{\n{calls}}}\n",
        programs.iter().enumerate().map(renamed).collect::<String>()
    )
}

#[test]
fn openmp_code_gives_our_results_and_partitions_under_gcc_and_clang() {
    let cases = [cases::of_operators(&SCHEDULES, 9), cases::of_own_code(&SCHEDULES), cases::on_gpu()];
    let mut programs =
        Vec::from_iter(cases.iter().flatten().map(|case| program(case, Language::OpenMp).unwrap()));
    programs.extend(cases::of_partitions().into_iter().map(showing_owners));
    let folder = tempfile::tempdir().unwrap();
    let (source, built) = (folder.path().join("all.c"), folder.path().join("all"));
    std::fs::write(&source, one_file(&programs)).unwrap();
    for compiler in ["gcc", "clang"].into_iter().filter(|compiler| is_installed(compiler)) {
        let flags = "-std=c11 -fopenmp -Wall -Werror -fsanitize=signed-integer-overflow -fsanitize-undefined-trap-on-error";
        output_of(Command::new(compiler).args(flags.split(' ')).arg(&source).arg("-o").arg(&built));
        check(&programs, &output_of(Command::new(&built).env("OMP_WAIT_POLICY", "passive")));
    }
}
