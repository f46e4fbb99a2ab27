//! Reading the vocabulary. It is part of the program, so a fault in it is a panic, which a test catches.

use irmut_ir::Flags;

use super::class::Class;

type Word = &'static str;

pub struct Recipe {
    pub text: Word,
    pub weight: u64,
    pub class: Class,
    /// Built in order; the last is the result.
    pub steps: Vec<(Option<Word>, Expression)>,
}

pub struct Expression {
    /// The alternatives for the operation or leaf.
    pub names: Vec<Word>,
    pub ty: Option<Word>,
    /// `None` for a leaf.
    pub arguments: Option<Vec<Expression>>,
}

fn rows(file: Word) -> impl Iterator<Item = Word> {
    file.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub fn table(groups: Word, file: Word) -> Vec<Recipe> {
    let groups: Vec<_> = rows(groups).filter_map(|row| row.split_once(' ')).collect();
    let recipe = |text: Word| {
        let (head, rest) = text.split_once(' ')?;
        let (class, weight) = head.split_once('*').unwrap_or((head, "1"));
        let step = |step: Word| {
            let (name, rest) =
                step.split_once('=').map_or((None, step), |(name, rest)| (Some(name.trim()), rest));
            let mut parser = Parser { rest, groups: &groups };
            Some((name, parser.expression().filter(|_| parser.rest.trim().is_empty())?))
        };
        let steps = rest.split(';').map(step).collect::<Option<_>>()?;
        Some(Recipe { text, weight: weight.parse().ok()?, class: Class::named(class)?, steps })
    };
    let recipes = rows(file).map(|row| recipe(row).unwrap_or_else(|| panic!("bad vocabulary row: {row}")));
    recipes.filter(|recipe| recipe.steps.iter().all(|(_, step)| step.can_be_built())).collect()
}

/// An operation's name, and the flags that follow it as in `add+nsw`.
pub fn with_flags(word: Word) -> (Word, Flags) {
    let flag =
        |name: &str| Flags::from_name(&name.to_uppercase()).unwrap_or_else(|| panic!("no flag {name}"));
    word.split_once('+')
        .map_or((word, Flags::empty()), |(name, flags)| (name, flags.split('+').map(flag).collect()))
}

impl Expression {
    /// False if the LLVM in use has none of an operation's alternatives.
    fn can_be_built(&self) -> bool {
        !self.names.is_empty() && self.arguments.iter().flatten().all(Self::can_be_built)
    }
}

struct Parser<'a> {
    rest: Word,
    groups: &'a [(Word, Word)],
}

impl Parser<'_> {
    fn eat(&mut self, token: char) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> Option<Word> {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(text.find([' ', '(', ')', ',', ':']).unwrap_or(text.len()));
        self.rest = rest;
        (!word.is_empty()).then_some(word)
    }

    fn alternatives(&self, list: Word, names: &mut Vec<Word>) -> Option<()> {
        for name in list.trim().split('|') {
            match name.starts_with('$') {
                true => self.alternatives(self.groups.iter().find(|group| group.0 == name)?.1, names)?,
                false if irmut_ir::llvm_lacks(name) => {}
                false => names.push(name),
            }
        }
        Some(())
    }

    fn expression(&mut self) -> Option<Expression> {
        let (list, mut names) = (self.word()?, Vec::new());
        self.alternatives(list, &mut names)?;
        let ty = if self.eat(':') { Some(self.word()?) } else { None };
        if !self.eat('(') {
            return Some(Expression { names, ty, arguments: None });
        }
        let mut arguments = Vec::new();
        while !self.eat(')') {
            if !arguments.is_empty() && !self.eat(',') {
                return None;
            }
            arguments.push(self.expression()?);
        }
        Some(Expression { names, ty, arguments: Some(arguments) })
    }
}
