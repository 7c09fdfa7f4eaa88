// Rounds of xorshift, as many as the table gives an item's cell. The state is never zero, but the
// compiler cannot know that, so it must do the work.
@group(0) @binding(8) var<storage, read> cell_rounds: array<u32>;

var<private> rounds_paid: u32;

fn rounds_of(index: u32) -> u32 {
    return cell_rounds[min(index >> params.cell_shift, arrayLength(&cell_rounds) - 1u)];
}

fn after_rounds(value: Value, asked: u32) -> Value {
    let rounds = min(asked, MOST_ROUNDS - rounds_paid);
    rounds_paid += rounds;
    var state = asked | 1u;
    for (var left = rounds; left > 0u; left--) {
        state ^= state << 13u;
        state ^= state >> 17u;
        state ^= state << 5u;
    }
    return pick(value, hook_identity(), state == 0u);
}

fn paid(value: Value, index: u32) -> Value { return after_rounds(value, rounds_of(index)); }
