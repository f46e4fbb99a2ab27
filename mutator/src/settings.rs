//! Mutation settings, the same from a command line, the environment or code.

use std::path::PathBuf;
use std::str::FromStr;

use crate::Exclusions;

/// Why settings cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SettingsError {
    #[error("unknown strategy {name:?}; the strategies are {known}")]
    UnknownStrategy { name: String, known: String },
    #[error("a strategy named {0:?} is already registered")]
    DuplicateStrategy(String),
    #[error("{0:?} cannot name a strategy: use letters, digits, - and _")]
    BadName(String),
    #[error("bad weight {0:?}: write NAME=N, with N a whole number from 0 to 4294967295")]
    BadWeight(String),
    #[error("cannot exclude {0:?}: it is no type, instruction, intrinsic or @function")]
    BadExclusion(String),
    #[error("all weights are zero, so no strategy can be chosen")]
    AllWeightsZero,
    #[error("{variable}: {cause}")]
    Environment { variable: &'static str, cause: String },
}

/// Which strategies to use, and how often.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// Use only these; empty means all.
    pub strategies: Vec<String>,
    /// Weights that replace the registry's.
    pub weights: Vec<(String, u32)>,
    /// What mutants must not have.
    pub exclusions: Exclusions,
    /// Where a fuzzer writes its per-strategy counts when it ends.
    pub stats_file: Option<PathBuf>,
}

/// The value of an environment variable; an empty one counts as unset.
pub fn env_setting(variable: &'static str) -> Result<Option<String>, SettingsError> {
    let value = std::env::var_os(variable).filter(|value| !value.is_empty());
    let not_text = |_| SettingsError::Environment { variable, cause: "the value is not UTF-8".to_owned() };
    value.map(|value| value.into_string().map_err(not_text)).transpose()
}

/// The choice that an environment variable names, or the default.
pub fn env_choice<T: FromStr<Err = String> + Default>(variable: &'static str) -> Result<T, SettingsError> {
    let choice = env_setting(variable)?.map(|name| name.parse()).transpose();
    Ok(choice.map_err(|cause| SettingsError::Environment { variable, cause })?.unwrap_or_default())
}

impl Settings {
    /// From lists written `A,B` and `A=5,B=0`. Either may be empty.
    pub fn parse(strategies: &str, weights: &str) -> Result<Self, SettingsError> {
        fn items(list: &str) -> impl Iterator<Item = &str> {
            list.split(',').map(str::trim).filter(|item| !item.is_empty())
        }
        let weight = |item: &str| {
            let parsed = item
                .split_once('=')
                .and_then(|(name, n)| Some((name.trim().to_owned(), n.trim().parse().ok()?)));
            parsed.ok_or_else(|| SettingsError::BadWeight(item.to_owned()))
        };
        Ok(Self {
            strategies: items(strategies).map(str::to_owned).collect(),
            weights: items(weights).map(weight).collect::<Result<_, _>>()?,
            ..Self::default()
        })
    }

    /// From `IRMUT_STRATEGIES`, `IRMUT_WEIGHTS`, `IRMUT_EXCLUDE` and `IRMUT_STATS`.
    pub fn from_env() -> Result<Self, SettingsError> {
        let list = |variable| env_setting(variable).map(Option::unwrap_or_default);
        let stats_file = std::env::var_os("IRMUT_STATS").filter(|path| !path.is_empty()).map(PathBuf::from);
        let exclusions = list("IRMUT_EXCLUDE")?.parse()?;
        Ok(Self {
            stats_file,
            exclusions,
            ..Self::parse(&list("IRMUT_STRATEGIES")?, &list("IRMUT_WEIGHTS")?)?
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_may_have_spaces_and_a_trailing_comma() {
        let settings = Settings::parse("a, b,", " a = 5 ,b=0").unwrap();
        assert_eq!(settings.strategies, ["a", "b"]);
        assert_eq!(settings.weights, [("a".to_owned(), 5), ("b".to_owned(), 0)]);
    }

    #[test]
    fn a_bad_weight_is_quoted() {
        for weight in ["a", "a=-1", "a=1.5", "a=4294967296"] {
            assert_eq!(Settings::parse("", weight), Err(SettingsError::BadWeight(weight.to_owned())));
        }
    }
}
