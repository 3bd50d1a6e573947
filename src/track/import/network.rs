//! The circuits in a map. Its ways are cut at their junctions into a graph, whose loops are searched for.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, dvec2};

use super::ImportError;
use super::polyline::{angle_between, distance_to};
use super::read::{Coordinates, Role, SourceLine};

/// Limits on the search, which would otherwise grow exponentially with the junctions.
const MAX_ROADS: usize = 500;
const MAX_LOOPS: usize = 300;
const MAX_STEPS: usize = 200_000;
/// In radians. A loop that turns back this sharply at two junctions only joins the arms of a fork.
const REVERSAL: f64 = 2.0;
/// In feet. A pit lane is at least this long, and stays this near to the road that it bypasses.
const PIT_LENGTH: f64 = 400.0;
const PIT_REACH: f64 = 250.0;
/// In feet. Ways that were drawn by hand miss each other by up to this much.
const NEAR_MISS: f64 = 30.0;
const FEET_PER_DEGREE: f64 = 364_800.0;

type Node = [u64; 2];
/// The vector in feet from one point of the map to another nearby.
type Offset<'a> = &'a dyn Fn(DVec2, DVec2) -> DVec2;

fn node(point: DVec2) -> Node {
    (point + 0.0).to_array().map(f64::to_bits)
}

/// A stretch of road, made of parts of ways.
#[derive(Clone, Default)]
struct Road {
    points: Vec<DVec2>,
    /// The index of each part's way, and its length, which is negative against the way's direction.
    parts: Vec<(usize, f64)>,
}

impl Road {
    fn ends(&self) -> [Node; 2] {
        [node(self.points[0]), node(self.points[self.points.len() - 1])]
    }

    fn length(&self) -> f64 {
        self.parts.iter().map(|(_, length)| length.abs()).sum()
    }

    fn reverse(&mut self) {
        self.points.reverse();
        self.parts.iter_mut().for_each(|(_, length)| *length = -*length);
    }

    /// Goes on along `next`, from whichever of its ends this road has reached.
    fn extend(&mut self, mut next: Self) {
        if self.points.pop().is_some_and(|end| node(end) != next.ends()[0]) {
            next.reverse();
        }
        self.points.append(&mut next.points);
        self.parts.append(&mut next.parts);
    }

    /// The angle through which a closed road turns at a point other than its first.
    fn turn(&self, at: usize, offset: Offset) -> f64 {
        let [from, by, to] =
            [at - 1, at, at % (self.points.len() - 1) + 1].map(|at| self.points[at]);
        angle_between(offset(from, by), offset(by, to)).abs()
    }

    fn names<'a>(&self, ways: &'a [SourceLine]) -> BTreeSet<&'a str> {
        let names = self.parts.iter().map(|&(way, _)| ways[way].name.as_str());
        names.filter(|name| !name.is_empty()).collect()
    }
}

/// A way round, with the roads that it takes and its turn in radians at each junction.
struct Circuit {
    whole: Road,
    roads: BTreeSet<usize>,
    turns: BTreeMap<Node, f64>,
}

/// The lines that a map's ways make. If its raceways make a circuit, other roads are left out.
pub fn lines(
    mut ways: Vec<SourceLine>,
    coordinates: Coordinates,
) -> Result<Vec<SourceLine>, ImportError> {
    let offset = |from: DVec2, to: DVec2| match coordinates {
        Coordinates::Feet => to - from,
        Coordinates::Metres => (to - from) / 0.3048,
        Coordinates::LatLon => {
            (to - from) * dvec2(1.0, libm::cos(from.x.to_radians())) * FEET_PER_DEGREE
        }
        Coordinates::LonLat => {
            (to - from) * dvec2(libm::cos(from.y.to_radians()), 1.0) * FEET_PER_DEGREE
        }
    };
    join_loose_ends(&mut ways, &offset);
    let raceways: Vec<_> = ways.iter().filter(|way| way.role == Role::Raceway).cloned().collect();
    let raced = layouts(&raceways, &offset)?;
    if raced.iter().any(SourceLine::is_closed) {
        return Ok(raced);
    }
    let mut lines = layouts(&ways, &offset)?;
    if !raced.is_empty() {
        // A street circuit is partly raceway, which a building or a car park is not.
        let raced: BTreeSet<_> =
            raceways.iter().flat_map(|way| &way.points).copied().map(node).collect();
        lines.retain(|line| {
            line.points.iter().filter(|point| raced.contains(&node(**point))).count() > 2
        });
    }
    Ok(lines)
}

