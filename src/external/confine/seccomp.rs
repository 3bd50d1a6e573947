//! Compiles the [`policy`](super::policy) to a seccomp filter, as `seccomp(2)` describes it.
//!
//! The filter decides each call in the kernel. No call waits for Chicane, so no signal can
//! interrupt one that would otherwise succeed.

use std::io;

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_LD, BPF_RET, BPF_W, sock_filter,
};

use super::checked;
use super::policy::{Argument, FIRST_PROCESS, SyscallDecision, SyscallRule};

/// `AUDIT_ARCH_*`, where the policy knows the processor's system calls.
pub const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xc000_003e)
} else if cfg!(target_arch = "aarch64") {
    Some(0xc000_00b7)
} else {
    None
};
/// `futex_waitv`. The policy has not considered later calls, and libraries do without them.
const LAST_KNOWN_CALL: u32 = 449;

/// Offsets in `seccomp_data`.
const NUMBER_OFFSET: u32 = 0;
const ARCHITECTURE_OFFSET: u32 = 4;
const ARGUMENTS_OFFSET: u32 = 16;

/// Whether the kernel has seccomp filters.
pub fn is_supported() -> bool {
    let (query, action) = (libc::SECCOMP_GET_ACTION_AVAIL, libc::SECCOMP_RET_ERRNO);
    // SAFETY: the kernel only reads `action`.
    unsafe { libc::syscall(libc::SYS_seccomp, query, 0, &raw const action) == 0 }
}

pub struct Filter(Vec<sock_filter>);

impl Filter {
    /// The first rule that fits a call decides it. A call that fits none is allowed.
    pub fn new(rules: &[SyscallRule]) -> Self {
        let unknown = give(SyscallDecision::Deny(libc::ENOSYS));
        let is_native = step(BPF_JMP | BPF_JEQ, ARCHITECTURE.unwrap_or(0), 1, 0);
        let mut steps = vec![load(ARCHITECTURE_OFFSET), is_native, unknown];
        steps.extend([load(NUMBER_OFFSET), skip_unless(BPF_JGT, LAST_KNOWN_CALL, 1), unknown]);
        for rule in rules {
            let body = compile(rule);
            for &call in rule.calls {
                steps.extend([load(NUMBER_OFFSET), skip_unless(BPF_JEQ, call as u32, body.len())]);
                steps.extend(&body);
            }
        }
        steps.push(give(SyscallDecision::Allow));
        Self(steps)
    }

    /// Binds this thread and all that it starts. Nothing is allocated, so this can follow a `fork`.
    pub fn enforce(&mut self) -> io::Result<()> {
        for step in self.0.iter_mut().filter(|step| step.k == FIRST_PROCESS as u32) {
            step.k = std::process::id();
        }
        let program = libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_mut_ptr() };
        let mode = libc::SECCOMP_SET_MODE_FILTER;
        // SAFETY: the kernel only reads the program.
        checked(unsafe { libc::syscall(libc::SYS_seccomp, mode, 0, &raw const program) })
    }
}

/// Steps that give the rule's decision if all its arguments fit, and otherwise run off their end.
fn compile(rule: &SyscallRule) -> Vec<sock_filter> {
    let mut steps = vec![give(rule.decision)];
    for &Argument { index, mask, value } in &rule.arguments {
        let test = [
            load(ARGUMENTS_OFFSET + 8 * index),
            step(BPF_ALU | BPF_AND, mask as u32, 0, 0),
            skip_unless(BPF_JEQ, value as u32, steps.len()),
        ];
        steps.splice(..0, test);
    }
    steps
}

fn step(code: u32, k: u32, jt: u8, jf: u8) -> sock_filter {
    sock_filter { code: code as u16, jt, jf, k }
}

fn load(offset: u32) -> sock_filter {
    step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0)
}

fn skip_unless(test: u32, value: u32, steps: usize) -> sock_filter {
    step(BPF_JMP | test, value, 0, steps as u8)
}

fn give(decision: SyscallDecision) -> sock_filter {
    let action = match decision {
        SyscallDecision::Allow => libc::SECCOMP_RET_ALLOW,
        SyscallDecision::Ignore => libc::SECCOMP_RET_ERRNO,
        SyscallDecision::Deny(error) => libc::SECCOMP_RET_ERRNO | error as u32,
    };
    step(BPF_RET, action, 0, 0)
}
