use intentc_run::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::bank::*;

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// The person who settles an unknown outcome looks in the bank's own log, and tells the truth.
    #[test]
    fn every_write_is_made_once_and_in_order_however_often_the_process_dies(
        kinds in prop::collection::vec(0..5u8, 1..8),
        deaths in prop::collection::vec(0..5usize, 0..8),
    ) {
        let mut expected = Vec::new();
        let mut intent = String::from("a = account(id=AccountId('a'))\n");
        for (n, kind) in kinds.iter().enumerate() {
            intent += &match kind {
                0 => "accounts()\n".to_owned(),
                1 => format!("tag(text='{n}')\n"),
                2 => format!("note(text='{n}') if a.balance < 0\n"),
                3 => { expected.push(format!("note {n}")); format!("note(text='{n}')\n") }
                _ => { expected.extend([format!("note {n}x"), format!("note {n}y")]); format!("note(text=t) for t in ['{n}x', '{n}y'] max 2\n") }
            };
        }
        let (plan, bank, mut tape) = (proposal(&intent), Bank::new(), Tape::default());
        let (mut deaths, mut news) = (deaths.into_iter(), Vec::new());
        let report = loop {
            tape.dies_after = deaths.next();
            let Ok(report) = go(&plan, &bank, &mut tape, std::mem::take(&mut news)) else { continue };
            let [Wait::UnknownOutcome { call, args, .. }] = &report.waits[..] else { break report };
            prop_assert_eq!(tape.open.last(), Some(call));
            let made = bank.log.lock().unwrap().contains(&format!("note {}", args["text"].as_str().unwrap()));
            news.push(Event::Settled { call: *call, settlement: if made { Settlement::Done } else { Settlement::Retry }, by: "test".into() });
        };
        let notes: Vec<String> = bank.log.lock().unwrap().iter().filter(|call| call.starts_with("note")).cloned().collect();
        prop_assert_eq!((report.progress, notes, tape.open), (Progress::Succeeded, expected, Vec::new()));
    }
}
