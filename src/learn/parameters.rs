//! Training parameters, each declared once.
//!
//! `parameters!` declares a struct of settings together with each field's help, limits and
//! conditions. From that list come the struct's range checks, its [`Overrides`] and the command
//! line's flags. `choices!` does the same for an enum's variants.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// A setting that makes no sense, alone or for the task.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.describe(str::to_owned))]
pub struct SettingsError {
    /// The parameter's name.
    pub setting: &'static str,
    /// The rest of a sentence that starts with that name.
    pub problem: String,
    /// Another parameter and its value, with which the sentence ends.
    pub related: Option<(&'static str, String)>,
}

impl SettingsError {
    pub(crate) fn new(setting: &'static str, problem: impl ToString) -> Self {
        Self { setting, problem: problem.to_string(), related: None }
    }

    pub(crate) fn with(self, related: &'static str, value: impl ToString) -> Self {
        Self { related: Some((related, value.to_string())), ..self }
    }

    /// Fails with this error unless the condition `holds`.
    pub(crate) fn unless(self, holds: bool) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(self) }
    }

    /// The sentence, with each parameter's name as `spell` writes it.
    pub fn describe(&self, spell: impl Fn(&str) -> String) -> String {
        let related = self.related.as_ref().map(|(name, value)| format!("{} {value}", spell(name)));
        let (setting, related) = (spell(self.setting), related.unwrap_or_default());
        format!("{setting} {} {related}", self.problem).trim_end().to_owned()
    }
}

/// One variant of an enum: its name followed by its aliases, and its doc comment.
pub type NamedChoice = (&'static [&'static str], &'static str);

/// A type that a parameter can have.
pub trait ParameterValue: Sized {
    /// Every value, if there are only a few.
    const CHOICES: &'static [NamedChoice] = &[];

    /// Reads a value as a user types it. A list has commas.
    fn parse(text: &str) -> Result<Self, String>;

    /// The inverse of [`parse`](Self::parse).
    fn text(&self) -> String;

    /// Replaces the part of the value that a user can type.
    fn set(&mut self, text: &str) -> Result<(), String> {
        Self::parse(text).map(|value| *self = value)
    }
}

macro_rules! from_str_values {
    ($($type:ty = $choices:expr),+) => {$(
        impl ParameterValue for $type {
            const CHOICES: &'static [NamedChoice] = $choices;

            fn parse(text: &str) -> Result<Self, String> {
                text.parse::<Self>().map_err(|cause| cause.to_string())
            }

            fn text(&self) -> String {
                self.to_string()
            }
        }
    )+};
}
from_str_values!(usize = &[], u64 = &[], f32 = &[], f64 = &[]);
from_str_values!(bool = &[(&["true"], ""), (&["false"], "")]);

impl ParameterValue for Vec<usize> {
    fn parse(text: &str) -> Result<Self, String> {
        text.split(',').map(usize::parse).collect()
    }

    fn text(&self) -> String {
        self.iter().map(usize::text).collect::<Vec<_>>().join(",")
    }
}

