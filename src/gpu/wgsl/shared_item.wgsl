// A row of one item, such as a matrix's: the invocations split its cost.
fn body(member: Member, accumulator: ptr<function, Value>) {
    unpaid_body(member, accumulator);
    let rounds = select(0u, rounds_of(member.league_rank), member.league_rank - params.first_rank < params.filled_rows);
    *accumulator = after_rounds(*accumulator, (rounds + INVOCATIONS - 1u - own_rank) / INVOCATIONS);
}
