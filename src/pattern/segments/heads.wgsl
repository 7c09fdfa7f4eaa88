// Gives each item its flag, from a bit for each item. The end of the data has a bit too.

@group(0) @binding(9) var<storage, read> head_bits: array<u32>;

fn is_head(index: u32) -> bool { return ((head_bits[index / 32u] >> (index % 32u)) & 1u) == 1u; }

fn start() -> inner_Value { return inner_from_words(START); }

fn started(own: inner_Value, is_first: bool) -> inner_Value {
    if HAS_INITIAL && is_first { return inner_join(start(), own); }
    return own;
}

// The index that the operator sees.
fn seen(index: u32) -> u32 {
    let own = select(index, LENGTH - 1u - index, REVERSED);
    return select(own, own % max(PERIOD, 1u), PERIOD > 0u);
}

fn lift(item: Item, index: u32) -> Value {
    let own = inner_lift(item, seen(index));
    if STOPS_AT_ENDS {
        // No exclusive output holds a segment's last item, so the next segment's start takes its place.
        let next = index + 1u;
        if is_head(next) && next < LENGTH && hook_stops(next) { return Value(start(), STOPS); }
        return Value(started(own, index == 0u), u32(index == 0u));
    }
    let stops = is_head(index) & hook_stops(index);
    return Value(started(own, stops), u32(stops));
}

// Only the first exclusive output has no head before it.
fn as_output(prefix: Value) -> Value {
    if STOPS_AT_ENDS && HAS_INITIAL && prefix.heads == 0u { return Value(start(), STOPS); }
    return prefix;
}
