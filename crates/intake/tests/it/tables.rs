use intentc_intake::{Options, Role};

use crate::workspace::*;

pub const CSV: &str = "ID,Title,Requirement,Acceptance criteria,Depends on,Priority
LK-1,Door,\"The door must latch, and stay shut.\",\"Given an open door, when it is pushed, then it latches\",,High
LK-2,Lamp,The lamp must light in a café.,,LK-1,Low
";

const READ: &str = "LK-1 (LK-1) Door
  = The door must latch, and stay shut.
  > Given an open door / When it is pushed / Then it latches
LK-2 (LK-2) Lamp
  = The lamp must light in a café.
  + LK-1";

fn cells() -> Vec<Vec<String>> {
    let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(CSV.as_bytes()).into_records();
    rows.map(|row| row.unwrap().iter().map(str::to_owned).collect()).collect()
}

#[test]
fn every_kind_of_table_reads_alike() {
    let joined = |separator: &str| cells().iter().map(|row| row.join(separator) + "\n").collect::<String>();
    let markdown = joined(" | ").replacen('\n', "\n-|-|-|-|-|-\n", 1);
    for (name, text) in [
        ("r.csv", CSV.to_owned()),
        ("stdin:1", joined("\t")),
        ("r.csv", format!("sep=;\nRequirements;;\n\n{};;;\nTotal: 2\n", joined(";"))),
        ("r.csv", edited(CSV, "ID,Title,Requirement,", " req. id ,NAME,Description (EN),")),
        ("r.csv", format!("{CSV}{}", CSV.lines().next().unwrap())),
        ("prd.md", format!("# Lockers\n## Risks\n|Risk ID|Description|\n|-|-|\n|R-1|Rust|\n## Scope\n{markdown}")),
    ] {
        assert_eq!(Workspace::of(name, &text).outline(), READ, "{text}");
    }
}

#[test]
fn a_workbook_gives_its_sheet_of_requirements() {
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet()
        .set_name("Risks")
        .unwrap()
        .write_row_matrix(0, 0, [["ID", "Description"], ["R-1", "Rust"]])
        .unwrap();
    let sheet = book.add_worksheet();
    sheet.write(0, 1, "Locker requirements").unwrap().write_row_matrix(3, 1, cells()).unwrap();
    sheet.write(1_000_000, 16_000, "stray").unwrap();
    book.add_worksheet().set_hidden(true).write_row_matrix(0, 0, cells()).unwrap();
    let bytes = book.save_to_buffer().unwrap();
    let mut workspace = Workspace::default();
    let import = workspace.take(vec![reading("r.xlsx", &bytes, &Options::default()).unwrap()]).unwrap();
    assert_eq!((workspace.outline().as_str(), import.sources[0].left_out.len()), (READ, 4));
    assert!(reading("r.xlsx", &bytes[..900], &Options::default()).err().unwrap().to_string().contains("workbook"));
}

#[test]
fn a_small_workbook_cannot_fill_the_memory() {
    let refusal = |bytes: &[u8]| reading("r.xlsx", bytes, &Options::default()).err().unwrap()[0].message.clone();
    for (column, text, rows) in [(0, "long ".repeat(6000), 3000), (255, "wide".to_owned(), 12_000)] {
        let mut book = rust_xlsxwriter::Workbook::new();
        book.add_worksheet().write_column(0, column, vec![text.as_str(); rows]).unwrap();
        assert_eq!(refusal(&book.save_to_buffer().unwrap()), "r.xlsx has over 64 MiB of cells");
    }
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive
        .start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default().compression_level(Some(1)))
        .unwrap();
    std::io::Write::write_all(&mut archive, &vec![b' '; 65 << 20]).unwrap();
    assert_eq!(refusal(&archive.finish().unwrap().into_inner()), "r.xlsx unpacks to more than 64 MiB");
}

#[test]
fn a_row_that_would_be_misread_is_refused() {
    let cases = [
        ("light in", "light, and blink, in", 3, "more cells"),
        ("shut.\"", "shut.", 2, "does not end at its quote"),
        ("The lamp", "\"The lamp", 3, "does not end at its quote"),
        ("Door,\"", "Door, \"", 2, "space before"),
        ("The lamp must light in a café.", "#REF!", 3, "#REF!"),
        ("LK-2", "lk-1", 3, "lines 2 and 3"),
        (",LK-1,Low", ",LK-9,Low", 3, "names LK-9"),
    ];
    check_refusals("r.csv", CSV, &cases);
    check_refusals("r.md", "|ID|Requirement|\n|-|-|\n|A-1|It must be a.|\n", &[("be a", "be a|b", 3, "more cells")]);
}

#[test]
fn columns_in_another_language_can_be_named() {
    let text = "Tunnus;Vaatimus\nV-1;Oven on lukkiuduttava.\n";
    assert!(Workspace::default().import(&[("r.csv", text)]).unwrap_err().to_string().contains("--column text="));
    let columns = [(Role::Id, "tunnus".to_owned()), (Role::Text, "Vaatimus".to_owned())].into();
    let mut workspace = Workspace::default();
    workspace
        .take(vec![reading("r.csv", text.as_bytes(), &Options { columns, ..Options::default() }).unwrap()])
        .unwrap();
    assert_eq!(workspace.requirement("V-1").clauses[0].text, "Oven on lukkiuduttava.");
    assert!(workspace.1[0].import_command().ends_with("--column id=tunnus --column text=Vaatimus"));
}

#[test]
fn keys_that_would_share_an_id_stay_apart() {
    let workspace = Workspace::of("r.csv", "ID,Requirement\nA.1,First.\nA-1,Second.\n§,Third.\n");
    assert_eq!(workspace.requirement("A-1").source_id.as_deref(), Some("A-1"));
    assert_eq!(workspace.requirement("A-1-2").source_id.as_deref(), Some("A.1"));
    assert_eq!(workspace.0.len(), 3);
}
