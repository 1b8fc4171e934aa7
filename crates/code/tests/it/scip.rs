//! With the real scip-typescript, which `scripts/test` installs.

use crate::project::*;

const MAIN: &str = "import { Gust as Wind, Rain } from './gauges';\nexport function report(wind: Wind) { /* é😀 */ return wind.read(); }\n";

#[test]
fn an_index_resolves_what_syntax_guesses_for_as_long_as_it_is_fresh() {
    let folder = Folder::new(&format!(
        "==> package.json\n{{\"name\": \"station\"}}\n==> tsconfig.json\n{{}}\n==> main.ts\n{MAIN}==> gauges.ts
export interface Gauge {{ read(): number }}
export class Rain implements Gauge {{ read() {{ return 1; }} }}
export class Gust {{ read() {{ return 2; }} }}
export function gust() {{ return new Gust().read(); }}
"
    ));
    let unindexed = folder.graph();
    check(&unindexed, "main.ts::report calls gauges.ts::Rain.read (guessed)\nnot (resolved)");

    let indexer = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/servers/node_modules/.bin/scip-typescript");
    let indexed = std::process::Command::new(indexer).arg("index").current_dir(folder.path("")).output();
    assert!(indexed.expect("scripts/test installs it").status.success());
    let graph = folder.graph();
    check(
        &graph,
        "main.ts::report calls gauges.ts::Gust.read (resolved)
        main.ts imports gauges.ts::Gust (resolved)
        gauges.ts::Rain implements gauges.ts::Gauge (resolved)
        not calls gauges.ts::Rain.read",
    );
    assert!(graph.warnings.is_empty() && graph.fingerprint != unindexed.fingerprint);

    for edited in
        [MAIN.replace("wind: Wind", "wind: Rain"), format!("\n{MAIN}"), format!("{MAIN}\nfunction more() {{}}\n")]
    {
        folder.write("main.ts", &edited);
        let graph = folder.graph();
        check(&graph, "gauges.ts::gust calls gauges.ts::Gust.read (inferred)\nnot (resolved)");
        assert_eq!(graph.warnings[0].code, "stale-index", "{edited}");
    }
    folder.write("index.scip", "not an index");
    assert_eq!(folder.graph().warnings[0].code, "bad-index");
}
