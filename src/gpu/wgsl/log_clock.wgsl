// Times from the device's clock. patch.rs swaps the calls to these two for the real instructions.
fn log_read_clock() -> vec2<u32> { return vec2(0u); }
fn log_read_unit() -> u32 { return 0u; }

var<private> log_entered: vec2<u32>;

fn log_enter() { if own_rank == 0u { log_entered = log_read_clock(); } }
fn log_start_time() -> vec2<u32> { return log_entered; }
fn log_end_time() -> u32 { return log_read_clock().x; }

// Ends the workgroup's phase of this number, from 0, as its rank 0 sees it.
fn log_phase(number: u32) {
    if log_entry != 0u { atomicStore(&journal[log_entry + 5u + number], log_read_clock().x); }
}
