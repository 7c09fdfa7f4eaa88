// A workgroup's pass over one row. Another file has `take_pack`.

// Where the dispatch's row of this number begins and ends.
fn ends_of_row(row: u32) -> vec2<u32> {
    if row >= params.filled_rows { return vec2(params.end); }
    let begin = select(params.first_row_end + (row - 1u) * params.row, params.begin, row == 0u);
    return vec2(begin, min(params.first_row_end + row * params.row, params.end));
}

// Neighbours read neighbouring packs, with LOADS of them in flight each.
fn fold_striped(begin: u32, end: u32) -> Value {
    let first_whole = (begin + PACK - 1u) / PACK;
    let end_whole = end / PACK;
    var total = hook_identity();
    var position = first_whole + own_rank;
    for (; position + (LOADS - 1u) * INVOCATIONS < end_whole; position += LOADS * INVOCATIONS) {
        let pack$load = fetch(position + $loadu * INVOCATIONS);
        total = take_pack(total, whole(pack$load, position + $loadu * INVOCATIONS));
    }
    for (; position < end_whole; position += INVOCATIONS) {
        total = take_pack(total, whole(fetch(position), position));
    }
    let takes_head = own_rank == 0u && begin % PACK != 0u;
    let takes_tail = own_rank == 1u && end % PACK != 0u && end_whole >= first_whole;
    if takes_head || takes_tail {
        let edge = select(end_whole, begin / PACK, takes_head);
        total = take_pack(total, clipped(fetch(edge), edge, begin, end));
    }
    return total;
}
