alias PartItem = Bits;
alias Part = Bits;

fn part_held(part: Part) -> Part { return max_key(part); }
fn part_stored(part: Part) -> Part { return from_max_key(part); }
fn part_identity() -> Part { return part_held(LOWEST); }
fn part_lift(item: Bits, index: u32) -> Part { return part_held(item); }
fn part_join(a: Part, b: Part) -> Part { return max(a, b); }
