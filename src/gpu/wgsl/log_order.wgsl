// With no clock, workgroups draw tickets as they start and end.
fn log_read_unit() -> u32 { return 0u; }
fn log_enter() {}
fn log_start_time() -> vec2<u32> { return vec2(log_end_time(), 0u); }
fn log_end_time() -> u32 { return atomicAdd(&journal[0], 1u); }
fn log_phase(number: u32) {}
