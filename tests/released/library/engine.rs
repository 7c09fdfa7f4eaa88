//! Specs, presets, the engine and its reports.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value as Json, json};
use upsweep::op::{Number, Value};
use upsweep::*;

use super::signatures;

fn _signatures() {
    signatures! {
        Source::generate => fn(Generator, u64) -> Source;
        Source::random => fn(u64, u64) -> Source;
        Source::file => fn(PathBuf, Option<&str>) -> Source;
        Source::matrix => fn(PathBuf) -> Source;
        Source::Values => fn(String) -> Source;
        Preset::new => fn(String, RunSpec) -> Preset;
        Preset::open => fn(PathBuf) -> Result<Preset>;
        Preset::save => fn(&Preset, PathBuf) -> Result<()>;
        Engine::new => fn() -> Engine;
        Engine::plan => fn(&mut Engine, &RunSpec) -> Result<Plan>;
        Engine::execute => fn(&mut Engine, &RunSpec) -> Result<Report>;
        Engine::execute_with => fn(&mut Engine, &RunSpec, &Control) -> Result<Report>;
        Engine::execute_on::<f32> => fn(&mut Engine, &RunSpec, &[f32]) -> Result<Report>;
        Plan::length => fn(&Plan) -> u64;
        Plan::notes => fn(&Plan) -> &[String];
        Report::result => fn(&Report) -> &Value;
        Report::output => fn(&Report) -> Option<&Output>;
        Report::verdict => fn(&Report) -> &Verdict;
        Report::plan => fn(&Report) -> &Plan;
        Report::median_time => fn(&Report) -> Duration;
        Report::timer => fn(&Report) -> Timer;
        Report::trace => fn(&Report) -> Option<TraceSummary>;
        Report::to_json => fn(&Report) -> String;
        Report::open => fn(PathBuf) -> Result<Report>;
        Report::save => fn(&Report, PathBuf) -> Result<()>;
        Report::save_perfetto => fn(&Report, PathBuf) -> Result<()>;
        Output::len => fn(&Output) -> usize;
        Output::is_empty => fn(&Output) -> bool;
        Output::get => fn(&Output, usize) -> Option<Value>;
        Output::save => fn(&Output, PathBuf) -> Result<()>;
        Control::cancel => fn(&Control);
        Control::is_cancelled => fn(&Control) -> bool;
        Control::progress => fn(&Control) -> (&'static str, f32);
    }
}

/// Each field's type and default.
macro_rules! fields {
    ($value:expr; $($field:ident: $type:ty = $expected:expr,)*) => {
        let value = $value;
        $(
            let (field, expected): (&$type, $type) = (&value.$field, $expected);
            assert_eq!(field, &expected, stringify!($field));
        )*
    };
}

#[test]
fn the_fields_of_a_spec_and_their_defaults() {
    fields! { RunSpec::default();
        algorithm: Algorithm = Algorithm::RangeReduce,
        backend: Backend = Backend::Cpu,
        op: Op = Op::Sum,
        element: Option<ElementType> = None,
        tuple: u64 = 1,
        bins: u64 = 8,
        exclusive: bool = false,
        in_place: bool = false,
        data: Source = Source::default(),
        workload: Workload = Workload::Uniform,
        costs: Option<PathBuf> = None,
        threads: Option<u64> = None,
        schedule: Schedule = Schedule::Static,
        chunk: Option<u64> = None,
        join: Join = Join::Auto,
        league: Option<u64> = None,
        team_size: Option<u64> = None,
        vector_length: u64 = 1,
        team_grain: u64 = 1,
        scratch: Option<u64> = None,
        extents: Vec<u64> = Vec::new(),
        lower_bounds: Vec<i64> = Vec::new(),
        tile: Vec<u64> = Vec::new(),
        tile_order: Order = Order::LastFastest,
        point_order: Order = Order::LastFastest,
        per_thread: u64 = 256,
        per_thread_small: u64 = 32,
        small_level: u64 = 4096,
        final_entries: u64 = 64,
        withhold: bool = false,
        adapter: Option<String> = None,
        subgroups: bool = true,
        portable: bool = false,
        ending: Ending = Ending::LastWorkgroup,
        workgroup_cap: Option<u64> = None,
        clock: Clock = Clock::Measured,
        prices: Option<Prices> = None,
        fault: Option<Fault> = None,
        repeat: Option<u64> = None,
        trace: bool = true,
    }
    fields! { Prices::default();
        item_ns: f64 = 1.0,
        round_ns: f64 = 2.0,
        claim_ns: f64 = 40.0,
        barrier_ns: f64 = 200.0,
        launch_ns: f64 = 0.0,
    }
}

#[test]
fn sources() {
    use Generator::{Iota, Random};
    assert!(matches!(Source::default(), Source::Generate { kind: Random, length: None, seed: 1u64, .. }));
    assert!(matches!(
        Source::generate(Iota, 5),
        Source::Generate { kind: Iota, length: Some(5u64), seed: 1, .. }
    ));
    assert!(matches!(Source::random(5, 9), Source::Generate { kind: Random, length: Some(5), seed: 9, .. }));
    assert!(
        matches!(Source::matrix("a.mtx"), Source::Matrix { path, .. } if path.as_path() == Path::new("a.mtx"))
    );

    let mut spec = RunSpec::default();
    spec.data = Source::file("unset", Some("mass"));
    let Source::File { path, column, decimal, .. } = &mut spec.data else { panic!("it is not a file") };
    assert_eq!((&*column, *decimal), (&Some("mass".to_owned()), None));
    (*path, *decimal) = (crate::frozen::folder().join("data/comma.csv"), Some(Decimal::Comma));
    assert_eq!(Engine::new().execute(&spec).unwrap().result().numbers(), [Number::F64(82.75)]);
}

#[test]
fn presets() {
    fields! { Preset::new("Rain", RunSpec::default());
        title: String = "Rain".to_owned(),
        description: String = String::new(),
        run: RunSpec = RunSpec::default(),
    }
    assert_eq!(Preset::default(), Preset::new("", RunSpec::default()));
    let built_in: Vec<(&'static str, Preset)> = Preset::built_in().collect();
    let (_, blelloch) = built_in.iter().find(|(name, _)| *name == "blelloch").unwrap();
    assert_eq!(blelloch.run.algorithm, Algorithm::Blelloch);

    let folder = tempfile::tempdir().unwrap();
    blelloch.save(folder.path().join("a.ron")).unwrap();
    assert_eq!(&Preset::open(folder.path().join("a.ron")).unwrap(), blelloch);
}

fn scan() -> RunSpec {
    let mut spec = RunSpec::default();
    (spec.algorithm, spec.data) = (Algorithm::TwoPassScan, Source::Values("3, 1, 7, 2".to_owned()));
    (spec.threads, spec.chunk, spec.clock) = (Some(2), Some(1), Clock::Simulated);
    spec
}

#[test]
fn a_report() {
    let mut engine = Engine::default();
    let (plan, report) = (engine.plan(&scan()).unwrap(), engine.execute(&scan()).unwrap());
    assert_eq!((plan.length(), &plan, Plan::default().length()), (4, report.plan(), 0));
    assert!(!plan.notes().is_empty() && plan.to_string().contains(&plan.notes()[0]), "{plan}");
    assert_eq!((report.result(), report.timer()), (&Value::from(13i64), Timer::Simulated));
    assert!(report.median_time() > Duration::ZERO && report.to_string().contains("13"), "{report}");
    assert_eq!(serde_json::from_str::<Json>(&report.to_json()).unwrap()["result"], 13);
    fields! { report.verdict();
        status: Status = Status::Exact,
        first_wrong_index: Option<u64> = None,
        cause: Option<Cause> = None,
        reference: Value = Value::from(13i64),
        error: Option<f64> = None,
        bound: Option<f64> = None,
    }
    assert!(!String::is_empty(&report.verdict().explanation));

    let TraceSummary { chunks, steals, balance, bytes, .. } = report.trace().unwrap();
    assert!(chunks >= 4u64 && steals == 0u64 && balance > Some(0f64) && bytes > 0u64);
    let figures = json!({"chunks": chunks, "steals": steals, "balance": balance, "bytes": bytes});
    crate::frozen::assert_kept("a trace's summary", &figures, &json!(report.trace()));

    let (folder, output) = (tempfile::tempdir().unwrap(), report.output().unwrap());
    assert_eq!(
        (output.len(), output.is_empty(), output.get(2), output.get(4)),
        (4, false, Some(11i64.into()), None)
    );
    output.save(folder.path().join("a.csv")).unwrap();
    assert_eq!(std::fs::read_to_string(folder.path().join("a.csv")).unwrap(), "value\n3\n4\n11\n13\n");
}

#[test]
fn a_users_own_numbers() {
    let report = Engine::new().execute_on(&RunSpec::default(), &[0.1f32, 0.2, 0.4]).unwrap();
    let Verdict { status, cause, error, bound, .. } = report.verdict().clone();
    assert!(matches!(report.result().numbers(), [Number::F32(sum)] if (sum - 0.7).abs() < 1e-6));
    assert!(matches!((status, cause), (Status::Exact, None) | (Status::Rounding, Some(Cause::Rounding))));
    assert!(error.unwrap() <= bound.unwrap() && report.output().is_none());
}

#[test]
fn a_control() {
    static CONTROL: Control = Control::new();
    assert_eq!(
        (CONTROL.is_cancelled(), CONTROL.progress(), Control::default().is_cancelled()),
        (false, ("", 0.0), false)
    );
    Engine::new().execute_with(&scan(), &CONTROL).unwrap();
    let (stage, fraction) = CONTROL.progress();
    assert!(!stage.is_empty() && (0.0..=1.0).contains(&fraction));
    CONTROL.cancel();
    assert!(
        CONTROL.is_cancelled()
            && matches!(Engine::new().execute_with(&scan(), &CONTROL), Err(Error::Cancelled))
    );
}

#[test]
fn errors() {
    let outcome: Result<Pool, Error> = Pool::new(5000);
    let Err(Error::Limit { what, asked, least, most, why, .. }) = outcome else { panic!("{outcome:?}") };
    let (texts, figures): ([&'static str; 2], [u64; 3]) = ([what, why], [asked, least, most]);
    assert!(texts[0].contains("thread") && !texts[1].is_empty() && figures == [5000, 1, 1024]);

    let error = Preset::open("missing.ron").unwrap_err();
    assert!(error.to_string().contains("missing.ron"));
    let Error::File { path, reason, .. } = error else { panic!("{error:?}") };
    assert!(PathBuf::as_path(&path) == Path::new("missing.ron") && !String::is_empty(&reason));

    for make in [Error::Invalid, Error::Unsupported, Error::OutOfMemory, Error::Device] {
        assert!(make("the cause".to_owned()).to_string().contains("the cause"));
    }
    for error in [Error::TeamDiverged, Error::Cancelled] {
        assert!(!matches!(error, Error::Shader { .. }) && !error.to_string().is_empty());
    }
}
