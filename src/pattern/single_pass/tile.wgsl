// The single-pass scan with Decoupled Fallback (Smith, Levien and Owens, SPAA 2025). A workgroup
// scans one tile, posts its total, and looks back. It waits only briefly for any tile, and then
// totals that tile itself, so it finishes even where other workgroups make no progress.
// `side` holds the carry into each piece. Other files have `look_back` and `scan_tile`.

const TILE_PACKS = INVOCATIONS * ROUNDS;

fn total_of_tile(tile: u32) -> Value {
    var total = hook_identity();
    for (var round = 0u; round < ROUNDS; round++) {
        let position = tile * TILE_PACKS + own_rank * ROUNDS + round;
        total = hook_join(total, total_of(whole(fetch(position), position)));
    }
    return team_reduce(total);
}

var<private> of_tile: Scanned;

// The join of all the items before those of the caller's cluster, which come to `total`.
fn before_cluster(tile: u32, total: Value) -> Value {
    log_phase(0u);
    let clusters = scan_clusters(total);
    log_phase(1u);
    of_tile = Scanned(hook_carry(look_back(tile, clusters.total), tile), clusters.total);
    log_phase(2u);
    return hook_join(of_tile.before, clusters.before);
}

@compute @workgroup_size(INVOCATIONS)
fn scan_tiles(grid: DispatchGrid, ids: Ids) {
    if enter(grid, ids) >= params.groups { return; }
    let tile = take_tile();
    log_start(tile);
    let is_last = tile + 1u == params.groups;
    scan_tile(tile, is_last);

    let prefix = hook_join(of_tile.before, of_tile.total);
    if own_rank == 0u && is_last {
        store_side(params.piece + 1u, prefix);
    }
    if is_last && params.is_last_piece == 1u {
        let last = last_position() - tile * TILE_PACKS;
        if own_rank == last / (CLUSTER * ROUNDS) * CLUSTER + last % CLUSTER { end_scan(prefix); }
    }
    log_finish(of_tile.total, prefix, looked);
}
