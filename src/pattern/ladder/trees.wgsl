// The trees of Harris's "Optimizing Parallel Reduction in CUDA" (2007), and one of shuffles. Each leaves the
// workgroup's total in the first slot.

var<workgroup> slots: array<Value, INVOCATIONS + select(0u, INVOCATIONS / BANKS, PADDED)>;

fn slot_of(position: u32) -> u32 { return position + select(0u, position / BANKS, PADDED); }

fn put(position: u32, value: Value) { slots[slot_of(position)] = value; }

// Joins the value at `other` to the one at `own`.
fn fold_in(level: u32, own: u32, other: u32) {
    put(own, hook_join(slots[note(level, slot_of(own))], slots[slot_of(other)]));
}

// The active lanes thin out, so every subgroup stays busy.
fn divergent_tree(own: Value) {
    put(own_rank, own);
    var level = 1u;
    for (var distance = 1u; distance < INVOCATIONS; distance *= 2u) {
        workgroupBarrier();
        if own_rank % (2u * distance) == 0u { fold_in(level, own_rank, own_rank + distance); }
        level++;
    }
}

// The same joins on the first lanes, whose positions spread out.
fn interleaved_tree(own: Value) {
    put(own_rank, own);
    var level = 1u;
    for (var distance = 1u; distance < INVOCATIONS; distance *= 2u) {
        workgroupBarrier();
        let position = 2u * distance * own_rank;
        if position < INVOCATIONS { fold_in(level, position, position + distance); }
        level++;
    }
}

fn fold_halves(count: u32, first_level: u32) {
    var level = first_level;
    for (var half = count / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if own_rank < half { fold_in(level, own_rank, own_rank + half); }
        level++;
    }
}

fn sequential_tree(own: Value) {
    put(own_rank, own);
    fold_halves(INVOCATIONS, 1u);
}

fn shuffle_in(value: Value, step: u32) -> Value {
    let distance = 1u << step;
    if own_rank % CLUSTER + distance < CLUSTER { _ = note(step + 1u, own_rank + distance); }
    return hook_join(value, cluster_above(value, distance));
}

fn shuffled_tree(own: Value) {
    var total = own;
    total = shuffle_in(total, $stepu);
    if own_rank % CLUSTER == 0u { put(own_rank / CLUSTER, total); }
    fold_halves(CLUSTERS, countTrailingZeros(CLUSTER) + 1u);
}

@compute @workgroup_size(INVOCATIONS)
fn reduce_blocks(grid: DispatchGrid, ids: Ids) {
    let group = enter(grid, ids);
    if group >= params.groups { return; }
    log_start(group);
    let own = load_own(group);
    log_phase(0u);
    rung_tree(own);
    // The first invocation made the last join itself, so it needs no barrier.
    var total = own;
    if own_rank == 0u {
        total = slots[0];
        store_side(group, total);
    }
    log_finish(total, total, vec2(0u));
}
