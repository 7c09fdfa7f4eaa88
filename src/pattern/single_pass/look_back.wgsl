// The usual look-back, which joins whatever has been posted by the time that it looks.

// For the first cluster: takes in the tiles below `*next`, a cluster's width at a time, nearest
// first. Returns NO_TILE once it has met a prefix, or else the tile that kept it waiting.
fn read_back(next: ptr<function, u32>, before: ptr<function, Value>) -> u32 {
    for (var spins = 0u; spins <= MOST_SPINS;) {
        var entry = MailboxEntry(PREFIX, hook_identity());
        if own_rank < *next {
            entry = collect(*next - 1u - own_rank);
        } else if params.piece > 0u {
            entry.value = load_side(params.piece);
        }
        let totals = min(first_rank_where(entry.flag != TOTAL), CLUSTER);
        let found = totals < CLUSTER && totals == first_rank_where(entry.flag == PREFIX);
        let taken = totals + u32(found);
        if taken == 0u {
            spins++;
            continue;
        }
        var window = pick(hook_identity(), entry.value, own_rank < taken);
        window = hook_join(cluster_above(window, 1u << $stepu), window);
        *before = hook_join(window, *before);
        *next -= min(taken, *next);
        if found { return NO_TILE; }
        spins = 0u;
    }
    return *next - 1u;
}

// The join of everything before `tile`. Posts the tile's total, and its prefix as soon as that is known.
fn look_back(tile: u32, total: Value) -> Value {
    // A total that holds a head is its own prefix, so later tiles need not wait for this look-back.
    if own_rank == 0u { post(tile, select(TOTAL, PREFIX, is_own_prefix(total)), total); }
    var before = hook_identity();
    var next = tile;
    loop {
        if own_rank < CLUSTER {
            let stalled = read_back(&next, &before);
            if own_rank == 0u {
                if stalled == NO_TILE { post(tile, PREFIX, hook_join(before, total)); }
                stalled_at = stalled;
                tile_before = before;
            }
        }
        let missing = workgroupUniformLoad(&stalled_at);
        if missing == NO_TILE { break; }
        before = hook_join(total_of_tile(missing), before);
        next = missing;
        looked.y++;
    }
    looked.x = tile - next;
    return tile_before;
}
