//! Lines that drivers share.

use chicane::line::{Envelope, Line, LineCache, Margins, Planner};
use chicane::session::Session;
use chicane::sim::Surface;
use chicane::stop::{StopToken, Stopped};

use crate::racing::races::{drivers, noisy, race, track};

#[test]
fn a_cache_serves_the_same_inputs_only_and_keeps_no_stopped_plan() {
    let (hook, kidney) = (track("hook"), track("kidney"));
    let [envelope, gentler] = [0.9, 0.8].map(|share| Envelope::new(Surface::Hard, share));
    let (running, stopped) = (StopToken::default(), StopToken::default());
    stopped.stop();
    let methods: [fn(Planner) -> Result<Line, Stopped>; 3] = [
        |planner| planner.k1999(),
        |planner| planner.k1999_tuned(),
        |planner| planner.min_time().map(|solution| solution.line),
    ];
    for method in methods {
        let lap = |planner: Planner| method(planner).map(|line| line.lap_time());
        // With a stopped token, a planner can give only what the cache has.
        let (cache, margins) = (&LineCache::default(), Margins::even(2.0));
        let idle = Planner { track: &hook, envelope: &envelope, margins, cache, stop: &stopped };
        assert_eq!(lap(idle), Err(Stopped));
        let planned = lap(Planner { stop: &running, ..idle }).unwrap();
        assert_eq!(lap(idle), Ok(planned));
        assert_eq!(lap(Planner { track: &kidney, ..idle }), Err(Stopped));
        assert_eq!(lap(Planner { envelope: &gentler, ..idle }), Err(Stopped));
        assert_eq!(lap(Planner { margins: Margins::even(3.0), ..idle }), Err(Stopped));
    }
}

#[test]
fn drivers_that_share_lines_race_as_if_each_had_planned_alone() {
    let (hook, settings) = (track("hook"), noisy(4, 1));
    let names = ["k1999-tuned", "ace", "k1999", "champion"];
    let apart = names.iter().flat_map(|name| drivers(&hook, &[name], &settings)).collect();
    let mut session = Session::owning(hook.clone(), settings.clone(), apart).unwrap();
    session.run();
    assert_eq!(session.result(&names, 0), race(&hook, &names, settings));
}
