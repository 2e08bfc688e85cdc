//! Counts a call's instructions and memory. `wasmtime-provider` hides its store, so this links the
//! few waPC and WASI functions that a call without look-ups needs.

use std::sync::LazyLock;

use serde_json::Value;
use wasmtime_provider::wasmtime::{Caller, Config, Extern, Linker, Memory, Module, Result, Store};

const OPERATION: &[u8] = b"validate";
const FUEL: u64 = 50_000_000_000;

static MODULE: LazyLock<Module> = LazyLock::new(|| {
    let mut config = Config::new();
    config.consume_fuel(true);
    crate::wasm::compile(config)
});

pub struct Cost {
    pub instructions: u64,
    pub memory: usize,
    pub response: Value,
}

/// Holds the request until the guest has read it, and then the response.
type Guest<'a> = Caller<'a, Vec<u8>>;

fn memory(guest: &mut Guest) -> Memory {
    guest.get_export("memory").and_then(Extern::into_memory).expect("the module exports its memory")
}

pub fn validate(payload: &[u8]) -> Cost {
    run(payload).expect("the module neither traps nor fails")
}

fn run(payload: &[u8]) -> Result<Cost> {
    let mut linker = Linker::new(MODULE.engine());
    linker.func_wrap(
        "wapc",
        "__guest_request",
        |mut guest: Guest, operation: u32, at: u32| -> Result<()> {
            let (memory, payload) = (memory(&mut guest), std::mem::take(guest.data_mut()));
            memory.write(&mut guest, operation as usize, OPERATION)?;
            Ok(memory.write(&mut guest, at as usize, &payload)?)
        },
    )?;
    linker.func_wrap("wapc", "__guest_response", |mut guest: Guest, at: u32, length: u32| {
        *guest.data_mut() = memory(&mut guest).data(&guest)[at as usize..][..length as usize].to_vec();
    })?;
    linker.func_wrap(
        "wasi_snapshot_preview1",
        "clock_time_get",
        |mut guest: Guest, _: u32, _: u64, at: u32| -> Result<u32> {
            memory(&mut guest).write(
                &mut guest,
                at as usize,
                &(crate::pki::now() * 1_000_000_000).to_le_bytes(),
            )?;
            Ok(0)
        },
    )?;
    let mut store = Store::new(MODULE.engine(), payload.to_vec());
    store.set_fuel(FUEL)?;
    linker.define_unknown_imports_as_default_values(&mut store, &MODULE)?;
    let instance = linker.instantiate(&mut store, &MODULE)?;
    instance.get_typed_func::<(), ()>(&mut store, "wapc_init")?.call(&mut store, ())?;
    let call = instance.get_typed_func::<(u32, u32), u32>(&mut store, "__guest_call")?;
    call.call(&mut store, (OPERATION.len() as u32, payload.len() as u32))?;
    Ok(Cost {
        instructions: FUEL - store.get_fuel()?,
        memory: instance.get_memory(&mut store, "memory").map_or(0, |memory| memory.data_size(&store)),
        response: serde_json::from_slice(store.data())?,
    })
}
