// A tuple: each channel is one Part, joined on its own.

alias Item = array<PartItem, CHANNELS>;
alias Value = array<Part, CHANNELS>;

fn identity() -> Value {
    var out: Value;
    out[$channel] = part_identity();
    return out;
}

fn lift(item: Item, index: u32) -> Value {
    var out: Value;
    out[$channel] = part_lift(item[$channel], index);
    return out;
}

fn join(earlier: Value, later: Value) -> Value {
    var out: Value;
    out[$channel] = part_join(earlier[$channel], later[$channel]);
    return out;
}
