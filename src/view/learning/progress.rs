//! Training as it goes: the learning curve and, for a mechanism, the best policy at work.

use super::{Playground, draw_curve};
use crate::learn::TrainedFile;
use crate::task::thesis::Trained;
use crate::view::{Canvas, Input, Scene, theme};

/// The picture of a file that is being trained.
#[derive(Default)]
pub enum TrainingScene {
    /// No checkpoint has come yet.
    #[default]
    Nothing,
    /// The learning curve alone.
    Curve(Box<TrainedFile>),
    /// The curve, and the policy at work.
    Mechanism(Box<Playground>),
}

impl TrainingScene {
    /// Shows a newer checkpoint.
    pub fn update(&mut self, file: &TrainedFile) {
        match (Trained::open(file), &mut *self) {
            (Ok(trained), Self::Mechanism(playground)) => playground.hand_over(file, trained),
            (Ok(trained), _) => *self = Self::Mechanism(Playground::new(file, trained).into()),
            (Err(_), _) => *self = Self::Curve(file.clone().slim().into()),
        }
    }
}

impl Scene for TrainingScene {
    fn handle(&mut self, input: Input) {
        if let Self::Mechanism(playground) = self {
            playground.handle(input);
        }
    }

    fn advance(&mut self, seconds: f64) -> bool {
        match self {
            Self::Mechanism(playground) => playground.advance(seconds),
            Self::Nothing | Self::Curve(_) => true,
        }
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        canvas.clear(theme::BACKGROUND);
        match self {
            Self::Nothing => {}
            Self::Curve(file) => draw_curve(file, canvas.area(), canvas),
            Self::Mechanism(playground) => playground.draw(canvas),
        }
    }
}
