//! Replay against the runs that it shows.

use super::{Breakpoints, EntryState, Subject, entry_at, next_event, previous_event, worker_at};
use crate::op::Value;
use crate::plan::{Space, Tiling};
use crate::spec::{Backend, Order, Preset};
use crate::trace::{Operands, Trace, Track};
use crate::{Engine, Report};

fn cpu_runs() -> impl Iterator<Item = (&'static str, Report)> {
    let presets = Preset::built_in().filter(|(_, preset)| {
        preset.run.backend == Backend::Cpu && preset.steps.is_empty() && preset.run.fault.is_none()
    });
    presets.map(|(name, preset)| {
        (name, Engine::new().execute(&crate::RunSpec { repeat: Some(1), ..preset.run }).unwrap())
    })
}

fn walk(from: u64, step: impl Fn(u64) -> u64) -> Vec<u64> {
    std::iter::successors(Some(from), |cursor| Some(step(*cursor)).filter(|next| next != cursor)).collect()
}

#[test]
fn stepping_back_retraces_stepping_forward() {
    for (name, report) in cpu_runs() {
        let trace = report.trace.unwrap();
        let mut backwards = walk(trace.end, |cursor| previous_event(&trace, cursor));
        backwards.reverse();
        assert_eq!(walk(0, |cursor| next_event(&trace, cursor)), backwards, "{name}");
    }
}

/// The last output that the tracks show, and its index.
fn last_tracked(trace: &Trace) -> (u64, Value) {
    if let Some(outputs) = trace.track(Track::OUTPUT) {
        let last = outputs.indices().end - 1;
        return (
            trace.track(Track::ROW).and_then(|rows| rows.count(last)).unwrap_or(last),
            outputs.get(last),
        );
    }
    let [items, places] = [Track::INPUT, Track::PLACE].map(|name| trace.tracks(name).next_back().unwrap());
    let is_kept = |item: &u64| trace.track(Track::FLAG).is_none_or(|flags| flags.count(*item) == Some(1));
    let last = items.indices().rfind(is_kept).unwrap();
    (places.count(last).unwrap(), items.get(last))
}

#[test]
fn the_last_frame_is_what_the_engine_gave() {
    for (name, report) in cpu_runs() {
        let trace = report.trace.as_ref().unwrap();
        match report.output() {
            _ if let Some(network) = &trace.network => {
                assert_eq!(network.value(network.circuit.total), report.result, "{name}")
            }
            Some(output) if !trace.tracks.is_empty() => {
                let (index, value) = last_tracked(trace);
                assert_eq!(output.get(index as usize), Some(value), "{name}");
            }
            Some(output) => {
                let last = output.len() - 1;
                assert_eq!(
                    entry_at(trace, &trace.levels[0], last as u64, trace.end),
                    (EntryState::Prefix, output.get(last).unwrap()),
                    "{name}"
                );
            }
            None => assert_eq!(trace.joins.last().unwrap().value, report.result, "{name}"),
        }
        assert!(
            trace
                .passes
                .iter()
                .flat_map(|pass| &pass.lanes)
                .all(|lane| worker_at(lane, trace.end).current.is_none())
        );
    }
}

#[test]
fn breakpoints_stop_once_at_each_of_their_events() {
    let stops = |trace: &Trace, on: Breakpoints| {
        walk(0, |cursor| on.first_between(trace, None, cursor, trace.end).unwrap_or(cursor)).len() - 1
    };
    let (none, trace_of) = (Breakpoints::default(), |wanted| {
        cpu_runs().find(|(name, _)| *name == wanted).unwrap().1.trace.unwrap()
    });
    let (stealing, pyramid) = (trace_of("stealing-on-a-ramp"), trace_of("small-pyramid"));
    assert_eq!(stops(&stealing, none), 0);
    assert_eq!(stops(&stealing, Breakpoints { steal: true, ..none }) as u64, stealing.steals());
    assert_eq!(stops(&stealing, Breakpoints { item: Some(65_536), ..none }), 0);
    assert_eq!(stops(&pyramid, Breakpoints { level: true, ..none }), 6);
    assert!(stops(&trace_of("teams"), Breakpoints { barrier: true, ..none }) > 16);
}

#[test]
fn a_prefix_is_traced_up_the_levels_and_a_join_down_the_tree() {
    let trace_of = |wanted| cpu_runs().find(|(name, _)| *name == wanted).unwrap().1.trace.unwrap();
    let prefix =
        Subject::Entry { level: 0, entry: 45, is_prefix: true }.provenance(&trace_of("small-pyramid"));
    assert_eq!((prefix.holds.as_str(), Vec::from_iter(prefix.workers)), ("46 items: 0..46", vec![0, 1, 2]));
    let entries: Vec<_> = prefix.route.iter().map(|step| step.split(" was").next().unwrap()).collect();
    assert_eq!(entries, ["Level 0 entry 45", "Level 1 entry 10", "Level 2 entry 4", "Final entry 1"]);

    let tree = trace_of("ordered-join");
    let half = tree
        .joins
        .iter()
        .position(|join| join.operands == Operands::Halves { begin: 256, middle: 384, end: 512 });
    let join = Subject::Join(half.unwrap()).provenance(&tree);
    assert_eq!((join.holds.as_str(), join.route.len()), ("256 items: 256..512", 3));
}

#[test]
fn every_item_is_found_in_its_own_tile() {
    for tile_order in [Order::LastFastest, Order::FirstFastest] {
        let tiling = Tiling {
            lower: vec![],
            extents: vec![5, 3, 7],
            tile: vec![2, 2, 3],
            tile_order,
            point_order: Order::LastFastest,
        };
        let space = Space::tiles(&tiling.completed().unwrap());
        for tile in 0..space.count {
            space.for_each_run(tile..tile + 1, |mut items| {
                assert!(items.all(|item| space.unit_of(item) == Some(tile)))
            });
        }
    }
}
