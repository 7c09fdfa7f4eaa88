// A histogram: each workgroup counts its rows with atomics in its own memory, and adds its counts to
// the device's. A second dispatch reads those, and leaves them zeroed for the next launch.

// Neighbours count in copies of their own, which lie in different banks, so they never wait for
// each other, whatever the data.
const COPIES = min(INVOCATIONS, 32u);

@group(0) @binding(5) var<storage, read_write> totals: array<atomic<u32>>;

var<workgroup> counts: array<atomic<u32>, BINS * COPIES>;
var<workgroup> own_totals: array<u32, BINS>;

fn count(value: Value) {
    atomicAdd(&counts[value % ONCE * COPIES + own_rank % COPIES], value / ONCE);
}

fn take_pack(total: Value, values: Values) -> Value {
    count(values[$item]);
    return total;
}

@compute @workgroup_size(INVOCATIONS)
fn run_league(grid: DispatchGrid, ids: Ids) {
    let group = enter(grid, ids);
    log_start(group);
    if own_rank == 0u { set_edges(); }
    for (var slot = own_rank; slot < BINS * COPIES; slot += INVOCATIONS) { atomicStore(&counts[slot], 0u); }
    workgroupBarrier();
    count(hook_identity());
    for (var trip = 0u; trip < params.trips; trip++) {
        let offset = select(group * params.trips + trip, trip * params.groups + group, COMMUTES);
        if offset >= params.ranks { break; }
        let row = ends_of_row(offset);
        _ = fold_striped(row.x, row.y);
    }
    workgroupBarrier();
    for (var bin = own_rank; bin < BINS; bin += INVOCATIONS) {
        var total = 0u;
        for (var copy = 0u; copy < COPIES; copy++) {
            total += atomicLoad(&counts[bin * COPIES + (copy + bin) % COPIES]);
        }
        own_totals[bin] = total;
        atomicAdd(&totals[bin], total);
    }
    log_finish(0u, 0u, vec2(0u));
    log_counts();
}

// The outcome's words start as zeros, and no count has an upper half.
@compute @workgroup_size(INVOCATIONS)
fn conclude(grid: DispatchGrid, ids: Ids) {
    _ = enter(grid, ids);
    if own_rank == 0u {
        set_edges();
        let start = hook_identity();
        outcome.words[(2u * BINS + start % ONCE) * COUNT_WORDS] = start / ONCE;
        atomicAdd(&outcome.runs, 1u);
    }
    for (var bin = own_rank; bin < BINS; bin += INVOCATIONS) {
        let total = atomicExchange(&totals[bin], 0u);
        outcome.words[bin * COUNT_WORDS] = total;
        outcome.words[(BINS + bin) * COUNT_WORDS] = total;
    }
}
