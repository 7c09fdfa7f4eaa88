// The look-back of the ordered join. It finds a posted prefix, and then takes in the later totals from
// left to right. Every prefix is thus the same chain of joins, whoever makes it and from wherever.
//
// A driver may round one expression differently in two places. So a tile's own total and a missing
// one come from a single call, and its own prefix from the loop that makes the others.

// A total that this workgroup has computed.
struct Known {
    tile: u32,
    total: Value,
}

struct Chain {
    // `prefix` is of the tiles below `next`.
    next: u32,
    prefix: Value,
}

// For the first cluster: the nearest prefix before `tile`, or else the piece's carry. It waits for nobody.
fn nearest_prefix(tile: u32) -> Chain {
    for (var end = tile; end > 0u; end -= min(end, CLUSTER)) {
        var entry = MailboxEntry(EMPTY, hook_identity());
        if own_rank < end { entry = collect(end - 1u - own_rank); }
        let nearest = first_rank_where(entry.flag == PREFIX);
        if nearest < CLUSTER { return Chain(end - nearest, cluster_read(entry.value, nearest)); }
    }
    return Chain(0u, pick(hook_identity(), load_side(params.piece), params.piece > 0u));
}

// For the first cluster: extends the chain through `own`, and leaves the prefix before that tile in
// `tile_before`. Returns NO_TILE, or else the tile that kept it waiting.
fn extend(chain: ptr<function, Chain>, own: Known, other: Known) -> u32 {
    for (var spins = 0u; spins <= MOST_SPINS;) {
        let tile = (*chain).next + own_rank;
        var entry = MailboxEntry(EMPTY, hook_identity());
        if tile == own.tile {
            entry = MailboxEntry(TOTAL, own.total);
        } else if tile == other.tile {
            entry = MailboxEntry(TOTAL, other.total);
        } else if tile < own.tile {
            entry = collect(tile);
        }
        let ready = min(first_rank_where(entry.flag == EMPTY), CLUSTER);
        for (var rank = 0u; rank < ready; rank++) {
            let value = cluster_read(entry.value, rank);
            let is_prefix = first_rank_where(own_rank == rank && entry.flag == PREFIX) == rank;
            if own_rank == 0u { tile_before = (*chain).prefix; }
            (*chain).prefix = pick(hook_join((*chain).prefix, value), value, is_prefix);
        }
        (*chain).next += ready;
        if (*chain).next > own.tile { return NO_TILE; }
        spins = select(0u, spins + 1u, ready == 0u);
    }
    return (*chain).next;
}

// The join of everything before `tile`. Posts the tile's total, and then its prefix.
fn look_back(tile: u32, scanned_total: Value) -> Value {
    // The tile's scan has just read `exchange`.
    workgroupBarrier();
    var own: Known;
    var chain: Chain;
    var missing = tile;
    loop {
        let computed = Known(missing, total_of_tile(missing));
        if own_rank < CLUSTER {
            if missing == tile {
                own = computed;
                if own_rank == 0u { post(tile, TOTAL, own.total); }
                chain = nearest_prefix(tile);
                looked.x = tile - chain.next + u32(chain.next > 0u);
            }
            let stalled = extend(&chain, own, computed);
            if own_rank == 0u {
                if stalled == NO_TILE { post(tile, PREFIX, chain.prefix); }
                stalled_at = stalled;
            }
        }
        missing = workgroupUniformLoad(&stalled_at);
        if missing == NO_TILE { break; }
        looked.y++;
    }
    return tile_before;
}
