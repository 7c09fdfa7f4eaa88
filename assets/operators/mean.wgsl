// The mean: carry a sum and a count, and divide once.
struct Value { sum: f32, count: u32 }
const COMMUTES = true;

fn identity() -> Value { return Value(0.0, 0u); }
fn item(x: f32, index: u32) -> Value { return Value(x, 1u); }

fn join(a: Value, b: Value) -> Value {
    return Value(a.sum + b.sum, a.count + b.count);
}

fn finish(total: Value) -> Value {
    return Value(total.sum / f32(total.count), total.count);
}
