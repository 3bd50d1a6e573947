// A RARS robot. It keeps to a lane, and brakes for the corners and cars ahead.
//
// Chicane's drivers/rars/car.h lists all that it is told. What it prints goes to a log.

#include "car.h"
#include "track.h"

// The share of the tyres' grip that is used. An entry, or `chicane tune`, can set another.
static const double BRAVERY = chicane_param("bravery", 0.6);
static const double FUEL_PER_FOOT = 0.0005;  // lb, on the safe side

static double within(double low, double value, double high) {
  return fmax(low, fmin(value, high));
}

static double full_grip() {
  const double peak[] = {MYU_MAX0, MYU_MAX1, MYU_MAX2};
  return g * peak[args.m_iSurface];
}

// The centre line's radius: 0 on a straight, and negative to the right.
static double radius(const track_desc& track, int index) {
  return (track.rgtwall[index].radius + track.lftwall[index].radius) / 2;
}

// Lengths are feet on a straight, but radians in a curve.
static double in_feet(const track_desc& track, int index, double length) {
  return radius(track, index) == 0 ? length : length * fabs(radius(track, index));
}

// What it takes to follow the bend and drift towards the lane. Left is positive.
static double sideways_acceleration(const situation& s, const track_desc& track) {
  const double lane = track.width / 2;  // feet from the right wall
  const double bend = radius(track, s.seg_ID) == 0 ? 0 : s.v * s.v / radius(track, s.seg_ID);
  return bend + 3 * (within(-0.1 * s.v, lane - s.to_rgt, 0.1 * s.v) - s.vn);
}

// The highest speed from which every corner within braking distance can be taken.
static double corner_speed(const situation& s, const track_desc& track) {
  const double grip = BRAVERY * full_grip();
  double squared = HUGE_VAL, distance = 0;
  double length = in_feet(track, s.seg_ID, s.to_end) - 0.2 * s.v;  // brake a moment early
  for (int index = s.seg_ID; distance < s.v * s.v / grip;) {
    if (radius(track, index) != 0) {
      squared = fmin(squared, grip * (fabs(radius(track, index)) + 1.6 * fmax(distance, 0)));
    }
    distance += length;
    index = (index + 1) % track.NSEG;
    length = in_feet(track, index, track.rgtwall[index].length);
  }
  return sqrt(squared);
}

// The highest speed that keeps clear of the cars in this lane.
static double traffic_speed(const situation& s) {
  double limit = HUGE_VAL;
  for (int i = 0; i < NEARBY_CARS && s.nearby[i].who != 999; ++i) {
    const rel_state& other = s.nearby[i];
    if (fabs(other.to_rgt - s.to_rgt) < 14) limit = fmin(limit, other.v + 0.4 * (other.rel_y - 40));
  }
  return fmax(limit, 18);
}

// Whether the tank will last neither to the finish nor to the next chance to stop.
static bool needs_fuel(const situation& s, const track_desc& track) {
  const double to_finish = s.laps_to_go * track.length - s.distance;
  return s.fuel < FUEL_PER_FOOT * fmin(to_finish, 1.3 * track.length);
}

// Called on every tick, and once before the race with made-up values.
con_vec Robot(situation& s) {
  con_vec result = CON_VEC_EMPTY;
  if (s.stage == BEFORE) return result;
  const track_desc track = get_track_description();
  result.fuel_amount = MAX_FUEL;
  result.request_pit = needs_fuel(s, track);
  result.repair_amount = s.damage;

  // On the grass or facing backward, this sets controls that lead back.
  if (stuck(s.backward, s.v, s.vn, s.to_lft, s.to_rgt, &result.alpha, &result.vc)) return result;

  // Tyres push only by slipping: forwards when the wheel's surface speed, vc, is above the car's,
  // and sideways when the wheel is turned by alpha from the way that the car moves.
  const double target = fmin(corner_speed(s, track), traffic_speed(s));
  const double share = within(-0.95, sideways_acceleration(s, track) / full_grip(), 0.95);
  result.vc = s.v + within(-6, target - s.v, 4);
  result.alpha = copysign(SLIPPING * log(1 - fabs(share)), share) / s.v;
  return result;
}
