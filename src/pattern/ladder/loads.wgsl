// What every rung starts from: an invocation's items, and a record of the addresses that it uses.

// For each step and invocation of the first workgroup: one more than the position that it used, or 0.
@group(0) @binding(7) var<storage, read_write> noted: array<u32>;

var<private> is_noted: bool;

fn note(step: u32, position: u32) -> u32 {
    if WATCHES && is_noted { noted[step * INVOCATIONS + own_rank] = position + 1u; }
    return position;
}

// Neighbours start STRIDE items apart, and each takes that many in a row before all move on.
fn load_own(group: u32) -> Value {
    is_noted = group == 0u;
    var own = hook_identity();
    for (var round = 0u; round < ROUNDS; round++) {
        let index = (group * ROUNDS + round / STRIDE * STRIDE) * INVOCATIONS + own_rank * STRIDE + round % STRIDE;
        if round == 0u && index < params.end { _ = note(0u, index); }
        own = hook_join(own, clipped(fetch(min(index, last_position())), index, 0u, params.end)[0]);
    }
    return own;
}
