//! The champion's tunable numbers.

use std::borrow::Borrow;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::sim::model::GRAVITY;
use crate::text::{self, printable};

/// A parameter that cannot be set.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ParamError {
    /// No parameter has this name.
    #[error("no parameter is called '{}'{}", printable(name),
        nearest.map(|nearest| format!("; did you mean '{nearest}'?")).unwrap_or_default())]
    Unknown {
        /// The name that was given.
        name: String,
        /// A parameter that is spelt much like it.
        nearest: Option<&'static str>,
    },
    /// The value is outside the parameter's range, or is not a number.
    #[error("{name} must be from {} to {}, not {value}", range.start(), range.end())]
    OutOfRange {
        /// The parameter.
        name: &'static str,
        /// The value that was given.
        value: f64,
        /// The allowed values.
        range: RangeInclusive<f64>,
    },
}

impl Params {
    /// For drivers that borrow the champion's parts: they follow further back, and pass less.
    pub(super) const CAUTIOUS: Self = Self {
        spreading_time: 20.0,
        rival_drag: 0.86,
        courtesy: 0.0,
        erratic_doubt: 3.0,
        winding_wariness: 0.0,
        rear_range: 35.0,
        in_the_way: 3.2,
        pack_headway: 0.0,
        brush_speed: 8.5,
        yielding: 0.5,
        following_gain: 4.3,
        room_along: 3.9,
        room_across: 5.3,
        touch_cost: 0.36,
        impact_cost: 1.7,
        crash_cost: 0.94,
        blame_slope: 0.04,
        min_blame: 0.38,
        sliding_cost: 120.0,
        sliding_tolerance: 0.012,
        off_road_cost: 2.0,
        off_line_cost: 0.0001,
        jerk_cost: 0.02,
        last_offset_cost: 0.0028,
        delay_cost: 0.095,
        haste_range: 1000.0,
        unpassed_cost: 0.84,
        pass_length: 85.0,
        alongside_share: 0.45,
        max_lift: 25.0,
        steadiness: 0.0043,
        homing: 0.05,
        lost_distance_by_wall: 6.0,
        ..Self::DEFAULT
    };

    /// These parameters, with some set by name.
    ///
    /// ```
    /// use chicane::driver::Params;
    ///
    /// let careful = Params::default().with([("touch_cost", 2.0)])?;
    /// assert_eq!(careful.touch_cost, 2.0);
    /// assert!(careful.with([("touch_cost", -1.0)]).is_err());
    /// # Ok::<(), chicane::driver::ParamError>(())
    /// ```
    pub fn with(
        mut self,
        values: impl IntoIterator<Item = (impl AsRef<str>, impl Borrow<f64>)>,
    ) -> Result<Self, ParamError> {
        for (name, value) in values {
            let name = name.as_ref();
            *self.field(name).ok_or_else(|| ParamError::Unknown {
                name: name.to_owned(),
                nearest: text::nearest(name, Self::RANGES.iter().map(|(name, _)| *name)),
            })? = *value.borrow();
        }
        self.checked()
    }

    /// The value of the parameter that has this name.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.clone().field(name).copied()
    }

    /// These parameters, if each is within its range.
    pub(super) fn checked(self) -> Result<Self, ParamError> {
        for (name, range) in Self::RANGES {
            if let Some(value) = self.get(name).filter(|value| !range.contains(value)) {
                return Err(ParamError::OutOfRange { name, value, range: range.clone() });
            }
        }
        Ok(self)
    }
}

impl Default for Params {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Declares each parameter once, as `name = default, range;`.
macro_rules! params {
    ($($(#[$doc:meta])+ $name:ident = $default:expr, $range:expr;)+) => {
        /// The numbers by which the [`Champion`](super::Champion) drives.
        ///
        /// Most prices and margins come from a stochastic search over races against five original
        /// robots. A *step* is the 0.15 s between two points of a manoeuvre or a forecast.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Params {
            $(
                $(#[$doc])+
                #[doc = concat!("\n\nDefault `", stringify!($default), "`, range `", stringify!($range), "`.")]
                pub $name: f64,
            )+
        }

        impl Params {
            /// The built-in champion's parameters.
            pub const DEFAULT: Self = Self { $($name: $default),+ };

            /// Every parameter's name, and the values that it may have.
            pub const RANGES: &[(&str, RangeInclusive<f64>)] = &[$((stringify!($name), $range)),+];

            fn field(&mut self, name: &str) -> Option<&mut f64> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)+
                    _ => None,
                }
            }
        }
    };
}

