//! Finds the simple commands in a shell file. Nothing is expanded or run.
//!
//! shlex takes quotes off, but cannot tell a quoted `;` from an operator, so the operators are found here first.

/// Each line with those that continue it, and the number of its first. Comments are gone.
pub fn logical_lines(text: &str) -> impl Iterator<Item = (usize, Vec<Vec<u8>>)> {
    let mut lines = text.lines().zip(1..);
    std::iter::from_fn(move || {
        let (first, number) = lines.next()?;
        let mut scanner = Scanner::default();
        let mut continues = scanner.scan(first);
        while continues && let Some((next, _)) = lines.next() {
            continues = scanner.scan(next);
        }
        scanner.end_command();
        Some((number, scanner.commands))
    })
}

/// The words of a command, or `None` if a quote is left open.
pub fn words(command: &[u8]) -> Option<Vec<String>> {
    Some(shlex::bytes::split(command)?.iter().map(|word| String::from_utf8_lossy(word).into()).collect())
}

#[derive(Default)]
struct Scanner {
    /// Without redirections, and without the commands that a pipe feeds.
    commands: Vec<Vec<u8>>,
    current: Vec<u8>,
    quote: Option<u8>,
    is_piped: bool,
    /// In a redirection: where its file name starts in `current`.
    target: Option<usize>,
}

impl Scanner {
    /// Tells whether the line ends in a backslash, and so goes on.
    fn scan(&mut self, line: &str) -> bool {
        let mut rest = line.trim_end().as_bytes();
        while let [byte, after @ ..] = rest {
            rest = after;
            match (self.quote, *byte, after) {
                (None | Some(b'"'), b'\\', []) => return true,
                (None | Some(b'"'), b'\\', [escaped, after @ ..]) => {
                    self.current.extend([b'\\', *escaped]);
                    rest = after;
                }
                // How our own logs write a control character.
                (None, b'$', [b'\'', b'\\', b'x', high, low, b'\'', after @ ..]) => {
                    let digit = |digit: &u8| char::from(*digit).to_digit(16).unwrap_or(0) as u8;
                    self.current.extend([b'\'', digit(high) << 4 | digit(low), b'\'']);
                    rest = after;
                }
                (None, b'#', _) if self.current.last().is_none_or(u8::is_ascii_whitespace) => break,
                (None, b'&', [b'>', ..]) => self.current.push(b' '),
                (None, b'>' | b'<', _) => {
                    self.start_redirection();
                    rest = &after[after.iter().take_while(|byte| b"<>&| \t".contains(byte)).count()..];
                }
                (None, operator @ (b';' | b'&' | b'|'), _) => {
                    let is_doubled = after.first() == Some(&operator);
                    self.end_command();
                    self.is_piped = operator == b'|' && !is_doubled;
                    rest = &after[usize::from(is_doubled || (self.is_piped && after.first() == Some(&b'&')))..];
                }
                (None, b' ' | b'\t', _) => {
                    self.end_redirection();
                    self.current.push(b' ');
                }
                (quote, byte, _) => {
                    self.quote = match (quote, byte) {
                        (None, b'\'' | b'"') => Some(byte),
                        _ => quote.filter(|&quote| quote != byte),
                    };
                    self.current.push(byte);
                }
            }
        }
        false
    }

    /// A lone digit just before the operator is a file descriptor.
    fn start_redirection(&mut self) {
        self.end_redirection();
        if let [.., b' ', b'0'..=b'9'] = self.current[..] {
            self.current.pop();
        }
        self.target = Some(self.current.len());
    }

    fn end_redirection(&mut self) {
        self.target.take().inspect(|&start| self.current.truncate(start));
    }

    fn end_command(&mut self) {
        self.end_redirection();
        let command = std::mem::take(&mut self.current);
        self.commands.extend((!self.is_piped && !command.trim_ascii().is_empty()).then_some(command));
    }
}
