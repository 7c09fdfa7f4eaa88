// The built-in body: the workgroup's invocations share one row of the data.

fn body(member: Member, accumulator: ptr<function, Value>) {
    let row = member.league_rank - params.first_rank;
    var begin = params.end;
    var end = params.end;
    if row < params.filled_rows {
        begin = select(params.first_row_end + (row - 1u) * params.row, params.begin, row == 0u);
        end = min(params.first_row_end + row * params.row, params.end);
    }
    var share: Value;
    if STRIPED { share = fold_striped(begin, end); } else { share = fold_block(begin, end); }
    share = hook_share(share);
    if SHARES_MEMORY { share = join_through_scratch(share); }
    *accumulator = paid_for_row(hook_join(*accumulator, share), member);
}

// Neighbours read neighbouring packs, with LOADS of them in flight each.
fn fold_striped(begin: u32, end: u32) -> Value {
    let first_whole = (begin + PACK - 1u) / PACK;
    let end_whole = end / PACK;
    var total = hook_identity();
    var position = first_whole + own_rank;
    for (; position + (LOADS - 1u) * INVOCATIONS < end_whole; position += LOADS * INVOCATIONS) {
        let pack$load = fetch(position + $loadu * INVOCATIONS);
        let part$load = total_of(whole(pack$load, position + $loadu * INVOCATIONS));
        total = hook_join(total, part$load);
    }
    for (; position < end_whole; position += INVOCATIONS) {
        total = hook_join(total, total_of(whole(fetch(position), position)));
    }
    let takes_head = own_rank == 0u && begin % PACK != 0u;
    let takes_tail = own_rank == 1u && end % PACK != 0u && end_whole >= first_whole;
    if takes_head || takes_tail {
        let edge = select(end_whole, begin / PACK, takes_head);
        total = hook_join(total, total_of(clipped(fetch(edge), edge, begin, end)));
    }
    return total;
}

// Each invocation reads one block, which keeps the items in order.
fn fold_block(begin: u32, end: u32) -> Value {
    let each = (end - begin + INVOCATIONS - 1u) / INVOCATIONS;
    let own = min(begin + vec2(own_rank, own_rank + 1u) * each, vec2(end));
    var total = hook_identity();
    for (var position = own.x / PACK; position * PACK < own.y; position++) {
        total = hook_join(total, total_of(clipped(fetch(position), position, own.x, own.y)));
    }
    return total;
}

// Rank 0 gets the join of every share, and the others the identity.
fn join_through_scratch(share: Value) -> Value {
    let level = u32(LARGE_SCRATCH_WORDS > 0u);
    let shares = scratch_alloc(level, INVOCATIONS * WORDS);
    var words = to_words(share);
    scratch_store(level, shares + own_rank * WORDS + $wordu, words[$word]);
    team_barrier();
    var total = hook_identity();
    for (var rank = 0u; single_per_team() && rank < INVOCATIONS; rank++) {
        words[$word] = scratch_load(level, shares + rank * WORDS + $wordu);
        total = hook_join(total, from_words(words));
    }
    return total;
}
