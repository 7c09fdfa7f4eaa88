// Stores each item's prefix at its place. A cluster's lanes load neighbouring packs.

// Scans one pack from each lane of the cluster, going on from `running`.
fn scan_round(items: Values, running: ptr<function, Value>) -> Values {
    var values = items;
    values[$later + 1] = hook_join(values[$later], values[$later + 1]);
    let prefix = cluster_scan(values[PACK - 1u]);
    let before = hook_join(*running, cluster_shift(prefix));
    *running = hook_join(*running, cluster_last(prefix));
    var out: Values;
    if EXCLUSIVE {
        out[0] = before;
        out[$later + 1] = hook_join(before, values[$later]);
    } else {
        out[$item] = hook_join(before, values[$item]);
    }
    return out;
}

fn after(before: Value, held: Values) -> Values {
    var values: Values;
    values[$item] = hook_join(before, held[$item]);
    return values;
}

fn store_clipped(position: u32, values: Values) {
    if (position + 1u) * PACK <= params.end {
        store_pack(position, values);
    } else if position * PACK < params.end {
        store_some(position, values, params.end - position * PACK);
    }
}

fn scan_tile(tile: u32, is_last: bool) {
    let first = tile * TILE_PACKS + own_rank / CLUSTER * (CLUSTER * ROUNDS) + own_rank % CLUSTER;
    let position$round = first + $roundu * CLUSTER;
    let pack$round = fetch(position$round);
    // One branch for all the rounds, so that their shuffles can overlap.
    var items$round: Values;
    if is_last {
        items$round = clipped(pack$round, position$round, 0u, params.end);
    } else {
        items$round = whole(pack$round, position$round);
    }
    var running = hook_identity();
    let held$round = scan_round(items$round, &running);
    let before = before_cluster(tile, running);
    if is_last {
        store_clipped(position$round, after(before, held$round));
    } else {
        store_pack(position$round, after(before, held$round));
    }
}
