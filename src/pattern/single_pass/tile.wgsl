// The single-pass scan with Decoupled Fallback (Smith, Levien and Owens, SPAA 2025). A workgroup
// scans one tile, posts its total, and looks back. It waits only briefly for any tile, and then
// totals that tile itself, so it finishes even where other workgroups make no progress.
// `side` holds the carry into each piece. Another file has `look_back`.

const TILE_PACKS = INVOCATIONS * ROUNDS;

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

fn total_of_tile(tile: u32) -> Value {
    var total = hook_identity();
    for (var round = 0u; round < ROUNDS; round++) {
        let position = tile * TILE_PACKS + own_rank * ROUNDS + round;
        total = hook_join(total, total_of(whole(fetch(position), position)));
    }
    return team_reduce(total);
}

@compute @workgroup_size(INVOCATIONS)
fn scan_tiles(grid: DispatchGrid, ids: Ids) {
    if enter(grid, ids) >= params.groups { return; }
    let tile = take_tile();
    log_start(tile);

    let first = tile * TILE_PACKS + own_rank / CLUSTER * (CLUSTER * ROUNDS) + own_rank % CLUSTER;
    let position$round = first + $roundu * CLUSTER;
    let pack$round = fetch(position$round);
    // One branch for all the rounds, so that their shuffles can overlap.
    let is_last = tile + 1u == params.groups;
    var items$round: Values;
    if is_last {
        items$round = clipped(pack$round, position$round, 0u, params.end);
    } else {
        items$round = whole(pack$round, position$round);
    }
    var running = hook_identity();
    let held$round = scan_round(items$round, &running);
    log_phase(0u);
    let clusters = scan_clusters(running);
    log_phase(1u);

    let earlier = hook_carry(look_back(tile, clusters.total), tile);
    log_phase(2u);
    let before = hook_join(earlier, clusters.before);
    if is_last {
        store_clipped(position$round, after(before, held$round));
    } else {
        store_pack(position$round, after(before, held$round));
    }

    let prefix = hook_join(earlier, clusters.total);
    if own_rank == 0u && is_last {
        store_side(params.piece + 1u, prefix);
    }
    if is_last && params.is_last_piece == 1u {
        let last = last_position() - tile * TILE_PACKS;
        if own_rank == last / (CLUSTER * ROUNDS) * CLUSTER + last % CLUSTER { end_scan(prefix); }
    }
    log_finish(clusters.total, prefix, looked);
}
