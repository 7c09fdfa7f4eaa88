// The largest sum of neighbouring items, or 0 for none of them.
struct Value { best: i32, prefix: i32, suffix: i32, total: i32 }

fn identity() -> Value { return Value(0, 0, 0, 0); }

fn item(x: i32, index: u32) -> Value {
    return Value(max(x, 0), max(x, 0), max(x, 0), x);
}

fn join(a: Value, b: Value) -> Value {
    return Value(
        max(max(a.best, b.best), a.suffix + b.prefix),
        max(a.prefix, a.total + b.prefix),
        max(b.suffix, a.suffix + b.total),
        a.total + b.total,
    );
}