/// Makes two ways meet halfway where their loose ends are near each other, and near no third.
fn join_loose_ends(ways: &mut [SourceLine], offset: Offset) {
    let mut uses = BTreeMap::<_, usize>::new();
    for point in ways.iter().flat_map(|way| way.points.chunk_by(|a, b| a == b)) {
        *uses.entry(node(point[0])).or_default() += 1;
    }
    let roads = ways.iter().enumerate().filter(|(_, way)| way.role != Role::Aside);
    let ends =
        roads.flat_map(|(at, way)| [0, way.points.len() - 1].map(|end| (at, way.points[end])));
    let loose: Vec<_> = ends.filter(|(_, end)| uses[&node(*end)] == 1).collect();
    if loose.len() > MAX_ROADS {
        return;
    }
    let near = |end: DVec2| {
        Vec::from_iter(loose.iter().filter(|(_, other)| offset(end, *other).length() < NEAR_MISS))
    };
    for &(way, end) in &loose {
        if let [&(one, a), &(other, b)] = near(end)[..]
            && one != other
            && near(a) == near(b)
        {
            let moved = ways[way].points.iter_mut().filter(|point| **point == end);
            moved.for_each(|point| *point = a.midpoint(b));
        }
    }
}

/// The closed ways, the circuits that the others make, and the open paths that are left.
fn layouts(ways: &[SourceLine], offset: Offset) -> Result<Vec<SourceLine>, ImportError> {
    let parts = cut(ways, offset);
    let roads = joined(without_dead_ends(parts.clone()));
    let mut circuits = circuits(&roads, offset).ok_or(ImportError::TooManyJunctions)?;
    circuits.sort_by(|a, b| b.whole.length().total_cmp(&a.whole.length()));

    let is_pit = |&(way, _): &(usize, f64)| ways[way].role == Role::Aside;
    let mut pits: BTreeSet<_> =
        (0..roads.len()).filter(|&road| roads[road].parts.iter().any(is_pit)).collect();
    if pits.is_empty() {
        let pairs = circuits.iter().flat_map(|one| circuits.iter().map(move |other| [one, other]));
        pits.extend(pairs.filter_map(|pair| untagged_pit_lane(pair, &roads, ways, offset)));
    }
    let everywhere =
        circuits.iter().map(|circuit| circuit.whole.names(ways)).reduce(|a, b| &a & &b);

    let mut lines: Vec<_> = ways.iter().filter(|way| way.is_closed()).cloned().collect();
    let forks = meeting(&parts);
    let mut used = BTreeSet::new();
    for Circuit { mut whole, roads, .. } in circuits {
        let is_one_way = |sign: f64| {
            whole.parts.iter().any(|&(way, length)| ways[way].is_one_way && length * sign > 0.0)
        };
        let [forwards, backwards] = [1.0, -1.0].map(is_one_way);
        let is_aside = !roads.is_disjoint(&pits)
            || (forwards && backwards)
            || is_sliver(&whole, &forks, offset);
        if !is_aside {
            used.extend(whole.parts.iter().map(|&(way, _)| way));
        }
        if whole.parts.iter().all(|&(way, _)| ways[way].is_closed()) {
            continue;
        }
        let is_mostly_against = whole.parts.iter().map(|(_, length)| length).sum::<f64>() < 0.0;
        if if forwards == backwards { is_mostly_against } else { backwards } {
            whole.reverse();
        }
        // A fixed start makes the result the same for any order of the ways.
        whole.points.pop();
        let first = (0..whole.points.len()).min_by_key(|&index| node(whole.points[index]));
        whole.points.rotate_left(first.unwrap_or(0));
        whole.points.push(whole.points[0]);
        let mut names = Vec::from_iter(whole.names(ways));
        names.sort_by_key(|name| everywhere.as_ref().is_some_and(|all| all.contains(name)));
        let role = if is_aside { Role::Aside } else { Role::Road };
        let (name, points) = (names.join(", "), whole.points);
        lines.push(SourceLine { name, points, role, has_no_start: true, ..SourceLine::default() });
    }

    let is_left = |road: &Road| !used.contains(&road.parts[0].0) && !is_pit(&road.parts[0]);
    let paths = joined(parts.into_iter().filter(is_left).collect());
    lines.extend(paths.into_iter().filter(|path| path.ends()[0] != path.ends()[1]).map(|path| {
        let name = Vec::from_iter(path.names(ways)).join(", ");
        let role = ways[path.parts[0].0].role;
        SourceLine { name, points: path.points, role, ..SourceLine::default() }
    }));
    Ok(lines)
}

