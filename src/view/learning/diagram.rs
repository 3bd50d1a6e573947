//! Drawing a mechanism in one of its states.

use glam::{DVec2, dvec2};

use crate::task::thesis::{CartPole, System};
use crate::view::{Area, Canvas, Colour, theme};

/// A view of a mechanism's plane, which follows a swimmer.
pub(in crate::view) struct Diagram {
    system: System,
    area: Area,
    /// Pixels in a metre, and the place in metres that is at the middle of the area.
    scale: f64,
    centre: DVec2,
}

impl Diagram {
    pub fn new(system: System, state: &[f64], area: Area) -> Self {
        let (centre, metres) = match system {
            System::Pendulum => (DVec2::ZERO, DVec2::splat(2.4)),
            System::CartPole => (DVec2::ZERO, dvec2(2.0 * CartPole::HALF_TRACK + 1.2, 2.4)),
            System::Acrobot => (DVec2::ZERO, DVec2::splat(4.4)),
            System::Swimmer { segments } => (
                dvec2(state[0], state[1]),
                dvec2(1.25, if area.width() > 3.0 * area.height() { 0.4 } else { 1.1 })
                    * segments as f64,
            ),
        };
        Self { system, area, scale: (area.size() / metres).min_element(), centre }
    }

    fn pixel(&self, metres: DVec2) -> DVec2 {
        self.area.centre() + (metres - self.centre) * dvec2(self.scale, -self.scale)
    }

    /// Draws what stands still: the pivot, the track, or specks in the water a metre apart.
    pub fn draw_scenery(&self, canvas: &mut Canvas) {
        canvas.rounded_rectangle(self.area, 4.0, theme::PANEL);
        match self.system {
            System::Pendulum | System::Acrobot => {
                let top = self.area.centre().with_y(self.area.min.y + 4.0);
                canvas.line([self.area.centre(), top], 1.0, theme::GRID);
            }
            System::CartPole => {
                let end = CartPole::HALF_TRACK + 0.2;
                let track = [[-end, 0.15], [-end, -0.1], [end, -0.1], [end, 0.15]];
                canvas.line(track.map(|corner| self.pixel(corner.into())), 1.5, theme::DIM_TEXT);
            }
            System::Swimmer { .. } => {
                let [across, up] = (self.area.size() / self.scale / 2.0)
                    .to_array()
                    .map(|m| (m as i32).min(50) + 2);
                for (x, y) in (-across..across).flat_map(|x| (-up..up).map(move |y| (x, y))) {
                    let speck = self.pixel(self.centre.round() + dvec2(x.into(), y.into()));
                    if self.area.inset(3.0).contains(speck) {
                        canvas.disc(speck, 1.5, theme::DIM_TEXT.faded(0.5));
                    }
                }
            }
        }
    }

    /// Draws the mechanism. Each motor is blue or red as it pushes one way or the other.
    pub fn draw_body(&self, state: &[f64], control: &[f64], canvas: &mut Canvas) {
        let skeleton = self.system.mechanism().skeleton(&state[..state.len() / 2]);
        let joints: Vec<_> = skeleton.into_iter().map(|joint| self.pixel(joint.into())).collect();
        let thickness = (0.06 * self.scale).clamp(2.0, 9.0);
        if self.system == System::CartPole {
            let half = dvec2(0.2, 0.09) * self.scale;
            let cart = Area { min: joints[0] - half, max: joints[0] + half };
            canvas.rounded_rectangle(cart, 2.0, theme::DIM_TEXT);
        }
        canvas.line(joints.iter().copied(), thickness, theme::ACCENT);
        let first_motor = usize::from(!matches!(self.system, System::Pendulum | System::CartPole));
        if self.system == System::Acrobot {
            canvas.disc(joints[0], 0.8 * thickness, theme::DIM_TEXT);
        }
        for (&motor, &effort) in joints[first_motor..].iter().zip(control) {
            let full = if effort < 0.0 { Colour::hex(0x35a4ff) } else { theme::BAD };
            canvas.disc(motor, thickness, theme::TEXT.mix(full, effort.abs().min(1.0)));
        }
    }
}
