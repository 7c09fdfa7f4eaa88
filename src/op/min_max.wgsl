alias PartItem = Bits;
alias Part = vec2<Bits>;

fn part_held(part: Part) -> Part { return Part(min_key(part.x), max_key(part.y)); }
fn part_stored(part: Part) -> Part { return Part(from_min_key(part.x), from_max_key(part.y)); }
fn part_identity() -> Part { return part_held(Part(HIGHEST, LOWEST)); }
fn part_lift(item: Bits, index: u32) -> Part { return part_held(Part(item, item)); }
fn part_join(a: Part, b: Part) -> Part { return Part(min(a.x, b.x), max(a.y, b.y)); }