/// The ways, cut wherever one ends or two meet. A stretch that is mapped twice is kept once.
fn cut(ways: &[SourceLine], offset: Offset) -> Vec<Road> {
    let (mut owners, mut junctions) = (BTreeMap::new(), BTreeSet::new());
    for (index, SourceLine { points, .. }) in ways.iter().enumerate() {
        junctions.extend([points[0], points[points.len() - 1]].map(node));
        let nodes = points.iter().copied().map(node);
        junctions.extend(nodes.filter(|&node| *owners.entry(node).or_insert(index) != index));
    }
    let mut order = Vec::from_iter(0..ways.len());
    order.sort_by_key(|&way| !ways[way].is_closed());
    let (mut parts, mut seen) = (Vec::new(), BTreeSet::new());
    for way in order {
        let mut all = ways[way].points.clone();
        all.dedup();
        let cuts = Vec::from_iter((0..all.len()).filter(|&at| junctions.contains(&node(all[at]))));
        for points in cuts.array_windows().map(|&[from, to]| all[from..=to].to_vec()) {
            let nodes: BTreeSet<_> = points.iter().copied().map(node).collect();
            // A closed way that meets no other is a circuit as it stands.
            if !(cuts.len() == 2 && ways[way].is_closed()) && seen.insert(nodes) {
                let length = points.array_windows().map(|&[a, b]| offset(a, b).length()).sum();
                parts.push(Road { points, parts: vec![(way, length)] });
            }
        }
    }
    parts
}

/// The roads that end at each node. A ring is there twice.
fn meeting(roads: &[Road]) -> BTreeMap<Node, Vec<usize>> {
    let mut meeting = BTreeMap::<_, Vec<_>>::new();
    for (index, road) in roads.iter().enumerate() {
        road.ends().into_iter().for_each(|end| meeting.entry(end).or_default().push(index));
    }
    meeting
}

fn without_dead_ends(roads: Vec<Road>) -> Vec<Road> {
    let mut meeting = meeting(&roads);
    let mut pending: Vec<_> = meeting.keys().copied().collect();
    while let Some(end) = pending.pop() {
        let [dead] = meeting[&end][..] else { continue };
        for end in roads[dead].ends() {
            meeting.entry(end).or_default().retain(|&road| road != dead);
            pending.push(end);
        }
    }
    let living: BTreeSet<_> = meeting.into_values().flatten().collect();
    living.into_iter().map(|index| roads[index].clone()).collect()
}

/// Joins roads wherever only two meet.
fn joined(roads: Vec<Road>) -> Vec<Road> {
    let meeting = meeting(&roads);
    let mut roads: Vec<_> = roads.into_iter().map(Some).collect();
    let join = |index: usize| {
        let mut road = roads[index].take()?;
        for _ in 0..2 {
            while let [one, other] = meeting[&road.ends()[1]][..]
                && let Some(next) = roads[one].take().or_else(|| roads[other].take())
            {
                road.extend(next);
            }
            road.reverse();
        }
        Some(road)
    };
    meeting
        .values()
        .flatten()
        .copied()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter_map(join)
        .collect()
}

