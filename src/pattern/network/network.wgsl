// One workgroup runs a network in place, in its own memory. `side` keeps every value: each cell's
// first, and then each gate's.
struct Wiring {
    cells: u32,
    // The nodes whose join is the result. The second may be NO_CELL.
    total: u32,
    after_total: u32,
    waves: u32,
    // The first gate of each wave and the end of the last; then each gate's target and two operands.
    words: array<u32>,
}

@group(0) @binding(7) var<storage, read> wiring: Wiring;

const NO_CELL = 0xffffffffu;

var<workgroup> cells: array<Value, CELLS>;

fn gate_field(gate: u32, field: u32) -> u32 {
    return wiring.words[wiring.waves + 1u + 3u * gate + field];
}

@compute @workgroup_size(INVOCATIONS)
fn run_network(grid: DispatchGrid, ids: Ids) {
    _ = enter(grid, ids);
    log_start(0u);
    for (var cell = own_rank; cell < wiring.cells; cell += INVOCATIONS) {
        let value = clipped(fetch(cell), cell, 0u, params.end)[0];
        cells[cell] = value;
        store_side(cell, value);
    }
    workgroupBarrier();
    log_phase(0u);
    for (var wave = 0u; wave < wiring.waves; wave++) {
        let first = wiring.words[wave] + own_rank;
        let end = wiring.words[wave + 1u];
        for (var gate = first; gate < end; gate += INVOCATIONS) {
            var value = cells[gate_field(gate, 1u)];
            if gate_field(gate, 2u) != NO_CELL { value = hook_join(value, cells[gate_field(gate, 2u)]); }
            store_side(wiring.cells + gate, value);
        }
        workgroupBarrier();
        for (var gate = first; gate < end; gate += INVOCATIONS) {
            cells[gate_field(gate, 0u)] = load_side(wiring.cells + gate);
        }
        workgroupBarrier();
    }
    storageBarrier();
    if own_rank == 0u {
        var total = load_side(wiring.total);
        if wiring.after_total != NO_CELL { total = hook_join(total, load_side(wiring.after_total)); }
        store_outcome(total);
    }
    log_finish(hook_identity(), hook_identity(), vec2(0u));
}
