//! The waPC and WASI functions that the module imports. A module that imports any other does not start.

use std::time::UNIX_EPOCH;

use wasmi::{Caller, Engine, Error, Extern, Linker, Memory};

use crate::Lookup;

const WAPC: &str = "wapc";
const WASI: &str = "wasi_snapshot_preview1";
const WASI_SUCCESS: u32 = 0;
const WASI_BAD_FILE: u32 = 8;

/// What passes between the host and the guest in one call.
pub struct Exchange {
    operation: String,
    payload: Vec<u8>,
    response: Result<Vec<u8>, String>,
    lookup: Lookup,
    /// The outcome of the last host call. One of the two is empty.
    lookup_answer: String,
    lookup_error: String,
    /// The entries that the module sent to the host's log, in JSON.
    pub log: Vec<String>,
}

impl Exchange {
    pub fn new(operation: &str, payload: &[u8], lookup: Lookup) -> Self {
        Self {
            operation: operation.into(),
            payload: payload.into(),
            response: Err("the module gave no response".into()),
            lookup,
            lookup_answer: String::new(),
            lookup_error: String::new(),
            log: Vec::new(),
        }
    }

    pub fn response(&self) -> Result<&[u8], String> {
        self.response.as_deref().map_err(String::clone)
    }
}

type Guest<'a> = Caller<'a, Exchange>;

pub fn linker(engine: &Engine) -> Result<Linker<Exchange>, Error> {
    let mut linker = Linker::new(engine);
    link_guest_call(&mut linker)?;
    link_host_call(&mut linker)?;
    link_wasi(&mut linker)?;
    Ok(linker)
}

fn link_guest_call(linker: &mut Linker<Exchange>) -> Result<(), Error> {
    linker.func_wrap(WAPC, "__guest_request", |mut guest: Guest, operation_at: u32, payload_at: u32| {
        let (operation, payload) = (guest.data().operation.clone(), guest.data().payload.clone());
        write(&mut guest, operation_at, operation)?;
        write(&mut guest, payload_at, payload)
    })?;
    linker.func_wrap(WAPC, "__guest_response", |mut guest: Guest, at: u32, length: u32| {
        guest.data_mut().response = Ok(read(&guest, at, length)?);
        Ok(())
    })?;
    linker.func_wrap(WAPC, "__guest_error", |mut guest: Guest, at: u32, length: u32| {
        guest.data_mut().response = Err(read_text(&guest, at, length)?);
        Ok(())
    })?;
    Ok(())
}

fn link_host_call(linker: &mut Linker<Exchange>) -> Result<(), Error> {
    linker.func_wrap(WAPC, "__host_call", host_call)?;
    linker.func_wrap(WAPC, "__host_response_len", |guest: Guest| guest.data().lookup_answer.len() as u32)?;
    linker.func_wrap(WAPC, "__host_error_len", |guest: Guest| guest.data().lookup_error.len() as u32)?;
    linker.func_wrap(WAPC, "__host_response", |mut guest: Guest, at: u32| {
        let answer = guest.data().lookup_answer.clone();
        write(&mut guest, at, answer)
    })?;
    linker.func_wrap(WAPC, "__host_error", |mut guest: Guest, at: u32| {
        let error = guest.data().lookup_error.clone();
        write(&mut guest, at, error)
    })?;
    Ok(())
}

/// Returns 1 if there is an answer, and 0 if there is an error.
#[allow(clippy::too_many_arguments, reason = "waPC fixes the signature")]
fn host_call(
    mut guest: Guest,
    binding_at: u32,
    binding_length: u32,
    capability_at: u32,
    capability_length: u32,
    operation_at: u32,
    operation_length: u32,
    query_at: u32,
    query_length: u32,
) -> Result<u32, Error> {
    let binding = read_text(&guest, binding_at, binding_length)?;
    let capability = read_text(&guest, capability_at, capability_length)?;
    let operation = read_text(&guest, operation_at, operation_length)?;
    if [&binding, &capability, &operation] == ["kubewarden", "tracing", "log"] {
        let entry = read_text(&guest, query_at, query_length)?;
        let exchange = guest.data_mut();
        exchange.log.push(entry);
        exchange.lookup_answer.clear();
        return Ok(1);
    }
    if binding != "kubewarden" || capability != "kubernetes" {
        return Err(Error::new(format!("the module called {binding}/{capability}")));
    }
    let query = serde_json::from_slice(&read(&guest, query_at, query_length)?)
        .map_err(|_| Error::new("the query is not JSON"))?;
    let exchange = guest.data_mut();
    let outcome = (exchange.lookup)(&operation, query);
    let is_answered = outcome.is_ok();
    (exchange.lookup_answer, exchange.lookup_error) = match outcome {
        Ok(answer) => (answer.to_string(), String::new()),
        Err(error) => (String::new(), error),
    };
    Ok(is_answered.into())
}

/// A clock, and no environment or files. Randomness only seeds hash tables, so it is left at zero,
/// which keeps instruction counts repeatable.
fn link_wasi(linker: &mut Linker<Exchange>) -> Result<(), Error> {
    linker.func_wrap(WASI, "clock_time_get", |mut guest: Guest, _clock: u32, _precision: u64, at: u32| {
        let nanoseconds = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
        write(&mut guest, at, nanoseconds.to_le_bytes())?;
        Ok(WASI_SUCCESS)
    })?;
    linker.func_wrap(WASI, "environ_sizes_get", |mut guest: Guest, count_at: u32, size_at: u32| {
        write(&mut guest, count_at, [0; 4])?;
        write(&mut guest, size_at, [0; 4])?;
        Ok(WASI_SUCCESS)
    })?;
    linker.func_wrap(WASI, "environ_get", |_: u32, _: u32| WASI_SUCCESS)?;
    linker.func_wrap(WASI, "random_get", |_: u32, _: u32| WASI_SUCCESS)?;
    linker.func_wrap(WASI, "fd_write", |_: u32, _: u32, _: u32, _: u32| WASI_BAD_FILE)?;
    linker.func_wrap(WASI, "proc_exit", |status: i32| Err::<(), _>(Error::i32_exit(status)))?;
    Ok(())
}

fn memory(guest: &Guest) -> Result<Memory, Error> {
    let export = guest.get_export("memory");
    export.and_then(Extern::into_memory).ok_or_else(|| Error::new("the module exports no memory"))
}

fn read(guest: &Guest, at: u32, length: u32) -> Result<Vec<u8>, Error> {
    let mut bytes = vec![0; length as usize];
    memory(guest)?.read(guest, at as usize, &mut bytes)?;
    Ok(bytes)
}

fn read_text(guest: &Guest, at: u32, length: u32) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&read(guest, at, length)?).into_owned())
}

fn write(guest: &mut Guest, at: u32, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    Ok(memory(guest)?.write(guest, at as usize, bytes.as_ref())?)
}
