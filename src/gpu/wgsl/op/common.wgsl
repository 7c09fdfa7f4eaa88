fn least(a: Bits, b: Bits) -> Bits { return select(a, b, min_key(b) < min_key(a)); }
fn greatest(a: Bits, b: Bits) -> Bits { return select(a, b, max_key(b) > max_key(a)); }
fn truth(a: Bits) -> Bits { return select(ONE, Bits(0), is_zero(a)); }
