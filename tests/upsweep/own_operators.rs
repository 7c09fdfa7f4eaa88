//! The user's own operator in WGSL: on every engine, under every fault, and against its laws.

use upsweep::{Algorithm, Backend, Cause, Clock, Error, Fault, Preset, Report, RunSpec, Source, Status};

use crate::support::{
    assert_says, json, on_gpu, once, outputs, reductions, run, run_on, scans, spec, try_run,
};

const HONEST: [&str; 7] =
    ["mean", "variance", "log-sum-exp", "two-largest", "matrix-product", "best-subarray", "brackets"];

fn example(name: &str) -> Option<String> {
    Some(
        std::fs::read_to_string(format!("{}/assets/operators/{name}.wgsl", env!("CARGO_MANIFEST_DIR")))
            .unwrap(),
    )
}

/// An operator on numbers of one type.
fn plain(kind: &str, identity: &str, join: &str) -> Option<String> {
    Some(format!(
        "alias Value = {kind};\nfn identity() -> Value {{ return {identity}; }}\n\
         fn join(a: Value, b: Value) -> Value {{ return {join}; }}\n\
         fn item(x: {kind}, index: u32) -> Value {{ return x; }}"
    ))
}

fn changed(name: &str, old: &str, new: &str) -> Option<String> {
    example(name).inspect(|text| assert!(text.contains(old))).map(|text| text.replace(old, new))
}

fn values(text: &str) -> Source {
    Source::Values(text.to_owned())
}

fn networks() -> Vec<RunSpec> {
    let on_cpu = [Algorithm::Blelloch, Algorithm::PairwiseReduce]
        .map(|algorithm| spec!(algorithm: algorithm, threads: Some(2)));
    on_cpu.into_iter().chain(on_gpu(&[Algorithm::KoggeStone]).pop()).collect()
}

fn numbers(report: &Report) -> Vec<f64> {
    report.result().numbers().iter().map(|number| number.to_f64()).collect()
}

#[track_caller]
fn assert_sound(spec: &RunSpec) -> Report {
    let report = run(spec);
    let is_green =
        matches!(report.verdict().status, Status::Exact | Status::Rounding) && report.verdict().is_accurate();
    assert!(is_green && json(&report)["verdict"]["warnings"] == serde_json::json!([]), "{report}\n{spec:?}");
    report
}

#[test]
fn the_examples_give_what_they_say() {
    for (name, data, expected) in [
        ("mean", "1, 2, 6", "[3, 3]"),
        ("variance", "1, 5", "[2, 3, 4]"),
        ("log-sum-exp", "1000, 1000", "[1000.6932, 1]"),
        ("two-largest", "-3, -9, -1, -4", "[-1, -3]"),
        ("matrix-product", "1, 1, 1, 1, 1, 1", "[13, 8, 8, 5]"),
        ("best-subarray", "-2, 1, -3, 4, -1, 2, 1, -5, 4", "[6, 2, 5, 1]"),
        ("brackets", "1, -1, -1, 1, 1, -1", "[1, 1]"),
    ] {
        let spec = spec!(kernel: example(name), data: values(data), threads: Some(1));
        assert_eq!(assert_sound(&spec).result().to_string(), expected);
    }
}

#[test]
fn every_honest_example_passes_on_100_seeds() {
    let backends = Vec::from_iter(
        [spec!(threads: Some(3), clock: Clock::Simulated)]
            .into_iter()
            .chain(on_gpu(&[Algorithm::RangeReduce]).pop()),
    );
    for (name, seed) in HONEST.into_iter().flat_map(|name| (1..=100).map(move |seed| (name, seed))) {
        for base in &backends {
            assert_sound(&spec!(kernel: example(name), data: Source::random(1 + seed * 13, seed); base));
        }
    }
}

