// Rounds of xorshift in proportion to the index. The state is never zero, but the compiler cannot
// know that, so it must do the work.
fn paid(value: Value, index: u32) -> Value {
    var state = index | 1u;
    for (var left = u32(f32(index) * params.rounds_per_index); left > 0u; left--) {
        state ^= state << 13u;
        state ^= state >> 17u;
        state ^= state << 5u;
    }
    return pick(value, identity(), state == 0u);
}
