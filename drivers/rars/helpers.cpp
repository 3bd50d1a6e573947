// The functions that RARS offers to robots, apart from those that need the host's state.

#include "car.h"

double friction(double slip) {
  if (args.m_iSurface == 0) return MYU_MAX0 * slip / (SLIPPING + slip);
  const double build_up = 1.0 - exp(-slip / SLIPPING);
  if (args.m_iSurface == 1) return MYU_MAX1 * build_up;
  return MYU_MAX2 * build_up - (slip > 20.0 ? 0.2 : 0.0);
}

// Two rectangles overlap unless the direction of one of their sides separates them.
int collide(double rel_x, double rel_y, double rotation) {
  const double cosine = cos(rotation), sine = sin(rotation);
  const double across = (CARWID + CARWID * fabs(cosine) + CARLEN * fabs(sine)) / 2.0;
  const double along = (CARLEN + CARLEN * fabs(cosine) + CARWID * fabs(sine)) / 2.0;
  return fabs(rel_x) < across && fabs(rel_x * cosine + rel_y * sine) < across &&
         fabs(rel_y) < along && fabs(rel_y * cosine - rel_x * sine) < along;
}

// The same rules as `sim::recover`.
int stuck(int backward, double v, double vn, double to_lft, double to_rgt, double* alpha,
          double* vc) {
  double turn;  // 1 creeps to the left, -1 to the right, and 0 reverses
  if (to_lft < 0.0 || to_rgt < 0.0) {
    const double side = to_lft < 0.0 ? 1.0 : -1.0, outwards = side * vn;
    const bool is_leaving = outwards > v / 2.0 || (backward && outwards > -v / 2.0);
    turn = is_leaving ? 0.0 : outwards < -v / 2.0 ? side : -side;
  } else if (backward) {
    turn = fabs(vn) > 0.866 * v ? -copysign(1.0, vn) : 0.0;
  } else if (v < 15.0) {
    const double side = to_rgt > to_lft ? 1.0 : -1.0;
    turn = side * vn < -0.7 * v ? -side : side;
  } else {
    return 0;
  }
  *alpha = 0.03 * turn;
  *vc = turn != 0.0 ? 0.66667 * v + 10.0 : v > 10.0 ? 0.0 : -15.0;
  return 1;
}
