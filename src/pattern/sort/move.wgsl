// Moves a block's keys, a tile at a time. A tile is first sorted in workgroup memory, so that neighbouring
// invocations write to neighbouring places.

var<workgroup> staged_keys: array<Bits, TILE>;
var<workgroup> staged_indices: array<u32, select(1u, TILE, ARGSORT)>;
// For each digit: from a key's position in the sorted tile to its place in the output.
var<workgroup> shifts: array<u32, RADIX>;

// The next place of each digit that this invocation looks after.
var<private> next_places: array<u32, OWNED>;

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
    for (var band = 0u; band < BANDS && digit < RADIX; band++) { total += atomicLoad(&band_counts[band * RADIX + digit]); }
    return total;
}

// Turns the bands' counts of the `owned` digit into their first positions, from `first`. Returns the next digit's.
fn lay_out(owned: u32, first: u32) -> u32 {
    let digit = own_rank * OWNED + owned;
    if digit >= RADIX { return first; }
    var position = first;
    for (var band = 0u; band < BANDS; band++) {
        let own = atomicLoad(&band_counts[band * RADIX + digit]);
        atomicStore(&band_counts[band * RADIX + digit], position);
        position += own;
    }
    shifts[digit] = next_places[owned] - first;
    next_places[owned] += position - first;
    return position;
}

fn stage(own: Bits, item: u32, rank: u32, source: u32) {
    let position = atomicLoad(&band_counts[own_rank / BAND * RADIX + digit_of(own)]) + rank;
    staged_keys[position] = own;
    if ARGSORT {
        var origin = item;
        if source == FROM_KEYS { origin = indices[item]; } else if source == FROM_SPARE { origin = spare_indices[item]; }
        staged_indices[position] = origin;
    }
    if WATCHES && item - params.first_watched < params.watched {
        let at = seen_at(params.piece, item - params.first_watched);
        atomicStore(&tables[at], halves_of(own).x);
        atomicStore(&tables[at + 1u], halves_of(own).y);
        atomicStore(&tables[at + 2u], shifts[digit_of(own)] + position);
    }
}

fn write_out(position: u32, to_spare: bool) {
    let own = staged_keys[position];
    let place = shifts[digit_of(own)] + position;
    if to_spare {
        spare_keys[place] = own;
        if ARGSORT { spare_indices[place] = staged_indices[position]; }
    } else {
        keys[place] = own;
        if ARGSORT { indices[place] = staged_indices[position]; }
    }
}

fn move_tile(tile: u32, own_route: Route) {
    clear_band_counts();
    let band_first = tile + own_rank / BAND * (BAND * ROUNDS);
    let first = band_first + own_rank % BAND;
    let held = load_keys(own_route.source, first, BAND);
    let left = params.end - min(band_first, params.end);
    workgroupBarrier();
    let rank$round = rank_in_band(digit_of(held[$round]), min(left - min($roundu * BAND, left), BAND));
    workgroupBarrier();
    var own = 0u;
    own += total_of_bands(own_rank * OWNED + $ownedu);
    var position = scan_group(own).before;
    position = lay_out($ownedu, position);
    workgroupBarrier();
    if first + $roundu * BAND < params.end { stage(held[$round], first + $roundu * BAND, rank$round, own_route.source); }
    workgroupBarrier();
    if tile + $roundu * INVOCATIONS + own_rank < params.end { write_out($roundu * INVOCATIONS + own_rank, own_route.to_spare == 1u); }
}

@compute @workgroup_size(INVOCATIONS)
fn move_keys(grid: DispatchGrid, ids: Ids) {
    let block = enter(grid, ids);
    if block >= params.groups { return; }
    log_start(block);
    let own_route = route();
    if own_route.moves == 1u {
        begin_ranking();
        find_first_places(block);
        let end = min((block + 1u) * params.row, params.end);
        for (var tile = block * params.row; tile < end; tile += TILE) { move_tile(tile, own_route); }
    }
    log_finish(0u, 0u, vec2(0u));
}
