//! The ELF file that holds the program and this runtime.

use core::ffi::{CStr, c_int, c_void};
use core::ptr::null_mut;
use libc::{Elf64_Ehdr, Elf64_Shdr, Elf64_Sym, dl_phdr_info};

const FUNCTION_SYMBOL: u8 = 2;

pub struct Executable {
    bytes: &'static [u8],
    /// What the loader added to the file's addresses.
    pub bias: usize,
}

fn name_at(strings: &[u8], offset: u32) -> Option<&[u8]> {
    Some(CStr::from_bytes_until_nul(strings.get(offset as usize..)?).ok()?.to_bytes())
}

/// The records that some bytes hold, which need not be aligned.
fn records<T>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).map(|record| unsafe { record.as_ptr().cast::<T>().read_unaligned() })
}

unsafe extern "C" fn find_own(loaded: *mut dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
    let here = (find_own as *const () as u64).wrapping_sub((*loaded).dlpi_addr);
    let segments = core::slice::from_raw_parts((*loaded).dlpi_phdr, (*loaded).dlpi_phnum.into());
    let is_own = segments.iter().any(|it| it.p_type == libc::PT_LOAD && here.wrapping_sub(it.p_vaddr) < it.p_memsz);
    if is_own {
        *found.cast() = ((*loaded).dlpi_name, (*loaded).dlpi_addr);
    }
    is_own.into()
}

impl Executable {
    pub unsafe fn open() -> Option<Executable> {
        let mut found = (c"".as_ptr(), 0u64);
        libc::dl_iterate_phdr(Some(find_own), (&raw mut found).cast());
        let (path, bias) = found;
        let file = libc::open(if *path == 0 { c"/proc/self/exe".as_ptr() } else { path }, libc::O_RDONLY);
        let size = libc::lseek(file, 0, libc::SEEK_END) as usize;
        let start = libc::mmap(null_mut(), size, libc::PROT_READ, libc::MAP_PRIVATE, file, 0);
        (start != libc::MAP_FAILED)
            .then(|| Executable { bytes: core::slice::from_raw_parts(start.cast(), size), bias: bias as usize })
    }

    pub fn section(&self, name: &str) -> Option<&'static [u8]> {
        let (bytes, header) = (self.bytes, records::<Elf64_Ehdr>(self.bytes).next()?);
        let table = bytes.get(header.e_shoff as usize..)?;
        let sections = || records::<Elf64_Shdr>(table).take(header.e_shnum.into());
        let contents = |section: Elf64_Shdr| bytes.get(section.sh_offset as usize..)?.get(..section.sh_size as usize);
        let names = contents(sections().nth(header.e_shstrndx.into())?)?;
        contents(sections().find(|section| name_at(names, section.sh_name) == Some(name.as_bytes()))?)
    }

    /// The function that has the code at an address.
    pub fn symbol(&self, address: usize) -> Option<&'static [u8]> {
        let address = address.wrapping_sub(self.bias) as u64;
        let holds =
            |it: &Elf64_Sym| it.st_info & 15 == FUNCTION_SYMBOL && address.wrapping_sub(it.st_value) < it.st_size;
        name_at(self.section(".strtab")?, records(self.section(".symtab")?).find(holds)?.st_name)
    }
}
