fn log_enter() {}
fn log_start(group: u32) {}
fn log_phase(number: u32) {}
fn log_finish(partial: Value, prefix: Value, look_back: vec2<u32>) {}
fn log_last_arrival(group: u32) {}
fn log_lanes(group: u32, accumulator: Value) {}