/// The parameter that decides whether another has any effect, and the test for that.
pub(crate) type Condition<S> = (&'static str, fn(&S) -> bool);

/// A field of the settings `S` that a user may set.
pub struct Parameter<S> {
    /// The name in [`Overrides`] and in errors.
    pub name: &'static str,
    /// Another name that users may type.
    pub alias: Option<&'static str>,
    /// The field's doc comment, whose first paragraph is the help.
    pub doc: &'static str,
    /// What stands for the value in the help, such as `N`.
    pub placeholder: &'static str,
    /// For a list, what users type between its items.
    pub separator: Option<char>,
    /// Every value, if there are only a few.
    pub choices: &'static [NamedChoice],
    /// Checks that a text is a value of the field's type.
    pub validate: fn(&str) -> Result<(), String>,
    /// The field's value.
    pub text: fn(&S) -> String,
    pub(crate) set: fn(&mut S, &str) -> Result<(), String>,
    pub(crate) range: Option<RangeInclusive<f64>>,
    pub(crate) multiple_of: Option<usize>,
    pub(crate) condition: Option<Condition<S>>,
}

impl<S> Parameter<S> {
    fn check(&self, settings: &S) -> Result<(), SettingsError> {
        for text in (self.text)(settings).split(',') {
            let number = text.parse().unwrap_or(f64::NAN);
            if let Some(range) = &self.range {
                let problem =
                    format!("must be from {} to {}, not {text}", range.start(), range.end());
                SettingsError::new(self.name, problem).unless(range.contains(&number))?;
            }
            if let Some(unit) = self.multiple_of {
                let problem = format!("must be a multiple of {unit}, not {text}");
                SettingsError::new(self.name, problem).unless(number % unit as f64 == 0.0)?;
            }
        }
        Ok(())
    }
}

/// A struct of settings that lists its parameters.
pub trait Parameters: Sized {
    /// The fields that a user may set.
    fn parameters() -> Vec<Parameter<Self>>;

    /// Refuses a parameter that is outside its own limits.
    fn check_ranges(&self) -> Result<(), SettingsError> {
        Self::parameters().iter().try_for_each(|parameter| parameter.check(self))
    }
}

/// The values that a user gave, as text, by the names of their parameters.
#[derive(Clone, Debug, Default)]
pub struct Overrides(pub BTreeMap<&'static str, String>);

impl Overrides {
    pub(crate) fn get<T: ParameterValue>(&self, name: &str) -> Option<T> {
        T::parse(self.0.get(name)?).ok()
    }

    /// Sets the parameters of `settings` that were given. Refuses a value that is out of range,
    /// or that would have no effect.
    pub fn apply<S: Parameters>(&self, settings: &mut S) -> Result<(), SettingsError> {
        let parameters = S::parameters();
        let given = || parameters.iter().filter(|parameter| self.0.contains_key(parameter.name));
        for &Parameter { name, set, .. } in given() {
            set(settings, &self.0[name])
                .map_err(|cause| SettingsError::new(name, format!("cannot be read: {cause}")))?;
        }
        for parameter in given() {
            if let Some((decider, applies)) = parameter.condition {
                let decider = parameters.iter().find(|other| other.name == decider);
                let decider = decider.expect("a condition names a parameter of the same struct");
                let error = SettingsError::new(parameter.name, "does not apply to");
                error.with(decider.name, (decider.text)(settings)).unless(applies(settings))?;
            }
            parameter.check(settings)?;
        }
        Ok(())
    }

    /// Fails with the `error` if its parameter was given, unless that parameter `applies`.
    pub(crate) fn require(&self, applies: bool, error: SettingsError) -> Result<(), SettingsError> {
        let is_given = self.0.contains_key(error.setting);
        error.unless(applies || !is_given)
    }
}

/// Declares a struct with public fields, and makes a [`Parameter`] of each field that has a `=>`.
///
/// In `rate: f64 => "R" alias("eta") range(0.0..=1.0)`, `"R"` is the parameter's placeholder, and
/// each option after it sets the field of that name in the `Parameter`.
macro_rules! parameters {
    ($(#[$meta:meta])* pub struct $name:ident {$(
        $(#[doc = $doc:literal])+ $(#[serde $serde:tt])?
        $field:ident: $type:ty $(=> $placeholder:literal $($option:ident($value:expr))*)?,
    )+}) => {
        $(#[$meta])*
        pub struct $name { $($(#[doc = $doc])+ $(#[serde $serde])? pub $field: $type,)+ }

        impl $crate::learn::Parameters for $name {
            fn parameters() -> Vec<$crate::learn::parameters::Parameter<Self>> {
                use $crate::learn::parameters::{Parameter, ParameterValue};
                let mut parameters = Vec::new();
                $(
                    let _doc = concat!($($doc, "\n"),+);
                    $(
                        let parameter: Parameter<Self> = Parameter {
                            name: stringify!($field),
                            doc: _doc,
                            placeholder: $placeholder,
                            choices: <$type>::CHOICES,
                            validate: |text| <$type as ParameterValue>::parse(text).map(drop),
                            text: |settings| settings.$field.text(),
                            set: |settings, text| settings.$field.set(text),
                            alias: None, separator: None, range: None, multiple_of: None, condition: None,
                        };
                        $(let parameter = Parameter { $option: $value.into(), ..parameter };)*
                        parameters.push(parameter);
                    )?
                )+
                parameters
            }
        }
    };
}
pub(crate) use parameters;

/// Declares an enum whose variants have names for users and for JSON. In `Td = "td" | "td-lambda"`,
/// the first text is the name, and the others are aliases that users may type.
macro_rules! choices {
    ($(#[$meta:meta])* pub enum $name:ident {$(
        $(#[doc = $doc:literal])+
        $variant:ident = $text:literal $(| $alias:literal)*,
    )+}) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub enum $name { $($(#[doc = $doc])+ #[serde(rename = $text)] $variant,)+ }

        impl $crate::learn::ParameterValue for $name {
            const CHOICES: &'static [$crate::learn::parameters::NamedChoice] =
                &[$((&[$text $(, $alias)*], concat!($($doc),+))),+];

            fn parse(text: &str) -> Result<Self, String> {
                match text {
                    $($text $(| $alias)* => Ok(Self::$variant),)+
                    _ => Err(format!("expected one of {}", [$($text),+].join(", "))),
                }
            }

            fn text(&self) -> String {
                match self { $(Self::$variant => $text.into(),)+ }
            }
        }
    };
}
pub(crate) use choices;
