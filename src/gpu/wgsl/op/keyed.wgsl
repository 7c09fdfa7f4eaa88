// For an operator that holds its numbers as keys, and turns them back only to store them.

fn hook_stored(value: Value) -> Value {
    var out: Value;
    out[$channel] = part_stored(value[$channel]);
    return out;
}

fn hook_held(value: Value) -> Value {
    var out: Value;
    out[$channel] = part_held(value[$channel]);
    return out;
}
