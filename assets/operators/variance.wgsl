// The count, mean and variance, by Chan's update.
struct Value { count: u32, mean: f32, squares: f32 }
const COMMUTES = true;

fn identity() -> Value { return Value(0u, 0.0, 0.0); }
fn item(x: f32, index: u32) -> Value { return Value(1u, x, 0.0); }

fn join(a: Value, b: Value) -> Value {
    let count = a.count + b.count;
    let share = f32(b.count) / f32(max(count, 1u));
    let gap = b.mean - a.mean;
    let between = gap * share * f32(a.count) * gap;
    let squares = a.squares + b.squares + between;
    return Value(count, a.mean + gap * share, squares);
}

// For a sample's variance, divide by count - 1.
fn finish(v: Value) -> Value {
    return Value(v.count, v.mean, v.squares / f32(v.count));
}