#[test]
fn an_operator_runs_in_every_algorithm() {
    // Three words that round, and four that do not commute.
    for name in ["variance", "best-subarray"] {
        let long = reductions().into_iter().chain(scans()).map(|base| (base, 3001));
        for (base, length) in long.chain(networks().into_iter().map(|base| (base, 37))) {
            let spec = spec!(kernel: example(name), data: Source::random(length, 4), exclusive: name == "variance"; base);
            match try_run(&spec) {
                Err(error) => {
                    assert_says(error.to_string(), "your operator does not commute, and these tiles")
                }
                Ok(_) => drop(assert_sound(&spec)),
            }
        }
    }
}

#[test]
fn honest_floats_pass_on_hard_data() {
    let mut rng = fastrand::Rng::with_seed(5);
    let kahan = "struct Value { sum: f32, lost: f32 }
        const COMMUTES = true;
        fn identity() -> Value { return Value(); }
        fn item(x: f32, index: u32) -> Value { return Value(x, 0.0); }
        fn join(a: Value, b: Value) -> Value {
            let sum = a.sum + b.sum;
            let late = sum - a.sum;
            return Value(sum, a.lost + b.lost + (a.sum - (sum - late)) + (b.sum - late));
        }";
    let turns = "alias Value = mat2x2f;
        fn identity() -> Value { return Value(1.0, 0.0, 0.0, 1.0); }
        fn item(x: f32, index: u32) -> Value { return Value(cos(x), sin(x), -sin(x), cos(x)); }
        fn join(a: Value, b: Value) -> Value { return a * b; }";
    let kernels = [
        example("variance"),
        example("log-sum-exp"),
        example("mean"),
        plain("f32", "-1e30", "max(a, b) + log(1.0 + exp(-abs(a - b)))"),
        plain("f32", "0.0", "sqrt(a * a + b * b)").map(|text| text.replace("return x", "return abs(x)")),
        plain("f32", "1.0", "a * b"),
        Some(kahan.to_owned()),
        Some(turns.to_owned()),
    ];
    let shapes: [fn(f32, usize) -> f32; 6] = [
        |x, _| 1e6 + x,
        |x, _| 200.0 * (x - 0.5),
        |x, _| (40.0 * (x - 0.5)).exp(),
        |_, at| if at % 2 == 0 { 0.1 } else { -0.1 },
        |x, at| if at % 1000 == 999 { 1e8 } else { 3.0 * x },
        |_, _| 0.1,
    ];
    for (kernel, shape) in kernels.iter().flat_map(|kernel| shapes.map(|shape| (kernel, shape))) {
        let data = Vec::from_iter((0..6000).map(|at| shape(rng.f32(), at)));
        for base in [spec!(threads: Some(3)), spec!(algorithm: Algorithm::TwoPassScan)]
            .into_iter()
            .chain(on_gpu(&[Algorithm::RangeReduce]).pop())
        {
            run_on(&spec!(kernel: kernel.clone(); base), &data);
        }
    }
}

