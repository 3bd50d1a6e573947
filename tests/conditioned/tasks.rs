//! Figures with no randomness in them, against those of an independent implementation.

use chicane::learn::Preset;
use chicane::learn::actor_critic::{GridActor, Range, SparseGrid};
use chicane::task::tracking::{PlantKind, SampledProfile, TrackingSetup, aerodynamic_torque};

use PlantKind::{Pitch, Turbine, Underwater};

const RATED_SPEED: f64 = 4.39823;

fn sampled_profile(system: PlantKind) -> SampledProfile {
    TrackingSetup::new(system, Preset::Thesis).sampled_profile()
}

/// Checks that `actual` rounds to the digits of `expected`.
#[track_caller]
fn assert_rounds_to(actual: f64, expected: &str) {
    let decimals = expected.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    assert_eq!(format!("{actual:.decimals$}"), expected, "{actual}");
}

#[test]
fn the_teachers_score_what_they_should() {
    for (system, steps, score, rms_error, percent_within) in [
        (Pitch, 1000, "0.089", "0.019", "98"),
        (Underwater, 6666, "-9.537", "1.09", "77"),
        (Turbine, 20_000, "-7.71", "29.5", "23"),
    ] {
        let spec = system.spec();
        let response = sampled_profile(system).response(|inputs| spec.teacher(inputs));
        assert_eq!(response.samples.len(), steps);
        assert_rounds_to(response.score, score);
        assert_rounds_to(response.rms_error(), rms_error);
        assert_rounds_to(100.0 * response.share_within(spec.tolerance), percent_within);
    }
}

#[test]
fn doing_nothing_scores_what_it_should() {
    for (system, score) in [(Pitch, "-79.667"), (Underwater, "-84.609"), (Turbine, "-99.96")] {
        assert_rounds_to(sampled_profile(system).score(|_| [0.0; 2]), score);
    }
}

#[test]
fn the_turbines_teacher_holds_the_rotor_near_its_rated_speed() {
    let mut furthest = 0.0_f64;
    sampled_profile(Turbine).score(|inputs| {
        furthest = furthest.max((inputs[0] - RATED_SPEED).abs());
        Turbine.spec().teacher(inputs)
    });
    assert_rounds_to(furthest, "0.27");
}

#[test]
fn the_standard_wind_has_its_statistics() {
    let wind = Turbine.spec().standard;
    let winds: Vec<_> = (0..20_000).map(|step| wind(f64::from(step) * 0.01)).collect();
    let mean = winds.iter().sum::<f64>() / 2e4;
    let variance = winds.iter().map(|wind| (wind - mean).powi(2)).sum::<f64>() / 2e4;
    assert_rounds_to(mean, "19.92");
    assert_rounds_to(variance.sqrt(), "2.30");
    assert_rounds_to(winds.iter().copied().fold(f64::MAX, f64::min), "13.3");
    assert_rounds_to(winds.iter().copied().fold(f64::MIN, f64::max), "26.4");
}

#[test]
fn a_pi_controller_of_pitch_scores_what_it_should() {
    let mut integral = 0.0;
    let score = sampled_profile(Pitch).score(|&[_, _, error, _]| {
        integral += error * 0.05;
        [error + 0.5 * integral, 0.0]
    });
    assert_rounds_to(score, "-2.25");
}

#[test]
fn boukhezzars_controller_scores_what_it_should_with_either_sign() {
    for (gain, expected) in [(-1.0, "-61.7"), (1.0, "-99.7")] {
        let mut integral = 0.0;
        let score = sampled_profile(Turbine).score(|&[speed, acceleration, torque, error]| {
            integral += (speed - RATED_SPEED) * 0.01;
            let blade_rate = 0.1 * (speed - RATED_SPEED) + 0.001 * integral;
            [blade_rate, (gain * error - torque * acceleration) / speed]
        });
        assert_rounds_to(score, expected);
    }
}

#[test]
fn direct_copies_of_the_teachers_score_what_they_should() {
    let full = |system: PlantKind| system.spec().input_ranges.to_vec();
    let narrow_pitch = vec![Range(-1.0, 1.0), Range(-0.02, 0.02), Range(-1.0, 1.0)];
    let narrow_turbine = vec![
        Range::around(RATED_SPEED, 0.5),
        Range(-0.5, 0.5),
        Range(1.2e5, 1.55e5),
        Range(-1000.0, 1000.0),
    ];
    for (system, centres, ranges, expected) in [
        (Pitch, 200, full(Pitch), "0.19"),
        (Pitch, 21, narrow_pitch, "-0.08"),
        (Underwater, 2500, full(Underwater), "-9.54"),
        (Underwater, 201, full(Underwater), "-9.55"),
        (Turbine, 20, full(Turbine), "-93"),
        (Turbine, 40, full(Turbine), "-72"),
        (Turbine, 80, full(Turbine), "-37.9"),
        (Turbine, 81, full(Turbine), "-70"),
        (Turbine, 41, narrow_turbine, "-1.53"),
    ] {
        let mut actor = GridActor::new(SparseGrid::new(centres, &ranges, 1.0), true);
        let teacher = |inputs: &_| system.spec().teacher(inputs);
        assert_rounds_to(
            sampled_profile(system).score(|inputs| actor.act(inputs, teacher)),
            expected,
        );
    }
}

#[test]
fn the_blades_start_where_they_balance_the_first_wind() {
    let wind = (Turbine.spec().standard)(0.0);
    assert_rounds_to(wind, "19.760");
    let mut accelerations = Vec::new();
    sampled_profile(Turbine).score(|inputs| {
        accelerations.push(inputs[1]);
        [0.0; 2]
    });
    // The last substep of the first step saw this wind, and blades that had not moved.
    let wind = (Turbine.spec().standard)(0.0075);
    let torque = accelerations[1] * 3.92e5 + 6e5 / RATED_SPEED + 400.0 * RATED_SPEED;
    let [flatter, steeper] = [0.44095, 0.44105].map(|at| aerodynamic_torque(RATED_SPEED, at, wind));
    assert!((steeper..flatter).contains(&torque), "{steeper} {torque} {flatter}");
}

#[test]
fn calm_air_and_the_pole_of_the_fit_give_finite_torques() {
    assert_eq!(aerodynamic_torque(RATED_SPEED, 0.4, 0.0), 0.0);
    for degrees in [-1.0, -1.0 + 1e-9, -1.0 - 1e-9] {
        assert!(aerodynamic_torque(RATED_SPEED, f64::to_radians(degrees), 20.0).is_finite());
    }
}
