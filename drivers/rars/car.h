// The interface of a RARS robot, as Chicane provides it. docs/write/robots.md is its manual.
//
// Units are feet, seconds, radians, pounds and slugs. This header is included before a robot's
// first line, so that the robot's own macros (min, max, PI) cannot upset it or the libraries.
// It must stay valid C++98.
#ifndef CHICANE_CAR_H
#define CHICANE_CAR_H

#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <fstream>
#include <iomanip>
#include <iostream>

using namespace std;

const double PI = 3.14159265;
const double g = 32.2;
const double delta_time = 0.0549;        // one tick
const double MPH_FPS = 3600.0 / 5280.0;  // miles an hour in one foot a second
const double CARLEN = 20.0;
const double CARWID = 10.0;
const double M = 75.0;           // the car's mass without fuel
const double PM = 1e5;           // the engine's power
const double DRAG_CON = 0.0065;  // drag is this times speed squared
const double MAX_FUEL = 150.0;
const double MYU_MAX0 = 1.0;  // peak grip on each surface
const double MYU_MAX1 = 1.05;
const double MYU_MAX2 = 1.8;
const double SLIPPING = 2.0;             // the slip speed over which grip builds up
const unsigned long MAX_DAMAGE = 30000;  // a car with more retires
const double SFC = 0.45e-6;              // pounds of fuel for a foot-pound of work
const double STARTING_SPEED = 20.0;      // on the grid
const double REVERSE_GEAR_LIMIT = 20.0;  // above this speed, a negative vc counts as 0
const double DEGPRAD = 180.0 / 3.14159265358979323846;
const int PRIV_DATA_SIZE = 4096;
const int NEARBY_CARS = 5;
const int MAX_CARS = 32;
const int MAXRAND = 32767;

enum Stage { BEFORE, QUALIFYING, PRACTICE, RACING, FINISHED };

// Robots leave fields of their reply unset, and also fill it from braces, which a constructor
// would forbid. In C++98 the compiler's flags do the zeroing.
#if __cplusplus >= 201402L
#define CHICANE_ZEROED = 0
#else
#define CHICANE_ZEROED
#endif

// A robot's reply.
struct con_vec {
  double alpha CHICANE_ZEROED;        // from the velocity to the wheel, left positive
  double vc CHICANE_ZEROED;           // the wheel's surface speed
  double fuel_amount CHICANE_ZEROED;  // the starting load, or what to add at a stop
  int request_pit CHICANE_ZEROED;     // 1 asks for a stop
  int repair_amount CHICANE_ZEROED;   // damage to repair at that stop
};
#define CON_VEC_EMPTY {0.0, 0.0, 0.0, 0, 0}

// A car close ahead. y runs along your velocity, and x to its right.
struct rel_state {
  int who;  // its id, or 999 in an empty slot
  double rel_x, rel_y, rel_xdot, rel_ydot;
  double dist;
  double to_lft, to_rgt, v, vn, alpha;  // its own values
  int braking;
  int for_position;  // it has done at least as many laps as you
  int coming_from_pits;
};

// What a robot sees on one tick.
struct situation {
  double v, vn;           // speed, and its part towards the left wall
  double to_lft, to_rgt;  // from each wall, negative beyond it
  // This segment and the next three. A radius is the inner wall's: 0 on a straight, negative to
  // the right. Lengths are feet on a straight and radians in a curve.
  double to_end;
  double cur_rad, cur_len, nex_rad, nex_len, after_rad, after_len, aftaft_rad, aftaft_len;
  double distance;   // past the finish line, along the centre line
  double alpha, vc;  // as applied on the last tick
  double cen_a, tan_a;
  double power, power_req;  // as shares of PM
  double pm;                // PM again, for robots from a fork in which it varies
  double fuel;
  double fuel_mileage;  // miles a pound, over the last three laps
  unsigned long damage;
  double time_count, start_time, lap_time;
  double bestlap_speed, lastlap_speed;
  double behind_leader;  // seconds at the line or, if negative, laps
  Stage stage;
  int starting;  // 1 on a session's first tick
  int backward, dead_ahead, lap_flag;
  int laps_done, laps_to_go;  // to go in the race, during practice and qualifying too
  int seg_ID, my_ID, position, started;
  int out_pits, go_pits;
  int side_vision;    // set it to have cars alongside listed too
  void* data_ptr;     // PRIV_DATA_SIZE bytes of your own
  rel_state* nearby;  // NEARBY_CARS slots, nearest first
};

// One wall of one segment.
struct segment {
  double radius, length;
  double beg_x, beg_y, end_x, end_y, cen_x, cen_y;
  double beg_ang, end_ang;
};

