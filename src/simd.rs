//! The one place that picks vector instructions. Every choice gives the same bits.

use std::sync::LazyLock;

use pulp::{Arch, WithSimd};

/// Setting `CHICANE_NO_SIMD` runs the code that a processor without vector instructions would.
static ARCH: LazyLock<Arch> = LazyLock::new(|| match std::env::var_os("CHICANE_NO_SIMD") {
    Some(_) => Arch::Scalar,
    None => Arch::new(),
});

/// Compiles `work`, and whatever is inlined into it, for each instruction set, and runs the best.
/// Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    // Without this bound a closure is `Fn`, and is called through a shim that has no vector code.
    with_simd(work)
}

/// Like [`vectorised`], for work that is written in terms of the instruction set.
#[inline(always)]
pub fn with_simd<W: WithSimd>(work: W) -> W::Output {
    ARCH.dispatch(work)
}
