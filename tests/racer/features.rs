//! The inputs of the value function, and their derivatives.

use std::sync::Arc;

use chicane::cockpit::ray::{RANGE, RayHit};
use chicane::cockpit::{Cockpit, Features, Motion, Observation, Scenario};
use chicane::learn::ParameterValue;
use chicane::learn::Rng;
use chicane::sim::{Settings, Simulator, Surface};
use chicane::task::racer::training_track;
use chicane::track::Track;
use glam::DVec2;
use rand::{RngExt, SeedableRng};

use crate::racer::built_in;

fn anywhere(track: &Track, rng: &mut Rng) -> Motion {
    let distance = rng.random_range(0.0..track.length());
    let pose = track.pose_at(distance, track.width() * rng.random_range(0.05..0.95));
    Motion {
        position: pose.position,
        heading: DVec2::from_angle(pose.heading + rng.random_range(-0.7..0.7)),
        speed: rng.random_range(30.0..200.0),
        segment: track.segment_at(distance).0,
    }
}

/// Walks along the ray in inches, keeping track of its segment as the simulator does.
fn walk(motion: &Motion, track: &Track) -> RayHit {
    let (mut index, mut distance) = (motion.segment, 0.0);
    loop {
        let segment = &track.segments()[index];
        let measure = segment.measure(motion.position + motion.heading * distance);
        if measure.to_end <= 0.0 {
            index = (index + 1) % track.segments().len();
        } else if (0.0..=track.width()).contains(&measure.to_right) && distance < RANGE {
            distance += 1.0 / 12.0;
        } else {
            let side = measure.to_right.signum();
            return RayHit {
                distance,
                angle: (measure.direction.perp() * side).angle_to(motion.heading),
                curvature: -side * segment.curvature(measure.to_right.clamp(0.0, track.width())),
            };
        }
    }
}

#[test]
fn the_ray_ends_where_a_walk_leaves_the_road() {
    let mut rng = Rng::seed_from_u64(1);
    for name in ["hook", "lemniscate", "switchback", "harbour", "esses"] {
        let track = built_in(name);
        for _ in 0..150 {
            let motion = anywhere(&track, &mut rng);
            let (hit, walked) = (RayHit::ahead_of(&motion, &track), walk(&motion, &track));
            let agree = (hit.distance - walked.distance).abs() < 0.1
                && (hit.angle - walked.angle).abs() < 0.02
                && (hit.curvature - walked.curvature).abs() < 1e-9;
            assert!(agree, "{name}: {hit:?} is not {walked:?} for {motion:?}");
        }
    }
}

fn cockpit(features: Features, track: &Arc<Track>) -> (Scenario, Cockpit) {
    let scenario = Scenario::new(features, vec![Track::clone(track)], 0);
    let cockpit =
        Cockpit::for_scenario(Arc::clone(track), &scenario, Surface::Hard, &Default::default())
            .unwrap();
    (scenario, cockpit)
}

fn look(cockpit: &Cockpit, mut motion: Motion, is_mirrored: bool) -> Observation {
    let mut observation = Observation::default();
    observation.is_mirrored = is_mirrored;
    cockpit.observe_motion(&mut motion, &mut observation);
    observation
}

/// Moves the position (0, 1) or the velocity (2, 3), forwards or to the left.
fn nudged(motion: Motion, axis: usize, step: f64) -> Motion {
    let step = step * if axis.is_multiple_of(2) { motion.heading } else { motion.heading.perp() };
    if axis < 2 {
        return Motion { position: motion.position + step, ..motion };
    }
    let (heading, speed) = (motion.heading * motion.speed + step).normalize_and_length();
    Motion { heading, speed, ..motion }
}

