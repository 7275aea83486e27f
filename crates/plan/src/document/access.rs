//! Walks lists and mappings for serde, stepping over what cannot be read.

use std::slice::Iter;

use serde::Deserialize;
use serde::de::value::{StrDeserializer, U32Deserializer};
use serde::de::{DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use super::keys::{nearest, refusal, translation};
use super::reader::{Fault, Outer, Reader};
use super::{Content, Place};

/// Reads a value; if that fails, reports why and gives the type's blank one, where it has one.
fn value_or_blank<'de, T: Deserialize<'de>>(reader: Reader<'_, '_, '_>) -> Result<T, Fault> {
    T::deserialize(reader).or_else(|fault| {
        reader.report(fault);
        T::deserialize(Reader { blank: true, ..reader }).map_err(|_| Fault::Reported)
    })
}

fn seeded<'de, S: DeserializeSeed<'de>>(seed: S, reader: Reader<'_, '_, '_>) -> Result<S::Value, Fault> {
    seed.deserialize(reader).map_err(|fault| {
        reader.report(fault);
        Fault::Reported
    })
}

pub(super) struct Items<'a, 'p, 't> {
    pub reader: Reader<'a, 'p, 't>,
    pub items: Iter<'t, Place>,
}

impl<'de> SeqAccess<'de> for Items<'_, '_, '_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        self.items.next().map(|item| seeded(seed, self.reader.at(*item))).transpose()
    }

    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>, Fault> {
        let mut readers = self.items.by_ref().map_while(|item| {
            let is_admitted = self.reader.session.problems.borrow_mut().admits_item(*item);
            is_admitted.then(|| self.reader.at(*item))
        });
        Ok(readers.find_map(|reader| T::deserialize(reader).map_err(|fault| reader.report(fault)).ok()))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

/// A mapping whose keys are the user's own.
pub(super) struct Entries<'a, 'p, 't> {
    pub reader: Reader<'a, 'p, 't>,
    pub entries: Iter<'t, (Place, Place)>,
    pub value: Place,
}

impl<'de> MapAccess<'de> for Entries<'_, '_, '_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let Some(&(key, value)) = self.entries.next() else { return Ok(None) };
        self.value = value;
        seeded(seed, self.reader.at(key)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        seeded(seed, self.reader.at(self.value))
    }

    fn next_entry<K: Deserialize<'de>, V: Deserialize<'de>>(&mut self) -> Result<Option<(K, V)>, Fault> {
        while let Some(key) = self.next_key()? {
            if let Ok(value) = value_or_blank(self.reader.at(self.value)) {
                return Ok(Some((key, value)));
            }
        }
        Ok(None)
    }
}

/// A mapping whose keys are a struct's fields.
pub(super) struct Fields<'a, 'p, 't> {
    reader: Reader<'a, 'p, 't>,
    fields: &'static [&'static str],
    entries: Iter<'t, (Place, Place)>,
    current: (&'static str, Place),
    /// Fields that a misspelt key is being read as, so that their absence brings no further errors.
    guessed: Vec<&'static str>,
}

impl<'a, 'p, 't> Fields<'a, 'p, 't> {
    pub fn new(reader: Reader<'a, 'p, 't>, fields: &'static [&'static str], entries: &'t [(Place, Place)]) -> Self {
        Self { reader, fields, entries: entries.iter(), current: ("", Place::default()), guessed: Vec::new() }
    }

    /// Reports an unknown key, and gives the field that it was probably meant to be.
    fn refuse(&mut self, key: Place, value: Place) -> Option<&'static str> {
        let Reader { tree, session, place, .. } = self.reader;
        let name = tree.text(key);
        let mut problems = session.problems.borrow_mut();
        problems.mark_unread(value);
        if let Some((message, help)) = refusal(name) {
            problems.error(key, message, help);
            return None;
        }
        if !problems.wants_help() {
            problems.error(key, format!("unknown key `{name}`"), "remove it");
            return None;
        }
        let near = nearest(name, self.fields.iter().copied());
        let home = session.homes.of(name).first();
        // A real key from elsewhere is more likely misplaced than two letters off.
        let near = near.filter(|near| home.is_none() || strsim::osa_distance(name, near) <= 1);
        let translated = translation(name, self.fields).map(str::to_owned);
        let (help, guess) = match (translated.or_else(|| self.home_nearby(name)), near, home) {
            (Some(help), ..) => (help, None),
            (_, Some(near), _) => (format!("did you mean `{near}`?"), Some(near)),
            _ if self.fields.contains(&"payload") => ("a body's own data goes inside its `content`".to_owned(), None),
            (_, _, Some(home)) if home.is_empty() => (format!("`{name}` belongs at the top level"), None),
            (_, _, Some(home)) => (format!("`{name}` belongs under `{home}`"), None),
            _ => (format!("the keys here are: {}", self.fields.join(", ")), None),
        };
        problems.error(key, format!("unknown key `{name}`"), help);
        let guess = guess.filter(|field| tree.get(place, field).is_none() && !self.guessed.contains(field));
        self.guessed.extend(guess);
        guess
    }

