//! Adds an instruction counter to a module. It counts as Wasmtime's fuel does, in which the limits are stated.
//!
//! wasmi's own fuel charges a whole block on entry, and so overcounts code that branches early severalfold.

use std::error::Error;

use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{
    CodeSection, ConstExpr, ExportKind, ExportSection, Function, GlobalSection, GlobalType, ValType,
};
use wasmparser::{ExportSectionReader, FunctionBody, GlobalSectionReader, Operator, Parser};

/// The name under which the counter is exported, as a global.
pub const EXPORT: &str = "instructions";

pub fn add_to(wasm: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut module = wasm_encoder::Module::new();
    Counter { global: 0 }.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

struct Counter {
    global: u32,
}

type Reencoded = Result<(), reencode::Error>;

impl Reencode for Counter {
    type Error = std::convert::Infallible;

    /// The module has a global, its stack pointer, and imports none.
    fn parse_global_section(
        &mut self,
        globals: &mut GlobalSection,
        section: GlobalSectionReader,
    ) -> Reencoded {
        reencode::utils::parse_global_section(self, globals, section)?;
        self.global = globals.len();
        let counter = GlobalType { val_type: ValType::I64, mutable: true, shared: false };
        globals.global(counter, &ConstExpr::i64_const(0));
        Ok(())
    }

    fn parse_export_section(
        &mut self,
        exports: &mut ExportSection,
        section: ExportSectionReader,
    ) -> Reencoded {
        exports.export(EXPORT, ExportKind::Global, self.global);
        reencode::utils::parse_export_section(self, exports, section)
    }

    fn parse_function_body(&mut self, code: &mut CodeSection, body: FunctionBody) -> Reencoded {
        let mut function = self.new_function_with_parsed_locals(&body)?;
        // Entering a function costs one.
        let mut uncounted = 1;
        for operator in body.get_operators_reader()? {
            let operator = operator?;
            uncounted += cost(&operator);
            if uncounted > 0 && ends_straight_code(&operator) {
                self.count(&mut function, uncounted);
                uncounted = 0;
            }
            function.instruction(&self.instruction(operator)?);
        }
        code.function(&function);
        Ok(())
    }
}

impl Counter {
    fn count(&self, function: &mut Function, amount: i64) {
        function.instructions().global_get(self.global).i64_const(amount).i64_add().global_set(self.global);
    }
}

fn cost(operator: &Operator) -> i64 {
    use Operator::{Block, Drop, Else, End, Loop, Nop, Return, Unreachable};
    match operator {
        Nop | Drop | Block { .. } | Loop { .. } | Else | End | Return | Unreachable => 0,
        _ => 1,
    }
}

/// Whether control may leave from here, or arrive here from elsewhere.
fn ends_straight_code(operator: &Operator) -> bool {
    use Operator::{Br, BrIf, BrTable, Else, End, If, Loop, Return};
    matches!(
        operator,
        Loop { .. } | If { .. } | Else | End | Br { .. } | BrIf { .. } | BrTable { .. } | Return
    )
}