/// Every loop that a car could drive, by depth-first search, or none if there are too many to try.
fn circuits(roads: &[Road], offset: Offset) -> Option<Vec<Circuit>> {
    (roads.len() <= MAX_ROADS).then_some(())?;
    let meeting = meeting(roads);
    let (mut loops, mut tried) = (Vec::new(), 0);
    // Each loop is found from its first road alone.
    let mut pending: Vec<_> = (0..roads.len()).map(|at| (vec![at], roads[at].ends()[1])).collect();
    while let Some((route, reached)) = pending.pop() {
        if reached == roads[route[0]].ends()[0] {
            loops.push(route.clone());
        }
        for &next in meeting[&reached].iter().filter(|next| **next > route[0]) {
            tried += 1;
            (tried <= MAX_STEPS && loops.len() <= MAX_LOOPS).then_some(())?;
            if !route.contains(&next) {
                let [from, to] = roads[next].ends();
                let onwards = if from == reached { to } else { from };
                pending.push(([&route[..], &[next]].concat(), onwards));
            }
        }
    }
    let circuit = |route: Vec<usize>| {
        let (mut whole, mut joints) = (Road::default(), Vec::new());
        for &road in &route {
            whole.extend(roads[road].clone());
            joints.push(whole.points.len() - 1);
        }
        let turns =
            joints.into_iter().map(|at| (node(whole.points[at]), whole.turn(at, offset))).collect();
        Circuit { whole, roads: route.into_iter().collect(), turns }
    };
    let mut circuits: Vec<_> = loops.into_iter().map(circuit).collect();
    circuits.retain(|circuit| circuit.turns.values().filter(|turn| **turn > REVERSAL).count() < 2);
    // Of the ways round the same roads, as at a crossroads, the straightest is the circuit.
    let turning = |circuit: &Circuit| circuit.turns.values().sum::<f64>();
    circuits.sort_by(|a, b| a.roads.cmp(&b.roads).then(turning(a).total_cmp(&turning(b))));
    circuits.dedup_by(|a, b| a.roads == b.roads);
    Some(circuits)
}

/// Whether a loop is thin and turns sharply at two forks, as a pit lane and its straight do.
fn is_sliver(whole: &Road, forks: &BTreeMap<Node, Vec<usize>>, offset: Offset) -> bool {
    let points = &whole.points;
    let is_sharp_fork = |&at: &usize| {
        forks.get(&node(points[at])).is_some_and(|roads| roads.len() > 2)
            && whole.turn(at, offset) > 1.2
    };
    let sweep = |&[from, to]: &[DVec2; 2]| offset(points[0], from).perp_dot(offset(points[0], to));
    let mean_width = points.array_windows().map(sweep).sum::<f64>().abs() / whole.length();
    mean_width < PIT_REACH / 2.0 && (1..points.len()).filter(is_sharp_fork).count() >= 2
}

/// The one road by which `detour` differs from `main`, if it has no name of its own, branches off
/// at both ends, and runs alongside.
fn untagged_pit_lane(
    [detour, main]: [&Circuit; 2],
    roads: &[Road],
    ways: &[SourceLine],
    offset: Offset,
) -> Option<usize> {
    let mut own = detour.roads.difference(&main.roads);
    let (Some(&index), None) = (own.next(), own.next()) else { return None };
    let lane = &roads[index];
    let bypassed = main.whole.length() - detour.whole.length() + lane.length();
    let branches = |end| main.turns.get(end).is_some_and(|turn| detour.turns[end] > turn + 0.02);
    let is_beside = |&point: &DVec2| {
        let mut sides = main.whole.points.array_windows();
        sides.any(|side| distance_to(side.map(|end| offset(point, end)), DVec2::ZERO) < PIT_REACH)
    };
    let is_pit_lane = lane.length() > PIT_LENGTH
        && (0.7..1.3).contains(&(lane.length() / bypassed))
        && lane.ends().iter().all(branches)
        && lane.names(ways).is_subset(&main.whole.names(ways))
        && lane.points.iter().step_by(lane.points.len() / 20 + 1).all(is_beside);
    is_pit_lane.then_some(index)
}
