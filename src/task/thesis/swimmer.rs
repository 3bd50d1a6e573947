//! The swimmer of §B.4: a chain of segments in a viscous pool, with a motor at each joint.
//!
//! The swimmer's coordinates are the centre of mass, then each segment's angle from the x axis.
//! Segments have unit mass and length, so neither appears. The forces at the joints solve a
//! block-tridiagonal system, which costs time in proportion to the number of segments. The thesis
//! misprints a segment's inertia, which is m·l²/12, and the indices of those forces.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use rand::RngExt;

use crate::learn::mechanism::{Coordinate, Goal, Mechanism, Simulation, Span, Test, within};
use crate::learn::symbolic::{Expr, dot};
use crate::learn::{Rng, parameters};

const VISCOSITY: f64 = 10.0;
const MAX_TORQUE: f64 = 5.0;

parameters! {
    /// A chain of segments in a viscous liquid (§B.4).
    pub struct Swimmer {
        /// From 2 to 20; two cannot leave the scored start, which is symmetric.
        segments: usize => "N" range(*Self::SEGMENTS.start() as f64..=*Self::SEGMENTS.end() as f64),
    }
}

impl Swimmer {
    /// How many segments a swimmer may have.
    pub const SEGMENTS: RangeInclusive<usize> = 2..=20;

    /// The swimmer of a run that names no size.
    pub const DEFAULT: Self = Self { segments: 3 };

    /// Turns a state about the origin. A policy that is shown the state turned by −α swims
    /// towards α (§7.2).
    pub fn turn(state: &mut [f64], angle: f64) {
        let (sin, cos) = libm::sincos(angle);
        let (positions, speeds) = state.split_at_mut(state.len() / 2);
        for theta in &mut positions[2..] {
            *theta = libm::remainder(*theta + angle, 2.0 * PI);
        }
        for vector in [positions, speeds] {
            (vector[0], vector[1]) =
                (cos * vector[0] - sin * vector[1], sin * vector[0] + cos * vector[1]);
        }
    }
}

type Vector = [Expr; 2];
/// A 2 × 2 matrix, by rows.
type Matrix = [Vector; 2];

/// `a` + `scale`·`b`.
fn plus(a: Vector, scale: impl Into<Expr>, b: Vector) -> Vector {
    let scale = scale.into();
    [a[0] + scale * b[0], a[1] + scale * b[1]]
}

fn times(matrix: Matrix, vector: Vector) -> Vector {
    matrix.map(|row| dot(&row, &vector))
}

fn mean(vectors: &[Vector]) -> Vector {
    [0, 1]
        .map(|axis| vectors.iter().map(|vector| vector[axis]).sum::<Expr>() / vectors.len() as f64)
}

struct BodySegment {
    along: Vector,
    normal: Vector,
    spin: Expr,
    /// The speed of the segment's centre along its normal, which is all that the water resists.
    slip: Expr,
}

fn directions(positions: &[Expr]) -> Vec<Vector> {
    positions[2..].iter().map(|angle| [angle.cos(), angle.sin()]).collect()
}

fn segments(directions: &[Vector], speeds: &[Expr]) -> Vec<BodySegment> {
    let normals: Vec<Vector> = directions.iter().map(|&[cos, sin]| [-sin, cos]).collect();
    let mut joint = [0.0.into(); 2];
    let centre_of = |(&normal, &spin): (&Vector, &Expr)| {
        let centre = plus(joint, 0.5 * spin, normal);
        joint = plus(joint, spin, normal);
        centre
    };
    let relative: Vec<_> = normals.iter().zip(&speeds[2..]).map(centre_of).collect();
    let tail = plus([speeds[0], speeds[1]], -1.0, mean(&relative));
    let segment = |i: usize| BodySegment {
        along: directions[i],
        normal: normals[i],
        spin: speeds[2 + i],
        slip: dot(&plus(tail, 1.0, relative[i]), &normals[i]),
    };
    (0..normals.len()).map(segment).collect()
}

