// Counts each block's digits, and scans each digit's counts over the blocks.

fn count_block(block: u32, source: u32) {
    clear_band_counts();
    workgroupBarrier();
    let end = min((block + 1u) * params.row, params.end);
    let table = own_rank / BAND * RADIX;
    let first_key = sort_key(input[0]);
    var differing = Bits(0);
    for (var tile = block * params.row; tile < end; tile += TILE) {
        let held = load_keys(source, tile + own_rank, INVOCATIONS);
        if tile + own_rank + $roundu * INVOCATIONS < end { atomicAdd(&band_counts[table + digit_of(held[$round])], 1u); }
        differing |= sort_key(held[$round]) ^ first_key;
    }
    if params.piece == 0u {
        // Nearly every invocation finds its bits there already.
        let halves = halves_of(differing);
        if (halves.x & ~atomicLoad(&tables[0])) != 0u { atomicOr(&tables[0], halves.x); }
        if (halves.y & ~atomicLoad(&tables[1])) != 0u { atomicOr(&tables[1], halves.y); }
    }
    workgroupBarrier();
    for (var digit = own_rank; digit < RADIX; digit += INVOCATIONS) {
        var total = 0u;
        for (var band = 0u; band < BANDS; band++) { total += atomicLoad(&band_counts[band * RADIX + digit]); }
        atomicStore(&tables[count_at(digit, block)], total);
    }
}

@compute @workgroup_size(INVOCATIONS)
fn count(grid: DispatchGrid, ids: Ids) {
    let block = enter(grid, ids);
    if block >= params.groups { return; }
    log_start(block);
    var own = Route(1u, FROM_INPUT, 0u);
    if params.piece > 0u { own = route(); }
    if own.moves == 1u { count_block(block, own.source); }
    log_finish(0u, 0u, vec2(0u));
}

@compute @workgroup_size(INVOCATIONS)
fn scan_counts(grid: DispatchGrid, ids: Ids) {
    let digit = enter(grid, ids);
    if digit >= params.groups { return; }
    log_start(digit);
    let each = (params.league + INVOCATIONS - 1u) / INVOCATIONS;
    let end = min((own_rank + 1u) * each, params.league);
    var own = 0u;
    for (var block = own_rank * each; block < end; block++) { own += atomicLoad(&tables[count_at(digit, block)]); }
    let scanned = scan_group(own);
    var place = scanned.before;
    for (var block = own_rank * each; block < end; block++) { place += atomicExchange(&tables[count_at(digit, block)], place); }
    if own_rank == 0u {
        atomicStore(&tables[total_at(digit)], scanned.total);
        if digit == 0u && params.piece + 1u == PASSES { store_outcome(params.end); }
    }
    log_finish(0u, 0u, vec2(0u));
}
