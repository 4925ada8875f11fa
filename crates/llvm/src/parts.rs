//! Divides a module into parts whose machine code can be generated on separate threads.
//!
//! An LLVM context serves one thread, so each part reads the whole module back from bitcode and drops what belongs
//! to the others. The division depends on the module alone, never on the machine.

use std::cmp::Reverse;
use std::iter::successors;

use apus_machine::Linkage;
use llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use llvm_sys::{LLVMLinkage, bit_reader, bit_writer, comdat, core};

use crate::module::{Module, set_linkage, take_buffer};

/// More would spend more on reading bitcode than they save.
const MOST_PARTS: usize = 8;

pub struct Division {
    bitcode: Vec<u8>,
    /// The part of each function, in the module's order. Variables are all in the first.
    owners: Vec<usize>,
    pub count: usize,
}

type Step<Item> = unsafe extern "C" fn(*mut Item) -> *mut Item;

fn list<Item>(first: *mut Item, next: Step<Item>) -> impl Iterator<Item = *mut Item> {
    let present = |item: *mut Item| (!item.is_null()).then_some(item);
    successors(present(first), move |&item| present(unsafe { next(item) }))
}

fn functions(module: LLVMModuleRef) -> impl Iterator<Item = LLVMValueRef> {
    list(unsafe { core::LLVMGetFirstFunction(module) }, core::LLVMGetNextFunction)
}

fn variables(module: LLVMModuleRef) -> impl Iterator<Item = LLVMValueRef> {
    list(unsafe { core::LLVMGetFirstGlobal(module) }, core::LLVMGetNextGlobal)
}

fn instruction_count(function: LLVMValueRef) -> usize {
    let blocks = list(unsafe { core::LLVMGetFirstBasicBlock(function) }, core::LLVMGetNextBasicBlock);
    blocks
        .map(|block| list(unsafe { core::LLVMGetFirstInstruction(block) }, core::LLVMGetNextInstruction).count())
        .sum()
}

/// Whether each part may have its own copy.
fn is_private_constant(global: LLVMValueRef) -> bool {
    unsafe {
        core::LLVMGetLinkage(global) == LLVMLinkage::LLVMPrivateLinkage && core::LLVMIsGlobalConstant(global) != 0
    }
}

fn add_suffix(global: LLVMValueRef, module: &str) {
    let mut length = 0;
    unsafe {
        let start = core::LLVMGetValueName2(global, &mut length);
        let name = [std::slice::from_raw_parts(start.cast(), length), b" in ", module.as_bytes()].concat();
        core::LLVMSetValueName2(global, name.as_ptr().cast(), name.len());
    }
}

impl Division {
    /// None when the module is too small for two parts of `least` instructions. Otherwise its local symbols are
    /// shared among the parts, under names that end with the module's.
    pub fn new(module: &Module, least: usize) -> Option<Division> {
        let sizes: Vec<usize> = functions(module.raw).map(instruction_count).collect();
        let count = (sizes.iter().sum::<usize>() / least).min(MOST_PARTS);
        // An alias must be in the same object as what it names.
        if count < 2 || unsafe { !core::LLVMGetFirstGlobalAlias(module.raw).is_null() } {
            return None;
        }
        let mut largest_first: Vec<usize> = (0..sizes.len()).collect();
        largest_first.sort_by_key(|&function| Reverse(sizes[function]));
        let (mut owners, mut loads) = (vec![0; sizes.len()], vec![0; count]);
        for function in largest_first {
            let lightest = (0..count).min_by_key(|&part| loads[part])?;
            owners[function] = lightest;
            loads[lightest] += sizes[function];
        }
        let suffix = module.name();
        for global in functions(module.raw).chain(variables(module.raw).filter(|&it| !is_private_constant(it))) {
            if matches!(
                unsafe { core::LLVMGetLinkage(global) },
                LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage
            ) {
                add_suffix(global, &suffix);
                set_linkage(global, Linkage::Hidden);
            }
        }
        Some(Division {
            bitcode: take_buffer(unsafe { bit_writer::LLVMWriteBitcodeToMemoryBuffer(module.raw) }),
            owners,
            count,
        })
    }

    /// The module with the other parts' definitions marked for `elim-avail-extern` to drop.
    pub fn part(&self, part: usize) -> Result<Module, String> {
        let mut module = Module::new("");
        unsafe {
            let (start, length) = (self.bitcode.as_ptr().cast(), self.bitcode.len());
            let buffer = core::LLVMCreateMemoryBufferWithMemoryRange(start, length, c"part".as_ptr(), 0);
            let failed = bit_reader::LLVMParseBitcodeInContext2(module.context, buffer, &mut module.raw);
            core::LLVMDisposeMemoryBuffer(buffer);
            if failed != 0 {
                return Err("a module could not be read back".into());
            }
            let code = functions(module.raw).zip(&self.owners).filter(|&(_, &owner)| owner != part).map(|(it, _)| it);
            let kept = core::LLVMGetNamedGlobal(module.raw, c"llvm.used".as_ptr());
            if part != 0 && !kept.is_null() {
                core::LLVMDeleteGlobal(kept);
            }
            let data = variables(module.raw).filter(|&it| part != 0 && !is_private_constant(it));
            for foreign in code.chain(data).filter(|&it| core::LLVMIsDeclaration(it) == 0) {
                comdat::LLVMSetComdat(foreign, std::ptr::null_mut());
                core::LLVMSetLinkage(foreign, LLVMLinkage::LLVMAvailableExternallyLinkage);
            }
        }
        Ok(module)
    }
}