/// The force on each segment from the next, with zeros for the two free ends.
///
/// `gaps` are the accelerations at which the joints would part without these forces. A force f at
/// a segment's end accelerates that end by (I + 3nnᵗ)·f, and the other by (I − 3nnᵗ)·f.
fn joint_forces(segments: &[BodySegment], gaps: &[Vector]) -> Vec<Vector> {
    let zero = [Expr::from(0.0); 2];
    let across = |BodySegment { along: [cos, sin], .. }: &BodySegment| {
        let (xx, xy) = (3.0 * sin.squared() - 1.0, -3.0 * (*sin * *cos));
        [[xx, xy], [xy, 1.0 - xx]]
    };
    // Elimination leaves each force as `known` − `coupling` × the next.
    let (mut known, mut coupling) = (zero, [zero; 2]);
    let mut eliminated = Vec::new();
    for (pair, &gap) in segments.windows(2).zip(gaps) {
        let (behind, ahead) = (across(&pair[0]), across(&pair[1]));
        let diagonal = |row: usize, column: usize| {
            let own =
                behind[row][column] + ahead[row][column] + if row == column { 4.0 } else { 0.0 };
            own - dot(&behind[row], &[coupling[0][column], coupling[1][column]])
        };
        let (xx, xy, yy) = (diagonal(0, 0), diagonal(0, 1), diagonal(1, 1));
        let scale = (xx * yy - xy * xy).recip();
        let inverse = [[yy * scale, -(xy * scale)], [-(xy * scale), xx * scale]];
        known = times(inverse, plus(gap, -1.0, times(behind, known)));
        coupling = inverse.map(|row| times(ahead, row));
        eliminated.push((known, coupling));
    }
    let mut forces = vec![zero; segments.len() + 1];
    for (joint, (known, coupling)) in eliminated.into_iter().enumerate().rev() {
        forces[joint + 1] = plus(known, -1.0, times(coupling, forces[joint + 2]));
    }
    forces
}

/// Either end can be the head. This counts the segments towards the one that is further along x.
fn head_first(positions: &[Expr], speeds: &[Expr]) -> Vec<BodySegment> {
    let directions = directions(positions);
    let forwards = 0.5 + 0.5 * mean(&directions)[0].sign();
    let backwards = 1.0 - forwards;
    let twins = directions.iter().zip(directions.iter().rev());
    let directions: Vec<_> =
        twins.map(|(own, &twin)| plus(own.map(|x| forwards * x), -backwards, twin)).collect();
    let twins = speeds[2..].iter().zip(speeds[2..].iter().rev());
    let spins = twins.map(|(&own, &twin)| forwards * own + backwards * twin);
    segments(&directions, &speeds[..2].iter().copied().chain(spins).collect::<Vec<_>>())
}

/// The heading and the velocity, then numbers that describe the gait whatever the heading.
///
/// A fast gait is a ripple of about 0.1 rad. So small a motion is linear, and its thrust and its
/// value are close to quadratic in it; the last features are such sums over the body.
fn gait_features(segments: &[BodySegment], velocity: Vector) -> Vec<Expr> {
    let axis = mean(&segments.iter().map(|segment| segment.along).collect::<Vec<_>>());
    let each = |of: &dyn Fn(&BodySegment) -> Expr| segments.iter().map(of).collect::<Vec<_>>();
    let spins = each(&|segment| 0.3 * segment.spin);
    let slips = each(&|segment| 2.0 * segment.slip);
    let tilts = each(&|segment| 15.0 * dot(&axis, &segment.normal));
    let bends: Vec<_> =
        segments.windows(2).map(|pair| 3.0 * dot(&pair[0].normal, &pair[1].along)).collect();
    let bending: Vec<_> = spins.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let sums = [
        // How strongly a wave runs down the body, in two ways.
        dot(&bends, &bending[1..]) - dot(&bends[1..], &bending),
        3.0 * (dot(&bends, &spins[1..]) + dot(&bends, &spins)),
        // The ripple's size and growth, the power that the water takes, and the thrust.
        dot(&bends, &bends),
        dot(&bends, &bending),
        3.0 * dot(&spins, &spins),
        0.75 * dot(&slips, &slips),
        dot(&slips, &tilts),
    ];
    let squashed = |sum: Expr| sum / ((segments.len().pow(2) as f64) + 0.25 * sum.squared()).sqrt();
    let course =
        [axis[0], 2.0 * axis[1], 0.4 * velocity[0], 0.5 * velocity[1], 0.4 * dot(&axis, &velocity)];
    [&course[..], &spins, &slips, &bends, &sums.map(squashed)].concat()
}

impl Mechanism for Swimmer {
    fn coordinates(&self) -> Vec<Coordinate> {
        let centre = ["x", "y"].map(|name| Coordinate::new(name, Span::Irrelevant, 6.0));
        let angles =
            (1..=self.segments).map(|i| Coordinate::new(format!("θ{i}"), Span::Angle, 10.0));
        centre.into_iter().chain(angles).collect()
    }

