//! Times a model's start-up and passes: `cargo run -p intentc-models --example passes -- [MODEL] [PREFIX_TOKENS]`.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use intentc_models::{DEFAULT_MODEL, ModelSource, vector_instructions};
use intentc_parse::Model;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let source = ModelSource::new(arguments.next().as_deref().unwrap_or(DEFAULT_MODEL), Path::new("."));
    let length: usize = arguments.next().map_or(Ok(1000), |text| text.parse())?;
    let states = tempfile::tempdir()?;
    println!("{} with {}, after {length} tokens", source.identity()?, vector_instructions());

    let mut model = source.load(states.path())?;
    let text: String = (0..length + 32).map(|line| format!("Parcel {line} left the depot on time. ")).collect();
    let tokens = model.encode(&text)?;
    let (prefix, rest) = tokens.split_at(length);
    let start = Instant::now();
    model.prime(prefix)?;
    println!("prefill          {:7.1} tokens/s", length as f64 / start.elapsed().as_secs_f64());
    drop(model);

    let start = Instant::now();
    let mut model = source.load(states.path())?;
    println!("load             {:7.0} ms", milliseconds(start));
    model.prime(prefix)?;
    println!("+ kept state     {:7.0} ms", milliseconds(start));
    model.feed(&rest[..1], 1)?;
    println!("+ first pass     {:7.0} ms", milliseconds(start));

    for count in [1, 4, 16, 32] {
        let mut times = Vec::new();
        for _ in 0..5 {
            model.truncate(length);
            let start = Instant::now();
            model.feed(&rest[..count], count)?;
            times.push(milliseconds(start));
        }
        times.sort_by(f64::total_cmp);
        println!("pass of {count:2}       {:7.1} ms (median of 5; least {:.1})", times[2], times[0]);
    }

    // Only Linux reports this.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")) {
        println!("peak memory      {:7.2} GB", peak.parse::<f64>()? * 1024.0 / 1e9);
    }
    Ok(())
}

fn milliseconds(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}
