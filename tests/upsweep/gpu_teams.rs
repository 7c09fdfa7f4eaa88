//! Kokkos's team tests again, as users' own WGSL bodies.

use upsweep::{ElementType, Ending, Error, Gpu, GpuTeams, Recorder, ScratchLevel, Status, WgslReducer};

use crate::support::device::{buffer, gpus, read};

fn body(statements: &str) -> String {
    format!(
        "fn body(member: Member, accumulator: ptr<function, Value>) {{
            let id = member.team_rank + member.team_size * member.league_rank;
            {statements}
        }}"
    )
}

fn count(launch: GpuTeams, source: &str) -> u64 {
    let sum = launch.reduce(&WgslReducer::sum(ElementType::U32).unwrap(), source).unwrap();
    sum.numbers()[0].to_f64() as u64
}

fn largest(gpu: &Gpu, league: u64) -> (GpuTeams<'_>, u64) {
    (gpu.teams(league).team_size(gpu.max_team_size()), league * gpu.max_team_size())
}

#[test]
fn each_member_stores_its_id_and_ids_sum() {
    let slots = "@group(1) @binding(0) var<storage, read_write> slots: array<u32>;\n";
    for (gpu, league) in gpus().iter().flat_map(|gpu| [0, 1, 2, 1000].map(|league| (gpu, league))) {
        let (launch, n) = largest(gpu, league);
        let stored = buffer(gpu, &vec![u32::MAX; n as usize + 1]);
        launch.buffer(&stored).for_each(&(slots.to_owned() + &body("slots[id] = id;"))).unwrap();
        let check = slots.to_owned() + &body("*accumulator += u32(slots[id] == id);");
        assert_eq!(count(largest(gpu, league).0.buffer(&stored), &check), n);
        assert_eq!(
            count(largest(gpu, league).0, &body("*accumulator += id;")),
            n * n.saturating_sub(1) / 2 % (1 << 32)
        );
        let second = largest(gpu, league).0.ending(Ending::SecondDispatch);
        assert_eq!(count(second, &body("*accumulator += id + 1u;")), n * (n + 1) / 2 % (1 << 32));
    }
}

#[test]
#[ignore = "slow"]
fn one_single_for_each_team_in_large_leagues() {
    for gpu in gpus() {
        let source = body("if single_per_team() { *accumulator += 1u; }");
        let on_hardware = [(1 << 24) - 1, 1 << 24, 1 << 25, (1 << 25) + 1, 1 << 29];
        for league in if gpu.is_software() { &[(1 << 21) + 1][..] } else { &on_hardware } {
            let launch = gpu.teams(*league);
            assert_eq!(count(if gpu.is_software() { launch.team_size(2) } else { launch }, &source), *league);
        }
    }
}

#[test]
fn every_member_receives_broadcasts_and_singles() {
    let reducer = WgslReducer::new(
        "struct Value { agreed: u32, signed: i32, real: f32 }
         fn identity() -> Value { return Value(0u, 0, 0.0); }
         fn join(a: Value, b: Value) -> Value { return Value(a.agreed + b.agreed, 0, 0.0); }",
    );
    let source = body(
        "let source = member.league_rank % member.team_size;
         var own = identity();
         if single_per_thread() { own = Value(member.league_rank, -3 * i32(member.team_rank), f32(3u * member.team_rank + 7u)); }
         let got = team_broadcast(own, source);
         let word = team_broadcast_u32(3u * member.team_rank + 7u, source);
         let agrees = got.agreed == member.league_rank && got.signed == -3 * i32(source) && got.real == f32(word) && word == 3u * source + 7u;
         (*accumulator).agreed += u32(agrees);",
    );
    let reducer = reducer.unwrap().commutative();
    for (gpu, league) in gpus().iter().flat_map(|gpu| [0, 2, 16, 1000].map(|league| (gpu, league))) {
        for (size, lanes) in [(2, 1), (4, 2), (gpu.max_team_size(), 1), (2, gpu.max_team_size() / 2)] {
            let value =
                gpu.teams(league).team_size(size).vector_length(lanes).reduce(&reducer, &source).unwrap();
            assert_eq!(value.numbers()[0].to_f64() as u64, league * size * lanes);
        }
    }
}

#[test]
fn team_reduce_and_scan_reach_every_member() {
    let source = "fn check(member: Member) -> bool {
            let rank = member.team_rank;
            let total = team_reduce(rank + 1u);
            let before = team_scan(rank + 1u);
            return total == member.team_size * (member.team_size + 1u) / 2u && before == rank * (rank + 1u) / 2u;
        }\n"
    .to_owned()
        + &body("*accumulator += u32(check(member));");
    for (gpu, size) in gpus().iter().flat_map(|gpu| [2, 8, 64, 256].map(|size| (gpu, size))) {
        assert_eq!(count(gpu.teams(37).team_size(size).workgroup_cap(4), &source), 37 * size);
    }
}

