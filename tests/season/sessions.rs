//! The session loop, its observers, and the calls that do a whole command's work.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Sender};

use chicane::driver::{Abort, Driver, Failure, Novice};
use chicane::meeting::Race;
use chicane::meeting::bench::Bench;
use chicane::session::{GO_ON, Observer, Session, SessionError, Stopwatch};
use chicane::sim::{Controls, Settings, Simulator, Situation};
use chicane::stop::StopToken;
use chicane::track::Track;
use serde_json::to_value;

use crate::scratch::Scratch;
use crate::season::drivers::oval;

fn two_novices() -> Session<'static> {
    let drivers = [(); 2].map(|()| Box::new(Novice::default()) as Box<dyn Driver>);
    Session::owning(oval("oval.trk"), Settings::race(2, 2), drivers.into()).unwrap()
}

#[test]
fn a_session_ends_the_same_alone_observed_reset_or_stepped_from_outside() {
    let [mut alone, mut observed, mut stepped] = [(); 3].map(|()| two_novices());
    alone.run();

    let (mut ticks, mut stopwatch) = (0, Stopwatch::default());
    let mut count = |_: &Simulator| {
        ticks += 1;
        GO_ON
    };
    observed.run_with(&mut [&mut count, &mut stopwatch], &StopToken::default()).unwrap();
    assert!(ticks == alone.sim().tick() && !stopwatch.time(1).total().is_zero());

    let stepping = std::thread::spawn(move || {
        let mut outsider = Novice::default();
        while !stepped.is_over() {
            stepped.observe();
            stepped.ask(|driver, situation| match situation.me.index {
                0 => outsider.drive(situation),
                _ => driver.drive(situation),
            });
            stepped.advance();
        }
        stepped
    });
    let mut again = two_novices();
    again.run_for(400);
    again.reset(alone.sim().track(), alone.sim().settings()).unwrap();
    again.run();
    for other in [observed, stepping.join().unwrap(), again] {
        assert_eq!(other.result(&["a", "b"], 0), alone.result(&["a", "b"], 0));
    }
}

#[test]
fn a_break_an_error_or_a_stop_ends_the_loop_on_that_tick() {
    let (mut session, stop) = (two_novices(), StopToken::default());
    let mut run = |observer: &mut dyn Observer| {
        (session.run_with(&mut [observer], &stop), session.sim().tick())
    };
    assert!(matches!(run(&mut |_: &Simulator| Ok(ControlFlow::Break(()))), (Ok(()), 1)));
    let mut fail = |_: &Simulator| Err("full".into());
    assert!(matches!(run(&mut fail), (Err(SessionError::Observer(_)), 2)));
    let mut interrupt = |_: &Simulator| {
        stop.stop();
        GO_ON
    };
    assert!(matches!(run(&mut interrupt), (Err(SessionError::Abort(Abort::Stopped)), 3)));
}

#[test]
fn one_call_gives_the_document_of_a_command() {
    let (scratch, stop) = (Scratch::new(), StopToken::default());
    let track = std::sync::Arc::new(Track::read(&scratch.path("oval.trk")).unwrap());
    let entrants = || ["novice", "k1999"].map(|name| chicane::entry::find(name).unwrap()).to_vec();
    let result = Race::new(track.clone(), entrants(), 5).run(&mut [], &stop, |_| {}).unwrap();
    assert_eq!(to_value(result).unwrap(), scratch.json("race oval -d novice -d k1999 --seed 5"));

    let report = Bench::new(vec![track], entrants()).run(&stop, || {});
    let mut documents = [to_value(report).unwrap(), scratch.json("bench oval")];
    for document in &mut documents {
        (0..2).for_each(|run| document["results"][run]["plan_s"] = 0.into());
    }
    assert_eq!(documents[0], documents[1]);
}

/// Reports each call, and whether it was a preview.
struct Previewer(Sender<bool>);

impl Driver for Previewer {
    fn drive(&mut self, _: &Situation) -> Result<Controls, Failure> {
        self.0.send(false).unwrap();
        Ok(Controls::new(0.0, 20.0))
    }

    fn preview(&mut self, _: &Situation) -> bool {
        self.0.send(true).is_ok()
    }
}

#[test]
fn all_drivers_preview_a_tick_before_any_is_asked_if_several_want_to() {
    let calls = |cars| {
        let (sender, calls) = mpsc::channel();
        let drivers = (0..cars).map(|_| Box::new(Previewer(sender.clone())) as Box<dyn Driver>);
        let settings = Settings::race(cars, 1);
        Session::owning(oval("oval.trk"), settings, drivers.collect()).unwrap().run_for(3);
        Vec::from_iter(calls.try_iter())
    };
    assert_eq!(calls(2), [true, true, false, false].repeat(3));
    assert_eq!(calls(1), [true, false, false, false]);
}
