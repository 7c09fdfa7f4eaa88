// Every invocation adds the whole row.
fn body(member: Member, accumulator: ptr<function, Value>) {
    var share = identity();
    sound_body(member, &share);
    *accumulator = join(*accumulator, team_reduce(share));
}
