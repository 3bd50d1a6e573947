//! RARS's random numbers.

/// The linear congruential generator that RARS draws traction from.
#[derive(Clone, Debug, Default)]
pub(super) struct RandomStream {
    pub(super) state: u32,
}

impl RandomStream {
    /// The largest value that is drawn.
    const MAX: u32 = 32_767;

    pub fn new(seed: u32) -> Self {
        let mut stream = Self { state: seed };
        stream.draw();
        stream
    }

    #[inline]
    fn draw(&mut self) -> u32 {
        self.state = self.state.wrapping_mul(0x015a_4e35).wrapping_add(1);
        (self.state >> 16) & Self::MAX
    }

    /// One tick's slip scale, from 1.5 to 2.5.
    #[inline]
    pub(super) fn slip_scale(&mut self) -> f64 {
        1.5 + f64::from(self.draw()) / f64::from(Self::MAX)
    }
}