#[test]
fn each_broken_operator_is_named_with_its_smallest_counterexample() {
    use Cause::{NotAssociative, OperandOrder, WrongIdentity};
    let (random, negative) = (Source::random(500, 1), values("-5, -3.5, -9, -4, -7"));
    for (kernel, data, cause, counterexample, advice) in [
        (
            plain("i32", "0", "a - b"),
            &random,
            NotAssociative,
            "(0 • 0) • 1 = -1, but 0 • (0 • 1) = 1",
            "negate each item",
        ),
        (
            example("broken-mean"),
            &random,
            NotAssociative,
            "(0 • 0) • 1 = 0.5, but 0 • (0 • 1) = 0.25",
            "a sum and a count",
        ),
        (
            plain("f32", "0.0", "max(a, b)"),
            &negative,
            WrongIdentity,
            "0 • -3 = 0, not -3",
            "Start from the lowest f32.",
        ),
        (plain("u32", "0u", "a * b"), &random, WrongIdentity, "0 • 1 = 0, not 1", "Start from 1."),
        (
            changed("mean", "a.count + b.count", "a.count"),
            &random,
            WrongIdentity,
            "[0, 0] • [0, 1] = [0, 0]",
            "drops the later operand's `count`",
        ),
        (
            changed("variance", "a.mean + gap * share", "a.mean"),
            &random,
            NotAssociative,
            "Not associative",
            "They differ in `squares`",
        ),
        (example("broken-variance"), &random, NotAssociative, "Not associative", "They differ in `mean`"),
        (example("broken-matrix-product"), &random, OperandOrder, "Claims to commute", "Remove COMMUTES"),
    ] {
        for base in [
            spec!(threads: Some(4), clock: Clock::Simulated),
            spec!(algorithm: Algorithm::TwoPassScan, trace: false),
        ]
        .into_iter()
        .chain(on_gpu(&[Algorithm::RangeReduce]).pop())
        {
            let report = try_run(&spec!(kernel: kernel.clone(), data: data.clone(); base)).unwrap();
            let verdict = report.verdict();
            assert_eq!((verdict.status, verdict.cause), (Status::Wrong, Some(cause)), "{report}");
            assert_says(
                json(&report)["verdict"]["counterexample"].as_str().unwrap().to_owned(),
                counterexample,
            );
            assert_says(verdict.explanation.clone(), advice);
        }
    }
}

#[test]
fn what_does_no_harm_on_this_data_is_a_warning() {
    for (kernel, words) in [
        (plain("f32", "0.0", "max(a, b)"), "0 is not an identity, on other items: 0 • -1 = 0, not -1."),
        (
            changed("variance", " + between", "")
                .map(|text| text.replace("v.squares / f32(v.count)", "v.squares")),
            "`squares` is always 0",
        ),
        (changed("variance", " + between", ""), "`squares` is always 0"),
        (changed("variance", "max(count, 1u)", "count"), "The join of two identities is not one"),
    ] {
        let report = run(&spec!(kernel: kernel, data: Source::random(500, 1), threads: Some(1)));
        assert_says(json(&report)["verdict"]["warnings"].to_string(), words);
    }
    // A device has spare lanes, and there that last one does harm.
    if let Some(gpu) = on_gpu(&[Algorithm::RangeReduce]).pop() {
        let unguarded = changed("variance", "max(count, 1u)", "count");
        let idle = try_run(&spec!(kernel: unguarded, data: values("1, 2, 3"); gpu)).unwrap();
        assert_eq!(idle.verdict().cause, Some(Cause::WrongIdentity), "{idle}");
    }
}

#[test]
fn a_law_that_only_large_partials_or_one_item_breaks_is_found() {
    let saturating = plain("i32", "0", "clamp(a + b, -40000, 40000)");
    let data = Vec::from_iter((0..100_000).map(|at| if at < 50_000 { 1 } else { -1 }));
    let mut engine = upsweep::Engine::new();
    let report = engine.execute_on(&spec!(kernel: saturating, threads: Some(3)), &data).unwrap();
    assert_eq!(report.verdict().cause, Some(Cause::NotAssociative), "{report}");
    let forgetful = plain("i32", "0", "select(a + b, b, b == 77)");
    let data = Vec::from_iter((0..100_000).map(|at| if at == 61_111 { 77 } else { 100 * (at % 2) }));
    let report = engine.execute_on(&spec!(kernel: forgetful, threads: Some(3)), &data).unwrap();
    assert_says(report.verdict().counterexample.clone().unwrap_or_default(), "77");
}

