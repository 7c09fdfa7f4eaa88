alias PartItem = Bits;
alias Part = Bits;

fn part_identity() -> Part { return ONE; }
fn part_lift(item: Bits, index: u32) -> Part { return truth(item); }
fn part_join(a: Part, b: Part) -> Part { return a & b; }
