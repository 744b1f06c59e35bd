//! Boards as people write them, and the messages for those that cannot be read.

use proptest::prelude::*;

use super::{Format, Grid, Size};
use crate::testing::seeded;
use crate::text::decode;

#[test]
fn every_way_to_write_tiles_gives_the_same_board() {
    let expected = Grid::from_cells(Size::new(2, 3), vec![0, 1, 2, 3, 0, 0]).unwrap();
    for text in [
        "RGB/PRR",
        "rgb / prr/",
        "012\n300\n",
        "012;\n300;",
        "R G B\n\n P\tR\tR ",
        "Red, GREEN, blue\npurple, red, red",
        "sep=;\nMy board;;\n;;\n;\"R\";\"G\";\"B\";\n;;\n;\"P\";\"R\";\"R\";\n",
        "# a comment\nRGB # another\n// a third\nPRR",
        "Saved on 1/2/2024\nRGB\nPRR\n(25 moves)",
        "#TITLE\n０１２\n３００",
        "0E+00,1E+00,2E+00\n3.00,0,0",
        "2x3\nRGB\nPRR",
        "2 3\n0 1 2\n3 0 0",
        "[[0, 1, 2], [3, 0, 0]]",
        "col1,col2,col3\n0.0,1.0,2.0\n3.0,0.0,0.0",
        "| R | G | B |\n|---|---|---|\n| P | R | R |",
        "| | A | B | C |\n|-|:-|:-:|-|\n| 1 | R | G | B |\n| 2 | P | R | R |",
        "```csv\nRGB\nPRR\n```",
        "~~~\nRGB\nPRR\n~~~",
        "```RGB\nPRR```",
        "🟥🟩🟦\n🟪🟥🟥",
        "1 R G B\n2 P R R",
        "My board\n0: 012\n1: 300\n25 moves",
        "  1 2 3\n1 R G B\n2 P R R",
        "row,1,2,3\n1,0,1,2\n2,3,0,0",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,1,2\n\"2\",3,0,0",
        "col0,col1,col2\n0,1,2\n3,0,0",
    ] {
        assert_eq!(Format::tiles(4).read(text).as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn every_way_to_write_lights_gives_the_same_board() {
    let expected = Format::lights().read("010/111/010").unwrap();
    for text in [
        ".*./***/.*.",
        " 3\n . * .\n * * *\n . * .\n 5\n",
        ".#./###/.#.",
        "# the cross\n. # .\n# # #\n. # .",
        "#####\n# 111\n.x.\nXXX\n.x.",
        "Level 1\noff on off\non on on\noff ON off",
        "```txt\n.#.\n###\n.#.\n```",
        "Cross\n---\n.*.\n***\n.*.",
        ",0,1,2\n0,0,1,0\n1,1,1,1\n2,0,1,0",
        "1 .*.\n2 ***\n3 .*.",
        "· ● ·\n● ● ●\n· ● ·",
        "-*-/***/-*-",
        "-----\n|-X-|\n|XXX|\n|-X-|\n-----",
        ".*.\n***\n\n.*.",
    ] {
        assert_eq!(Format::lights().read(text).as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn a_size_that_looks_like_a_row_is_still_a_size() {
    let text = format!("10\n{}10", "* . . . . . . . . .\n".repeat(10));
    assert_eq!(Format::lights().read(&text).unwrap().size(), Size::square(10));
    assert_eq!(Format::lights().read("10\n11").unwrap().cells(), [1, 0, 1, 1]);
}

#[test]
fn numbers_above_nine_stand_between_separators() {
    assert_eq!(Format::tiles(16).read("15 0\n10,1").unwrap().cells(), [15, 0, 10, 1]);
}

#[test]
fn faults_are_placed_and_named() {
    for (text, message) in [
        ("RGB\nRG", "line 2, column 3: row 2 has 2 cells, but row 1 has 3"),
        ("R G\nR G B", "line 2, column 5: row 2 has 3 cells"),
        ("RG/RGB", "line 1, column 6: row 2 has 3 cells"),
        ("RGB\nRYB", "line 2, column 2: unknown colour `Y`"),
        ("RXB\nRGB", "line 1, column 2: unknown colour `X`"),
        ("XYZ\nRGB", "line 1, column 1: unknown colour `X`"),
        ("RGB\nXYZ", "line 2, column 1: unknown colour `X`"),
        ("red gren blue\nred red red", "line 1, column 5: unknown colour `gren`"),
        ("pink teal\nred red", "line 1, column 1: unknown colour `pink`"),
        ("014", "line 1, column 3: unknown colour `4`: with 4 colours, write 0 to 3"),
        ("R,,B\nR,G,B", "line 1, column 3: an empty cell"),
        ("R,G,\n,G,B", "line 2, column 1: this row starts in another column"),
        ("1,2,3\nR,G,B", "line 1, column 1: `1,2,3` could be cells or column numbers"),
        ("3x3\nRGB\nRGB", "line 1, column 1: this says 3x3, but the board is 2x3"),
        ("RG\nsecond board\nRG", "line 2, column 1: unknown colour `second`"),
        ("#N/A,1\n1,1", "line 1, column 1: `#N/A` is a spreadsheet's error value"),
        ("1,1\n1,#REF!", "line 2, column 3: `#REF!` is a spreadsheet's error value"),
        ("NaN,0,1\n0,1,1\n1,0,0", "line 1, column 1: unknown colour `NaN`"),
        ("NaN,1\n1,1", "line 1, column 1: unknown colour `NaN`"),
        ("RGB start\nMy board\nRGB", "line 1, column 1: unknown colour `RGB`"),
        ("0 1\n1 0 is the last row", "line 2, column 5: unknown colour `is`"),
        ("folder/rgb", "line 1, column 1: unknown colour `folder`"),
        ("RGB RGB", "separate all of a row's cells or none"),
        ("[0 1; 1 0]", "line 1, column 5: this row mixes two separators"),
        ("1,0;0,0", "line 1, column 4: this row mixes two separators"),
        ("```RXB\nRGB```", "line 1, column 5: unknown colour `X`"),
        ("1 RG\n2 RG\n4 RG", "line 3, column 1: the rows are numbered, so this one should start"),
        (",0,1\n0,1,0\n1,0,1", "`,0,1` could be column numbers, or a row without its first cell"),
        ("# nothing\n", "there is no board here"),
        ("RRRRR", "the limit is 4 columns"),
        ("R/R/R/R/R", "the limit is 4 rows"),
        ("RRRR/RRRR/RRRR/RRRR", "the limit is 12 cells"),
    ] {
        let error = Format::tiles(4).limited_to(4, 12).read(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text:?}: {error}");
    }
    let slip = Format::lights().read("#.#\n#o#\n...").unwrap_err();
    assert_eq!((slip.line, slip.column), (2, 2));
    let dashes = Format::lights().read("***\n---\n***").unwrap_err().to_string();
    assert!(dashes.starts_with("line 2, column 1: these dashes could be a rule or a row"));
}

#[test]
fn no_board_is_read_as_another() {
    for (text, message) in [
        ("*##\n#*#\n#**", "line 1, column 2: `#` is ambiguous"),
        ("***\n###\n***", "line 2, column 1: `#` is ambiguous"),
        ("1 0 #\n0 1 #", "line 1, column 5: `#` is ambiguous"),
        ("**/*#", "line 1, column 5: `#` is ambiguous"),
        ("simple\n#O#\nOOO\n#O#\nend", "line 2, column 1: `#` is ambiguous"),
        ("0x00001000", "line 1, column 1: `0x00001000` looks like a number"),
        ("0x01\n0x10", "`0x01` looks like a number"),
        ("10x10", "`10x10` looks like a number"),
        ("10\n01\n\n11\n00", "line 4, column 1: a second board may begin here"),
        ("10\n01\n# next\n11\n00", "line 4, column 1: a second board"),
        ("1,0\n0,1\n,\n1,1\n0,0\n,\n1,1", "line 4, column 1: a second board"),
        ("101\n010\n\n111\n000", "line 4, column 1: a second board"),
        ("[[[1,0],[0,1]],[[1,1],[0,0]]]", "line 1, column 18: a second board"),
        ("Cross\n---\n-*-\n***\n-*-", "line 2, column 1: these dashes could be a rule or a row"),
    ] {
        let error = Format::lights().read(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text:?}: {error}");
    }
    assert!(Format::tiles(4).read("0b0110").is_err());
    assert_eq!(Format::lights().read("0x0/x0x").unwrap().cells(), [0, 1, 0, 1, 0, 1]);
}

#[test]
fn a_given_size_settles_a_layout() {
    let read = |format: Format, size: &str, text| format.expecting(size.parse().ok()).read(text);
    let two = "10\n01\n\n11\n00";
    assert_eq!(read(Format::lights(), "4x2", two).unwrap().size(), Size::new(4, 2));
    assert!(read(Format::lights(), "2", two).is_err());
    assert_eq!(read(Format::tiles(4), "2", "2 2\n0 1\n1 0").unwrap().cells(), [0, 1, 1, 0]);
    assert_eq!(read(Format::tiles(4), "2", "2 2\n0 1").unwrap().cells(), [2, 2, 0, 1]);
}

#[test]
fn dashes_are_dark_in_a_board_that_has_no_other_dark_cell() {
    let read = |text| Format::lights().read(text).unwrap();
    assert_eq!(read("|*--|\n|-*-|\n|-**|"), read("100/010/011"));
    assert_eq!(read("*--\n---\n--*"), read("100/000/001"));
    assert_eq!(read("| * | - |\n|---|---|\n| - | - |"), read("10/00"));
    assert!(Format::lights().read("*-./.*-").is_err());
}

#[test]
fn the_characters_for_lit_and_dark_can_be_named() {
    let named = |lit, dark| Format::lights_drawn_with(lit, dark);
    let contest = named(Some("O"), Some("#")).unwrap();
    let board = contest.read("one\n#OO#\n####\nO#o#\nend\n").unwrap();
    assert_eq!(board, Format::lights().read("0110/0000/1010").unwrap());
    assert_eq!(contest.read("simple\n#O#\nOOO\n#O#\nend").unwrap().size(), Size::square(3));
    assert_eq!(
        named(None, Some("#")).unwrap().read("*##/#*#").unwrap().cells(),
        [1, 0, 0, 0, 1, 0]
    );
    assert_eq!(named(Some("0"), Some("1")).unwrap().read("01/11").unwrap().cells(), [1, 0, 0, 0]);
    assert!(named(Some("."), None).unwrap().read(".*").is_err());
    assert!(named(Some("a"), Some("a")).is_err() && named(Some(","), None).is_err());
}

#[test]
fn sizes_are_read() {
    assert_eq!("7".parse(), Ok(Size::square(7)));
    assert_eq!("5X9".parse(), Ok(Size::new(5, 9)));
    for bad in ["", "0", "3x", "3x0", "2x3x4", "-1"] {
        assert!(bad.parse::<Size>().is_err(), "{bad}");
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn written_boards_read_back(
        (rows, columns) in (1_usize..13, 1_usize..13),
        values in prop::collection::vec(0_u8..16, 144),
        colours in 2_u8..=16,
        separator in prop::sample::select(vec!["", " ", ",", ";", "\t", ", ", "\",\""]),
        end in prop::sample::select(vec!["\n", "/", "\n\n", " # note\n"]),
    ) {
        let separator = if colours > 10 && separator.is_empty() { " " } else { separator };
        let grid = Grid::from_fn(Size::new(rows, columns), |r, c| values[r * 12 + c] % colours);
        let line = |row: &[u8]| row.iter().map(u8::to_string).collect::<Vec<_>>().join(separator);
        let text = grid.rows().map(line).collect::<Vec<_>>().join(end);
        prop_assert_eq!(Format::tiles(colours).read(&text), Ok(grid.clone()));
        if colours == 2 {
            prop_assert_eq!(Format::lights().read(&text), Ok(grid));
        }
    }

    #[test]
    fn any_text_gives_a_rectangle_or_a_place(text in "[012RGx#*./,;:|`\"\\[\\] \t\r\né●a-]{0,30}") {
        let text = decode(text.as_bytes()).unwrap();
        for format in [Format::lights(), Format::tiles(12)] {
            match format.read(&text) {
                Ok(grid) => prop_assert_eq!(grid.cells().len(), grid.size().cells().max(1)),
                Err(error) => prop_assert!(error.line <= text.split('\n').count()),
            }
        }
    }
}