params! {
    // The racing line.
    /// Share of grip that the line uses alone on steady grip. The controller corrects with the
    /// rest.
    exact_grip = 0.9975, 0.5..=1.0;
    /// Feet from the exact line to the inside wall. Less is faster, until the car clips the grass.
    exact_inside_margin = 0.25, 0.0..=20.0;
    /// Feet from the exact line to the outside wall: more, because a sliding car goes that way.
    exact_outside_margin = 0.45, 0.0..=20.0;
    /// Share of grip that the line uses when random traction or other cars disturb the car.
    careful_grip = 0.996, 0.5..=1.0;
    /// Feet from the careful line to the inside wall, which leave room for the disturbances.
    careful_inside_margin = 0.52, 0.0..=20.0;
    /// Feet from the careful line to the outside wall, which leave room for a slide.
    careful_outside_margin = 1.1, 0.0..=20.0;
    /// Feet that a manoeuvre keeps from a wall. More is safer, but leaves less room to pass.
    wall_margin = 1.4, 0.0..=10.0;
    /// Share of the line's speed below which a car is taken to be in trouble, not racing.
    crawling_pace = 0.5, 0.1..=0.9;

    // The controller.
    /// Ft/s² of steering for each foot off the path. More holds the path closer, but uses more grip.
    offset_gain = 24.0, 5.0..=60.0;
    /// Ft/s² of steering for each ft/s of drift, as damping. Near 18 the car would oscillate.
    drift_gain = 9.0, 2.0..=16.0;
    /// Share of an error in speed that is corrected in one tick. More brakes more exactly.
    speed_gain = 0.7, 0.05..=1.0;
    /// Braking for each ft/s² of turn beyond the grip, in ft/s². Slowing soon tightens a turn.
    tightening_gain = 8.0, 0.0..=30.0;
    /// Share of grip that `tightening_gain` may brake with. A little costs almost no cornering force.
    max_tightening = 0.1, 0.0..=0.5;

    // Watching rivals.
    /// Seconds after the start in which rivals' laps are not recorded, as none is typical yet.
    settling_time = 6.0, 0.0..=60.0;
    /// Weight of each tick in a rival's acceleration. Less smooths out more jerky driving.
    acceleration_smoothing = 0.25, 0.01..=1.0;
    /// Feet within which a car ahead counts as holding this one up. More builds the urge sooner.
    holding_range = 55.0, 0.0..=300.0;
    /// Seconds after the start in which nobody counts as holding the car up, as the field is bunched.
    spreading_time = 12.0, 0.0..=120.0;
    /// Seconds of being held up that are remembered, which bounds the urge to pass.
    max_held_up = 60.0, 0.0..=300.0;
    /// Share of the held-up time kept after a tick in the clear, so that a brief gap is no reset.
    held_up_kept = 0.995, 0.0..=1.0;

    // The model of a rival, fitted to the next 3 s of the cars in 140 races among five original robots.
    /// Share of a rival's usual offset from the line that is expected again, as laps differ.
    habit_belief = 0.65, 0.0..=1.0;
    /// Share of a rival's distance from its usual path that lasts, as drivers return only part way.
    lasting_stray = 0.5, 0.0..=1.0;
    /// Ft/s² for each foot with which a rival is pulled back to its usual path.
    return_pull = 0.13, 0.0..=2.0;
    /// Extra `return_pull` at the limit of grip, in ft/s² a foot, as corners gather the cars.
    corner_pull = 0.19, 0.0..=2.0;
    /// Damping of a rival's drift, per second. More expects a move across the road to end sooner.
    drift_damping = 0.55, 0.0..=5.0;
    /// Share of a rival's unusual steering that is believed. The rest is noise.
    swerve_belief = 0.45, 0.0..=1.0;
    /// Share of unusual steering that outlasts a step of 0.15 s. More expects longer swerves.
    swerve_kept = 0.87, 0.0..=1.0;
    /// Share of a rival's unusual braking that is believed. More reacts to it earlier.
    slowing_belief = 0.82, 0.0..=1.0;
    /// Share of unusual braking that outlasts a step. More expects a rival to slow further.
    slowing_kept = 0.78, 0.0..=1.0;
    /// Share of a shortfall in pace that a rival makes up in a step. More expects a getaway.
    pace_recovery = 0.05, 0.0..=1.0;
    /// Share of pace that a rival never makes up in corners, where most drivers are slower.
    corner_slowness = 0.05, 0.0..=0.5;
    /// Ft/s² at which a rival can slow on the road: about what tyres and drag give.
    rival_braking = 38.0, 5.0..=100.0;
    /// Ft/s² at which a rival slows on the grass, which drags much harder.
    grass_braking = 65.0, 5.0..=150.0;
    /// Ft/s at which a rival leaves the grass: about the speed of the recovery helper.
    grass_speed = 27.0, 5.0..=80.0;
    /// Seconds after the start in which a slow rival is only getting up to speed.
    getaway_time = 8.0, 0.0..=60.0;
    /// Ft/s below which a rival is not expected to speed up, even at the start.
    stalled_speed = 15.0, 0.0..=60.0;
    /// Share of a rival's drag that counts, allowing for a slipstream. Less expects a getaway.
    rival_drag = 0.75, 0.0..=1.0;
    /// Share of a move across the road that a rival gives up for a car alongside. More dives inside.
    courtesy = 0.25, 0.0..=1.0;
    /// Feet that a rival may be ahead and still give room. More dives from further back.
    level_gap = 13.0, 0.0..=30.0;
    /// Sideways feet at which a rival starts to give room. More expects a wider berth.
    courtesy_room = 16.0, 0.0..=40.0;
    /// Share of the room given that outlasts a step. More expects a rival to stay wide.
    courtesy_kept = 0.98, 0.0..=1.0;

    // Forecasts.
    /// Doubt about a rival not yet seen on this stretch, where a known one has 1. More keeps off.
    unknown_doubt = 1.5, 0.1..=10.0;
    /// Doubt about a rival that is spinning, crawling or pitting, and so may go anywhere.
    erratic_doubt = 3.8, 0.1..=10.0;
    /// Extra doubt for each foot that a rival is off its usual path, as it may come back.
    stray_doubt = 0.051, 0.0..=0.5;
    /// Share of extra doubt for each other car about, as cars in a crowd react to each other.
    crowd_doubt = 0.11, 0.0..=1.0;
    /// Seconds of race left at which risks count in full. More is bolder in every race.
    ample_time = 500.0, 10.0..=5000.0;
    /// Risks count as this power of the time left, since a long race brings better chances.
    patience_exponent = 0.45, 0.0..=2.0;
    /// Share by which risks count more on a winding track, where chances to pass come more often.
    winding_wariness = 8.0, 0.0..=30.0;
    /// Share by which risks count more for each other car about, as one touch leads to more.
    crowd_wariness = 0.026, 0.0..=1.0;
    /// Share by which a pass is worth more for each second held up, so that no train lasts.
    urge = 0.16, 0.0..=2.0;
    /// Feet behind beyond which a car is ignored. More leaves followers more room.
    rear_range = 42.0, 0.0..=200.0;

    // Meeting a rival.
    /// Ft/s of sideways slip at full grip, by which the body points into a turn and needs room.
    body_slip = 6.0, 0.0..=20.0;
    /// Ft/s below which a rival may point any way, since its heading no longer shows.
    spun_speed = 10.0, 1.0..=50.0;
    /// Sine of the angle at which a stopped rival is taken to stand. More makes it wider.
    spun_skew = 0.6, 0.0..=1.0;
    /// Ft/s² from whose braking distance a slow rival is heeded. Corners leave little more.
    heeding_braking = 25.0, 5.0..=60.0;

    // Following.
    /// Feet from the path within which a rival is followed rather than passed. More is meeker.
    in_the_way = 0.4, 0.0..=20.0;
    /// Feet left behind a rival's tail. Less gains slipstream, and touches more often.
    following_gap = 0.9, 0.0..=50.0;
    /// Seconds left behind a rival as well, so that the gap grows with speed and doubt.
    following_time = 0.01, 0.0..=1.0;
    /// Extra seconds in a full pack, which would otherwise pile up in a long braking zone.
    pack_headway = 0.4, 0.0..=2.0;
    /// Nearby cars, this one included, above which a pack begins. Four more are a full pack.
    pack_size = 6.0, 1.0..=64.0;
    /// Feet within which a car counts towards `pack_size`.
    pack_range = 800.0, 0.0..=5000.0;
    /// Ft/s² that must undo any closing speed. The figure is low because the car may be cornering.
    closing_braking = 5.7, 0.5..=30.0;
    /// Ft/s at which a rival is passed with no gap, since a touch then does little harm.
    brush_speed = 10.0, 0.0..=50.0;
    /// Feet of gap whose square adds 1 ft/s to `brush_speed`. More passes wider or more slowly.
    berth = 3.0, 0.1..=20.0;
    /// Seconds ahead at which a rival is checked for coming across. More yields earlier.
    foresight = 0.7, 0.0..=3.0;
    /// Feet that a rival must come over within `foresight` to count, so that weaving is ignored.
    crossing_distance = 8.1, 0.0..=50.0;
    /// Feet of room below which the car drops back from a crossing rival. More gives way more often.
    crossing_room = 3.0, 0.1..=20.0;
    /// Ft/s by which the car then drops back for each foot that the rival comes over. More is meeker.
    yielding = 0.4, 0.0..=5.0;
    /// Ft/s² for each ft/s of error in closing speed. More follows harder, and brakes later.
    following_gain = 5.0, 0.5..=16.0;

    // Risk.
    /// Feet from nose to tail beyond which there is no chance of contact. More hangs back.
    room_along = 5.7, 0.1..=30.0;
    /// Feet more for each second of doubt, as a forecast gets worse with time.
    room_along_growth = 2.5, 0.0..=20.0;
    /// Feet from side to side beyond which there is no chance of contact. More passes wider.
    room_across = 4.6, 0.1..=30.0;
    /// Feet more for each second of doubt, as a rival may wander.
    room_across_growth = 1.5, 0.0..=20.0;
    /// Seconds after which doubt stops growing, since by then the car can answer what it sees.
    doubt_time = 1.4, 0.0..=6.0;
    /// More growth, in ft/s, for each foot that a rival would come over to regain the line.
    exposure_growth = 0.057, 0.0..=1.0;
    /// Share of extra doubt for each unit of violence, so that faster passes are wider.
    doubt_of_violence = 0.3, 0.0..=3.0;
    /// Chance that each foot of overlap adds, so that the search can find the way out of one.
    overlap_chance = 0.22, 0.0..=2.0;
    /// Ft/s of impact at which violence is 1. It grows with the square, as damage does.
    unit_impact = 20.0, 1.0..=100.0;
    /// Ft/s of impact above which violence stops growing, so that violence cannot swamp all else.
    max_impact = 65.0, 1.0..=300.0;
    /// Seconds that any contact costs. More races more cleanly, and passes less.
    touch_cost = 0.5, 0.0..=20.0;
    /// Seconds for each unit of violence, which stand for the damage.
    impact_cost = 2.3, 0.0..=20.0;
    /// Seconds for each squared unit of violence, which stand for a ruined race.
    crash_cost = 2.1, 0.0..=20.0;
    /// Share of harm that is shed for each foot ahead of a rival, as the car behind takes most.
    blame_slope = 0.07, 0.0..=0.5;
    /// Share of harm that counts even when hit from behind. More makes way for others.
    min_blame = 0.02, 0.0..=1.0;
    /// Seconds that being between a rival and the grass costs, as a nudge would put the car off.
    squeeze_cost = 2.3, 0.0..=20.0;
    /// Seconds that a touch costs where the rival could be put on the grass. More is fairer.
    shove_cost = 0.3, 0.0..=50.0;
    /// Feet of road to escape into, below which a squeeze costs anything. More shuns the edge.
    escape_room = 8.5, 0.1..=30.0;
    /// Feet that a rival has to escape into, below which a touch could put the rival off.
    shove_room = 16.0, 0.1..=30.0;
    /// Feet by which a rival alongside may lean over. More fears a squeeze from further off.
    leaning = 6.5, 0.0..=30.0;
    /// Share of a push that goes sideways even when the cars are in line, as none is square.
    punt = 0.065, 0.0..=1.0;
    /// Seconds ahead at which a touch or an impact counts half, as there is time to avoid it.
    blow_time = 0.9, 0.05..=10.0;
    /// Seconds ahead at which a crash counts half: more, as high speeds take longer to shed.
    crash_time = 1.5, 0.05..=10.0;
    /// Seconds ahead at which a squeeze counts half. More shuns a closing gap earlier.
    squeeze_time = 2.0, 0.05..=10.0;
    /// Seconds ahead at which a shove counts half. More backs out of a pass earlier.
    shove_time = 1.0, 0.05..=10.0;
    /// Feet of a sideways push that are undone in a step. More fears the next wall less.
    push_recovery = 0.3, 0.0..=5.0;
    /// Feet more with all grip to spare, since undoing a push takes grip.
    push_recovery_by_grip = 2.0, 0.0..=10.0;

    // The stakes. *Ease* is 0 against a rival for a place, and up to 1 when lapping with a safe lead.
    /// Share by which `squeeze_cost` grows at full ease. More passes less round the outside.
    ease_squeeze = 0.6, 0.0..=30.0;
    /// Share by which `escape_room` and `leaning` grow at full ease.
    ease_room = 0.3, 0.0..=5.0;
    /// Share of `courtesy` that is not counted on at full ease. More dives inside less.
    ease_courtesy = 0.5, 0.0..=1.0;
    /// The ease of lapping a car with no lead in hand.
    lapping_ease = 0.7, 0.0..=1.0;
    /// Share that is taken from `safe_impact` at full ease.
    ease_impact = 0.3, 0.0..=1.0;

    // The guard.
    /// Feet from a wall that the car must always be able to keep. More would disturb the racing line.
    guard_margin = 0.3, -100.0..=5.0;
    /// Ft/s at which the car may meet a rival that does its worst. 40 ft/s does 2,600 points of damage.
    safe_impact = 40.0, 5.0..=300.0;
    /// Ft/s more for each foot that is sure to be left between the cars' sides.
    impact_per_foot = 2.5, 0.0..=20.0;
    /// Ft/s² with which a rival may leave its course. More slows the car for wider passes too.
    wander = 16.0, 0.0..=40.0;
    /// How many times its share of lost lap speed a rival may lose in a corner.
    corner_loss = 2.0, 0.0..=5.0;
    /// Share of the line's lap speed that is expected of a rival which has not finished a lap.
    unknown_pace = 0.9, 0.0..=1.0;
    /// Share of the spare grip that an emergency stop counts on. Less brakes earlier.
    guard_braking = 0.9, 0.1..=1.0;
    /// Ft/s² by which braking eases for each foot to spare. More brakes later and more abruptly.
    guard_gain = 3.0, 0.1..=20.0;

    // The price of a manoeuvre.
    /// Seconds for each share of excess in squared speed: so high that sliding is no way out.
    sliding_cost = 290.0, 10.0..=1000.0;
    /// Share of excess squared speed that is free, since the controller soon takes it off.
    sliding_tolerance = 0.016, 0.0..=0.1;
    /// Seconds for each foot off the road at each step: so high that the grass is no way out.
    off_road_cost = 6.0, 0.1..=20.0;
    /// Seconds for each foot off the line at each step, so that the car does not wander.
    off_line_cost = 0.0002, 0.0..=0.01;
    /// Seconds for each squared foot of jerk at each step, which keep paths smooth.
    jerk_cost = 0.045, 0.0..=1.0;
    /// Seconds for each foot off the line at the horizon, which stand for getting back.
    last_offset_cost = 0.009, 0.0..=0.1;
    /// Seconds for each foot a step of drift at the horizon, which stand for straightening up.
    last_slope_cost = 0.017, 0.0..=0.5;
    /// Seconds for each second of delay at each step, so that the car does not lift too early.
    delay_cost = 0.33, 0.0..=1.0;
    /// Feet behind a rival at which `delay_cost` starts to fade, as haste spoils corner exits.
    haste_range = 60.0, 1.0..=1000.0;
    /// Seconds for each rival that is still ahead at the horizon. More tries harder to pass.
    unpassed_cost = 6.0, 0.0..=30.0;
    /// Feet of gap over which `unpassed_cost` is phased in, so that getting closer already pays.
    pass_length = 105.0, 5.0..=500.0;
    /// Share of `unpassed_cost` that is owed for a rival alongside, as half a pass may yet fail.
    alongside_share = 0.52, 0.0..=1.0;
    /// Ft/s below which a rollout never goes, as a slower car could not steer round anything.
    crawl_speed = 17.0, 1.0..=50.0;

    // The search.
    /// Height of a random bump, as a share of a random step's. A bump bends the path more.
    bump_size = 0.48, 0.0..=3.0;
    /// Ft/s² by which a manoeuvre may hold back, to let a gap open.
    max_lift = 18.0, 0.1..=50.0;
    /// Feet to one side of a rival's middle from which passes are drafted: a car's width and more.
    passing_room = 13.0, 0.0..=50.0;
    /// Feet beyond `passing_room` over which the drafts are spread. More tries wider passes.
    passing_room_spread = 7.0, 0.1..=50.0;
    /// Ticks after which the search runs again, if no station is reached. Fewer react sooner.
    search_period = 3.0, 1.0..=10.0;
    /// Variations tried in each search. This and the other counts are rounded up to fill a batch.
    variations = 13.0, 0.0..=100.0;
    /// Feet behind beyond which a rival is passed, and needs no more than one batch a search.
    attack_range = 10.0, 0.0..=200.0;
    /// Ticks between searches for a pass, rounded down. Fewer see gaps sooner, and cost time.
    pass_period = 5.0, 1.0..=1000.0;
    /// Drafts in each search for a pass. More find narrower gaps, and cost time.
    pass_drafts = 16.0, 1.0..=200.0;
    /// Variations that polish the best draft, so that it can match the current plan.
    pass_variations = 45.0, 0.0..=200.0;
    /// Seconds that a change of mind must gain, so that the car does not dither.
    steadiness = 0.014, 0.0..=0.5;
    /// Seconds given up to regain the more finely planned line, when there is nobody to pass.
    homing = 0.15, 0.0..=5.0;
    /// Share of the line's grip that manoeuvres leave to the controller. More is safer and slower.
    grip_reserve = 0.0023, 0.0..=0.2;
    /// Extra share that manoeuvres leave with a car alongside, to recover from a nudge.
    nudge_reserve = 0.0044, 0.0..=0.2;
    /// Feet of gap over which `nudge_reserve` fades, as a nudge gets less likely.
    nudge_range = 25.0, 1.0..=200.0;
    /// Feet from its manoeuvre at which the car starts a new one, rather than steer back.
    lost_distance = 2.2, 0.5..=20.0;
    /// Feet within which a wall that the car is heading for counts as near. More is warier.
    wall_range = 12.0, 0.0..=50.0;
    /// `lost_distance` near a wall: more, as a new start would accept the drift.
    lost_distance_by_wall = 4.0, 0.5..=20.0;

    // Rejoining.
    /// Ft/s above which a manoeuvre can steer back from the grass, so that no rescue is needed.
    manoeuvring_speed = 30.0, 10.0..=80.0;
    /// Feet off the road from which a car at the pace of a slow corner still needs no rescue.
    verge = 2.0, 0.0..=20.0;
    /// Feet off the road from which any car needs a rescue, as a manoeuvre would cross the traffic.
    deep_in_grass = 15.0, 0.0..=100.0;
    /// Ft/s below which the recovery helper drives, as the tyres cannot slip enough to steer.
    steering_speed = 8.0, 1.0..=15.0;
    /// Ft/s at which the car turns round. Less turns in less room.
    turning_speed = 12.0, 5.0..=40.0;
    /// Ft/s at which the car runs along the edge: about as fast as the grass allows.
    edging_speed = 27.0, 10.0..=60.0;
    /// Radians to the road for each foot from the car's target. More comes back sooner.
    rejoin_angle_per_foot = 0.06, 0.005..=0.5;
    /// The largest rejoining angle, in radians. Less keeps the car out of the traffic.
    max_rejoin_angle = 0.6, 0.1..=1.5;
    /// Rate, per second, at which heading and speed are corrected. Near 18 the car would oscillate.
    rejoin_gain = 4.0, 0.5..=16.0;
    /// Seconds within which a coming car is waited for: about the time to get up to speed.
    clear_time = 2.5, 0.0..=10.0;
    /// The most seconds of waiting, so that a stream of traffic cannot keep the car off for ever.
    max_wait = 8.0, 0.0..=40.0;
    /// Ft/s² by which grass slows the car at such speeds, and which the engine makes up.
    grass_drag = 0.8 * GRAVITY, 0.0..=60.0;

    // Fuel and repairs.
    /// Fuel carried for each pound expected to burn. More is heavier; less risks another stop.
    fuel_factor = 1.03, 1.0..=2.0;
    /// Pounds carried as well, for a trip over the grass.
    fuel_reserve = 0.8, 0.0..=20.0;
    /// Share of its fuel that the car may save by coasting, if that saves a stop.
    max_saving = 0.1, 0.0..=0.1;
    /// Points of damage that call for a stop at any cost, as one more mishap would end the race.
    fragile_damage = 24000.0, 1000.0..=30000.0;
    /// Seconds lost in slowing, stopping and getting away again. More plans fewer stops.
    stop_and_go_time = 7.0, 0.0..=60.0;
}
