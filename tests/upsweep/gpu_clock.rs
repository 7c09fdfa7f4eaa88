//! Workgroups on the device's clock, and in order where there is none.

use serde_json::Value as Json;
use upsweep::{Algorithm, Backend, ElementType, Recorder, Report, Source, WgslReducer};

use crate::support::{device, has_gpu, json, run, spec};

/// Each slice's name, start and end in nanoseconds.
fn slices(report: &Report) -> Vec<(String, i64, i64)> {
    let folder = tempfile::tempdir().unwrap();
    let (saved, exported) = (folder.path().join("a.upsweep"), folder.path().join("a.json"));
    report.save(&saved).and_then(|()| Report::open(&saved)?.save_perfetto(&exported)).unwrap();
    let trace: Json = serde_json::from_slice(&std::fs::read(exported).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X");
    let time = |event: &Json, field: &str| (1e3 * event[field].as_f64().unwrap()).round() as i64;
    events
        .map(|it| (it["name"].as_str().unwrap().to_owned(), time(it, "ts"), time(it, "ts") + time(it, "dur")))
        .collect()
}

/// Checks that every workgroup lies in its pass and every phase in its workgroup, and gives their names.
fn timed_names(report: &Report) -> Vec<String> {
    let (trace, slices) = (&json(report)["trace"], slices(report));
    assert_eq!(trace["workgroup_clock"], "device", "{trace}");
    let is_pass =
        |name: &String| trace["passes"].as_array().unwrap().iter().any(|pass| pass["name"] == **name);
    let groups = Vec::from_iter(slices.iter().filter(|slice| slice.0.starts_with("workgroup ")));
    assert_eq!(trace["chunks"], groups.len());
    let mut pass = &slices[0];
    for slice @ (name, start, end) in slices.iter().filter(|slice| slice.0 != "join") {
        pass = if is_pass(name) { slice } else { pass };
        assert!(pass.1 <= *start && *end <= pass.2, "{slice:?} is outside {pass:?}");
        assert!(
            is_pass(name) || groups.iter().any(|group| group.1 <= *start && *end <= group.2),
            "{slice:?}"
        );
    }
    let most = groups
        .iter()
        .map(|at| groups.iter().filter(|it| (it.1..it.2).contains(&at.1)).count())
        .max()
        .unwrap();
    assert_eq!(trace["most_at_once"], most);
    // lavapipe has a thread for each core, and runs one workgroup on each.
    let is_software = json(report)["time"]["software"] == true;
    assert!(!is_software || most <= std::thread::available_parallelism().unwrap().get().max(32), "{most}");
    slices.into_iter().map(|slice| slice.0).collect()
}

#[test]
fn every_algorithm_has_times_and_phases_or_else_only_an_order() {
    for (algorithm, length, phases) in [
        (Algorithm::RangeReduce, 200_000, &["Loading", "The tree", "Joining the partials"][..]),
        (Algorithm::TeamReduce, 200_000, &["Loading", "The tree"]),
        (Algorithm::SinglePassScan, 200_000, &["Loading", "The tree", "Looked back", "Writing"]),
        (Algorithm::HierarchicalScan, 200_000, &["Loading", "The tree"]),
        (Algorithm::Blelloch, 64, &["Loading", "The tree"]),
    ]
    .into_iter()
    .filter(|_| has_gpu())
    {
        let spec = spec!(algorithm: algorithm, backend: Backend::Gpu, element: Some(ElementType::U32), data: Source::random(length, 1));
        let names = timed_names(&run(&spec));
        assert!(phases.iter().all(|phase| names.iter().any(|name| name == phase)), "{algorithm}");

        let ordered = run(&spec!(portable: true; spec));
        assert_eq!(
            (&json(&ordered)["trace"]["workgroup_clock"], &json(&ordered)["trace"]["units"]),
            (&"order".into(), &Json::Null)
        );
        assert!(slices(&ordered).iter().all(|slice| slice.0 != "Loading"));
    }
}

#[test]
fn a_body_is_timed_and_finds_its_workgroup_memory_zeroed() {
    let body = "var<workgroup> visits: atomic<u32>;
        fn body(member: Member, accumulator: ptr<function, Value>) { *accumulator += atomicAdd(&visits, 1u); }";
    for gpu in device::gpus() {
        let (sum, mut recorder) = (WgslReducer::sum(ElementType::U32).unwrap(), Recorder::new("Body"));
        let launch = || gpu.teams(100).team_size(16);
        let totals = [launch().reduce(&sum, body), launch().record(&mut recorder).reduce(&sum, body)];
        assert_eq!(totals.map(|total| total.unwrap().to_string()), ["12000", "12000"]);
        let report = recorder.report().unwrap();
        assert!(
            json(report)["trace"]["workgroup_clock"] == "order"
                || timed_names(report).contains(&"workgroup 99".to_owned())
        );
    }
}

#[test]
fn a_hundred_thousand_workgroups_are_all_recorded() {
    if has_gpu() {
        let spec = spec!(algorithm: Algorithm::HierarchicalScan, backend: Backend::Gpu, team_size: Some(32), per_thread: 32, data: Source::random(1_600_000, 1));
        assert!(json(&run(&spec))["trace"]["chunks"].as_u64() > Some(100_000));
    }
}

/// Each file is named for the loss that was planted in it.
#[test]
#[cfg(feature = "cli")]
fn the_losses_planted_on_a_real_card_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let cards = Vec::from_iter(std::fs::read_dir("tests/cards").unwrap().map(|entry| entry.unwrap().path()));
    assert!(cards.len() >= 6);
    for packed in cards {
        let path = folder.path().join(packed.file_stem().unwrap());
        let mut bytes = flate2::read::GzDecoder::new(std::fs::File::open(&packed).unwrap());
        std::io::copy(&mut bytes, &mut std::fs::File::create(&path).unwrap()).unwrap();
        let loss = path.file_stem().unwrap().to_str().unwrap();
        let report = crate::command_line::json_in(folder.path(), &format!("run {loss}.upsweep"));
        assert_eq!(report["diagnosis"]["loss"], loss);
        assert_eq!(report["trace"]["workgroup_clock"], "device", "{loss}");
        if loss == "thin-wave" {
            // 132 units hold 8 workgroups of 256 each.
            assert_eq!(report["trace"]["units"], 132);
            assert_eq!(report["trace"]["most_at_once"], 1056);
            assert_eq!(report["diagnosis"]["try"], 1056);
        }
    }
}
