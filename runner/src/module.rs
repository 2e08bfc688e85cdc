//! One waPC call on a fresh instance.

use std::error::Error;
use std::fs;
use std::path::Path;

use serde_json::Value;
use wasmi::{Engine, Linker, Store};

use crate::counter;
use crate::imports::{self, Exchange};

/// Answers a host call of the `kubernetes` capability, given its operation and its query.
pub type Lookup = Box<dyn Fn(&str, Value) -> Result<Value, String>>;

pub struct Module {
    module: wasmi::Module,
    linker: Linker<Exchange>,
}

pub struct Call {
    pub response: Value,
    /// WebAssembly instructions executed, start-up included.
    pub instructions: u64,
    /// The size of the instance's memory at the end, in bytes.
    pub memory: usize,
    /// The entries that the module sent to the host's log, in JSON.
    pub log: Vec<String>,
}

impl Module {
    pub fn load(path: &Path) -> Result<Self, Box<dyn Error>> {
        let engine = Engine::default();
        let module = wasmi::Module::new(&engine, counter::add_to(&fs::read(path)?)?)?;
        Ok(Self { module, linker: imports::linker(&engine)? })
    }

    /// Fails where policy-server would answer 500: on a trap, or on an error from the guest.
    pub fn call(&self, operation: &str, payload: &[u8], lookup: Lookup) -> Result<Call, Box<dyn Error>> {
        let mut store = Store::new(self.module.engine(), Exchange::new(operation, payload, lookup));
        let instance = self.linker.instantiate_and_start(&mut store, &self.module)?;
        instance.get_typed_func::<(), ()>(&store, "wapc_init")?.call(&mut store, ())?;
        let lengths = (operation.len().try_into()?, payload.len().try_into()?);
        instance.get_typed_func::<(u32, u32), u32>(&store, "__guest_call")?.call(&mut store, lengths)?;
        let memory = instance.get_memory(&store, "memory").ok_or("the module exports no memory")?;
        let counter = instance.get_global(&store, counter::EXPORT);
        Ok(Call {
            response: serde_json::from_slice(store.data().response()?)?,
            log: store.data().log.clone(),
            instructions: counter
                .and_then(|counter| counter.get(&store).i64())
                .ok_or("the counter is missing")?
                .cast_unsigned(),
            memory: memory.data_size(&store),
        })
    }
}
