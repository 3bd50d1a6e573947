//! Every method and approximator learns, on short runs of the pendulum.

use std::sync::LazyLock;

use chicane::learn::settings::{ApproximatorKind, Control, Hamiltonian, Method, Rates, Recipe};
use chicane::learn::{Ending, Preset};
use chicane::task::thesis::{System, ThesisSetup, Trained};

fn setup(method: Method, approximator: ApproximatorKind) -> ThesisSetup {
    let recipe =
        Recipe { method: Some(method), approximator: Some(approximator), ..Recipe::default() };
    ThesisSetup::new(recipe, System::Pendulum)
}

fn train(setup: &ThesisSetup, trials: u64) -> Trained {
    let (file, ending) = setup.train(1, trials, 1).unwrap();
    assert!(matches!(ending, Ending::Finished));
    Trained::open(&file).unwrap()
}

fn on_grid(method: Method, nodes: usize) -> Trained {
    let mut setup = setup(method, ApproximatorKind::Grid);
    setup.settings.grid = vec![nodes];
    train(&setup, 2000)
}

/// The root mean square of the distance from a fine grid's values. Zero everywhere would give 0.3.
fn error(trained: &mut Trained) -> f64 {
    static FINE: LazyLock<Trained> = LazyLock::new(|| on_grid(Method::ValueIteration, 160));
    trained.value_error(&FINE)
}

#[test]
fn value_iteration_and_policy_iteration_agree_and_swing_up() {
    let mut by_values = on_grid(Method::ValueIteration, 60);
    assert!(by_values.value_error(&on_grid(Method::PolicyIteration, 60)) < 2e-3);
    assert!(by_values.simulation.motion(&mut by_values.policy).upright_s > 6.0);
}

#[test]
fn the_fast_learner_finds_the_grids_values_with_and_without_costates() {
    let grids_discount = setup(Method::ValueIteration, ApproximatorKind::Grid).settings.s_gamma;
    for costate_weight in [0.0, 1.0] {
        let mut setup = setup(Method::Fast, ApproximatorKind::Dense);
        (setup.settings.anneal, setup.settings.costate_weight) = (5000, costate_weight);
        setup.settings.s_gamma = grids_discount;
        let mut trained = train(&setup, 5000);
        assert!(error(&mut trained) < 0.08, "{}", error(&mut trained));
        assert!(trained.simulation.motion(&mut trained.policy).score > 0.68);
    }
}

#[test]
fn td_learns_with_each_approximator_and_variant() {
    use ApproximatorKind::*;
    let variants = [
        (Cascade, Control::Filippov, Hamiltonian::Interval, Rates::Sqrt),
        (Cascade, Control::BangBang, Hamiltonian::Interval, Rates::VarioEta),
        (Gaussian, Control::Smooth, Hamiltonian::Gradient, Rates::Uniform),
        (Grid, Control::BangBang, Hamiltonian::Interval, Rates::Uniform),
    ];
    for (approximator, control, hamiltonian, rates) in variants {
        let (preset, approximator, rates) = (Preset::Thesis, Some(approximator), Some(rates));
        let mut setup = ThesisSetup::new(
            Recipe { preset, method: None, approximator, rates },
            System::Pendulum,
        );
        (setup.settings.control, setup.settings.hamiltonian) = (control, hamiltonian);
        let error = error(&mut train(&setup, 4000));
        assert!(error < 0.2, "{:?}: {error}", setup.settings);
    }
}

#[test]
fn the_gradient_methods_bring_the_hamiltonian_down() {
    for method in [Method::ValueGradient, Method::ResidualGradient] {
        let mut setup = setup(method, ApproximatorKind::Gaussian);
        setup.settings.control = Control::BangBang;
        // With no value function it is the mean of cos² θ, which is a half.
        let squared = train(&setup, 2000).figures().mean_squared_hamiltonian.unwrap();
        assert!(squared < 0.25, "{method:?}: {squared}");
    }
}

#[test]
fn filippov_control_holds_the_pole_without_chattering() {
    let mut trained = Trained::open(&crate::learn::files::sample("pendulum")).unwrap();
    let mut last_effort = |law| {
        trained.policy.law = law;
        let motion = trained.simulation.motion(&mut trained.policy);
        assert!(motion.upright_s > 7.0);
        motion.controls[400..].iter().map(|control| control[0].abs()).fold(0.0, f64::max)
    };
    assert_eq!(last_effort(chicane::learn::Law::BangBang), 1.0);
    assert!(last_effort(chicane::learn::Law::Filippov) < 0.1);
}
