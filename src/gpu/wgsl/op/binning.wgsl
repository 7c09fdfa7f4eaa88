// A value is a bin, and above it how often the item counts there: once, unless a fault strikes.

alias Item = Bits;
alias Value = u32;

const ONCE = 256u;

var<workgroup> edge_keys: array<Bits, BINS - 1u + (1u << SEARCH_STEPS)>;

// For one invocation, before the first item is lifted.
fn set_edges() {
    edge_keys[$edge] = max_key(EDGES[$edge]);
    edge_keys[BINS - 1u + $paddingu] = ALL_ONES;
}

fn identity() -> Value { return 0u; }
fn join(earlier: Value, later: Value) -> Value { return earlier + later / ONCE * ONCE; }

fn lift(item: Bits, index: u32) -> Value {
    let key = max_key(item);
    var bin = 0u;
    if SCALE > 0.0 {
        // Clamped as a key, so that no NaN or infinity meets arithmetic.
        let inside = from_max_key(min(max(key, max_key(EDGES[0])), max_key(EDGES[max(BINS, 2u) - 2u])));
        bin = u32(distance_of(EDGES[0], inside) * SCALE + SHIFT);
    }
    var half = 1u << SEARCH_STEPS;
    half /= 2u; bin += select(0u, half, key >= edge_keys[bin + half - 1u]); // $halving
    return ONCE + min(bin, BINS - 1u);
}
