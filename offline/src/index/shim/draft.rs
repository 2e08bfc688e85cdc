//! The spec of a Certificate that ingress-shim makes, and the annotations that set its fields.

use std::collections::HashMap;

use pki_contract::internals::resource::{FieldPath, Pairs, Step};
use serde_json::{Map, Value, json};

use super::{PREFIX, annotation_path};

#[derive(Clone, Copy)]
enum Shape {
    Text,
    Number,
    /// Separated by commas.
    List,
    /// The same, where an item in double quotes may hold a comma.
    Csv,
    Json,
}

/// Each annotation, and the field of the Certificate's spec that it sets.
const ANNOTATIONS: [(&str, &str, Shape); 20] = [
    ("common-name", "commonName", Shape::Text),
    ("alt-names", "dnsNames", Shape::List),
    ("ip-sans", "ipAddresses", Shape::List),
    ("email-sans", "emailAddresses", Shape::List),
    ("subject-organizations", "subject.organizations", Shape::Csv),
    ("subject-organizationalunits", "subject.organizationalUnits", Shape::Csv),
    ("subject-countries", "subject.countries", Shape::Csv),
    ("subject-provinces", "subject.provinces", Shape::Csv),
    ("subject-localities", "subject.localities", Shape::Csv),
    ("subject-postalcodes", "subject.postalCodes", Shape::Csv),
    ("subject-streetaddresses", "subject.streetAddresses", Shape::Csv),
    ("subject-serialnumber", "subject.serialNumber", Shape::Text),
    ("duration", "duration", Shape::Text),
    ("renew-before", "renewBefore", Shape::Text),
    ("renew-before-percentage", "renewBeforePercentage", Shape::Number),
    ("usages", "usages", Shape::List),
    ("private-key-algorithm", "privateKey.algorithm", Shape::Text),
    ("private-key-size", "privateKey.size", Shape::Number),
    ("private-key-rotation-policy", "privateKey.rotationPolicy", Shape::Text),
    ("secret-template", "secretTemplate", Shape::Json),
];

/// A Certificate's spec in the making.
#[derive(Default)]
pub struct Draft {
    pub spec: Map<String, Value>,
    pub sources: HashMap<Vec<Step>, FieldPath>,
}

impl Draft {
    pub fn annotate(&mut self, annotations: &Pairs) {
        for (name, field, shape) in ANNOTATIONS {
            let Some(text) = annotations.get(&[PREFIX, name].concat()) else { continue };
            let source = annotation_path(name);
            match shape {
                Shape::Text => self.set(field, json!(text), source),
                Shape::Number => self.set(field, json!(text.parse::<u32>().ok()), source),
                Shape::Json => self.set(field, serde_json::from_str(text).unwrap_or_default(), source),
                Shape::Csv => {
                    let mut reader =
                        csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
                    for item in &reader.records().flatten().next().unwrap_or_default() {
                        self.push(field, item, source.clone());
                    }
                }
                Shape::List => {
                    for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
                        self.push(field, item, source.clone());
                    }
                }
            }
        }
    }

    /// The value of `field` or `parent.field`, which starts as null.
    fn slot(&mut self, field: &str) -> Option<&mut Value> {
        let (members, name) = match field.split_once('.') {
            Some((parent, name)) => (self.spec.entry(parent).or_insert(json!({})).as_object_mut()?, name),
            None => (&mut self.spec, field),
        };
        Some(members.entry(name).or_insert(Value::Null))
    }

    pub fn set(&mut self, field: &'static str, value: Value, source: FieldPath) {
        if let Some(slot) = self.slot(field) {
            *slot = value;
            self.sources.insert(FieldPath::new("spec").then(field).steps().to_vec(), source);
        }
    }

    pub fn push(&mut self, field: &'static str, item: &str, source: FieldPath) {
        let Some(slot) = self.slot(field) else { return };
        if slot.is_null() {
            *slot = json!([]);
        }
        if let Some(items) = slot.as_array_mut() {
            let path = FieldPath::new("spec").then(field).index(items.len());
            items.push(json!(item));
            self.sources.insert(path.steps().to_vec(), source);
        }
    }
}
