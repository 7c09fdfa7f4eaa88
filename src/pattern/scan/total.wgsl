// A scan's total is read off its last output, so that the two cannot differ by rounding.

// The piece's last item, where the total needs it.
fn last_item() -> Value {
    if !EXCLUSIVE || params.end == 0u { return hook_identity(); }
    let last = params.end - 1u;
    var items = whole(fetch(last / PACK), last / PACK);
    return items[last % PACK];
}

// For the invocation that has stored the pack at `last_position`, which needs no barrier to read it.
fn store_total(item: Value) {
    var total = hook_identity();
    if params.end > 0u {
        var outputs = stored_pack(last_position());
        total = outputs[(params.end - 1u) % PACK];
        if EXCLUSIVE { total = hook_join(total, item); }
    }
    store_outcome(total);
}

fn end_scan(regrouped_total: Value) { store_total(last_item()); }
