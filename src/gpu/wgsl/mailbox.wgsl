// Values passed between workgroups within a dispatch. WGSL's atomics are relaxed, so one word says
// nothing about another. Each word therefore carries 16 bits of the value beside its own flag, and a
// value counts only when all its words show the same flag. A slot holds at most one value with each
// flag, and every launch finds the buffer zeroed. Word 0 is a counter.

@group(0) @binding(5) var<storage, read_write> mailbox: array<atomic<u32>>;

const EMPTY = 0u;
const TOTAL = 1u;
const PREFIX = 2u;
// Keeps the counter's traffic off the slots' cache lines.
const FIRST_SLOT_WORD = 32u;

struct MailboxEntry {
    flag: u32,
    value: Value,
}

fn draw_ticket() -> u32 { return atomicAdd(&mailbox[0], 1u); }

// For the holder of the last ticket.
fn rewind_tickets() { atomicStore(&mailbox[0], 0u); }

fn post(slot: u32, flag: u32, value: Value) {
    if WITHHOLD && slot % 2u == 1u { return; }
    let words = to_held_words(value);
    let first = FIRST_SLOT_WORD + slot * SLOT_WORDS;
    atomicStore(&mailbox[first + 2u * $wordu], (flag << 16u) | (words[$word] & 0xffffu));
    atomicStore(&mailbox[first + 2u * $wordu + 1u], (flag << 16u) | (words[$word] >> 16u));
}

// For the one invocation that has collected the slot, after which nobody writes it.
fn empty_slot(slot: u32) {
    let first = FIRST_SLOT_WORD + slot * SLOT_WORDS;
    atomicStore(&mailbox[first + 2u * $wordu], EMPTY);
    atomicStore(&mailbox[first + 2u * $wordu + 1u], EMPTY);
}

fn collect(slot: u32) -> MailboxEntry {
    let first = FIRST_SLOT_WORD + slot * SLOT_WORDS;
    let low$word = atomicLoad(&mailbox[first + 2u * $wordu]);
    let high$word = atomicLoad(&mailbox[first + 2u * $wordu + 1u]);
    var words: Words;
    words[$word] = (low$word & 0xffffu) | (high$word << 16u);
    // TOTAL and PREFIX share no bit, so a mixture comes out as EMPTY.
    var flag = TOTAL | PREFIX;
    flag &= (low$word & high$word) >> 16u;
    return MailboxEntry(flag, from_held_words(words));
}
