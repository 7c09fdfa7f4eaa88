fn join(earlier: Value, later: Value) -> Value { return sound_join(later, earlier); }
