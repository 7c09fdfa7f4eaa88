// A value with flags: a later value that holds a head discards what came before it. That join is associative,
// so any scan can run it.

struct Value {
    inner: inner_Value,
    // STOPS if it holds a head, or else 0.
    heads: u32,
}

const STOPS = 1u;

fn identity() -> Value { return Value(inner_identity(), 0u); }

fn join(earlier: Value, later: Value) -> Value {
    var inner = inner_join(earlier.inner, later.inner);
    if later.heads == STOPS { inner = later.inner; }
    return Value(inner, earlier.heads | later.heads);
}

fn finish(total: Value) -> Value { return Value(inner_finish(total.inner), total.heads); }
fn hook_stored(value: Value) -> Value { return Value(inner_hook_stored(value.inner), value.heads); }
fn hook_held(value: Value) -> Value { return Value(inner_hook_held(value.inner), value.heads); }
