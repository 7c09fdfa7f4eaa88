// The journal ends with the first workgroup's accumulators, and then its clusters' totals.
const LOGGED_WORDS = (INVOCATIONS + CLUSTERS) * WORDS;

fn log_value(slot: u32, value: Value) {
    let words = to_words(value);
    let first = arrayLength(&journal) - LOGGED_WORDS + slot * WORDS;
    atomicStore(&journal[first + $wordu], words[$word]);
}

// All call it, with what they are about to give to team_reduce.
fn log_lanes(group: u32, accumulator: Value) {
    if group != 0u { return; }
    log_value(own_rank, accumulator);
    let total = cluster_reduce(accumulator);
    if own_rank % CLUSTER == 0u { log_value(INVOCATIONS + own_rank / CLUSTER, total); }
}
