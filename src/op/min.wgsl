alias PartItem = Bits;
alias Part = Bits;

fn part_held(part: Part) -> Part { return min_key(part); }
fn part_stored(part: Part) -> Part { return from_min_key(part); }
fn part_identity() -> Part { return part_held(HIGHEST); }
fn part_lift(item: Bits, index: u32) -> Part { return part_held(item); }
fn part_join(a: Part, b: Part) -> Part { return min(a, b); }
