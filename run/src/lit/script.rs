//! From a test's `RUN` lines to the commands in them.

/// One program with its arguments, as the shell would pass them.
#[derive(Debug)]
pub(super) struct Command {
    /// Without redirections of output. A `<` is gone, and its file stays.
    pub words: Vec<String>,
    /// Whether it reads what the command before it writes.
    pub is_piped_into: bool,
}

impl Command {
    /// Its name without a folder or a version, as `opt` for `/usr/bin/opt-22`.
    pub fn tool(&self) -> &str {
        let name = self.words.first().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
        name.trim_start_matches('%').trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('-')
    }
}

/// Takes the first branch of each `%if CONDITION %{ ... %} %else %{ ... %}`.
fn without_conditions(mut line: String) -> String {
    while let Some(start) = line.find("%if ") {
        let braced = |from: usize| {
            let open = from + line[from..].find("%{")?;
            Some((open + 2, open + line[open..].find("%}")?))
        };
        let Some((open, close)) = braced(start) else { break };
        let otherwise =
            line[close + 2..].trim_start().starts_with("%else").then(|| braced(close + 2)).flatten();
        let end = otherwise.map_or(close, |(_, close)| close) + 2;
        line = format!("{}{}{}", &line[..start], line.get(open..close).unwrap_or_default(), &line[end..]);
    }
    line
}

/// Cuts a line at `|`, `||`, `&&` and `;` outside quotes, and sets each `<` and `>` apart.
fn split(line: &str) -> Vec<Command> {
    let (mut pieces, mut quote) = (vec![(String::new(), false)], None);
    for (character, before) in line.chars().zip(std::iter::once(' ').chain(line.chars())) {
        let text = &mut pieces.last_mut().expect("there is a first").0;
        match (quote, character) {
            (Some(open), _) => {
                quote = (open != character).then_some(open);
                text.push(character);
            }
            (None, '\'' | '"') => {
                quote = Some(character);
                text.push(character);
            }
            (None, '&') if before == '>' => text.push(character),
            (None, '|' | '&' | ';') => pieces.push((String::new(), character == '|' && before != '|')),
            // lit's shell wants `default<O2>` in quotes, but people try lines without them.
            (None, '<') if before.is_whitespace() => text.push(' '),
            (None, _) => text.push(character),
        }
    }
    let command = |(text, is_piped_into): (String, bool)| {
        let (mut all, mut words) = (shlex::split(&text)?.into_iter(), Vec::new());
        while let Some(word) = all.next() {
            match word
                .trim_start_matches(['1', '2'])
                .strip_prefix('>')
                .map(|file| file.trim_start_matches('>'))
            {
                Some("") => _ = all.next(),
                Some(_) => {}
                None => words.push(word),
            }
        }
        (!words.is_empty()).then_some(Command { words, is_piped_into })
    };
    pieces.into_iter().filter_map(command).collect()
}

/// The commands of each `RUN` line, after the number of the line on which it starts.
pub(super) fn commands(text: &str) -> Vec<(usize, Vec<Command>)> {
    let (mut all, mut definitions) = (Vec::new(), Vec::<(String, String)>::new());
    let mut unfinished: Option<(usize, String)> = None;
    for (number, line) in (1..).zip(text.lines()) {
        let comment =
            line.trim_start_matches(['\u{FEFF}', ' ', '\t']).strip_prefix([';', '#']).unwrap_or_default();
        let Some((keyword, rest)) = comment.trim_start_matches([';', ' ', '\t']).split_once(':') else {
            continue;
        };
        if !["RUN", "DEFINE", "REDEFINE"].contains(&keyword) {
            continue;
        }
        let (start, mut whole) = unfinished.take().unwrap_or((number, String::new()));
        whole += rest.trim_end();
        match (whole.strip_suffix('\\'), whole.split_once('=')) {
            (Some(so_far), _) => unfinished = Some((start, format!("{so_far} "))),
            (None, _) if keyword == "RUN" => {
                // A later definition may use an earlier one, and hides one of its own name.
                let expanded =
                    definitions.iter().rev().fold(whole, |line, (name, value)| line.replace(name, value));
                all.push((start, split(&without_conditions(expanded))));
            }
            (None, Some((name, value))) => {
                let (name, value) = (name.trim().to_owned(), value.trim().to_owned());
                match definitions.iter_mut().find(|known| known.0 == name) {
                    Some(known) => known.1 = value,
                    None if name.starts_with("%{") => definitions.push((name, value)),
                    None => {}
                }
            }
            (None, None) => {}
        }
    }
    all
}
