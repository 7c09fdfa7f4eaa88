//! What stable Rust cannot say: a caller's address, and calls with any number of arguments.
//!
//! Every argument here is an integer or a pointer, and so takes one register or one word of stack.

use core::arch::{asm, naked_asm};

#[cfg(target_arch = "x86_64")]
pub const ARGUMENT_REGISTERS: usize = 6;
#[cfg(target_arch = "aarch64")]
pub const ARGUMENT_REGISTERS: usize = 8;

/// Where the function that this is inlined into will return to.
#[inline(always)]
pub fn return_address() -> usize {
    let address;
    // SAFETY: the library is built with frame pointers, and assembly that may use the stack runs only
    // once the frame is set up. A frame record's second word is the return address.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, [rbp + 8]", out(reg) address, options(readonly, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("ldr {}, [x29, #8]", out(reg) address, options(readonly, preserves_flags));
    }
    address
}

#[inline(always)]
pub fn prefetch_to_write<T>(place: &T) {
    // SAFETY: a prefetch changes nothing that a program can see.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("prefetchw [{}]", in(reg) place, options(readonly, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("prfm pstl1keep, [{}]", in(reg) place, options(readonly, nostack, preserves_flags));
    }
}

/// Calls `function` with the `count` words at `words`.
///
/// # Safety
/// `count` is even and at least [`ARGUMENT_REGISTERS`], and the words begin with sound arguments.
#[unsafe(naked)]
pub unsafe extern "C" fn call_with(function: usize, words: *const usize, count: usize) {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        ".cfi_startproc",
        "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
        "mov rbp, rsp; .cfi_def_cfa_register rbp",
        "mov r10, rdi; mov r11, rsi",
        "2: cmp rdx, 6; jbe 3f",
        "dec rdx; push qword ptr [r11 + 8 * rdx]; jmp 2b",
        "3: mov rdi, [r11]; mov rsi, [r11 + 8]; mov rdx, [r11 + 16]",
        "mov rcx, [r11 + 24]; mov r8, [r11 + 32]; mov r9, [r11 + 40]",
        "xor eax, eax; call r10",
        "leave; .cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, #-16]!; mov x29, sp",
        ".cfi_def_cfa x29, 16; .cfi_offset x29, -16; .cfi_offset x30, -8",
        "mov x9, x0; mov x10, x1; add x11, x1, x2, lsl #3; add x12, x1, #64",
        "2: cmp x11, x12; b.ls 3f",
        "ldp x13, x14, [x11, #-16]!; stp x13, x14, [sp, #-16]!; b 2b",
        "3: ldp x0, x1, [x10]; ldp x2, x3, [x10, #16]; ldp x4, x5, [x10, #32]; ldp x6, x7, [x10, #48]",
        "blr x9",
        "mov sp, x29; ldp x29, x30, [sp], #16",
        "ret",
        ".cfi_endproc",
    );
}

/// LLVM's variadic start of a region. It hands `kmp::fork` its three named arguments, the others that
/// came in registers, those on the stack, and its caller.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn __kmpc_fork_call() {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        ".cfi_startproc",
        "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
        "mov rbp, rsp; .cfi_def_cfa_register rbp",
        "push r9; push r9; push r8; push rcx",
        "mov rcx, rsp; lea r8, [rbp + 16]; mov r9, [rbp + 8]",
        "call {fork}",
        "leave; .cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        fork = sym crate::kmp::fork,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, #-64]!; mov x29, sp",
        ".cfi_def_cfa x29, 64; .cfi_offset x29, -64; .cfi_offset x30, -56",
        "stp x3, x4, [sp, #16]; stp x5, x6, [sp, #32]; str x7, [sp, #48]",
        "add x3, sp, #16; add x4, sp, #64; mov x5, x30",
        "bl {fork}",
        "ldp x29, x30, [sp], #64",
        "ret",
        ".cfi_endproc",
        fork = sym crate::kmp::fork,
    );
}
