// The host of one robot: it turns Chicane's messages into calls, and the results into replies.
//
// Usage: robot ENTRY [TEAM_MATE], with mangled names.
//
// A message is an array of doubles: its length, its tick (-1 for a new session), and the values
// that src/external/robot/wire.rs writes, in the same order. Nothing here has a
// constructor, because the first session is read before the robot's static initialisers run.

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/futex.h>
#endif

#include <atomic>

#include "car.h"

Args args;
Track* currentTrack;
Draw draw = {true};  // some robots do not overtake unless they are being watched
int surface, car_count, current_track;
char* trackfile[32];
Car* pcar[MAX_CARS];
RaceData race_data = {pcar};
__attribute__((weak)) Driver* drivers[MAX_CARS];

// Some robots declare these two, and others have variables of their own by the same names. The
// host's variables are told from a robot's by this starting value.
static const int HOSTS_OWN = -123456789;
__attribute__((weak)) int NSEG = HOSTS_OWN;
__attribute__((weak)) double width = HOSTS_OWN;

namespace {

const int NEW_SESSION = -1;
const int NOBODY = 999;

// The short cut past the pipes, as src/external/page explains it.
struct alignas(128) Mailbox {
  std::atomic<uint32_t> number, is_asleep;
  uint64_t length;
  char bytes[4110 * 8];
};
struct Page {
  std::atomic<uint64_t> is_attached, patience_ns, processor, pipes[2];
  Mailbox to_driver, to_chicane;
}* page;
uint64_t message_number;  // 0 for the first, which comes by the pipe

int from_chicane, to_chicane;
double message[1 << 18];  // holds a track of 10,000 segments
const double* cursor;

track_desc description;
Track track;
Car cars[MAX_CARS];
int my_id;
Stage stage;
unsigned random_state;
rel_state nearby[NEARBY_CARS];
alignas(16) char robot_data[PRIV_DATA_SIZE];
char names[MAX_CARS][32];
char own_name[128];

struct Param {
  char* name;
  double value;
}* params;
int param_count;

// As src/external/robot/reply.rs reads it.
enum AnnotationKind { VALUE, LINE, POINTS, PROFILE };
struct {
  double head[8];
  char annotations[32 << 10];
} answer;
size_t annotation_bytes;
static_assert(sizeof answer <= sizeof Mailbox::bytes);

struct Named : Driver {
  explicit Named(const char* name) { m_sName = name; }
};

double take() { return *cursor++; }

template <class... Fields>
void take(Fields&... fields) {
  ((fields = static_cast<Fields>(take())), ...);
}

void take_text(char (&text)[32]) {
  for (char& letter : text) letter = char(int(take()));
}

#ifdef __linux__
uint64_t now_ns() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * uint64_t(1000000000) + now.tv_nsec;
}

// A process that yields is passed over for one of its time slices. With double slices for robots,
// Chicane has two turns in each round, and so can pass one robot's answer on to the next.
// A woken robot needs the usual slice, or it would wait for busy programs. See sched_setattr(2).
void set_long_slice(bool is_long) {
  static bool was_long;
  if (is_long == was_long) return;
  was_long = is_long;
  struct {
    uint64_t unchanged[3], slice_ns, unused[2];
  } settings;
  if (syscall(SYS_sched_getattr, 0, &settings, sizeof settings, 0) != 0) return;
  settings.slice_ns = is_long ? 2 * settings.slice_ns : 0;
  syscall(SYS_sched_setattr, 0, &settings, 0);
}

