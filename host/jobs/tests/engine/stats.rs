//! `trace stats` against the bench's truth.

use lumirig_jobs::Ending;
use lumirig_jobs::stats::{Stats, Summary};
use lumirig_sim::TrueMove;
use lumirig_solver::luminations::{Corner, Exact, Level, State};
use rayon::prelude::*;

use crate::support::{Rig, read, record, seeds, simulation, solve};

fn summary(bytes: &[u8]) -> Summary {
    let mut stats = Stats::default();
    stats.add("a.mcap", &mut read(bytes));
    stats.summary()
}

/// A game's level, whether it was won, its moves, and the fewest.
type Counts = (Option<u8>, bool, u64, Option<u64>);

/// Each game's counts and its seconds.
fn games_of(truth: &[TrueMove]) -> Vec<(Counts, f64)> {
    let starts: Vec<_> =
        (0..truth.len()).filter(|&index| truth[index].scrambled).chain([truth.len()]).collect();
    let game = |ends: &[usize]| {
        let (first, last, level) =
            (truth[ends[0]], truth[ends[1] - 1], Level::new(truth[ends[0]].level).unwrap());
        let before =
            truth[ends[0].saturating_sub(2)..ends[0]].iter().filter_map(|it| Corner::new(it.up));
        let history =
            if level == Level::FIVE { before.collect() } else { vec![level.start_corner()] };
        let start = State::new(
            level,
            Exact { up: Corner::new(first.up).unwrap(), steps: first.steps },
            &history,
        );
        let fewest = start.ok().map(|start| start.distance().into());
        (
            (Some(first.level), last.won(), (ends[1] - ends[0] - 1) as u64, fewest),
            (last.time_us - first.time_us) as f64 / 1e6,
        )
    };
    starts.windows(2).map(game).collect()
}

#[test]
fn the_games_of_the_pilot_and_of_a_hand_are_as_the_bench_counted_them() {
    // In the last, the pilot ends its trace a reading before the display is plain to others.
    let wrong: Vec<_> = seeds(40)
        .into_par_iter()
        .chain([5_000_538])
        .filter_map(|seed| {
            let mut rig = Rig::of(
                simulation(seed, &[]),
                if seed % 2 == 0 { "" } else { "stage.motors = false" },
            );
            let (outcome, bytes) = rig.run(solve(1 + (seed % 5) as u8));
            assert_eq!(outcome.ending, Ending::Yes, "seed {seed}");
            let (truth, games) = (games_of(&rig.truth()), summary(&bytes).games);
            let agrees =
                |((counts, seconds), game): (&(Counts, f64), &lumirig_jobs::stats::Game)| {
                    let it = &game.record;
                    // A game that a hand opens in passing can be switched off before its lights are certain.
                    let is_unseen =
                        counts.2 == 0 && (it.level, it.moves, it.fewest) == (None, 0, None);
                    (is_unseen || *counts == (it.level, it.solved, it.moves, it.fewest))
                        && (it.seconds - seconds).abs() < 0.5
                };
            (truth.len() != games.len() || !truth.iter().zip(&games).all(agrees))
                .then(|| format!("seed {seed}: {truth:?}, not {games:?}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{} of {:?}:\n{}", wrong.len(), seeds(40), wrong.join("\n"));
}

#[test]
fn the_toy_is_measured_as_the_bench_built_it() {
    // In the last, the first move is misread as one of level 5.
    seeds(6).into_par_iter().chain([397]).for_each(|seed| {
        let mut faults: Vec<_> = (1..60).map(|number| format!("hand@{}", 4 * number)).collect();
        faults.push("fading-battery=0.8@120".into());
        let simulation = simulation(seed, &Vec::from_iter(faults.iter().map(String::as_str)));
        let settings = simulation.setup.unknowns.toy;
        let toy = summary(&Rig::of(simulation, "").run(record(240.0)).1).toy;
        let rate_hz = 1000.0 / f64::from(settings.flash_period_ms);
        assert!(
            (toy.flash_rate_hz.unwrap() / rate_hz - 1.0).abs() < 0.03,
            "seed {seed}: {rate_hz}, {toy:?}"
        );
        // A hand takes up to a fifth of a second more to get through the switch's hysteresis.
        let beyond_ms = toy.switch_delay_ms.unwrap() - f64::from(settings.debounce_ms);
        assert!((-30.0..200.0).contains(&beyond_ms), "seed {seed}: {settings:?}, {toy:?}");
        assert!((toy.brightness_drift_percent.unwrap() + 20.0).abs() < 5.0, "seed {seed}: {toy:?}");
    });
}

#[test]
fn a_start_that_the_next_look_denies_is_not_given() {
    // The switch sticks through the opening tilt, so the dark toy looks like a game that is all off.
    let mut rig = Rig::of(simulation(4, &["sticking-switch@4.5+1.5"]), "");
    let (_, bytes) = rig.run(solve(1));
    let game = &summary(&bytes).games[0].record;
    assert!(game.fewest.is_none_or(|fewest| fewest <= game.moves), "{game:?}");
}
