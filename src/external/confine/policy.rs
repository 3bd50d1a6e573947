//! The system calls that Landlock does not cover, and that need no privilege.

use libc::*;

use super::family::Family;

/// Processes and threads.
const MAX_TASKS: usize = 64;

pub struct Call {
    pub number: c_long,
    pub arguments: [u64; 6],
}

pub enum Ruling {
    Allow,
    /// The error, and what the log is told. Libraries try some calls and do well without them.
    Deny(c_int, Option<String>),
}

const NETWORK: &[c_long] = &[SYS_socket, SYS_socketpair, SYS_connect, SYS_bind];
const NEW_TASK: &[c_long] = &[
    SYS_clone,
    #[cfg(target_arch = "x86_64")]
    SYS_fork,
    #[cfg(target_arch = "x86_64")]
    SYS_vfork,
];
/// Their first argument is a process.
const AIMED: &[c_long] = &[
    SYS_kill,
    SYS_tkill,
    SYS_tgkill,
    SYS_rt_sigqueueinfo,
    SYS_rt_tgsigqueueinfo,
    SYS_pidfd_open,
    SYS_prlimit64,
    SYS_sched_setaffinity,
    SYS_sched_setattr,
    SYS_sched_setparam,
    SYS_sched_setscheduler,
];
const INTRUSIVE: &[c_long] = &[
    SYS_ptrace,
    SYS_process_vm_readv,
    SYS_process_vm_writev,
    SYS_pidfd_getfd,
    SYS_setpriority,
    SYS_ioprio_set,
    SYS_setpgid,
];
const FILE_ATTRIBUTES: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    SYS_fchown,
    SYS_fchownat,
    SYS_utimensat,
    SYS_setxattr,
    SYS_lsetxattr,
    SYS_fsetxattr,
    SYS_removexattr,
    SYS_lremovexattr,
    SYS_fremovexattr,
];
#[cfg(target_arch = "x86_64")]
const OLD_FILE_ATTRIBUTES: &[c_long] =
    &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OLD_FILE_ATTRIBUTES: &[c_long] = &[];
/// Ways round the other rules, and stores that outlast a process. They seem not to exist.
const ABSENT: &[c_long] = &[
    SYS_clone3,
    SYS_unshare,
    SYS_setns,
    SYS_io_uring_setup,
    SYS_fallocate,
    SYS_bpf,
    SYS_perf_event_open,
    SYS_userfaultfd,
    SYS_syslog,
    SYS_add_key,
    SYS_request_key,
    SYS_keyctl,
    SYS_inotify_add_watch,
    SYS_fanotify_init,
    SYS_mq_open,
    SYS_mq_unlink,
    SYS_msgget,
    SYS_msgctl,
    SYS_msgrcv,
    SYS_msgsnd,
    SYS_semget,
    SYS_semctl,
    SYS_semop,
    SYS_semtimedop,
    SYS_shmget,
    SYS_shmctl,
    SYS_shmat,
];

/// Calls that are denied with one of these second arguments. They have a file send signals
/// (`F_SETOWN`, `F_SETOWN_EX`, `F_SETLEASE`, `FIOSETOWN`, `SIOCSPGRP`), or change its flags
/// (`FS_IOC_SETFLAGS`, `FS_IOC_FSSETXATTR`).
pub const JUDGED_COMMANDS: [(c_long, &[u32]); 2] =
    [(SYS_fcntl, &[8, 15, 1024]), (SYS_ioctl, &[0x8901, 0x8902, 0x4008_6602, 0x401c_5820])];

pub fn judged_calls() -> Vec<c_long> {
    [NETWORK, NEW_TASK, AIMED, INTRUSIVE, FILE_ATTRIBUTES, OLD_FILE_ATTRIBUTES, ABSENT].concat()
}

pub fn judge(Call { number, arguments }: Call, family: &Family) -> Ruling {
    let [first, second, ..] = arguments.map(|argument| argument as c_int);
    let deny =
        |error, what: &str| Ruling::Deny(error, Some(format!("it is confined, so it {what}")));
    let is_own = |task: c_int| task == 0 || family.tasks().contains(&task.wrapping_abs());
    let is = |call| number == call;

    let is_allowed = if is(SYS_socketpair) {
        // A pair for datagrams could also send to any socket that has a path.
        first == AF_UNIX && [SOCK_STREAM, SOCK_SEQPACKET].contains(&(second & 0xf))
    } else if is(SYS_setpgid) {
        is_own(second)
    } else if is(SYS_utimensat) {
        // As `touch` does it: an open file, and the present time.
        arguments[1..3] == [0, 0]
    } else if NEW_TASK.contains(&number) {
        !(is(SYS_clone) && first & CLONE_NEWUSER != 0) && family.tasks().len() < MAX_TASKS
    } else {
        // To `kill`, -1 means everyone.
        AIMED.contains(&number) && first != -1 && is_own(first)
    };

    if is_allowed {
        Ruling::Allow
    } else if is(SYS_socket) && [AF_UNIX, AF_NETLINK].contains(&first) {
        // The C library asks for these whenever it looks up a user or a host.
        Ruling::Deny(EPERM, None)
    } else if NETWORK.contains(&number) {
        deny(EPERM, "has no network; --trust lifts confinement")
    } else if NEW_TASK.contains(&number) {
        deny(EAGAIN, &format!("may have only {MAX_TASKS} processes and threads"))
    } else if AIMED.contains(&number) || INTRUSIVE.contains(&number) || is(SYS_fcntl) {
        deny(EPERM, "cannot signal, trace or adjust other processes")
    } else if ABSENT.contains(&number) {
        Ruling::Deny(if is(SYS_fallocate) { EOPNOTSUPP } else { ENOSYS }, None)
    } else {
        deny(EPERM, "cannot change a file's permissions, owner or times")
    }
}
