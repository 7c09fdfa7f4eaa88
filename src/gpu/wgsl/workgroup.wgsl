// Collectives over a workgroup of INVOCATIONS. Every invocation takes part in each, and all of them
// keep their operands in rank order.

const CLUSTERS = INVOCATIONS / CLUSTER;

var<workgroup> exchange: array<Value, INVOCATIONS>;

// The value of the rank `source`. It and the caller lie in one aligned run of `reach` ranks.
fn read_rank(value: Value, source: u32, reach: u32) -> Value {
    if reach <= CLUSTER { return cluster_read(value, source); }
    exchange[own_rank] = value;
    workgroupBarrier();
    let other = exchange[source];
    workgroupBarrier();
    return other;
}

// A tree of shuffles. Valid on each cluster's first rank.
fn cluster_reduce(value: Value) -> Value {
    var total = value;
    total = hook_join(total, cluster_above(total, 1u << $stepu));
    return total;
}

// A tree: through shuffles within each cluster, then through workgroup memory. Valid everywhere.
fn team_reduce(value: Value) -> Value {
    var total = cluster_reduce(value);
    if own_rank % CLUSTER == 0u { exchange[own_rank / CLUSTER] = total; }
    workgroupBarrier();
    if CLUSTERS <= CLUSTER {
        // Every cluster finishes the tree for itself, which saves a barrier at each level.
        let lane = own_rank % CLUSTER;
        total = exchange[lane % CLUSTERS];
        if (1u << $stepu) < CLUSTERS { total = hook_join(total, cluster_above(total, 1u << $stepu)); }
        workgroupBarrier();
        return cluster_read(total, own_rank - lane);
    }
    for (var half = 1u; half < CLUSTERS; half *= 2u) {
        let left = 2u * half * own_rank;
        if left < CLUSTERS { exchange[left] = hook_join(exchange[left], exchange[left + half]); }
        workgroupBarrier();
    }
    total = exchange[0];
    workgroupBarrier();
    return total;
}

// Inclusive, within each cluster.
fn cluster_scan(value: Value) -> Value {
    var prefix = value;
    prefix = pick(prefix, hook_join(cluster_below(prefix, 1u << $stepu), prefix), own_rank % CLUSTER >= 1u << $stepu);
    return prefix;
}

// Turns cluster_scan's result into the exclusive one.
fn cluster_shift(prefix: Value) -> Value {
    return pick(cluster_below(prefix, 1u), hook_identity(), own_rank % CLUSTER == 0u);
}

fn cluster_last(value: Value) -> Value {
    return cluster_read(value, own_rank | (CLUSTER - 1u));
}

struct Scanned {
    // Of the clusters before the caller's.
    before: Value,
    total: Value,
}

// Scans the clusters' totals. A barrier must come before `exchange` is written again.
fn scan_clusters(cluster_total: Value) -> Scanned {
    let cluster = own_rank / CLUSTER;
    let lane = own_rank % CLUSTER;
    if lane == 0u { exchange[cluster] = cluster_total; }
    workgroupBarrier();
    if CLUSTERS <= CLUSTER {
        // Every cluster scans them for itself, which takes no more barriers.
        let prefix = cluster_scan(pick(hook_identity(), exchange[lane], lane < CLUSTERS));
        return Scanned(cluster_read(cluster_shift(prefix), own_rank - lane + cluster), cluster_last(prefix));
    }
    for (var distance = 1u; distance < CLUSTERS; distance *= 2u) {
        let takes_part = own_rank >= distance && own_rank < CLUSTERS;
        var joined = hook_identity();
        if takes_part { joined = hook_join(exchange[own_rank - distance], exchange[own_rank]); }
        workgroupBarrier();
        if takes_part { exchange[own_rank] = joined; }
        workgroupBarrier();
    }
    return Scanned(pick(hook_identity(), exchange[max(cluster, 1u) - 1u], cluster > 0u), exchange[CLUSTERS - 1u]);
}
