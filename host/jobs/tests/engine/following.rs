//! The follower's list of moves against the bench's truth.

use lumirig_host::person::Nobody;
use lumirig_jobs::Update;
use lumirig_jobs::follow::Follower;

use crate::support::{Rig, seeds, solve};

#[test]
fn the_moves_of_a_game_that_a_hand_disturbs_are_those_that_the_toy_counted() {
    let mut wrong = Vec::new();
    // In the last, the moves in doubt step no corner, and only a later move shows that they counted.
    for seed in seeds(12).chain([1186]) {
        let hand = format!("hand@{}", 7.0 + (seed % 12) as f64 / 6.0);
        let mut rig = Rig::new(seed, &[&hand]);
        let mut follower = Follower::new(rig.0.build.clone());
        rig.run_with(solve(1 + (seed % 4) as u8), None, &mut Nobody, &mut |update| {
            if let Update::Rig { stamp, event } = update {
                follower.follow(*stamp, event);
            }
        });
        let truth = rig.truth();
        let last_game = truth.rsplit(|it| it.scrambled).next().unwrap();
        let counted: Vec<_> = last_game.iter().map(|it| it.up).collect();
        let game = follower.referee.game.unwrap_or_default();
        if game.raised != counted {
            wrong.push(format!("seed {seed}: {counted:?} was followed as {game:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