// Yields for a while, and then sleeps. Returns the message's length, or 0 if it comes by the pipe.
size_t collect() {
  Mailbox& box = page->to_driver;
  const uint32_t number = ++message_number;
  const uint64_t patience = page->patience_ns;
  set_long_slice(patience);
  for (uint64_t started = 0; box.number != number && patience;) {
    sched_yield();
    if (box.number == number || uint64_t(sched_getcpu()) == page->processor) break;
    const uint64_t now = now_ns();
    if (!started) started = now;
    if (now - started > patience) break;
  }
  while (box.number != number) {
    box.is_asleep = 1;
    const uint32_t seen = box.number;
    if (seen != number) syscall(SYS_futex, &box.number, FUTEX_WAIT, seen, nullptr);
    box.is_asleep.store(0, std::memory_order_relaxed);
  }
  const uint64_t size = box.length;
  if (size > sizeof box.bytes) return 0;
  memcpy(message, box.bytes, size);
  return size;
}

void post(const void* bytes, size_t size) {
  Mailbox& box = page->to_chicane;
  memcpy(box.bytes, bytes, size);
  box.length = size;
  box.number = message_number;
  if (box.is_asleep) syscall(SYS_futex, &box.number, FUTEX_WAKE, 1);
}

void attach_page() {
  const char* number = getenv("CHICANE_PAGE");
  if (!number) return;
  void* start = mmap(nullptr, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, atoi(number), 0);
  syscall(SYS_close, atoi(number));  // a robot may have a variable called `close`
  if (start == MAP_FAILED) return;
  page = static_cast<Page*>(start);
  page->is_attached = 1;
}
#else
size_t collect() { return 0; }
void post(const void*, size_t) {}
void attach_page() {}
#endif

// Waits for a message. Ends the program when Chicane hangs up.
void receive() {
  size_t size = page ? collect() : 0;
  while (size < sizeof(double) || size < message[0] * sizeof(double)) {
    const ssize_t got = read(from_chicane, (char*)message + size, sizeof message - size);
    if (got <= 0) exit(0);
    size += got;
  }
}

// Adds a name and some numbers to the reply. Too long a name or list is cut to one that Chicane
// still finds too long, and the room runs out only well past its other limits.
void annotate(AnnotationKind kind, const char* name, const double* x, const double* y, int count) {
  const size_t name_bytes = name ? strnlen(name, 164) : 0;
  const int points = count < 0 ? 0 : count > 257 ? 257 : count;
  const double head[] = {double(kind), double(name_bytes), double(y ? 2 * points : points)};
  if (annotation_bytes + sizeof head + name_bytes + head[2] * 8 > sizeof answer.annotations) return;
  const auto append = [](const void* bytes, size_t size) {
    if (size) memcpy(answer.annotations + annotation_bytes, bytes, size);
    annotation_bytes += size;
  };
  append(head, sizeof head);
  append(name, name_bytes);
  for (int i = 0; i < points; ++i) {
    append(x + i, sizeof *x);
    if (y) append(y + i, sizeof *y);
  }
}

void reply(double tick, const con_vec& controls, int side_vision) {
  const double head[] = {tick, controls.alpha, controls.vc, controls.fuel_amount,
                         double(controls.request_pit), double(controls.repair_amount),
                         double(side_vision), double(annotation_bytes)};
  memcpy(answer.head, head, sizeof head);
  const size_t size = sizeof head + annotation_bytes;
  annotation_bytes = 0;
  if (message_number) return post(&answer, size);
  if (write(to_chicane, &answer, size) < 0) exit(0);
}

void take_settings() {
  int stage_number;
  take(my_id, stage_number, random_state, surface, car_count);
  take(args.m_iNumLap, args.m_iNumQualLap, args.m_iNumPracticeLap);
  take(args.m_iRaceLength, args.m_bRandomMotion, description.record.speed);
  for (int id = 0; id < car_count; ++id) take_text(names[id]);
  stage = Stage(stage_number);
  args.m_iSurface = surface;
  args.m_iNumCar = car_count;
  args.m_bPractice = args.m_iNumPracticeLap > 0;
}

