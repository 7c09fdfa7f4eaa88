// The logarithm of the sum of exp(x), which never overflows.
// The value stands for scaled × exp(shift).
struct Value { shift: f32, scaled: f32 }
const COMMUTES = true;

fn identity() -> Value { return Value(0.0, 0.0); }
fn item(x: f32, index: u32) -> Value { return Value(x, 1.0); }

fn join(a: Value, b: Value) -> Value {
    if a.scaled == 0.0 { return b; }
    if b.scaled == 0.0 { return a; }
    let top = max(a.shift, b.shift);
    let earlier = a.scaled * exp(a.shift - top);
    return Value(top, earlier + b.scaled * exp(b.shift - top));
}

// With a factor of 1, the shift is the answer.
fn finish(v: Value) -> Value {
    return Value(v.shift + log(v.scaled), 1.0);
}