#[test]
fn scratch_is_shared_bounded_and_rewound() {
    for (gpu, level) in gpus().iter().flat_map(|gpu| [(gpu, ScratchLevel::Small), (gpu, ScratchLevel::Large)])
    {
        let source = format!("const LEVEL = {}u;\n", level as u32)
            + &body(
                "let header = scratch_alloc(LEVEL, 2u);
                 let ids = scratch_alloc(LEVEL, member.team_size);
                 scratch_store(LEVEL, ids + member.team_rank, id);
                 team_barrier();
                 let mirrored = scratch_load(LEVEL, ids + member.team_size - 1u - member.team_rank);
                 let right = id + mirrored + 1u == member.team_size * (2u * member.league_rank + 1u);
                 *accumulator += u32(right && header == 0u && scratch_alloc(LEVEL, 1u) == NO_SCRATCH);",
            );
        assert_eq!(count(gpu.teams(100).team_size(64).workgroup_cap(8).scratch(level, 8, 4), &source), 6400);
        let too_much = gpu.teams(1).team_size(2).scratch(level, 1 << 40, 0).for_each(&source);
        assert!(matches!(too_much, Err(Error::Limit { what, .. }) if what.contains("scratch")));
    }
}

#[test]
fn array_values_order_and_final() {
    let arrays = "alias Value = array<u32, 3>;
        fn identity() -> Value { return Value(); }
        fn join(a: Value, b: Value) -> Value { return Value(a[0] + b[0], a[1] + b[1], a[2] + b[2]); }
        fn finish(total: Value) -> Value { return Value(total[0] + 1000u, total[1], total[2]); }";
    let maps = "alias Value = vec2<u32>;
        fn identity() -> Value { return vec2(1u, 0u); }
        fn join(a: Value, b: Value) -> Value { return vec2(a.x * b.x, a.y * b.x + b.y); }";
    let (arrays, maps) = (WgslReducer::new(arrays).unwrap().commutative(), WgslReducer::new(maps).unwrap());
    let composed = (0..50 * 16).fold(0u32, |offset, id| offset.wrapping_mul(3).wrapping_add(id));
    for gpu in gpus() {
        let binned = |league| {
            gpu.teams(league).team_size(4).reduce(&arrays, &body("(*accumulator)[id % 3u] += 1u;")).unwrap()
        };
        assert_eq!([binned(25).to_string(), binned(0).to_string()], ["[1034, 33, 33]", "[1000, 0, 0]"]);

        let (result, mut recorder) = (buffer(gpu, &[0, 0, 7]), Recorder::new(""));
        let launch = gpu.teams(50).team_size(16).workgroup_cap(8).record(&mut recorder);
        launch.reduce_into(&maps, &body("*accumulator = vec2(3u, id);"), &result).unwrap();
        assert_eq!(read(gpu, &result), [3u32.wrapping_pow(800), composed, 7]);
        let report = recorder.report().unwrap();
        assert_eq!((report.verdict().status, report.trace().unwrap().chunks), (Status::Unchecked, 7));
    }
}

#[test]
fn the_manuals_body_sums_the_squares_of_rows() {
    let manual = include_str!("../../docs/library.md");
    let source = manual.split("```wgsl").nth(1).unwrap().split("```").next().unwrap();
    for gpu in gpus() {
        assert_eq!(count(gpu.teams(3).team_size(32).buffer(&buffer(gpu, &[2; 300])), source), 3 * 200 * 200);
    }
}

#[test]
fn a_mistake_points_at_the_users_line() {
    let place = |error| match error {
        Error::Shader { part, line, message, .. } => (part, line, message),
        other => panic!("{other}"),
    };
    let (part, line, _) =
        place(WgslReducer::new("alias Value = u32;\nfn identity() -> Value { return 0u }").unwrap_err());
    assert_eq!((part, line), ("reducer", 2));
    for gpu in gpus().iter().take(1) {
        for mistake in
            ["*accumulator += missing;", "*accumulator += 1.5f;", "let x = ;", "team_broadcast_u32(1u);"]
        {
            let (part, line, message) = place(gpu.teams(1).for_each(&body(mistake)).unwrap_err());
            assert_eq!((part, line), ("body", 3), "{message}");
            assert!(message.ends_with(mistake), "{message}");
        }
        assert!(place(gpu.teams(1).for_each("fn other() {}").unwrap_err()).2.contains("fn body("));
        let unbound = "@group(1) @binding(0) var<storage> data: array<u32>;\n".to_owned()
            + &body("*accumulator += data[0];");
        assert!(
            matches!(gpu.teams(1).for_each(&unbound), Err(Error::Invalid(reason)) if reason.contains("@binding(0)"))
        );
        assert_eq!(count(gpu.teams(3).team_size(2), &body("*accumulator += 1u;")), 6);
    }
}
