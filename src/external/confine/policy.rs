//! The system calls that Landlock does not cover, and that need no privilege.

use libc::*;

use SyscallDecision::{Allow, Deny, Ignore};

/// Stands for the id of the driver's first process, which is known only after the `fork`.
pub const FIRST_PROCESS: c_int = c_int::MAX;

#[derive(Clone, Copy)]
pub enum SyscallDecision {
    Allow,
    /// The call reports success and does nothing, for programs that make it only in passing.
    Ignore,
    /// The call fails with this `errno`.
    Deny(c_int),
}

pub struct SyscallRule {
    pub calls: &'static [c_long],
    /// The rule applies only if all of these fit.
    pub arguments: Vec<Argument>,
    pub decision: SyscallDecision,
}

/// Fits if the `int` argument at `index`, masked, equals `value`.
#[derive(Clone, Copy)]
pub struct Argument {
    pub index: u32,
    pub mask: c_int,
    pub value: c_int,
}

const NETWORK: &[c_long] = &[SYS_socket, SYS_socketpair, SYS_connect, SYS_bind];
/// The first argument of each is the process or thread to signal.
const SIGNALS: &[c_long] =
    &[SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
/// The first argument of each is the thread to adjust, or 0 for the caller.
const SCHEDULING: &[c_long] =
    &[SYS_sched_setaffinity, SYS_sched_setattr, SYS_sched_setparam, SYS_sched_setscheduler];
const PRIORITIES: &[c_long] = &[SYS_setpriority, SYS_ioprio_set];
const TRACING: &[c_long] =
    &[SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_getfd];
/// Permissions, owners and times, which programs set whenever they copy or unpack a file.
const FILE_ATTRIBUTES: &[c_long] =
    &[SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat];
#[cfg(target_arch = "x86_64")]
const OLD_FILE_ATTRIBUTES: &[c_long] =
    &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OLD_FILE_ATTRIBUTES: &[c_long] = &[];
/// Some file systems lack these, so programs do without them.
const OPTIONAL_FILE_CALLS: &[c_long] = &[
    SYS_fallocate,
    SYS_setxattr,
    SYS_lsetxattr,
    SYS_fsetxattr,
    SYS_removexattr,
    SYS_lremovexattr,
    SYS_fremovexattr,
];
/// Ways round the other rules, and stores that outlast a process. They seem not to exist.
const ABSENT: &[c_long] = &[
    SYS_clone3,
    SYS_unshare,
    SYS_setns,
    SYS_io_uring_setup,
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

/// `F_SETOWN`, `F_SETOWN_EX` and `F_SETLEASE`, which have a file send signals.
const DENIED_FCNTLS: [c_int; 3] = [8, 15, 1024];
/// `FIOSETOWN` and `SIOCSPGRP`, which have a file send signals, and `FS_IOC_SETFLAGS` and
/// `FS_IOC_FSSETXATTR`, which change its flags.
const DENIED_IOCTLS: [c_int; 4] = [0x8901, 0x8902, 0x4008_6602, 0x401c_5820];

/// The rules, of which the first that fits a call decides it.
pub fn rules(landlock_scopes_signals: bool) -> Vec<SyscallRule> {
    let rule = |calls, arguments: &[Argument], decision| SyscallRule {
        calls,
        arguments: arguments.to_vec(),
        decision,
    };
    let equals = |index, value| Argument { index, mask: !0, value };
    let socket_type = |value| Argument { index: 1, mask: 0xf, value };
    let new_user_namespace = Argument { index: 0, mask: CLONE_NEWUSER, value: CLONE_NEWUSER };

    let mut rules = vec![
        // A pair for datagrams could also send to any socket that has a path.
        rule(&[SYS_socketpair], &[equals(0, AF_UNIX), socket_type(SOCK_STREAM)], Allow),
        rule(&[SYS_socketpair], &[equals(0, AF_UNIX), socket_type(SOCK_SEQPACKET)], Allow),
        rule(NETWORK, &[], Deny(EPERM)),
        rule(&[SYS_clone], &[new_user_namespace], Deny(EPERM)),
        // All of a driver's processes stay in one group, so that one signal ends them, however
        // fast they fork. A helper such as `timeout` believes that it has a group of its own, and
        // must not end the driver by signalling that group.
        rule(&[SYS_setpgid, SYS_setsid], &[], Ignore),
        rule(&[SYS_kill], &[equals(0, 0)], Ignore),
        rule(&[SYS_prlimit64], &[equals(0, 0)], Allow),
        rule(&[SYS_prlimit64], &[equals(0, FIRST_PROCESS)], Allow),
        rule(&[SYS_prlimit64], &[], Deny(EPERM)),
        rule(SCHEDULING, &[equals(0, 0)], Allow),
        rule(SCHEDULING, &[], Ignore),
        rule(PRIORITIES, &[], Ignore),
        rule(TRACING, &[], Deny(EPERM)),
        rule(FILE_ATTRIBUTES, &[], Ignore),
        rule(OLD_FILE_ATTRIBUTES, &[], Ignore),
        rule(OPTIONAL_FILE_CALLS, &[], Deny(EOPNOTSUPP)),
        rule(ABSENT, &[], Deny(ENOSYS)),
    ];
    rules.extend(DENIED_FCNTLS.map(|code| rule(&[SYS_fcntl], &[equals(1, code)], Deny(EPERM))));
    rules.extend(DENIED_IOCTLS.map(|code| rule(&[SYS_ioctl], &[equals(1, code)], Deny(EPERM))));
    if !landlock_scopes_signals {
        // A filter cannot tell the driver's later processes from other people's.
        rules.extend([
            rule(SIGNALS, &[equals(0, FIRST_PROCESS)], Allow),
            rule(SIGNALS, &[], Deny(EPERM)),
            rule(&[SYS_pidfd_open, SYS_pidfd_send_signal], &[], Deny(ENOSYS)),
        ]);
    }
    rules
}
