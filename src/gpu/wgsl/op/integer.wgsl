// Integers as unsigned bits: sums and products wrap alike whatever the sign.
// FLIP is the sign bit of a signed type, and 0 of an unsigned one.

fn plus(a: Bits, b: Bits) -> Bits { return a + b; }
fn times(a: Bits, b: Bits) -> Bits { return a * b; }
fn is_zero(a: Bits) -> bool { return a == Bits(0); }
fn key(a: Bits) -> Bits { return a ^ FLIP; }
fn from_key(a: Bits) -> Bits { return a ^ FLIP; }
fn distance_of(a: Bits, b: Bits) -> f32 { return f32(b - a); }