    /// Says where the key belongs, if that is one level out or in.
    fn home_nearby(&self, name: &str) -> Option<String> {
        let Reader { tree, session, place, outer, .. } = self.reader;
        if let Some(Outer { key, .. }) = outer.filter(|outer| outer.fields.contains(&name)) {
            let level = if outer.and_then(|outer| outer.outer).is_some_and(|outer| outer.key == "steps") {
                "to the step"
            } else {
                "one level out"
            };
            return Some(format!("`{name}` belongs {level}: unindent it to line up with `{key}:`, not inside it"));
        }
        let inner = session.homes.of(name).iter().filter(|home| self.fields.contains(&home.as_str()));
        let is_main = |home: &str| ["scenarios", "tests"].contains(&home);
        let home = inner.min_by_key(|home| (!is_main(home), tree.get(place, home).is_none()))?;
        Some(format!("`{name}` belongs inside `{home}:`"))
    }

    fn with_value<T>(&self, read: impl FnOnce(Reader<'_, 'p, 't>) -> T) -> T {
        let outer = Outer { fields: self.fields, key: self.current.0, outer: self.reader.outer };
        read(Reader { outer: Some(&outer), ..self.reader.at(self.current.1) })
    }
}

impl<'de> MapAccess<'de> for Fields<'_, '_, '_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let tree = self.reader.tree;
        while let Some(&(key, value)) = self.entries.next() {
            let field = self.fields.iter().copied().find(|field| *field == tree.text(key));
            let Some(field) = field.or_else(|| self.refuse(key, value)) else { continue };
            // A key with nothing after it is as good as absent.
            if !matches!(tree.content(value), Content::Scalar { text, plain: true } if text.is_empty()) {
                self.current = (field, value);
                return seed.deserialize(StrDeserializer::new(field)).map(Some);
            }
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        self.with_value(|reader| seeded(seed, reader))
    }

    fn next_value<V: Deserialize<'de>>(&mut self) -> Result<V, Fault> {
        self.with_value(|reader| value_or_blank(reader))
    }
}

/// What a [`super::Located`] reads.
pub(super) struct PlaceThenValue<'a, 'p, 't> {
    pub reader: Reader<'a, 'p, 't>,
    pub place_given: bool,
}

impl<'de> SeqAccess<'de> for PlaceThenValue<'_, '_, '_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        if std::mem::replace(&mut self.place_given, true) {
            seed.deserialize(self.reader).map(Some)
        } else {
            seed.deserialize(U32Deserializer::new(self.reader.place.0)).map(Some)
        }
    }
}

/// The variant named for a node's shape, which holds that same node.
pub(super) struct Variant<'a, 'p, 't> {
    pub reader: Reader<'a, 'p, 't>,
    pub shape: &'static str,
}

impl<'de> EnumAccess<'de> for Variant<'_, '_, '_> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Fault> {
        Ok((seed.deserialize(StrDeserializer::new(self.shape))?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, '_, '_> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self.reader)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Fault> {
        self.reader.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value, Fault> {
        self.reader.deserialize_struct(self.shape, fields, visitor)
    }
}
