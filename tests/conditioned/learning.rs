//! What conditioning and learning achieve.

use chicane::learn::actor_critic::{ActorCritic, Conditioning, Rule};
use chicane::learn::{Budget, Header, Preset, Training};
use chicane::task::tracking::{PlantKind, Tracking, TrackingScores, TrackingSetup, TrainedPlant};

/// The figures of the policy that is kept, and the last score on the curve.
fn train(setup: &TrackingSetup, seed: u64) -> (TrackingScores, f64) {
    let (task, trials) = (Tracking::new(setup), setup.settings.anneal);
    let header = Header {
        origin: None,
        task: setup.system.spec().name.into(),
        preset: Preset::default(),
        seed,
        planned_trials: trials,
        assess_every: trials,
        setup: serde_json::to_string(setup).unwrap(),
    };
    let learner = ActorCritic::new(&task, &setup.settings, seed).unwrap();
    let mut training = Training::start(&task, header, learner);
    let (file, _) = training.run(Budget { trials, time: None }, &mut ()).unwrap();
    let mut trained = TrainedPlant::open(&file).unwrap();
    let comparison = trained.compare();
    (trained.figures(&comparison), file.curve.last().unwrap().score)
}

#[test]
fn with_the_authors_parameters_conditioning_is_worth_fifty_points() {
    use Conditioning::{Direct, DirectCritic, Supervised};
    for (system, trials, lessons) in
        [(PlantKind::Pitch, 20, 100), (PlantKind::Underwater, 5, 10), (PlantKind::Turbine, 2, 10)]
    {
        let last_score = |conditioning, critic| {
            let mut setup = TrackingSetup::new(system, Preset::Thesis);
            let settings = &mut setup.settings;
            (settings.conditioning, settings.critic) = (conditioning, critic);
            (settings.anneal, settings.lessons) = (trials, lessons);
            train(&setup, 1).1
        };
        let unconditioned = last_score(Conditioning::None, Rule::Td);
        for (conditioning, critic) in
            [(Supervised, Rule::Td), (Direct, Rule::TrueOnline), (DirectCritic, Rule::Td)]
        {
            let lead = last_score(conditioning, critic) - unconditioned;
            assert!(lead >= 50.0, "{system:?}, {conditioning:?}: {lead}");
        }
    }
}

#[test]
fn a_short_run_learns_to_beat_the_underwater_teacher() {
    let mut setup = TrackingSetup::new(PlantKind::Underwater, Preset::Fast);
    setup.settings.anneal = 40;
    let (figures, _) = train(&setup, 1);
    assert!(figures.score > figures.teacher_score + 1.0, "{figures:?}");
}

#[test]
#[ignore = "trains with the full default budgets"]
fn the_defaults_beat_each_teacher_on_profiles_that_they_never_met() {
    for (system, seed) in PlantKind::ALL.into_iter().flat_map(|system| [(system, 6), (system, 7)]) {
        let (figures, _) = train(&TrackingSetup::new(system, Preset::Fast), seed);
        assert!(figures.score > figures.teacher_score, "{system:?}: {figures:?}");
        assert!(figures.unseen_score > figures.unseen_teacher_score, "{system:?}: {figures:?}");
    }
}
