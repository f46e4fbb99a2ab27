//! From a test's `RUN` lines to the commands in them.

/// One program with its arguments, as the shell would pass them.
#[derive(Debug)]
pub(super) struct Command {
    /// Without redirections of output. A `<` is gone, and its file stays.
    pub words: Vec<String>,
    /// The file to which its standard output goes.
    pub output: Option<String>,
    /// Whether it reads what the command before it writes.
    pub is_piped_into: bool,
}

impl Command {
    /// Its name without a folder or a version, as `opt` for `/usr/bin/opt-22` and `llc` for `%llc_dwarf`.
    pub fn tool(&self) -> &str {
        let name = self.words.first().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
        let name = name.strip_suffix("_dwarf").unwrap_or(name);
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

/// The words of a command without the `env` and the variables in front of it.
fn without_environment(mut words: &[String]) -> &[String] {
    loop {
        words = match words {
            [flag, _, rest @ ..] if flag == "-u" => rest,
            [first, rest @ ..] if first == "env" || first == "-i" || first.contains('=') => rest,
            _ => return words,
        }
    }
}

fn command((text, is_piped_into): (String, bool)) -> Option<Command> {
    let (mut all, mut words, mut output) = (shlex::split(&text)?.into_iter(), Vec::new(), None);
    while let Some(word) = all.next() {
        let file = match word
            .trim_start_matches(['1', '2'])
            .strip_prefix('>')
            .map(|it| it.trim_start_matches('>'))
        {
            Some("") => all.next(),
            Some(file) => Some(file.to_owned()),
            None => {
                words.push(word);
                continue;
            }
        };
        output = file.filter(|file| !word.starts_with('2') && !file.starts_with('&')).or(output);
    }
    let words = without_environment(&words).to_vec();
    (!words.is_empty()).then_some(Command { words, output, is_piped_into })
}

/// Cuts a line at `|`, `||`, `&&` and `;` outside quotes, and sets each `<` and `>` apart.
fn split(line: &str) -> Vec<Command> {
    // lit's shell wants `default<O2>` in quotes, but people try lines without them.
    let (mut pieces, mut quote, mut open_angles) = (vec![(String::new(), false)], None, 0usize);
    for ((at, character), before) in line.char_indices().zip(std::iter::once(' ').chain(line.chars())) {
        let text = &mut pieces.last_mut().expect("there is a first").0;
        match (quote, character) {
            (Some(open), _) => {
                quote = (open != character).then_some(open);
                text.push(character);
            }
            (None, '\'' | '"') if before != '\\' => {
                quote = Some(character);
                text.push(character);
            }
            (None, '&') if before == '>' => text.push(character),
            (None, '|' | '&' | ';') if open_angles == 0 => {
                pieces.push((String::new(), character == '|' && before != '|'))
            }
            (None, '<') if before.is_whitespace() || line[at + 1..].starts_with([' ', '%']) => text.push(' '),
            (None, '>')
                if open_angles == 0 && before != '>' && !text.ends_with(" 1") && !text.ends_with(" 2") =>
            {
                text.push_str(" >")
            }
            (None, _) => {
                open_angles = match character {
                    '<' => open_angles + 1,
                    '>' => open_angles.saturating_sub(1),
                    _ => {
                        if character.is_whitespace() {
                            0
                        } else {
                            open_angles
                        }
                    }
                };
                text.push(character);
            }
        }
    }
    pieces.into_iter().filter_map(command).collect()
}

/// The first of lit's keywords in a line, and what follows it. As for lit, it may stand anywhere.
fn directive(line: &str) -> Option<(&'static str, &str)> {
    let found = ["RUN:", "DEFINE:", "REDEFINE:", "END."].map(|keyword| Some((line.find(keyword)?, keyword)));
    found.into_iter().flatten().min().map(|(at, keyword)| (keyword, line[at + keyword.len()..].trim_end()))
}

/// The commands of each `RUN` line, after the number of the line on which it starts.
pub(super) fn commands(text: &str) -> Vec<(usize, Vec<Command>)> {
    let (mut all, mut definitions) = (Vec::new(), Vec::<(String, String)>::new());
    let mut unfinished: Option<(usize, String)> = None;
    for (number, line) in (1..).zip(text.lines()) {
        let (keyword, rest) = match directive(line) {
            Some(("END.", "")) => break,
            Some(("END.", _)) | None => continue,
            Some(found) => found,
        };
        let (start, mut whole) = unfinished.take().unwrap_or((number, String::new()));
        whole += rest;
        match (whole.strip_suffix('\\'), whole.split_once('=')) {
            // lit joins the lines of a definition with a space, and those of a command with nothing.
            (Some(so_far), _) if keyword == "RUN:" => unfinished = Some((start, so_far.to_owned())),
            (Some(so_far), _) => unfinished = Some((start, format!("{so_far} "))),
            (None, _) if keyword == "RUN:" => {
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