#[test]
fn slopes_match_finite_differences() {
    const STEP: f64 = 0.02;
    let (track, mut rng) = (built_in("kidney"), Rng::seed_from_u64(2));
    for features in Features::ALL {
        let (scenario, cockpit) = cockpit(features, &track);
        // The other features hold what lies ahead fixed while the car moves.
        let axes = if scenario.sees_z() { 0..4 } else { 2..4 };
        let (mut compared, mut kinks) = (0, 0);
        for _ in 0..200 {
            let motion = anywhere(&track, &mut rng);
            let observation = look(&cockpit, motion, false);
            assert_eq!(observation.inputs.len(), cockpit.input_count());
            for axis in axes.clone() {
                let [less, more] =
                    [-STEP, STEP].map(|step| look(&cockpit, nudged(motion, axis, step), false));
                for (input, value) in observation.inputs.iter().enumerate() {
                    let [below, above] = [value - less.inputs[input], more.inputs[input] - value]
                        .map(|change| change / STEP as f32);
                    let tolerance = 5e-5 + 0.02 * above.abs();
                    if (above - below).abs() > tolerance {
                        kinks += 1;
                        continue;
                    }
                    let slope = observation.slopes.get(input).map_or(0.0, |slope| slope[axis]);
                    assert!(
                        (slope - above).abs() < tolerance,
                        "{features:?} {input} by {axis}: {slope} is not {above}"
                    );
                    compared += 1;
                }
            }
        }
        assert!(kinks * 50 < compared, "{features:?}: {kinks} of {compared} are not smooth");
    }
}

#[test]
fn a_mirrored_observation_is_that_of_the_mirrored_track() {
    let track = built_in("kidney");
    let mut layout = track.layout().clone();
    for shape in layout.shapes.iter_mut().filter(|shape| !shape.is_straight()) {
        shape.radius = layout.width - shape.radius;
    }
    let mirrored = Arc::new(Track::new("mirrored", layout).unwrap());
    for features in Features::ALL {
        let cockpits = [&track, &mirrored].map(|track| cockpit(features, track).1);
        for distance in (50..2000).step_by(170).map(f64::from) {
            let [one, other] = [(0, 1.0), (1, -1.0)].map(|(which, side)| {
                let track = cockpits[which].track();
                let pose = track.pose_at(distance, track.width() / 2.0 + side * 9.0);
                let heading = DVec2::from_angle(pose.heading + side * 0.1);
                let segment = track.segment_at(distance).0;
                let motion = Motion { position: pose.position, heading, speed: 90.0, segment };
                look(&cockpits[which], motion, which == 1).inputs
            });
            let worst = one.iter().zip(&other).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            assert!(worst < 0.06, "{features:?} at {distance}: {one:?} and {other:?}");
        }
    }
}

#[test]
fn training_tracks_are_varied_and_nearly_close() {
    let tracks: Vec<_> = (0..48).map(training_track).collect();
    assert_eq!(tracks[7], training_track(7));
    assert!(tracks.iter().all(|track| track.gap().length() < 22.0));
    let has = |test: fn(&Track) -> bool| tracks.iter().any(test);
    assert!(has(|track| track.width() < 60.0) && has(|track| track.width() > 180.0));
    assert!(has(|track| track.gap().length() > 5.0));
    assert!(has(|track| track
        .segments()
        .iter()
        .any(|arc| !arc.is_straight() && arc.inner_radius < 3.0)));
}

#[test]
fn a_car_of_the_simulator_is_observed_in_the_same_memory_each_tick() {
    let track = built_in("kidney");
    for features in Features::ALL {
        assert_eq!(serde_json::json!(features), features.text());
        let cockpit = Cockpit::new(Arc::clone(&track), features, Surface::Hard);
        let mut sim = Simulator::new(Arc::clone(&track), Settings::race(1, 1)).unwrap();
        let (mut observation, mut memory) = (Observation::default(), None);
        for _ in 0..50 {
            sim.observe();
            let situation = sim.situation(0).unwrap();
            cockpit.observe(&situation, &mut observation);
            assert_eq!(observation.inputs, look(&cockpit, situation.me.into(), false).inputs);
            assert_eq!(observation.inputs.len(), cockpit.input_count());
            let now = (observation.inputs.as_ptr(), observation.slopes.as_ptr());
            assert_eq!(*memory.get_or_insert(now), now);
            sim.control(0, chicane::sim::Controls::new(0.01, 60.0));
            sim.advance();
        }
    }
}

#[test]
fn a_file_with_another_version_of_its_features_is_refused() {
    let path = crate::scratch::in_repository("drivers/td.policy");
    let mut file = chicane::learn::TrainedFile::load(&path).unwrap();
    file.header.setup =
        file.header.setup.replace(r#""features_version":1"#, r#""features_version":2"#);
    let refusal = chicane::driver::learned::Learned::open(&path, &file).err().unwrap();
    assert!(refusal.to_string().contains("version 2 of the dac features"), "{refusal}");
}
