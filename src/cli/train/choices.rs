//! How the library's choices are spelt on the command line, and their help.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::cockpit::{self, Losses};
use crate::learn::Preset;
use crate::learn::actor_critic::{Conditioning, Rule};
use crate::learn::mechanism::{self, Integrator};
use crate::learn::settings::{ApproximatorKind, Control, Hamiltonian, Method, Rates};
use crate::task::tracking::{Practice, System};

macro_rules! choices {
    ($($kind:ty { $($variant:ident $name:literal $(| $alias:literal)* $(: $help:literal)?,)+ })+) => {$(
        impl ValueEnum for $kind {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),+]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self {
                    $(Self::$variant => PossibleValue::new($name)$(.alias($alias))*$(.help($help))?,)+
                })
            }
        }
    )+};
}

choices! {
    Preset {
        Fast "fast": "Our own learner and parameters",
        Thesis "thesis" | "paper": "The published algorithm and parameters",
    }
    Method {
        Fast "fast": "λ-returns from many trials side by side, fitted by Adam",
        Td "td" | "td-lambda": "Continuous TD(λ), one trial at a time (§3.2.3)",
        ValueIteration "value-iteration": "Finite differences on a grid (Algorithm 1.4)",
        PolicyIteration "policy-iteration": "The same grid, under Algorithm 1.3",
        ValueGradient "value-gradient": "Value iteration with an approximator (§3.1.1)",
        ResidualGradient "residual-gradient": "Gradient descent on the squared Hamiltonian (§3.1.3)",
    }
    ApproximatorKind {
        Dense "dense": "The layered network of the fast preset",
        Cascade "cascade": "The thesis's fully connected network",
        Gaussian "gaussian": "A normalised Gaussian network",
        Grid "grid": "Multilinear interpolation",
    }
    Control {
        BangBang "bang-bang",
        Smooth "smooth": "tanh(gain × slope)",
        Linear "linear": "gain × slope, up to the limit",
        Filippov "filippov": "Algorithm 4.1; it eases several controls alike",
        SecondOrder "second-order": "The same idea, with each control eased on its own",
    }
    Hamiltonian {
        Gradient "gradient" | "4.2": "From the value's gradient (Algorithm 4.2)",
        Interval "interval" | "4.3": "From the values at both ends of the step (Algorithm 4.3)",
    }
    Rates {
        Uniform "uniform": "One rate for all weights",
        Sqrt "sqrt": "1/√n of it for the output's weights (§4.3.3)",
        VarioEta "vario-eta": "Inverse to the noise in each weight (§4.3.2)",
        Adam "adam": "A step of Adam after each trial",
    }
    mechanism::Features {
        State "state": "Positions and speeds, each divided by its range",
        Circular "circular": "The same with each angle's cosine and sine, as in the thesis",
        Tailored "tailored": "The task's own, if it has any",
    }
    Integrator {
        Split "split": "First order in the speeds and second in the positions (§4.2.2)",
        RungeKutta "runge-kutta": "The classical fourth-order method",
    }
    Rule {
        Td "td" | "td-lambda": "TD(λ) with replacing traces",
        TrueOnline "true-online" | "true-online-td" | "totd": "True Online TD(λ) (van Seijen and Sutton 2014)",
    }
    Conditioning {
        None "none": "Start from nothing",
        Supervised "supervised": "The teacher drives first, and the actor learns to imitate it",
        Direct "direct": "Each cell starts with the teacher's action at its centre",
        DirectCritic "direct-critic": "As direct, and the critic learns that policy's value before the actor changes it",
    }
    Practice {
        Varied "varied": "A new random profile for each trial",
        Scored "scored": "The profile that the score is taken on",
        Constant "constant": "For pitch: a new constant set-point for each trial",
    }
    System {
        Pitch "pitch",
        Underwater "underwater",
        Turbine "turbine",
    }
    Losses {
        None "none": "All of it speeds the car up, as in the thesis",
        Slip "slip": "Slipping tyres take their part, as in a race",
    }
    cockpit::Features {
        Plain "plain": "z, l, v and θ, for one track (§6.2)",
        Dac "dac": "Those, and the wall ahead: D, α and C (§6.3); z is left out unless there is one track",
        Ahead "ahead": "Both walls for the next 900 ft, with no planned line",
        Line "line": "The car relative to a planned line, and that line's next seconds",
    }
}
