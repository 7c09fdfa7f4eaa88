alias Item = Bits;
alias Value = array<Bits, BINS>;

fn identity() -> Value { return Value(); }

fn lift(item: Bits, index: u32) -> Value {
    var bin = 0u;
    bin += u32(max_key(item) >= max_key(EDGES[$edge]));
    var out: Value;
    out[$bin] = Bits(u32(bin == $binu));
    return out;
}

fn join(earlier: Value, later: Value) -> Value {
    var out: Value;
    out[$bin] = earlier[$bin] + later[$bin];
    return out;
}
