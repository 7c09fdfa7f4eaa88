// Floats as bits. Only arithmetic looks at them as floats, since WGSL makes no promise about NaN,
// infinities, signed zeros or subnormals. FLIP is the sign bit.

fn plus(a: Bits, b: Bits) -> Bits { return bitcast<Bits>(bitcast<T>(a) + bitcast<T>(b)); }
fn times(a: Bits, b: Bits) -> Bits { return bitcast<Bits>(bitcast<T>(a) * bitcast<T>(b)); }
fn is_zero(a: Bits) -> bool { return (a & ~FLIP) == Bits(0); }
fn is_nan(a: Bits) -> bool { return (a & ~FLIP) > HIGHEST; }
fn key(a: Bits) -> Bits { return select(a | FLIP, ~a, a >= FLIP); }
fn min_key(a: Bits) -> Bits { return select(key(a), Bits(0), is_nan(a)); }
fn max_key(a: Bits) -> Bits { return select(key(a), ALL_ONES, is_nan(a)); }
