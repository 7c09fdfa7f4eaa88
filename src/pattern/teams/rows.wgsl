// The built-in body: the workgroup's invocations share one row of the data.

fn body(member: Member, accumulator: ptr<function, Value>) {
    let row = ends_of_row(member.league_rank - params.first_rank);
    var share: Value;
    if STRIPED { share = fold_striped(row.x, row.y); } else { share = fold_block(row.x, row.y); }
    share = hook_share(share);
    if SHARES_MEMORY { share = join_through_scratch(share); }
    *accumulator = paid_for_row(hook_join(*accumulator, share), member);
}

fn take_pack(total: Value, values: Values) -> Value { return hook_join(total, total_of(values)); }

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
