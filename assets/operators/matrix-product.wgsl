// A product of 2 × 2 matrices, by rows. Ones give Fibonacci's numbers.
alias Value = vec4<u32>;

fn identity() -> Value { return Value(1u, 0u, 0u, 1u); }
fn item(x: u32, index: u32) -> Value { return Value(x, 1u, 1u, 0u); }

fn join(a: Value, b: Value) -> Value {
    return a.xxzz * b.xyxy + a.yyww * b.zwzw;
}