#[test]
fn a_wrong_run_says_who_is_at_fault_and_where_it_parted() {
    let base =
        spec!(data: Source::random(4096, 1), threads: Some(4), chunk: Some(256), clock: Clock::Simulated);
    let broken = try_run(&spec!(kernel: example("broken-variance"); base)).unwrap();
    assert_says(broken.to_string(), "The operator is at fault");
    assert_says(
        broken.to_string(),
        "parted from the serial order: In \"Reduce\", the accumulator after chunk 1 on W0",
    );
    assert_eq!(broken.verdict().first_wrong_index, Some(256));

    let teams = spec!(algorithm: Algorithm::TeamReduce, team_size: Some(2), chunk: None; base);
    let scan = spec!(algorithm: Algorithm::TwoPassScan; base);
    let mut cases = vec![
        ("variance", Fault::DropChunk, base.clone(), Cause::LostWork),
        ("mean", Fault::DoubleChunk, base.clone(), Cause::RepeatedWork),
        ("log-sum-exp", Fault::WrongIdentity, base.clone(), Cause::WrongIdentity),
        ("matrix-product", Fault::SwapOperands, base.clone(), Cause::OperandOrder),
        ("matrix-product", Fault::UnorderedJoin, base.clone(), Cause::OperandOrder),
        ("variance", Fault::SkipCarry, scan, Cause::LostWork),
        ("mean", Fault::MissingSingle, teams.clone(), Cause::RepeatedWork),
        ("mean", Fault::MissingBarrier, teams, Cause::Race),
    ];
    let on_gpu =
        on_gpu(&[Algorithm::RangeReduce]).pop().map(|gpu| spec!(data: Source::random(50_000, 1); gpu));
    cases.extend(on_gpu.map(|gpu| ("variance", Fault::DoubleChunk, gpu, Cause::RepeatedWork)));
    for (name, fault, base, cause) in cases {
        let report = try_run(&spec!(kernel: example(name), fault: Some(fault); base)).unwrap();
        assert_eq!(
            (report.verdict().cause, &report.verdict().counterexample),
            (Some(cause), &None),
            "{fault}: {report}"
        );
        assert_says(report.to_string(), "the schedule is at fault");
    }
}

#[test]
fn any_shape_of_value_and_any_names_run_on_both_backends() {
    // These names are the kernels' own too.
    let mixed = "struct Params { seen: bool, total: f64, at: vec3<u32>, pick: i32 }
        const WORDS = 2;
        fn identity() -> Params { return Params(); }
        fn pick(x: i32) -> i32 { var n = 0; loop { n++; if n == WORDS { return x * n; } } return 0; }
        fn item(item: vec2<i32>, index: u32) -> Params { return Params(true, f64(item.x), vec3(index, 1u, 2u), pick(item.y)); }
        fn join(a: Params, b: Params) -> Params { return Params(a.seen || b.seen, a.total + b.total, a.at + b.at, a.pick + b.pick); }";
    for base in [spec!(algorithm: Algorithm::HierarchicalScan)]
        .into_iter()
        .chain(on_gpu(&[Algorithm::HierarchicalScan]).into_iter().take(1))
    {
        let report =
            assert_sound(&spec!(kernel: Some(mixed.to_owned()), data: values("1, 10, 2, 20, 3, 30"); base));
        assert_eq!(outputs(&report), ["[1, 1, 0, 1, 2, 20]", "[1, 3, 1, 2, 4, 60]", "[1, 6, 3, 3, 6, 120]"]);
    }
    let gaps = spec!(kernel: example("mean"), data: values("2, NA, 4, NA"), skip_missing: true, algorithm: Algorithm::TwoPassScan, exclusive: true);
    assert_eq!(outputs(&run(&gaps)), ["[0, 0]", "[2, 1]", "[2, 1]", "[6, 2]"]);
}