    fn control_count(&self) -> usize {
        self.segments - 1
    }

    fn accelerations(&self, positions: &[Expr], speeds: &[Expr], controls: &[Expr]) -> Vec<Expr> {
        let segments = segments(&directions(positions), speeds);
        let zero = Expr::from(0.0);
        let motors = [&[zero], controls, &[zero]].concat();
        // How each segment would accelerate if it were not joined to the others.
        let (mut drags, mut turns, mut fronts, mut backs) = (vec![], vec![], vec![], vec![]);
        for (segment, motors) in segments.iter().zip(motors.windows(2)) {
            let drag = plus([zero; 2], -VISCOSITY * segment.slip, segment.normal);
            let turn = 12.0 * MAX_TORQUE * (motors[0] - motors[1]) - VISCOSITY * segment.spin;
            let whirl =
                plus(plus([zero; 2], turn, segment.normal), -segment.spin.squared(), segment.along);
            fronts.push(plus(drag, 0.5, whirl));
            backs.push(plus(drag, -0.5, whirl));
            drags.push(drag);
            turns.push(turn);
        }
        let gaps: Vec<_> =
            backs[1..].iter().zip(fronts).map(|(&back, front)| plus(back, -1.0, front)).collect();
        let forces = joint_forces(&segments, &gaps);
        let turning = |i: usize| {
            turns[i] + 6.0 * dot(&segments[i].normal, &plus(forces[i], 1.0, forces[i + 1]))
        };
        mean(&drags).into_iter().chain((0..self.segments).map(turning)).collect()
    }

    fn reward(&self, _: &[Expr], speeds: &[Expr]) -> Expr {
        speeds[0]
    }

    fn test(&self) -> Test {
        let mut start = vec![0.0; 2 * (2 + self.segments)];
        for i in 1..=self.segments {
            start[1 + i] = if i % 2 == 0 { 0.01 } else { -0.01 };
        }
        Test { start, seconds: 50.0, goal: Goal::Travel }
    }

    /// Paddling with wide strokes and swimming with a joint folded flat are slower local optima.
    /// The penalty is of fourth order in the bends, so a fast gait hardly feels it.
    fn penalty(&self, positions: &[Expr], _: &[Expr]) -> Expr {
        let bent = |pair: &[Vector]| 0.6 * (1.0 - dot(&pair[0], &pair[1])).squared();
        directions(positions).windows(2).map(bent).sum()
    }

    fn mirrored(&self, state: &[f64]) -> Option<Vec<f64>> {
        let along_x = |index: usize| index.is_multiple_of(2 + self.segments);
        let mirrored = |(index, &x): (usize, &f64)| if along_x(index) { x } else { -x };
        Some(state.iter().enumerate().map(mirrored).collect())
    }

    fn tailored_features(&self, positions: &[Expr], speeds: &[Expr]) -> Option<Vec<Expr>> {
        Some(gait_features(&head_first(positions, speeds), [speeds[0], speeds[1]]))
    }

    /// Gliding along its own length at any speed, more or less bent, and mostly the right way.
    fn tailored_start(&self, _: &Simulation, rng: &mut Rng) -> Option<Vec<f64>> {
        let heading = within(if rng.random_bool(0.3) { PI } else { 0.4 }, rng);
        let speed = rng.random::<f64>().powi(2) * 5.0;
        let stir = rng.random::<f64>();
        let mut state = vec![0.0; 2];
        state.extend((0..self.segments).map(|_| within(0.2 * stir, rng)));
        state.extend([speed, 0.0]);
        state.extend((0..self.segments).map(|_| within(stir, rng)));
        Self::turn(&mut state, heading);
        Some(state)
    }

    fn skeleton(&self, positions: &[f64]) -> Vec<[f64; 2]> {
        let mut joints = vec![[0.0; 2]];
        for (i, &angle) in positions[2..].iter().enumerate() {
            joints.push([joints[i][0] + libm::cos(angle), joints[i][1] + libm::sin(angle)]);
        }
        for axis in 0..2 {
            let middles = joints.windows(2).map(|ends| (ends[0][axis] + ends[1][axis]) / 2.0);
            let shift = positions[axis] - middles.sum::<f64>() / self.segments as f64;
            joints.iter_mut().for_each(|joint| joint[axis] += shift);
        }
        joints
    }
}
