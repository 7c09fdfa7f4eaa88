#![allow(clippy::unwrap_used)]

use super::costs::Costs;
use super::simulate::Model;
use super::*;
use crate::format::stored::{Clause, Excerpt, Kind, LoopSite, Totals, Traits};
use crate::format::{Loop, Outline, Recording, SourceLine};
use crate::{Control, Pool, Recorder, Schedule};

fn clause(kind: Kind, chunk: u64) -> Clause {
    Clause { kind, chunk: Some(chunk) }
}

#[test]
fn schedules_take_what_they_would_by_hand() {
    // Eight iterations that cost 8, 7, … 1.
    let costs = Costs::new((0..8).map(|i| (f64::from(i) / 8.0, f64::from(i + 1) / 8.0, f64::from(8 - i))));
    let time = |clause, claim| Model { costs: &costs, count: 8, claim }.time(clause, 2).round();
    let clauses = [
        Clause::STATIC,
        clause(Kind::Static, 1),
        clause(Kind::Dynamic, 1),
        clause(Kind::Dynamic, 3),
        clause(Kind::Guided, 1),
    ];
    assert_eq!(clauses.map(|clause| time(clause, 0.0)), [26.0, 20.0, 18.0, 21.0, 26.0]);
    // The second thread waits 25 for the counter.
    assert_eq!(time(clause(Kind::Dynamic, 4), 100.0), 135.0);
    let even = Costs::new([(0.0, 1.0, 4e9), (0.0, 1.0, 4e9)].into_iter());
    let huge = Model { costs: &even, count: 1 << 40, claim: 0.0 }.time(clause(Kind::Dynamic, 1), 8);
    assert!((huge / 1e9 - 1.0).abs() < 1e-3, "{huge}");
}

fn captured(function: &str, line: u32, [time, mean_busy, most_busy]: [u64; 3]) -> Loop {
    let lines = ["double change = 0;", "#pragma omp parallel for schedule(dynamic, 16384)", "for (;;) {"]
        .map(str::to_owned)
        .to_vec();
    let (place, source) =
        (SourceLine { file: "/home/rank/src/rank.c".into(), line }, Excerpt { first_line: line - 1, lines });
    let mut each = Loop::unnamed();
    each.describe(LoopSite {
        function: Some(function.into()),
        place: Some(place),
        source: Some(source),
        ..LoopSite::default()
    });
    each.totals = Totals {
        launches: 1,
        time,
        mean_busy,
        most_busy,
        threads: 2,
        traits: Traits::TUNABLE,
        clause: Some(clause(Kind::Dynamic, 16384)),
        ..Totals::default()
    };
    each
}

#[test]
fn loops_are_ranked_by_loss_and_found_by_id_place_or_name() {
    let loops = vec![
        captured("even", 10, [900, 880, 890]),
        captured("grid::relax", 88, [400, 200, 390]),
        captured("even", 20, [50, 10, 10]),
    ];
    let outline = Outline { elapsed: 2000, loops, ..Outline::default() };
    assert_eq!(
        (outline.ranked(), outline.time_outside(), outline.balanced()),
        (vec![1, 2, 0], Some(650), Some(1800))
    );
    for wanted in ["2", "rank.c:88", "./src/rank.c:89", "relax", "grid::relax"] {
        assert_eq!(outline.find(wanted).unwrap(), 1, "{wanted}");
    }
    for (wanted, reason) in
        [("even", "3 (even at rank.c:20), 1"), ("4", "choose from 2"), ("ank.c:88", "no loop")]
    {
        assert!(outline.find(wanted).unwrap_err().to_string().contains(reason), "{wanted}");
    }
}

#[test]
fn a_long_name_keeps_what_tells_it_apart() {
    let short = |name| captured(name, 2, [0; 3]).short_name();
    assert_eq!(
        short("Simulator::Gates::Functors::Apply<double, Simulator::Gates::Rotate>"),
        "Apply<double, Rotate>"
    );
    assert!(
        short("__pyx_pf_7sklearn_7cluster_14_k_means_lloyd_6lloyd_iteration").ends_with("6lloyd_iteration")
    );
}

#[test]
fn edited_programs_keep_their_loops_paired() {
    let outline = |loops: &[(&str, u32)]| Outline {
        loops: loops.iter().map(|(name, line)| captured(name, *line, [9; 3])).collect(),
        ..Outline::default()
    };
    // Ten lines were added above, one function was renamed, and one loop came and one went.
    let before = outline(&[("step", 10), ("step", 20), ("old_name", 5), ("gone", 70)]);
    let after = outline(&[("step", 30), ("new_name", 5), ("step", 20), ("added", 90)]);
    let mut pairs =
        Vec::from_iter(diff::pair_up([&before, &after]).into_iter().map(|pair| (pair.before, pair.after)));
    pairs.sort_unstable();
    assert_eq!(
        pairs,
        [(None, Some(3)), (Some(0), Some(2)), (Some(1), Some(0)), (Some(2), Some(1)), (Some(3), None)]
    );
}

#[cfg(feature = "gui")]
#[test]
fn a_patch_changes_only_the_clause() {
    let mut each = captured("relax", 88, [9; 3]);
    let expected = "--- a/src/rank.c\t\n+++ b/src/rank.c\t\n@@ -87,3 +87,3 @@\n double change = 0;\n\
        -#pragma omp parallel for schedule(dynamic, 16384)\n+#pragma omp parallel for schedule(guided, 4)\n for (;;) {\n";
    assert_eq!(each.patch(clause(Kind::Guided, 4), "/home/rank").unwrap(), expected);
    each.totals.traits = Traits::MONOTONIC;
    assert_eq!(each.pragma(clause(Kind::Dynamic, 4)), "schedule(monotonic: dynamic, 4)");
}

#[test]
fn a_recording_of_the_library_has_loops_predictions_and_a_diff() {
    let (folder, pool) = (tempfile::tempdir().unwrap(), Pool::new(2).unwrap());
    let record = |rounds| {
        let (mut recorder, path) = (Recorder::all("Solver"), folder.path().join(format!("{rounds}.upsweep")));
        for _ in 0..rounds {
            pool.range(0..640)
                .schedule(Schedule::SharedQueue)
                .chunk(10)
                .record(recorder.named("relax"))
                .for_each(|_| ())
                .unwrap();
        }
        recorder.save(&path).and_then(|()| Recording::open(&path)).unwrap()
    };
    let (before, after) = (record(2), record(3));
    let each = &after.outline().loops_json()[0];
    let fields = ["name", "schedule", "chunk", "launches", "iterations", "chunks", "tunable"]
        .map(|field| each[field].to_string());
    assert_eq!(fields, ["\"relax\"", "\"dynamic\"", "10", "3", "1920", "192", "false"]);
    let prediction = Prediction::of(&after, 0, &Variations::default(), None, &Control::new()).unwrap();
    assert_eq!((prediction.written, prediction.threads().len()), (clause(Kind::Dynamic, 10), 7));
    let diff = Diff::new(before, after);
    assert_eq!((diff.pairs.len(), &*diff.remark(diff.pairs[0])), (1, "2 launches → 3 launches"));
}
