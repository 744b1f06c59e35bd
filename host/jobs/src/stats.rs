//! What traces say of their games and their toy.

use std::io::{self, Write};

use askama::Template;
use lumirig_trace::export::{inert, table};
use lumirig_trace::stored::Event;
use lumirig_trace::{Reader, Record, Topic, one_line};
use serde::Serialize;

use crate::follow::{Follower, GameRecord, ToyFigures, ToyMeter};

/// The plots' size, in the units of their SVG.
const PLOT: [f64; 2] = [720.0, 180.0];

/// One game, and where it is.
#[derive(Clone, Debug, Serialize)]
pub struct Game {
    /// The game.
    #[serde(flatten)]
    pub record: GameRecord,
    /// Its trace.
    pub file: String,
}

/// Gathers the games of one trace after another.
#[derive(Default)]
pub struct Stats {
    games: Vec<Game>,
    meter: ToyMeter,
}

/// All that the traces said.
#[derive(Serialize, Template)]
#[template(path = "stats.html")]
pub struct Summary {
    /// In the order in which they were played.
    pub games: Vec<Game>,
    /// Over all of them.
    pub toy: ToyFigures,
}

impl Stats {
    /// Reads a trace to its end.
    pub fn add(&mut self, file: &str, reader: &mut Reader) {
        let mut follower = Follower::of(reader.header());
        follower.meter = std::mem::take(&mut self.meter);
        reader.want(&[Topic::Sample, Topic::Command, Topic::Event, Topic::Game, Topic::Note]);
        let mut fewest = None;
        for entry in reader {
            follower.read(&entry);
            match entry.record {
                Record::Event(Event::BoardGameBegan { .. }) => fewest = None,
                Record::Event(Event::BoardPlan { count, lower_bound }) => {
                    fewest.get_or_insert(Some(lower_bound).filter(|&bound| bound == count as u64));
                }
                Record::Event(Event::BoardGameEnded(game)) => {
                    let (solved, moves, seconds) =
                        (game.solved, game.moves.len() as u64, game.rig_seconds);
                    let began_s = (entry.stamp.seconds() - seconds).max(0.0);
                    follower.referee.earlier_games.push(GameRecord::of_a_board(
                        solved,
                        moves,
                        fewest.flatten(),
                        [began_s, seconds],
                    ));
                }
                _ => {}
            }
            self.take_games(file, &mut follower);
        }
        follower.finish();
        self.take_games(file, &mut follower);
        self.meter = follower.meter;
    }

    fn take_games(&mut self, file: &str, follower: &mut Follower) {
        for mut record in follower.referee.earlier_games.drain(..) {
            record.raised = Vec::new();
            self.games.push(Game { record, file: file.into() });
        }
    }

    /// All that the traces have said.
    pub fn summary(self) -> Summary {
        Summary { games: self.games, toy: self.meter.figures() }
    }
}

impl Game {
    /// The names of its [`cells`](Self::cells).
    pub const COLUMNS: [&'static str; 8] =
        ["level", "solved", "moves", "fewest", "seconds", "start", "began_s", "file"];

    /// Its fields as text. What is unknown is empty.
    pub fn cells(&self) -> [String; 8] {
        let GameRecord { level, solved, moves, fewest, seconds, start, began_s, .. } = &self.record;
        let known = |value: Option<String>| value.unwrap_or_default();
        [
            known(level.map(|it| it.to_string())),
            solved.to_string(),
            moves.to_string(),
            known(fewest.map(|it| it.to_string())),
            format!("{seconds:.1}"),
            known(start.clone()),
            format!("{began_s:.1}"),
            one_line(&self.file),
        ]
    }
}

impl Summary {
    /// Writes a row for each game.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut table = table(out);
        table.write_record(Game::COLUMNS)?;
        self.games
            .iter()
            .try_for_each(|game| table.write_record(game.cells().map(|cell| inert(&cell))))?;
        table.flush()
    }

    /// Writes one page with plots, which needs nothing else.
    pub fn write_html(&self, mut out: impl Write) -> io::Result<()> {
        Template::write_into(self, &mut out)
    }

    /// The toy's figures, for people.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let ToyFigures {
            flash_rate_hz, switch_delay_ms, brightness, brightness_drift_percent, ..
        } = &self.toy;
        let seen: Vec<f64> = brightness.as_flattened().iter().flatten().copied().collect();
        let range =
            seen.iter().copied().reduce(f64::min).zip(seen.iter().copied().reduce(f64::max));
        let facts = [
            ("Flash rate", flash_rate_hz.map(|hz| format!("{hz} Hz"))),
            ("Switch delay", switch_delay_ms.map(|ms| format!("{ms} ms"))),
            (
                "Brightness",
                range.map(|(least, most)| format!("{least} to {most} counts a millisecond")),
            ),
            ("Its drift", brightness_drift_percent.map(|percent| format!("{percent:+} %"))),
        ];
        facts.into_iter().map(|(name, value)| (name, value.unwrap_or("not seen".into()))).collect()
    }

    fn most_moves(&self) -> u64 {
        self.games.iter().map(|game| game.record.moves).max().unwrap_or(0).max(1)
    }

    /// For each game, the left and the width of its bar, and the tops of its moves and its fewest.
    fn bars(&self) -> Vec<[f64; 4]> {
        let (width, most) = (PLOT[0] / self.games.len().max(12) as f64, self.most_moves() as f64);
        let top = |moves: u64| PLOT[1] * (1.0 - moves as f64 / most).max(0.0);
        let bar = |(index, Game { record, .. }): (usize, &Game)| {
            [index as f64 * width, 0.8 * width, top(record.moves), top(record.fewest.unwrap_or(0))]
        };
        self.games.iter().enumerate().map(bar).collect()
    }

    fn played_s(&self) -> f64 {
        self.toy.curve.last().map_or(0.0, |point| point.0).max(1.0)
    }

    /// The brightness, from 0 to 120 %.
    fn curve(&self) -> String {
        let point = |&(seconds, percent): &(f64, f64)| {
            format!(
                "{:.1},{:.1} ",
                PLOT[0] * seconds / self.played_s(),
                PLOT[1] * (1.0 - percent / 120.0).max(0.0)
            )
        };
        self.toy.curve.iter().map(point).collect()
    }
}
