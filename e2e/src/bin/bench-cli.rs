//! `bench-cli PROGRAM` times `check` on cluster dumps of 5,000 and 50,000 Secrets.

use std::error::Error;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use pki_contract_e2e::objects::Edit;
use pki_contract_e2e::{process, workloads};
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let program = std::env::args_os().nth(1).ok_or("usage: bench-cli PROGRAM")?;
    // A fifth each of passwords, exposed passwords, anchors, RSA leaves and P-256 leaves.
    let kinds: Vec<_> = workloads::typical()
        .into_iter()
        .take(6)
        .map(|(_, object)| object)
        .filter(|object| object["kind"] == "Secret")
        .collect();
    let file = tempfile::NamedTempFile::new()?;
    println!("\n| Dump | Input, MiB | Seconds | Peak memory, MiB |\n|---|--:|--:|--:|");
    for (format, count) in [("JSON", 5000), ("JSON", 50_000), ("YAML", 5000), ("YAML", 50_000)] {
        let items: Vec<_> =
            (0..count).map(|n| kinds[n % kinds.len()].clone().within(&format!("tenant-{n}"))).collect();
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        let text = if format == "JSON" { format!("{list:#}") } else { yaml_serde::to_string(&list)? };
        std::fs::write(&file, &text)?;
        let (start, mut peak) = (Instant::now(), 0);
        let mut check =
            Command::new(&program).arg("check").arg(file.path()).stdout(Stdio::piped()).spawn()?;
        while check.try_wait()?.is_none() {
            peak = process::memory(check.id(), "VmHWM").unwrap_or(peak);
            std::thread::sleep(Duration::from_millis(5));
        }
        let seconds = start.elapsed().as_secs_f64();
        assert_eq!(
            String::from_utf8(check.wait_with_output()?.stdout)?,
            format!("{count} objects checked: 0 denials, 0 warnings\n")
        );
        println!("| {count} Secrets, {format} | {} | {seconds:.1} | {peak} |", text.len() >> 20);
    }
    Ok(())
}
