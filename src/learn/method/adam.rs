//! Adam (Kingma and Ba, 2015): a step for each weight, scaled by the size of its recent gradients.

use serde::{Deserialize, Serialize};

use crate::learn::vector::Aligned;
use crate::simd::vectorised;

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.995;

/// Added to every gradient, so that the moments of an idle weight never become subnormal and slow.
const GRADIENT_FLOOR: f32 = 1e-15;

#[derive(Serialize, Deserialize)]
pub struct Adam {
    means: Aligned,
    squares: Aligned,
    /// 1 − βᵗ for each moment.
    bias_corrections: [f32; 2],
}

impl Adam {
    pub fn new(weights: usize) -> Self {
        Self {
            means: Aligned::zeros(weights),
            squares: Aligned::zeros(weights),
            bias_corrections: [0.0; 2],
        }
    }

    /// Steps down `gradient`, and clears it.
    pub fn step(&mut self, weights: &mut [f32], gradient: &mut [f32], rate: f32) {
        let [mean_correction, square_correction] = &mut self.bias_corrections;
        *mean_correction += (1.0 - MEAN_DECAY) * (1.0 - *mean_correction);
        *square_correction += (1.0 - SQUARE_DECAY) * (1.0 - *square_correction);
        let rate = rate * square_correction.sqrt() / *mean_correction;
        let moments = self.means.iter_mut().zip(self.squares.iter_mut());
        vectorised(
            #[inline(always)]
            || {
                for ((weight, slope), (mean, square)) in
                    weights.iter_mut().zip(gradient).zip(moments)
                {
                    let slope = std::mem::take(slope) + GRADIENT_FLOOR;
                    *mean += (1.0 - MEAN_DECAY) * (slope - *mean);
                    *square += (1.0 - SQUARE_DECAY) * (slope * slope - *square);
                    *weight -= rate * *mean / (square.sqrt() + 1e-7);
                }
            },
        );
    }
}
