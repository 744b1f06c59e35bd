//! Recognises row and column numbers round a board, where they cannot be cells.

use super::cells::{self, Fault, tokens};
use super::format::Format;
use crate::text::quoted;

/// What programs write for a cell that has no value. It is no heading of the row numbers.
const MISSING_VALUES: [&str; 5] = ["NaN", "NA", "null", "None", "?"];

/// The number that opens a row, as in `3 R G`, `3,R,G` or `3: RG`.
pub(super) struct Numbered<'a> {
    pub number: usize,
    /// It ends in a colon, a full stop or a bracket.
    is_marked: bool,
    pub cells: &'a str,
}

impl<'a> Numbered<'a> {
    pub fn of(row: &'a str) -> Option<Self> {
        let label = tokens(row).next()?;
        let digits = label.strip_suffix([':', '.', ')']).unwrap_or(label);
        let is_plain = digits == "0" || digits.starts_with(|digit| matches!(digit, '1'..='9'));
        let number = digits.parse().ok().filter(|_| is_plain)?;
        let cells = &row[label.as_ptr().addr() - row.as_ptr().addr() + label.len()..];
        tokens(cells).next().map(|_| Self { number, is_marked: digits != label, cells })
    }

    /// A row numbered 0 or 1, and its number of cells.
    fn first(format: &Format, row: &'a str) -> Option<(Self, usize)> {
        let (row, mut cells) = (Self::of(row).filter(|row| row.number <= 1)?, Vec::new());
        cells::read(format, row.cells, &mut cells).ok().map(|_| (row, cells.len()))
    }

    fn stands_out(&self) -> bool {
        self.is_marked || !cells::is_numeric(self.cells)
    }
}

/// The number of `row`, if it and `next` are plainly the first two of some numbered rows.
pub(super) fn first_number(format: &Format, row: &str, next: &str) -> Option<usize> {
    let next = Numbered::of(next).filter(Numbered::stands_out)?;
    let (row, _) = Numbered::first(format, row)?;
    (row.stands_out() && next.number == row.number + 1).then_some(row.number)
}

/// The number of `next`, if that is a numbered row and `header` names its columns.
pub(super) fn first_number_below<'a>(
    format: &Format,
    header: &'a str,
    next: &str,
) -> Result<Option<usize>, Fault<'a>> {
    let margin = |row: &str| tokens(row).next().map(|it| it.as_ptr().addr() - row.as_ptr().addr());
    let is_corner = |word: &str| {
        let is_missing = MISSING_VALUES.iter().any(|it| it.eq_ignore_ascii_case(word));
        !cells::is_numeric(word) && format.cell(word).is_none() && !is_missing
    };
    let has_corner = margin(header) <= margin(next);
    if has_corner && !tokens(header).next().is_some_and(is_corner) {
        return Ok(None);
    }
    let names = || tokens(header).skip(has_corner.into());
    let fits =
        |&(_, columns): &(_, usize)| counts_from_first(names()) && names().count() == columns;
    let Some((row, _)) = Numbered::first(format, next).filter(fits) else { return Ok(None) };
    if has_corner || row.stands_out() || names().any(|name| format.cell(name).is_none()) {
        return Ok(Some(row.number));
    }
    let problem = format!(
        "{} could be column numbers, or a row without its first cell: \
         leave out row and column numbers, and give every cell a value",
        quoted(header.trim())
    );
    Err(Fault { at: header, problem })
}

/// Two or more names like `0 1 2`, `V1 V2 V3` or `A B C`.
fn counts_from_first<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    let mut numbers = names.map(|name| match *name.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => {
            Some(usize::from(letter.to_ascii_lowercase() - b'a') + 1)
        }
        _ => name.trim_start_matches(char::is_alphabetic).parse().ok(),
    });
    let (Some(Some(first @ 0..=1)), Some(second)) = (numbers.next(), numbers.next()) else {
        return false;
    };
    [second].into_iter().chain(numbers).zip(first + 1..).all(|(number, due)| number == Some(due))
}
