// The victim's carry is the entry above that comes before it.
fn load_side(slot: u32) -> Value { return pick(sound_load_side(slot), identity(), slot + 1u == VICTIM); }
