//! The one place that picks vector instructions. Every choice gives the same bits.

use std::sync::LazyLock;

use pulp::{Arch, WithSimd};

/// Setting `CHICANE_NO_SIMD` runs the code that a processor without vector instructions would.
static ARCH: LazyLock<Arch> = LazyLock::new(|| match std::env::var_os("CHICANE_NO_SIMD") {
    Some(_) => Arch::Scalar,
    None => Arch::new(),
});

/// Compiles `work`, and whatever is inlined into it, for each instruction set, and runs the best.
/// Mark a closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<W: WithSimd>(work: W) -> W::Output {
    ARCH.dispatch(work)
}
