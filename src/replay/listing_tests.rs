//! That the code pane's OpenMP computes what it claims to, and that its WGSL is WGSL.

use std::collections::BTreeMap;
use std::process::Command;

use super::Code;
use super::code_tests::on_the_cpu;
use crate::named::Named;
use crate::pattern::{Dialect, Variant};
use crate::spec::{Algorithm, Backend, RunSpec, Rung};

/// Each different text in `dialect`, with a run that has it.
fn listings(dialect: Dialect) -> BTreeMap<String, RunSpec> {
    let text = |report: crate::Report| {
        let listing = Code::new(&report, report.trace.as_ref()?).listing(dialect)?;
        Some((String::from_iter(listing.0.into_iter().map(|line| line.text + "\n")), report.spec?))
    };
    on_the_cpu().filter_map(text).collect()
}

/// C that fails unless the listing left what its last line says.
fn check_of(text: &str, spec: &RunSpec) -> String {
    let each = |value: &str, count: &str, shift: u8| {
        format!("for (long i = 0; i < {count}; i++) assert({value} == prefix(i + {shift}));")
    };
    let own = u8::from(!spec.exclusive);
    match text.lines().last().unwrap() {
        "// x[0] is the result" => "assert(x[0] == prefix(n));".to_owned(),
        "// x[n - 1] is the result" => "assert(x[n - 1] == prefix(n));".to_owned(),
        "// x[i] is output i" => each("x[i]", "n", own),
        "// x[i] is output i + 1" => each("x[i]", "n", own + 1),
        last if last.starts_with("// x[i + 1] is output i") => each("x[i + 1]", "n - 1", own),
        _ if text.contains("scan_block") => each("level[0][i]", "n", 1),
        _ if spec.algorithm.is_scan() => each("out[i]", "n", own),
        _ => "assert(result == prefix(n));".to_owned(),
    }
}

#[test]
fn every_openmp_listing_compiles_and_gives_the_serial_result() {
    let all = listings(Dialect::OpenMp);
    let loops = Algorithm::ALL.iter().filter(|it| it.takes_operator());
    assert!(loops.filter(|it| all.values().all(|spec| spec.algorithm != **it)).count() <= 1);
    let (mut source, mut calls) = (include_str!("../../tests/programs/listing.h").to_owned(), String::new());
    for (number, (text, spec)) in all.iter().enumerate() {
        // A reduction clause and the strided tree may join in any order.
        let commutes = text.contains("reduction(") || spec.algorithm == Algorithm::StridedReduce;
        let ending = if text.contains("return ") { "" } else { "return 0;" };
        source += &format!("static Value listing_{number}(void) {{\n{text}{ending}\n}}\n");
        let lengths: &[u32] = if text.contains("identity();\nfor (long d") { &[64] } else { &[64, 45] };
        for length in lengths {
            let (commutes, check) = (u8::from(commutes), check_of(text, spec));
            calls += &format!("begin_case({length}, {commutes}); result = listing_{number}(); {check}\n");
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, program) = (folder.path().join("listings.c"), folder.path().join("listings"));
    std::fs::write(&path, format!("{source}int main(void) {{\nValue result;\n{calls}}}\n")).unwrap();
    let built = match Command::new("gcc").arg("-fopenmp").arg(&path).arg("-o").arg(&program).output() {
        Ok(built) => built,
        Err(error) => return crate::skipping::skip("the OpenMP listings", &error),
    };
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let ran = Command::new(program).env("OMP_NUM_THREADS", "3").output().unwrap();
    assert!(ran.status.success(), "{}\n{source}{calls}", String::from_utf8_lossy(&ran.stderr));
}

/// What the kernels' lines leave to the rest of the shader.
const DECLARATIONS: &str = "
alias Value = u32;
struct Entry { flag: u32, value: Value }
const n = 16u; const padded = 16u; const SIZE = 64u; const PER_THREAD = 32u;
const ROW = 256u; const ROWS = 8u; const GROUPS = 2u; const TRIPS = 4u; const EACH = 4u;
const STRIDE = 2u; const WIDTH = 8u;
var<workgroup> total: atomic<u32>;
const EMPTY = 0u; const TOTAL = 1u; const PREFIX = 2u;
var<workgroup> x: array<Value, n>;
var<workgroup> old: array<Value, n>;
@group(0) @binding(0) var<storage, read_write> partials: array<Value>;
@group(0) @binding(1) var<storage, read_write> result: Value;
@group(0) @binding(2) var<storage, read_write> level: array<Value>;
@group(0) @binding(3) var<storage, read_write> above: array<Value>;
fn identity() -> Value { return 0; }
fn item(i: u32) -> Value { return i; }
fn join(a: Value, b: Value) -> Value { return a + b; }
fn team_reduce(own: Value) -> Value { return own; }
fn arrives_last() -> bool { return true; }
fn join_the_partials() -> Value { return 0; }
fn scan_lanes(own: Value) -> Value { return own; }
fn last_lane(own: Value) -> Value { return own; }
fn draw_ticket() -> u32 { return 0; }
fn scan_in_subgroup(tile: u32, lane: u32) -> Value { return 0; }
fn scan_subgroups(own: Value) -> Value { return own; }
fn post(tile: u32, flag: u32, value: Value) {}
fn wait_briefly_for(tile: u32) -> Entry { return Entry(); }
fn total_of_tile(tile: u32) -> Value { return 0; }
fn write_outputs(tile: u32, lane: u32, carry: Value) {}
";

#[test]
fn every_wgsl_listing_passes_naga() {
    let mut all = listings(Dialect::Wgsl);
    for &rung in Rung::ALL {
        let spec = RunSpec { rung, backend: Backend::Gpu, ..RunSpec::default() };
        let variant = Variant {
            plan: &Default::default(),
            on_gpu: true,
            own_code: false,
            schedule: None,
            ordered: false,
            exclusive: false,
            uses_scratch: false,
            second_dispatch: false,
            rung,
            accumulator: Default::default(),
        };
        let text = spec.family().listing(Dialect::Wgsl, variant).unwrap_or_default();
        all.insert(
            String::from_iter(text.lines().flat_map(|line| [line.split('~').next().unwrap(), "\n"])),
            spec,
        );
    }
    assert!(all.len() >= 18);
    for source in all.keys().map(|text| format!("{DECLARATIONS}{text}")) {
        let parsed = naga::front::wgsl::parse_str(&source);
        let module = parsed.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        let mut validator =
            naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::SUBGROUP);
        validator.subgroup_stages(naga::valid::ShaderStages::COMPUTE);
        validator.subgroup_operations(naga::valid::SubgroupOperationSet::all());
        validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    }
}
