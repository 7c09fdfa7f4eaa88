// For a join that WGSL has no atomic for. An invocation fails only where another has succeeded.
fn join_to_total(value: Value) {
    var seen = atomicLoad(&the_total);
    loop {
        let tried = atomicCompareExchangeWeak(&the_total, seen, word_of(hook_join(value_in(seen), value)));
        if tried.exchanged { break; }
        seen = tried.old_value;
    }
}
