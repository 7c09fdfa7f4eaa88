// The largest item and the one after it.
struct Value { first: f32, second: f32 }
const COMMUTES = true;
const LOWEST = -0x1.fffffep127f;

fn identity() -> Value { return Value(LOWEST, LOWEST); }
fn item(x: f32, index: u32) -> Value { return Value(x, LOWEST); }

fn join(a: Value, b: Value) -> Value {
    let beaten = min(a.first, b.first);
    let second = max(beaten, max(a.second, b.second));
    return Value(max(a.first, b.first), second);
}
