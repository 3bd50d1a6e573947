//! What a rollout charges, in seconds, and the room that it gives other cars.
//!
//! The figures come from a stochastic search over short races against five of the original robots.
//! Raising the risks loses races without saving damage, because the car then stays in the pack.

/// For each share by which the speed's square is over its limit, beyond a tolerance. Like the next,
/// it is set so high that no danger from another car is escaped by way of the grass.
pub const SLIDING: f64 = 120.0;
pub const SLIDING_TOLERANCE: f64 = 0.012;

/// For each foot off the road, at each station.
pub const OFF_ROAD: f64 = 2.0;

/// For each foot off the line and each squared foot of jerk, at each station; and for the offset
/// and the slope that are left at the horizon. These keep paths tidy.
pub const OFF_LINE: f64 = 0.000099;
pub const JERK: f64 = 0.02;
pub const LAST_OFFSET: f64 = 0.0034;
pub const LAST_SLOPE: f64 = 0.017;

/// For each second of delay, at each station. Without it, a car that will be held up later sees no
/// harm in lifting now, and never gets close enough to pass.
pub const DELAY: f64 = 0.15;

/// For each rival that is still ahead at the horizon, phased in over so many feet each way.
pub const UNPASSED: f64 = 0.31;
pub const PASS_LENGTH: f64 = 30.0;

/// For each second and foot by which the car is within a rival's room. It falls with the square of
/// the time ahead, as rivals react too, and grows with the square of the speed of impact.
pub const RISK: f64 = 0.12;
pub const RISK_DISCOUNT: f64 = 12.0;
pub const RISK_OF_IMPACT: f64 = 0.014;

/// Above this impact, in ft/s, that risk grows no more. Otherwise no way past a parked car would be
/// wide enough.
pub const MAX_IMPACT: f64 = 30.0;

/// For each second and foot within this range of a car that would be hit harder than this, times
/// the excess in the impact's square. It is discounted as a squeeze is.
pub const CRASH: f64 = 0.002;
pub const CRASH_RANGE: f64 = 7.0;
pub const CRASH_IMPACT: f64 = 22.0;

/// A car that is behind can see this one. The risk falls by this share for each foot, to a floor.
pub const BLAME_SLOPE: f64 = 0.04;
pub const LEAST_BLAME: f64 = 0.7;

/// For each second between a wall and a car alongside, within these ranges. It falls more slowly
/// with time, as such a trap can only be avoided well ahead.
pub const SQUEEZE: f64 = 0.15;
pub const SQUEEZE_DISCOUNT: f64 = 0.5;
pub const NUDGE_RANGE: f64 = 11.0;
pub const ESCAPE_ROOM: f64 = 5.0;

/// A rival's room: feet beyond touching, and how they grow with each second of doubt.
pub const ROOM_ALONG: f64 = 1.7;
pub const ROOM_ALONG_GROWTH: f64 = 0.45;
pub const ROOM_ACROSS: f64 = 5.0;
pub const ROOM_ACROSS_GROWTH: f64 = 0.36;

/// Doubt stops growing after so many seconds, and is greater by this share for each ft/s of impact.
pub const DOUBT_TIME: f64 = 4.8;
pub const DOUBT_OF_IMPACT: f64 = 0.09;

/// A car within this many feet of the path is followed: at this gap, plus these seconds, and closing
/// on it no faster than this deceleration undoes.
pub const IN_THE_WAY: f64 = 6.5;
pub const FOLLOWING_GAP: f64 = 1.2;
pub const FOLLOWING_TIME: f64 = 0.015;
pub const CLOSING_BRAKING: f64 = 7.0;
