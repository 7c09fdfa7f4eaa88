// A value and its index. Among ties the lowest index wins.

alias PartItem = Bits;
alias Part = vec2<Bits>;

fn part_held(part: Part) -> Part { return Part(tied_max_key(part.x), part.y); }
fn part_stored(part: Part) -> Part { return Part(from_max_key(part.x), part.y); }
fn part_identity() -> Part { return part_held(Part(LOWEST, ALL_ONES)); }
fn part_lift(item: Bits, index: u32) -> Part { return part_held(Part(item, Bits(index))); }
fn part_join(a: Part, b: Part) -> Part { return select(a, b, (b.x > a.x) | ((b.x == a.x) & (b.y < a.y))); }
