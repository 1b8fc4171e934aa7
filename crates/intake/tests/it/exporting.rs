use intentc_intake::export;
use intentc_spec::Corpus;

use crate::dialects::*;
use crate::workspace::*;

const AWKWARD: &str = "ID,Title,Requirement,Rationale,Depends on
A-1,=1+1,\"@SUM(A1) must be 'text': # \"\"yes\"\" \\n\",\"+ one\n\n# two\",
A-2,''=2,-5 °C must be shown.,,A-1
";

fn corpus(workspace: &Workspace) -> Corpus {
    Corpus::new(workspace.knowledge(), Default::default(), Default::default())
}

#[test]
fn an_export_comes_back_with_the_same_demands() {
    let demands = |workspace: &Workspace| {
        let outline = workspace.outline();
        let ids: Vec<_> =
            workspace.knowledge().requirements.values().map(|one| (one.id.clone(), one.title.clone())).collect();
        (ids, outline.lines().filter(|line| line.starts_with(' ')).map(str::to_owned).collect::<Vec<_>>())
    };
    for (name, text) in [("spec.md", OPENSPEC), ("spec.md", SPEC_KIT), ("requirements.md", KIRO), ("a.csv", AWKWARD)] {
        let workspace = Workspace::of(name, text);
        for (file, exported) in
            [("out.csv", export::csv(&corpus(&workspace))), ("out.yaml", export::yaml(&corpus(&workspace)))]
        {
            assert_eq!(demands(&Workspace::of(file, &exported)), demands(&workspace), "{exported}");
        }
    }
}

#[test]
fn no_cell_is_a_formula() {
    let exported = export::csv(&corpus(&Workspace::of("=a.csv", AWKWARD)));
    let rows: Vec<_> = csv::Reader::from_reader(exported.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!((&rows[0][1], &rows[1][2], &rows[1][9]), ("'=1+1", "'-5 °C must be shown.", "'=a.csv"));
    assert!(!rows.iter().flatten().any(|cell| cell.starts_with(['=', '+', '-', '@'])));
}

#[test]
fn an_export_is_not_imported_beside_its_originals() {
    let mut workspace = Workspace::of("spec.md", OPENSPEC);
    let exported = export::csv(&corpus(&workspace));
    assert!(workspace.import(&[("out.csv", &exported)]).unwrap_err().to_string().contains("an export"));
}
