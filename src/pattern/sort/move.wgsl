// Moves a block's keys, a tile at a time. A tile is first sorted in workgroup memory, so that neighbouring
// invocations write to neighbouring places.

var<workgroup> staged_keys: array<Bits, TILE>;
var<workgroup> staged_indices: array<u32, select(1u, TILE, ARGSORT)>;
// For each digit: from a key's position in the sorted tile to its place in the output.
var<workgroup> shifts: array<u32, RADIX>;

// The next place of each digit that this invocation looks after.
var<private> next_places: array<u32, OWNED>;
var<private> tile_keys: Held;

fn table_entry(digit: u32, at: u32) -> u32 {
    if digit >= RADIX { return 0u; }
    return atomicLoad(&tables[at]);
}

fn find_first_places(block: u32) {
    let digit$owned = own_rank * OWNED + $ownedu;
    let total$owned = table_entry(digit$owned, total_at(digit$owned));
    var own = 0u;
    own += total$owned;
    var place = scan_group(own).before;
    next_places[$owned] = place + table_entry(digit$owned, count_at(digit$owned, block)); place += total$owned;
}

fn total_of_bands(digit: u32) -> u32 {
    var total = 0u;
    total += atomicLoad(&band_counts[$bandu * RADIX + digit % RADIX]);
    return select(0u, total, digit < RADIX);
}

// Turns the bands' counts of the `owned` digit into their first positions, from `first`. Returns the next digit's.
fn lay_out(owned: u32, first: u32) -> u32 {
    let digit = own_rank * OWNED + owned;
    if digit >= RADIX { return first; }
    var position = first;
    let own$band = atomicLoad(&band_counts[$bandu * RADIX + digit]);
    atomicStore(&band_counts[$bandu * RADIX + digit], position); position += own$band;
    shifts[digit] = next_places[owned] - first;
    next_places[owned] += position - first;
    return position;
}

fn stage(own: Bits, item: u32, rank: u32, source: u32) {
    let position = atomicLoad(&band_counts[own_rank / BAND * RADIX + digit_of(own)]) + rank;
    staged_keys[position] = own;
    if ARGSORT {
        var origin = min(item, params.end - 1u);
        if source == FROM_KEYS { origin = indices[origin]; } else if source == FROM_SPARE { origin = spare_indices[origin]; }
        staged_indices[position] = origin;
    }
    if WATCHES && item - params.first_watched < params.watched {
        let at = seen_at(params.piece, item - params.first_watched);
        atomicStore(&tables[at], halves_of(own).x);
        atomicStore(&tables[at + 1u], halves_of(own).y);
        atomicStore(&tables[at + 2u], shifts[digit_of(own)] + position);
    }
}

fn write_out(position: u32, count: u32, to_spare: bool) {
    let own = staged_keys[position];
    let place = shifts[digit_of(own)] + position;
    if position >= count { return; }
    if to_spare {
        spare_keys[place] = own;
        if ARGSORT { spare_indices[place] = staged_indices[position]; }
    } else {
        keys[place] = own;
        if ARGSORT { indices[place] = staged_indices[position]; }
    }
}

fn band_start() -> u32 { return own_rank / BAND * (BAND * ROUNDS); }

fn move_tile(tile: u32, end: u32, own_route: Route) {
    clear_band_counts();
    let first = tile + band_start() + own_rank % BAND;
    let left = end - min(tile + band_start(), end);
    if end - tile < TILE {
        // The largest key pads a short tile, and so sorts after all of its own.
        if first + $roundu * BAND >= end { tile_keys[$round] = ALL_ONES ^ FLIP; }
    }
    workgroupBarrier();
    let rank$round = rank_in_band(digit_of(tile_keys[$round]), min(left - min($roundu * BAND, left), BAND));
    workgroupBarrier();
    var own = 0u;
    own += total_of_bands(own_rank * OWNED + $ownedu);
    var position = scan_group(own).before;
    position = lay_out($ownedu, position);
    workgroupBarrier();
    stage(tile_keys[$round], first + $roundu * BAND, rank$round, own_route.source);
    workgroupBarrier();
    // The next tile's loads are in flight while this one is written.
    if tile + TILE < end { tile_keys = load_keys(own_route.source, first + TILE, BAND); }
    if own_route.to_spare == 1u {
        write_out($roundu * INVOCATIONS + own_rank, end - tile, true);
    } else {
        write_out($roundu * INVOCATIONS + own_rank, end - tile, false);
    }
}

@compute @workgroup_size(INVOCATIONS)
fn move_keys(grid: DispatchGrid, ids: Ids) {
    let block = enter(grid, ids);
    if block >= params.groups { return; }
    log_start(block);
    let own_route = route();
    if own_route.moves == 1u {
        tile_keys = load_keys(own_route.source, block * params.row + band_start() + own_rank % BAND, BAND);
        begin_ranking();
        find_first_places(block);
        let end = min((block + 1u) * params.row, params.end);
        for (var tile = block * params.row; tile < end; tile += TILE) { move_tile(tile, end, own_route); }
    }
    log_finish(0u, 0u, vec2(0u));
}