struct track_desc {
  int NSEG;
  double width, length;
  char sName[32];
  segment *rgtwall, *lftwall;
  segment *trackout, *trackin;  // older names for the same
  double* seg_dist;             // from the finish line to each segment's end
  int pit_side;                 // 1 right, -1 left
  double pit_entry, pit_exit, pit_speed;
  struct {
    double speed;
  } record;  // the lap record, or 0
};

enum {
  oBLACK, oBLUE, oGREEN, oCYAN, oRED, oMAGENTA, oBROWN, oLIGHTGRAY,
  oDARKGRAY, oLIGHTBLUE, oLIGHTGREEN, oLIGHTCYAN, oLIGHTRED, oLIGHTMAGENTA, oYELLOW, oWHITE
};

// The base of a class-style robot, which also defines `Driver* getNAMEInstance()`.
class Driver {
 public:
  Driver()
      : m_sName(0), m_sAuthor(0), m_sDescription(0), m_sBitmapName2D(0), m_sModel3D(0),
        m_sName2(), m_iNoseColor(0), m_iTailColor(0) {}
  virtual ~Driver() {}
  virtual void init(int) {}
  virtual con_vec drive(situation&) {
    con_vec idle = CON_VEC_EMPTY;
    return idle;
  }
  const char* getName() const { return m_sName; }
  int getNoseColor() const { return m_iNoseColor; }
  int getTailColor() const { return m_iTailColor; }

 protected:
  const char *m_sName, *m_sAuthor, *m_sDescription, *m_sBitmapName2D, *m_sModel3D;
  char m_sName2[32];
  int m_iNoseColor, m_iTailColor;
};

void my_name_is(const char* name);
track_desc get_track_description();
int r_rand();
// The tyres' grip at a slip speed.
double friction(double slip);
// Whether a car that is centred there, and turned left by `rotation`, overlaps yours.
int collide(double rel_x, double rel_y, double rotation);
// If the car is off the road, turned round or nearly stopped, sets controls and returns 1.
int stuck(int backward, double v, double vn, double to_lft, double to_rgt, double* alpha,
          double* vc);

// A parameter from the robot's entry, or else `usual`. It can be called at any time.
double chicane_param(const char* name, double usual);

// These show the robot's thinking on this tick, in a replay. Points are in the axes of Car::X and Y.
void chicane_debug_value(const char* name, double value);
void chicane_debug_line(const char* name, const double* x, const double* y, int count);
void chicane_debug_points(const char* name, const double* x, const double* y, int count);

// The settings of the meeting.
struct Args {
  int m_iSurface, m_iNumCar, m_iCurrentTrack;
  int m_iNumQualLap, m_iNumPracticeLap;  // 0 if the meeting has no such session
  long m_iNumLap;                        // of the race
  long m_iRaceLength;                    // the miles asked for, or 0 if laps were
  bool m_bPractice;                      // the meeting has practice
  bool m_bRandomMotion;                  // grip varies at random
};
struct Track {
  char m_sFileName[32];
  int NSEG;
  double length;
  double m_fPitLaneStart;  // from the finish line to the first pit box
};
struct Draw {
  bool m_bDisplay;
};
extern Args args;
extern Track* currentTrack;
extern Draw draw;
extern int surface, car_count, current_track;
extern char* trackfile[32];

inline double vec_mag(double x, double y) { return sqrt(x * x + y * y); }
inline int iround(double x) { return int(x < 0.0 ? x - 0.5 : x + 0.5); }
// The next segment and the previous one, round the lap.
inline int incseg(int i) { return (i + 1) % currentTrack->NSEG; }
inline int decseg(int i) { return (i + currentTrack->NSEG - 1) % currentTrack->NSEG; }

// The public state of every car.
class Car {
 public:
  double X, Y, Distance, Speed_avg, Bestlap_speed, Lastlap_speed;
  int Out;  // 0 running, 1 retired, 2 in its pit box, 3 not in this session
  int On_pit_lane, Coming_from_pits, Pitting, Seg_id, Pit_stops;
  int Done;  // it has finished
  long Laps;
  unsigned long Damage;
  double get_speed() const { return speed_; }
  double get_lin_acc() const { return lin_acc_; }
  double get_fuel() const { return fuel_; }
  double get_alpha() const { return alpha_; }
  unsigned long get_damage() const { return Damage; }

  double speed_, lin_acc_, fuel_, alpha_;
};
struct RaceData {
  Car** cars;
  int m_aPosOfCar[MAX_CARS];  // each car's place, from 0
  double m_fElapsedTime;
};
extern RaceData race_data;
extern Car* pcar[MAX_CARS];
extern Driver* drivers[MAX_CARS];  // for their names, which are those of the results

#endif