#[test]
fn a_loop_that_does_not_end_on_one_item_is_refused_before_any_device_runs_it() {
    let endless = plain("u32", "0u", "a + b")
        .map(|text| text.replace("return x;", "\nvar n = x; while n == 77u { n *= 1u; } return x;"));
    for base in [once()].into_iter().chain(on_gpu(&[Algorithm::RangeReduce]).pop()) {
        let spec = |data| spec!(kernel: endless.clone(), data: data; base);
        let error = try_run(&spec(Source::generate(upsweep::Generator::Iota, 100_000))).unwrap_err();
        assert!(
            matches!(&error, Error::Shader { line: 5, message, .. } if message.contains("does not end")),
            "{error}"
        );
        assert_eq!(run(&spec(values("1, 2, 3"))).result().to_string(), "6");
    }
}

#[test]
fn a_preset_and_a_recording_carry_the_operator_and_its_laws() {
    let (folder, text) =
        (tempfile::tempdir().unwrap(), example("broken-mean").map(|text| text + "// \"#\\ é\n"));
    let spec = spec!(kernel: text, data: Source::random(100, 1));
    Preset::new("Mine", spec.clone()).save(folder.path().join("mine.ron")).unwrap();
    assert_eq!(Preset::open(folder.path().join("mine.ron")).unwrap().run, spec);
    let report = try_run(&spec).unwrap();
    report.save(folder.path().join("mine.upsweep")).unwrap();
    assert_eq!(Report::open(folder.path().join("mine.upsweep")).unwrap().to_string(), report.to_string());
    assert_says(report.to_string(), "host clock, interpreted");
    assert_says(try_run(&spec!(op: upsweep::Op::Max; spec)).unwrap_err().to_string(), "two operators");
}

#[test]
fn variance_and_log_sum_exp_agree_with_plain_f64() {
    let data =
        Vec::from_iter((0..1461).map(|day| (164.0 + 120.0 * (day as f32 / 58.1).sin()).round() / 10.0));
    let wide = || data.iter().map(|own| f64::from(*own));
    let mean = wide().sum::<f64>() / 1461.0;
    let expected = [
        ("variance", 2, wide().map(|x| (x - mean).powi(2)).sum::<f64>() / 1461.0),
        ("log-sum-exp", 0, wide().map(f64::exp).sum::<f64>().ln()),
    ];
    for base in reductions()
        .into_iter()
        .filter(|base| base.backend == Backend::Cpu || base.algorithm == Algorithm::RangeReduce)
    {
        for (name, slot, expected) in expected {
            let got = numbers(&run_on(&spec!(kernel: example(name); base), &data))[slot];
            assert!((got / expected - 1.0).abs() < 2e-6, "{name}: {got}, not {expected}");
        }
    }
}

#[test]
fn the_cpu_and_a_device_agree_on_the_built_in_functions() {
    let functions = [
        "abs(x)",
        "sign(x)",
        "fract(x)",
        "round(x)",
        "sqrt(abs(x))",
        "exp(x)",
        "log(abs(x) + 2.0)",
        "pow(abs(x) + 1.0, x)",
        "sin(x)",
        "atan2(x, 2.0)",
        "tanh(x)",
        "smoothstep(-1.0, 2.0, x)",
        "modf(x).whole",
        "f32(i32(x) % 2)",
        "f32(extractBits(i32(x * 9.0), 1u, 3u))",
        "normalize(vec2(x, 1.0)).x",
    ];
    let text = format!(
        "alias Value = array<f32, 17>;\nfn identity() -> Value {{ return Value(); }}\n\
         fn join(a: Value, b: Value) -> Value {{ if b[16] == 0.0 {{ return a; }} return b; }}\n\
         fn item(x: f32, index: u32) -> Value {{ return Value({}, 1.0); }}",
        functions.join(", ")
    );
    if let Some(gpu) = on_gpu(&[Algorithm::KoggeStone]).pop() {
        // The verifier holds each of the device's values against the CPU's.
        let report =
            run(&spec!(kernel: Some(text.clone()), data: values("-2.5, -1.25, -0.3, 0.7, 1.5, 2.9"); gpu));
        assert!(report.verdict().is_accurate(), "{report}");
    }
}
