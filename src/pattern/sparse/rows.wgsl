// A row for each invocation, or for each workgroup. A device may cut a long loop short, so one pass takes at most
// REACH entries of a row, and `params.piece` counts the passes.

@compute @workgroup_size(INVOCATIONS)
fn multiply_rows(grid: DispatchGrid, ids: Ids) {
    let group = enter(grid, ids);
    if group >= params.groups { return; }
    log_start(group);
    let row = select(group * INVOCATIONS + own_rank, group, BY_TEAMS);
    let row_end = start_of(min(row + 1u, params.league));
    let first = min(start_of(min(row, params.league)) + params.piece * REACH, row_end);
    let end = min(first + REACH, row_end);
    var sum: Bits;
    if BY_TEAMS { sum = sum_by_team(first, end); } else { sum = sum_of(first, end, 1u); }
    if row < params.league && (!BY_TEAMS || own_rank == 0u) {
        if params.piece == 0u { output[row] = sum; } else if first < end { output[row] = plus(output[row], sum); }
    }
    if group == 0u && own_rank == 0u && params.is_last_piece == 1u { store_outcome(identity()); }
    log_finish(identity(), identity(), vec2(0u));
}
