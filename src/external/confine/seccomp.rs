//! A seccomp filter that hands some system calls to a listener, as in `seccomp_unotify(2)`.
//!
//! All others pass at once, so a tick pays nothing for the listener.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::{io, mem};

use libc::{BPF_ABS, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_LD, BPF_RET, BPF_W, sock_filter};

use super::jail::checked;
use super::policy::{self, Call, Ruling};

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

pub struct Filter(Vec<sock_filter>);

impl Filter {
    pub fn new() -> Self {
        let step = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
        let load = |offset| step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
        let unless = |test, value, skip| step(BPF_JMP | test, value, 0, skip);
        let give = |action| step(BPF_RET, action, 0, 0);
        // Offsets in `seccomp_data`.
        let (number, architecture, second_argument) = (0, 4, 24);
        let (allow, ask) = (give(libc::SECCOMP_RET_ALLOW), give(libc::SECCOMP_RET_USER_NOTIF));
        let unknown = give(libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32);

        let is_native = step(BPF_JMP | BPF_JEQ, ARCHITECTURE.unwrap_or(0), 1, 0);
        let mut steps = vec![load(architecture), is_native, unknown];
        steps.extend([load(number), unless(BPF_JGT, LAST_KNOWN_CALL, 1), unknown]);
        for call in policy::judged_calls() {
            steps.extend([unless(BPF_JEQ, call as u32, 1), ask]);
        }
        for (call, commands) in policy::JUDGED_COMMANDS {
            steps.push(unless(BPF_JEQ, call as u32, 2 * commands.len() as u8 + 2));
            steps.push(load(second_argument));
            steps.extend(commands.iter().flat_map(|&command| [unless(BPF_JEQ, command, 1), ask]));
            steps.push(allow);
        }
        steps.push(allow);
        Self(steps)
    }

    /// Binds this thread and all that it starts, and gives the listener. It does not allocate.
    pub fn enforce(&self) -> io::Result<OwnedFd> {
        let program =
            libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // SAFETY: the kernel only reads the program, and the result is a new file.
        unsafe {
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            let file = checked(libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program))?;
            Ok(OwnedFd::from_raw_fd(file as i32))
        }
    }
}

/// Answers the call that is waiting. An error only means that its thread has died meanwhile.
pub fn answer(listener: &OwnedFd, judge: impl FnOnce(Call) -> Ruling) {
    // SAFETY: both structures are plain numbers, and each is of the type that its request takes.
    unsafe {
        let mut request: libc::seccomp_notif = mem::zeroed();
        if libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut request) != 0
        {
            return;
        }
        let call = Call { number: request.data.nr.into(), arguments: request.data.args };
        // Letting a call go on is safe, as the policy looks at no memory that could change.
        let (error, flags) = match judge(call) {
            Ruling::Allow => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Ruling::Deny(error, _) => (-error, 0),
        };
        let mut response = libc::seccomp_notif_resp { id: request.id, val: 0, error, flags };
        libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut response);
    }
}