segment* take_wall() {
  segment* wall = (segment*)calloc(description.NSEG + 1, sizeof(segment));
  for (segment* s = wall; s < wall + description.NSEG; ++s) {
    take(s->radius, s->length, s->beg_x, s->beg_y, s->end_x, s->end_y, s->cen_x, s->cen_y,
         s->beg_ang, s->end_ang);
  }
  return wall;
}

void take_track() {
  track_desc& d = description;
  take_text(d.sName);
  take(d.NSEG, d.width, d.length, d.pit_side, d.pit_entry, d.pit_exit, d.pit_speed);
  take(track.m_fPitLaneStart);
  d.trackout = d.rgtwall = take_wall();
  d.trackin = d.lftwall = take_wall();
  d.seg_dist = (double*)calloc(d.NSEG + 1, sizeof(double));
  for (int i = 0; i < d.NSEG; ++i) take(d.seg_dist[i]);

  strcpy(track.m_sFileName, d.sName);
  track.NSEG = d.NSEG;
  track.length = d.length;
  currentTrack = &track;
  trackfile[current_track] = track.m_sFileName;
  if (NSEG == HOSTS_OWN) NSEG = d.NSEG;
  if (width == HOSTS_OWN) width = d.width;
}

void take_params() {
  take(param_count);
  if (param_count) params = (Param*)calloc(param_count, sizeof(Param));
  for (Param* param = params; param < params + param_count; ++param) {
    int length;
    take(param->value, length);
    param->name = (char*)calloc(length + 1, 1);
    for (int i = 0; i < length; ++i) param->name[i] = char(int(take()));
  }
}

// A situation in which nothing has happened yet.
situation blank_situation() {
  for (rel_state& slot : nearby) {
    slot = rel_state();
    slot.who = NOBODY;
  }
  situation s = situation();
  s.my_ID = my_id;
  s.pm = PM;
  s.data_ptr = robot_data;
  s.nearby = nearby;
  return s;
}

situation take_situation() {
  situation s = blank_situation();
  s.stage = stage;
  take(s.v, s.vn, s.to_lft, s.to_rgt, s.to_end, s.distance);
  take(s.cur_rad, s.cur_len, s.nex_rad, s.nex_len, s.after_rad, s.after_len, s.aftaft_rad,
       s.aftaft_len);
  take(s.alpha, s.vc, s.cen_a, s.tan_a, s.power, s.power_req, s.fuel, s.fuel_mileage, s.damage);
  take(s.time_count, s.start_time, s.lap_time, s.bestlap_speed, s.lastlap_speed, s.behind_leader);
  race_data.m_fElapsedTime = s.time_count;
  take(s.laps_done, s.laps_to_go, s.seg_ID, s.position, s.started);
  take(s.starting, s.backward, s.dead_ahead, s.lap_flag, s.out_pits, s.go_pits);
  const int neighbours = int(take());
  for (rel_state* n = nearby; n < nearby + neighbours; ++n) {
    take(n->who, n->rel_x, n->rel_y, n->rel_xdot, n->rel_ydot, n->dist);
    take(n->to_lft, n->to_rgt, n->v, n->vn, n->alpha);
    take(n->braking, n->for_position, n->coming_from_pits);
  }
  const int shown = int(take());
  for (Car* c = cars; c < cars + shown; ++c) {
    take(c->X, c->Y, c->Speed_avg, c->Bestlap_speed, c->Lastlap_speed);
    take(c->speed_, c->lin_acc_, c->fuel_, c->Laps, c->Damage, c->Seg_id, c->Out);
    take(c->On_pit_lane, c->Coming_from_pits, c->Pitting, c->Done);
    take(c->Distance, c->alpha_, c->Pit_stops, race_data.m_aPosOfCar[c - cars]);
  }
  return s;
}

// A copy of a file under a high number, if the limit on open files allows one.
int move_aside(int file) {
  const int copy = fcntl(file, F_DUPFD_CLOEXEC, 100);
  return copy >= 0 ? copy : fcntl(file, F_DUPFD_CLOEXEC, 0);
}

