alias Item = Bits;
alias Value = array<Bits, BINS>;

fn identity() -> Value { return Value(); }

fn lift(item: Bits, index: u32) -> Value {
    var bin = 0u;
    // -0 counts as 0.
    let key = max_key(select(item, Bits(0), is_zero(item)));
    bin += u32(key >= max_key(EDGES[$edge]));
    var out: Value;
    out[$bin] = Bits(u32(bin == $binu));
    return out;
}

fn join(earlier: Value, later: Value) -> Value {
    var out: Value;
    out[$bin] = earlier[$bin] + later[$bin];
    return out;
}
