//! One LLVM module with its own context.

use std::ffi::{CStr, CString, c_char};

use apus_machine::Linkage;
use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::prelude::{LLVMContextRef, LLVMMemoryBufferRef, LLVMModuleRef, LLVMValueRef};
use llvm_sys::{LLVMLinkage, LLVMUnnamedAddr, LLVMVisibility, core};

pub struct Module {
    pub context: LLVMContextRef,
    pub raw: LLVMModuleRef,
}

pub fn c_name(name: &str) -> CString {
    CString::new(name.replace('\0', "")).expect("NUL bytes were removed")
}

impl Module {
    pub fn new(name: &str) -> Module {
        unsafe {
            let context = core::LLVMContextCreate();
            core::LLVMContextSetDiscardValueNames(context, 1);
            Module { context, raw: core::LLVMModuleCreateWithNameInContext(c_name(name).as_ptr(), context) }
        }
    }

    pub fn verify(&self) -> Result<(), String> {
        let mut message = std::ptr::null_mut();
        let failed =
            unsafe { LLVMVerifyModule(self.raw, LLVMVerifierFailureAction::LLVMReturnStatusAction, &mut message) };
        let message = take_message(message);
        if failed == 0 { Ok(()) } else { Err(format!("internal error in LLVM: {message}")) }
    }

    pub fn text(&self) -> String {
        take_message(unsafe { core::LLVMPrintModuleToString(self.raw) })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // The context owns its modules.
        unsafe { core::LLVMContextDispose(self.context) }
    }
}

pub fn set_linkage(global: LLVMValueRef, linkage: Linkage) {
    let (raw, visibility) = match linkage {
        Linkage::Private => (LLVMLinkage::LLVMPrivateLinkage, LLVMVisibility::LLVMDefaultVisibility),
        Linkage::Internal => (LLVMLinkage::LLVMInternalLinkage, LLVMVisibility::LLVMDefaultVisibility),
        Linkage::Hidden => (LLVMLinkage::LLVMExternalLinkage, LLVMVisibility::LLVMHiddenVisibility),
        Linkage::External => (LLVMLinkage::LLVMExternalLinkage, LLVMVisibility::LLVMDefaultVisibility),
    };
    unsafe {
        core::LLVMSetLinkage(global, raw);
        core::LLVMSetVisibility(global, visibility);
        if linkage == Linkage::Private {
            core::LLVMSetUnnamedAddress(global, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr);
        }
    }
}

/// Copies and frees bytes that LLVM allocated.
pub fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    unsafe {
        let bytes =
            std::slice::from_raw_parts(core::LLVMGetBufferStart(buffer).cast(), core::LLVMGetBufferSize(buffer))
                .to_vec();
        core::LLVMDisposeMemoryBuffer(buffer);
        bytes
    }
}

/// Copies and frees a string that LLVM allocated.
pub fn take_message(message: *mut c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    let text = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
    unsafe { core::LLVMDisposeMessage(message) };
    text
}
