// Broken on purpose: the average of two averages.
alias Value = f32;
const COMMUTES = true;

fn identity() -> Value { return 0.0; }
fn item(x: f32, index: u32) -> Value { return x; }

fn join(a: Value, b: Value) -> Value {
    return (a + b) / 2.0;
}
