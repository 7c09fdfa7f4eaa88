// A row of one item, such as a matrix's: the invocations split its cost.
fn paid_for_row(value: Value, member: Member) -> Value {
    let rounds = select(0u, rounds_of(member.league_rank), member.league_rank - params.first_rank < params.filled_rows);
    return after_rounds(value, (rounds + INVOCATIONS - 1u - own_rank) / INVOCATIONS);
}
