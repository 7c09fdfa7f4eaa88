// The journal ends with each opened workgroup's accumulators, and then its clusters' totals.
const LOGGED_VALUES = INVOCATIONS + select(0u, CLUSTERS, CLUSTER > 1u);

fn log_value(group: u32, slot: u32, value: Value) {
    let words = to_words(value);
    let first = arrayLength(&journal) - ((params.opened_groups - group) * LOGGED_VALUES - slot) * WORDS;
    atomicStore(&journal[first + $wordu], words[$word]);
}

// All call it, with what they are about to give to team_reduce.
fn log_lanes(group: u32, accumulator: Value) {
    if group >= params.opened_groups { return; }
    log_value(group, own_rank, accumulator);
    let total = cluster_reduce(accumulator);
    if CLUSTER > 1u && own_rank % CLUSTER == 0u { log_value(group, INVOCATIONS + own_rank / CLUSTER, total); }
}
