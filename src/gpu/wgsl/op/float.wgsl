// Floats as bits. Only arithmetic looks at them as floats, since WGSL makes no promise about NaN,
// infinities, signed zeros or subnormals. FLIP is the sign bit.

fn plus(a: Bits, b: Bits) -> Bits { return bitcast<Bits>(bitcast<T>(a) + bitcast<T>(b)); }
fn times(a: Bits, b: Bits) -> Bits { return bitcast<Bits>(bitcast<T>(a) * bitcast<T>(b)); }
fn is_zero(a: Bits) -> bool { return (a & ~FLIP) == Bits(0); }
fn sign_mask(a: Bits) -> Bits { return bitcast<Bits>(bitcast<Signed>(a) >> SIGN_PLACE); }
fn key(a: Bits) -> Bits { return a ^ (sign_mask(a) | FLIP); }
fn from_key(a: Bits) -> Bits { return a ^ (~sign_mask(a) | FLIP); }
fn distance_of(a: Bits, b: Bits) -> f32 { return f32(bitcast<T>(b) - bitcast<T>(a)); }
