// A value is a count of items.

alias Item = Bits;
alias Value = u32;

fn identity() -> Value { return 0u; }
fn join(earlier: Value, later: Value) -> Value { return earlier + later; }

// In the order of a sort: -0 ties with 0, and every NaN comes last. It mirrors `sort_key` in op/vector.rs.
fn sort_key(a: Bits) -> Bits {
    if NANS == Bits(0) { return key(a); }
    let size = a & ~FLIP;
    return select(select(FLIP - size, FLIP + size, a == size), ALL_ONES, size > HIGHEST);
}
