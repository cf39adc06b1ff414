//! Inputs of any size from a few lines.
//!
//! `@N` is the size. What stands between `«` and `»` is written that many times, with `@I` counting up from 0 and
//! `@R` down to 0, and `@,` a comma in all but the last. A file with `@I` in its name is written that many
//! times too.

use std::io::{self, Write};

use anyhow::Result;

use crate::bench::fixture::WorkDir;

pub fn sized(text: &str, size: usize) -> String {
    text.replace("@N", &size.to_string())
}

pub fn write(work_dir: &WorkDir, name: &str, template: &str, size: usize) -> Result<()> {
    let template = sized(template, size);
    let files = if name.contains("@I") { size } else { 1 };
    (0..files).try_for_each(|number| {
        work_dir.stream(&name.replace("@I", &number.to_string()), |file| expand(file, &template, number, size))
    })
}

fn expand(out: &mut dyn Write, template: &str, file_number: usize, size: usize) -> io::Result<()> {
    for (at, part) in template.split(['«', '»']).enumerate() {
        let numbers = if at % 2 == 0 { file_number..file_number + 1 } else { 0..size };
        for number in numbers {
            let text = part.replace("@I", &number.to_string()).replace("@R", &(size - 1 - number).to_string());
            out.write_all(text.replace("@,", if number + 1 < size { "," } else { "" }).as_bytes())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_marked_part_is_repeated() {
        let mut out = Vec::new();
        expand(&mut out, &sized("s@I: [«@I-@R@,»] @N", 3), 1, 3).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "s1: [0-2,1-1,2-0] 3");
    }
}
