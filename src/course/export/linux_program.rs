//! A labcheck program that will start on a platform's Linux, whatever system the export is made on.

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use elf::abi::{EM_X86_64, SHT_GNU_VERNEED};
use elf::endian::AnyEndian;
use elf::gnu_symver::VerNeedIterator;
use elf::{ElfBytes, ParseError};

/// The glibc of Ubuntu 22.04, the oldest system that an export runs on.
const NEWEST_GLIBC: (u32, u32) = (2, 35);
const MAX_PROGRAM_BYTES: u64 = 1 << 30;

const REMEDY: &str = "name one that is with --binary: labcheck's manylinux x86_64 wheel, or a program built on Linux \
                      with `cargo rustc --release --bin labcheck -- -C target-feature=+crt-static`";

/// The program at `path` or inside the wheel at `path`; by default, the one that is running.
pub fn read(path: Option<&Path>) -> Result<Vec<u8>> {
    let path = path.map_or_else(std::env::current_exe, |path| Ok(path.to_owned()))?;
    let mut bytes = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    if bytes.starts_with(b"PK") {
        bytes = inside_wheel(&bytes)
            .with_context(|| format!("{} is not labcheck's wheel for Linux", path.display()))?;
    }
    if let Err(cause) = ensure_starts(&bytes) {
        bail!("{} is not fit for Ubuntu 22.04 on x86-64, since {cause}; {REMEDY}", path.display());
    }
    Ok(bytes)
}

fn inside_wheel(wheel: &[u8]) -> Result<Vec<u8>> {
    let mut wheel = zip::ZipArchive::new(Cursor::new(wheel))?;
    for index in 0..wheel.len() {
        let file = wheel.by_index(index)?;
        if file.name_raw().ends_with(b"/scripts/labcheck") {
            let mut bytes = Vec::new();
            file.take(MAX_PROGRAM_BYTES).read_to_end(&mut bytes)?;
            return Ok(bytes);
        }
    }
    bail!("it holds no program named labcheck")
}

fn ensure_starts(program: &[u8]) -> Result<()> {
    let elf = ElfBytes::<AnyEndian>::minimal_parse(program).context("it is not a Linux program")?;
    ensure!(elf.ehdr.e_machine == EM_X86_64, "it is built for another processor");
    if let Some(needed) = glibc_needed(&elf).context("it is damaged")? {
        ensure!(needed <= NEWEST_GLIBC, "it needs glibc {}.{}", needed.0, needed.1);
    }
    Ok(())
}

/// The newest version of glibc that the program asks for; `None` for a static one.
fn glibc_needed(elf: &ElfBytes<AnyEndian>) -> Result<Option<(u32, u32)>, ParseError> {
    let Some(sections) = elf.section_headers() else { return Ok(None) };
    let Some(needs) = sections.iter().find(|section| section.sh_type == SHT_GNU_VERNEED) else {
        return Ok(None);
    };
    let names = elf.section_data_as_strtab(&sections.get(needs.sh_link as usize)?)?;
    let (data, _) = elf.section_data(&needs)?;
    let libraries = VerNeedIterator::new(elf.ehdr.endianness, elf.ehdr.class, needs.sh_info.into(), 0, data);
    let version = |name: &str| {
        let mut numbers = name.strip_prefix("GLIBC_")?.split('.').map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    };
    let versions = libraries.flat_map(|(_, versions)| versions);
    Ok(versions.filter_map(|needed| version(names.get(needed.vna_name as usize).ok()?)).max())
}
