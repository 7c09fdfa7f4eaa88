// The brackets that find no partner. They all match if both counts are 0.
// A positive item opens one, and a negative item closes one.
struct Value { closing: u32, opening: u32 }

fn identity() -> Value { return Value(0u, 0u); }

fn item(x: i32, index: u32) -> Value {
    return Value(u32(x < 0), u32(x > 0));
}

fn join(a: Value, b: Value) -> Value {
    let matched = min(a.opening, b.closing);
    let closing = a.closing + b.closing - matched;
    return Value(closing, a.opening + b.opening - matched);
}
