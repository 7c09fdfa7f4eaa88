// After log_finish: a histogram's counts, as the workgroup's partial.
fn log_counts() {
    for (var bin = 0u; log_entry != 0u && bin < BINS; bin++) {
        atomicStore(&journal[log_entry + 10u + bin * COUNT_WORDS], own_totals[bin]);
    }
}