// Takes the pipes out of the robot's reach, and gets the track ready for its initialisers.
__attribute__((constructor(101))) void connect() {
  from_chicane = move_aside(STDIN_FILENO);
  to_chicane = move_aside(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  for (int id = 0; id < MAX_CARS; ++id) {
    pcar[id] = &cars[id];
    cars[id].Out = 3;
    drivers[id] = new Named(names[id]);
  }
  receive();
  attach_page();
  cursor = message + 2;
  take_settings();
  take_track();
  take_params();
}

__attribute__((destructor(101))) void disconnect() { fflush(stdout); }

// Opens a file as the C library does, and tells the log if that is denied.
FILE* open_file(const char* function, const char* path, const char* mode) {
  FILE* file = reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, function))(path, mode);
  if (!file && errno == EACCES) {
    fprintf(stderr, "chicane: cannot open %s: Permission denied\n", path);
    errno = EACCES;
  }
  return file;
}

// A robot in either style.
struct Robot {
  con_vec (*function)(situation&) = nullptr;
  Driver* object = nullptr;

  // Introduces the robot to its car, as RARS does before any race.
  Robot(const char* symbol, int id) {
    void* entry = dlsym(RTLD_DEFAULT, symbol);
    if (!strstr(symbol, "R9situation")) {
      object = reinterpret_cast<Driver* (*)()>(entry)();
      object->init(id);
      return;
    }
    function = reinterpret_cast<con_vec (*)(situation&)>(entry);
    situation s = blank_situation();
    s.my_ID = id;
    s.starting = 1;
    s.v = 20.0;
    s.cur_len = s.nex_len = s.nex_rad = s.to_lft = s.to_rgt = s.to_end = s.power_req = 1.0;
    function(s);
  }

  con_vec drive(situation& s) { return object ? object->drive(s) : function(s); }
};

}  // namespace

track_desc get_track_description() { return description; }

int r_rand() {
  random_state = random_state * 0x015a4e35u + 1u;
  return (random_state >> 16) & MAXRAND;
}

#ifdef __GLIBC__
FILE* fopen(const char* path, const char* mode) { return open_file("fopen", path, mode); }
FILE* fopen64(const char* path, const char* mode) { return open_file("fopen64", path, mode); }
#endif

void my_name_is(const char* name) { strncpy(own_name, name ? name : "", sizeof own_name - 1); }

double chicane_param(const char* name, double usual) {
  for (const Param* param = params; param < params + param_count; ++param) {
    if (strcmp(param->name, name) == 0) return param->value;
  }
  return usual;
}

void chicane_debug_value(const char* name, double value) { annotate(VALUE, name, &value, 0, 1); }

void chicane_debug_line(const char* name, const double* x, const double* y, int count) {
  annotate(LINE, name, x, y, count);
}

void chicane_debug_points(const char* name, const double* x, const double* y, int count) {
  annotate(POINTS, name, x, y, count);
}

int main(int, char** symbols) {
  Robot robot(symbols[1], my_id);
  const Driver none, *self = robot.object ? robot.object : &none;
  const double colours[] = {double(self->getNoseColor()), double(self->getTailColor())};
  annotation_bytes = 0;
  annotate(PROFILE, self->getName() ? self->getName() : own_name, colours, 0, 2);
  if (const char* team_mate = symbols[2]) Robot(team_mate, my_id == MAX_CARS - 1 ? 0 : MAX_CARS - 1);
  reply(NEW_SESSION, con_vec(), 0);

  for (int side_vision = 0;;) {
    receive();
    cursor = message + 1;
    const double tick = take();
    if (tick == NEW_SESSION) {
      take_settings();
      reply(tick, con_vec(), side_vision);
    } else {
      situation s = take_situation();
      s.side_vision = side_vision;
      const con_vec controls = robot.drive(s);
      side_vision = s.side_vision;
      reply(tick, controls, side_vision);
    }
  }
}
