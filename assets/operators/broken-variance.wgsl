// Broken on purpose: Welford's update is right only if b is one item.
struct Value { count: u32, mean: f32, squares: f32 }

fn identity() -> Value { return Value(0u, 0.0, 0.0); }
fn item(x: f32, index: u32) -> Value { return Value(1u, x, 0.0); }

fn join(a: Value, b: Value) -> Value {
    if a.count == 0u { return b; }
    if b.count == 0u { return a; }
    let count = a.count + b.count;
    let mean = a.mean + (b.mean - a.mean) / f32(count);
    let between = (b.mean - a.mean) * (b.mean - mean);
    return Value(count, mean, a.squares + b.squares + between);
}

fn finish(v: Value) -> Value {
    return Value(v.count, v.mean, v.squares / f32(v.count));
}
