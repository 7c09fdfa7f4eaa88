//! Compiles the rayon snippets together, against the rayon that these tests were built with.

use std::path::PathBuf;
use std::process::Command;

use super::super::rayon::is_in_place;
use super::super::rust::{Rust, definitions};
use super::super::timed::Body;
use super::super::{Language, listed};
use super::cases::{self, Case, EDGES, reported};
use super::{Program, check, is_installed, output_of};
use crate::Schedule;
use crate::op::Number;
use crate::pattern::LoopKind;

const SCHEDULES: [Schedule; 5] =
    [Schedule::Static, Schedule::Cyclic, Schedule::SharedQueue, Schedule::Guided, Schedule::Rayon];

fn literal(number: &Number) -> String {
    let (own, bits) = (number.element(), number.raw());
    if own.is_float() { format!("{own}::from_bits({bits})") } else { number.to_string() }
}

/// A body for the blank, which does what the operator does.
fn own_body(case: &Case) -> String {
    let (index, item) = match case.timed().kind() {
        LoopKind::Tiles => ("[i0, i1]: [i64; 2]", "((i0 + 4) * 7 + i1 - 2) as usize"),
        _ => ("i: usize", "i"),
    };
    let definitions = definitions(&case.built_in());
    match case.body {
        Body::Operator => String::new(),
        Body::Effects => format!(
            "static TOTAL: std::sync::Mutex<u32> = std::sync::Mutex::new(0);\n\
             fn body({index}) {{ let mut total = TOTAL.lock().unwrap(); *total = total.wrapping_add(DATA[{item}]); }}"
        ),
        Body::Own { .. } if case.timed().is_scan() => format!(
            "{definitions}static OUT: std::sync::Mutex<[Option<Value>; {0}]> = std::sync::Mutex::new([None; {0}]);\n\
             fn body(i: usize, value: &mut Value, is_final: bool) \
             {{ add(value, DATA, i); if is_final {{ OUT.lock().unwrap()[i] = Some(*value); }} }}",
            case.plan.length
        ),
        Body::Own { .. } => {
            format!("{definitions}fn body({index}, value: &mut Value) {{ add(value, DATA, {item}) }}")
        }
    }
}

fn program(case: &Case) -> Program {
    let (timed, length, code) = (case.built_in(), case.plan.length, case.code(Language::Rayon).unwrap());
    let (own, is_own) = (timed.element(), case.body != Body::Operator);
    let edges = format!(", DATA, &[{}]", listed(EDGES.map(|edge| literal(&Number::U32(edge).cast(own)))));
    let (before, arguments) = match () {
        () if is_own && timed.kind() == LoopKind::Tiles => (String::new(), String::new()),
        () if is_own => (String::new(), format!(", {length}")),
        () if is_in_place(&timed) => ("let mut out = DATA.to_vec();".to_owned(), ", &mut out".to_owned()),
        () if timed.is_scan() => {
            (format!("let mut out = vec![identity(); {length}];"), ", DATA, &mut out".to_owned())
        }
        () => (String::new(), if timed.bins().is_some() { edges } else { ", DATA".to_owned() }),
    };
    let widened = if own.is_float() { "crate::Wide::wide" } else { "" };
    let show = |value| match timed.bins() {
        Some(_) => "for count in result { print!(\"{count} \") }".to_owned(),
        None => (reported(value, &timed.formulas(&Rust(own))).iter())
            .map(|number| format!("print!(\"{{:?}} \", {widened}({number}));"))
            .collect(),
    };
    let after = match case.body {
        Body::Effects => "let ((), result) = (result, *TOTAL.lock().unwrap());".to_owned(),
        _ if !timed.is_scan() => String::new(),
        Body::Own { .. } => {
            format!("for value in OUT.lock().unwrap().map(Option::unwrap) {{ {} }}", show("value"))
        }
        Body::Operator => format!("for value in out {{ {} }}", show("value")),
    };
    let source = format!(
        "const DATA: &[{own}] = &[{}];\n{}\n{code}\npub fn call() {{\n{before}\n\
         let result = {}(&new_pool().unwrap(){arguments});\n{after}\n{}\n}}",
        listed(case.items.iter().map(literal)),
        own_body(case),
        case.timed().function_name(),
        show("result")
    );
    Program { source, expected: case.expected.clone() }
}

fn showing_owners(case: Case) -> Program {
    let (length, code) = (case.plan.length, case.code(Language::Rayon).unwrap());
    let source = format!(
        "static OWNERS: std::sync::Mutex<[Option<usize>; {length}]> = std::sync::Mutex::new([None; {length}]);\n\
         fn body(i: usize) {{ OWNERS.lock().unwrap()[i] = rayon::current_thread_index(); }}\n{code}\n\
         pub fn call() {{ run(&new_pool().unwrap(), {length}); \
         for owner in *OWNERS.lock().unwrap() {{ print!(\"{{}} \", owner.unwrap()) }} }}"
    );
    Program { source, expected: case.expected }
}

/// Cargo keeps the libraries beside the test's own program. The newest is from today's compiler.
fn rayon_library() -> PathBuf {
    let folder = std::env::current_exe().unwrap().with_file_name("");
    let is_it = |name: &str| name.starts_with("librayon-") && name.ends_with(".rlib");
    let found =
        folder.read_dir().unwrap().flatten().filter(|file| is_it(&file.file_name().to_string_lossy()));
    found.max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap().path()
}

#[test]
fn rayon_code_gives_our_results_and_partitions() {
    if !is_installed("rustc") {
        return;
    }
    let cases = [cases::of_operators(&SCHEDULES, 2), cases::of_own_code(&SCHEDULES)];
    let mut programs = Vec::from_iter(cases.iter().flatten().map(program));
    programs.extend(cases::of_partitions().into_iter().map(showing_owners));
    let mut text = "#![deny(warnings)]
#![allow(unused_parens)]
trait Wide { type To; fn wide(self) -> Self::To; }
impl Wide for f32 { type To = f64; fn wide(self) -> f64 { self.into() } }
impl Wide for f64 { type To = f64; fn wide(self) -> f64 { self } }
impl Wide for u64 { type To = u64; fn wide(self) -> u64 { self } }\n"
        .to_owned();
    for (number, program) in programs.iter().enumerate() {
        text += &format!("mod case{number} {{\n{}\n}}\n", program.source);
    }
    let calls: String =
        (0..programs.len()).map(|number| format!("case{number}::call(); println!();\n")).collect();
    let (folder, library) = (tempfile::tempdir().unwrap(), rayon_library());
    let (source, built) = (folder.path().join("all.rs"), folder.path().join("all"));
    std::fs::write(&source, format!("{text}fn main() {{\n{calls}}}\n")).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition", "2021", "--extern", &format!("rayon={}", library.display()), "-L"]);
    output_of(rustc.arg(library.with_file_name("")).arg(&source).arg("-o").arg(&built));
    check(&programs, &output_of(&mut Command::new(&built)));
}
