// The bottom rung: every invocation joins its item to one word. Another file has `join_to_total`.

@group(0) @binding(5) var<storage, read_write> the_total: atomic<u32>;

fn word_of(value: Value) -> u32 { return to_held_words(value)[0]; }
fn value_in(word: u32) -> Value { return from_held_words(Words(word)); }

@compute @workgroup_size(INVOCATIONS)
fn begin(grid: DispatchGrid, ids: Ids) {
    _ = enter(grid, ids);
    if own_rank == 0u { atomicStore(&the_total, word_of(hook_identity())); }
}

@compute @workgroup_size(INVOCATIONS)
fn reduce_blocks(grid: DispatchGrid, ids: Ids) {
    let group = enter(grid, ids);
    if group >= params.groups { return; }
    log_start(group);
    let own = load_own(group);
    log_phase(0u);
    if group * INVOCATIONS + own_rank < params.end {
        _ = note(1u, 0u);
        join_to_total(own);
    }
    log_finish(own, own, vec2(0u));
}

@compute @workgroup_size(INVOCATIONS)
fn conclude(grid: DispatchGrid, ids: Ids) {
    _ = enter(grid, ids);
    if own_rank == 0u { store_outcome(value_in(atomicLoad(&the_total))); }
}
