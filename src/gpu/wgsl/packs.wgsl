// Data moves in packs of PACK items, so that small items still load 16 bytes at a time.

alias Values = array<Value, PACK>;

// The values of the pack at `position`, with the identity for items outside begin..end.
fn clipped(pack: InPack, position: u32, begin: u32, end: u32) -> Values {
    let first = position * PACK;
    var values = values_of(pack, params.first_index + min(first, params.end));
    values[$item] = pick(hook_identity(), values[$item], first + $itemu >= begin && first + $itemu < end);
    return values;
}

fn whole(pack: InPack, position: u32) -> Values {
    return values_of(pack, params.first_index + position * PACK);
}

// The pack that holds the last item, or the first if there are no items.
fn last_position() -> u32 { return (max(params.end, 1u) - 1u) / PACK; }

fn total_of(values: Values) -> Value {
    var total = values[0];
    total = hook_join(total, values[$later + 1]);
    return total;
}
