fn truth(a: Bits) -> Bits { return select(ONE, Bits(0), is_zero(a)); }

// Keys are unsigned integers in the order of the numbers, with NANS NaNs at each end. These wrap
// the NaNs at the far end round, so that any NaN wins.
fn min_key(a: Bits) -> Bits { return key(a) + NANS; }
fn max_key(a: Bits) -> Bits { return key(a) - NANS; }
fn from_min_key(a: Bits) -> Bits { return from_key(a - NANS); }
fn from_max_key(a: Bits) -> Bits { return from_key(a + NANS); }

// The same, with all NaNs tied.
fn tied_min_key(a: Bits) -> Bits { return max(min_key(a), min_key(LOWEST) - min(NANS, Bits(1))); }
fn tied_max_key(a: Bits) -> Bits { return min(max_key(a), max_key(HIGHEST) + min(NANS, Bits(1))); }
