use std::collections::BTreeMap;
use std::{env, fs};

use pki_contract_offline::check::registry;
use ts_rs::{Config, TS, TypeVisitor};

use crate::answers::{Chosen, OUTAGE_RULES, Refusal, Report};

/// Each type that an answer leads to, by its name.
struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only a derived type has a path. The others are TypeScript's own.
        if T::output_path().is_none() {
            return;
        }
        let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.0));
        match self.1.insert(T::ident(&self.0), declaration.clone()) {
            Some(earlier) => assert_eq!(earlier, declaration, "two types have one name"),
            None => T::visit_dependencies(self),
        }
    }
}

#[test]
fn the_generated_types_are_current() {
    let mut all = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    all.visit::<Report>();
    all.visit::<Chosen>();
    all.visit::<Refusal>();
    let heading = "// Written by `make generated`, from the Rust types in and behind web/src/answers.rs.\n";
    let text = all.1.into_values().fold(heading.to_owned(), |text, declaration| text + "\n" + &declaration);
    let text: String = text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    let path = "page/core/answers.ts";
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(path, &text).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == text, "web/{path} is out of date; run `make generated`");
}

#[test]
fn each_outage_rule_exists() {
    for name in OUTAGE_RULES {
        assert!(registry::find(name).is_some(), "{name}");
    }
}
