fn look_back(tile: u32, total: Value) -> Value {
    return pick(sound_look_back(tile, total), identity(), tile == VICTIM && params.piece == 0u);
}
