//! The target machine and the pass pipelines.

use std::ffi::{CStr, CString};
use std::sync::Once;

use inkwell::llvm_sys::target_machine::{self as machine, LLVMCodeGenFileType, LLVMCodeGenOptLevel};
use inkwell::llvm_sys::transforms::pass_builder as passes;
use inkwell::llvm_sys::{core, error, target};

use super::Module;
use super::module::take_message;
use crate::options::Optimization;

const TRIPLE: &CStr = c"x86_64-unknown-linux-gnu";
/// The baseline of current Linux distributions. It adds `popcnt` and rounding instructions.
const PROCESSOR: &CStr = c"x86-64-v2";

pub struct Backend {
    machine: machine::LLVMTargetMachineRef,
    optimization: Optimization,
}

impl Backend {
    pub fn new(optimization: Optimization) -> Result<Backend, String> {
        static INITIALIZE: Once = Once::new();
        INITIALIZE.call_once(|| unsafe {
            target::LLVMInitializeX86TargetInfo();
            target::LLVMInitializeX86Target();
            target::LLVMInitializeX86TargetMC();
            target::LLVMInitializeX86AsmPrinter();
        });
        let (mut target, mut message) = (std::ptr::null_mut(), std::ptr::null_mut());
        if unsafe { machine::LLVMGetTargetFromTriple(TRIPLE.as_ptr(), &mut target, &mut message) } != 0 {
            return Err(take_message(message));
        }
        let level = match optimization {
            Optimization::None => LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
            _ => LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
        };
        let machine = unsafe {
            machine::LLVMCreateTargetMachine(
                target,
                TRIPLE.as_ptr(),
                PROCESSOR.as_ptr(),
                c"".as_ptr(),
                level,
                machine::LLVMRelocMode::LLVMRelocPIC,
                machine::LLVMCodeModel::LLVMCodeModelSmall,
            )
        };
        Ok(Backend { machine, optimization })
    }

    pub fn new_module(&self, name: &str) -> Module {
        let module = Module::new(name);
        unsafe {
            core::LLVMSetTarget(module.raw, TRIPLE.as_ptr());
            let layout = machine::LLVMCreateTargetDataLayout(self.machine);
            target::LLVMSetModuleDataLayout(module.raw, layout);
            target::LLVMDisposeTargetData(layout);
        }
        module
    }

    pub fn optimize(&self, module: &Module) -> Result<(), String> {
        match self.optimization {
            Optimization::None => Ok(()),
            Optimization::Size => self.run_passes(module, "default<Os>"),
            Optimization::Speed | Optimization::Unchecked => self.run_passes(module, "default<O2>"),
        }
    }

    fn run_passes(&self, module: &Module, pipeline: &str) -> Result<(), String> {
        let pipeline = CString::new(pipeline).map_err(|error| error.to_string())?;
        unsafe {
            let options = passes::LLVMCreatePassBuilderOptions();
            passes::LLVMPassBuilderOptionsSetSLPVectorization(options, 1);
            let failure = passes::LLVMRunPasses(module.raw, pipeline.as_ptr(), self.machine, options);
            passes::LLVMDisposePassBuilderOptions(options);
            if failure.is_null() {
                return Ok(());
            }
            let message = error::LLVMGetErrorMessage(failure);
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            error::LLVMDisposeErrorMessage(message);
            Err(text)
        }
    }

    pub fn object(&self, module: &Module) -> Result<Vec<u8>, String> {
        self.emit(module, LLVMCodeGenFileType::LLVMObjectFile)
    }

    pub fn assembly(&self, module: &Module) -> Result<Vec<u8>, String> {
        self.emit(module, LLVMCodeGenFileType::LLVMAssemblyFile)
    }

    fn emit(&self, module: &Module, kind: LLVMCodeGenFileType) -> Result<Vec<u8>, String> {
        let (mut buffer, mut message) = (std::ptr::null_mut(), std::ptr::null_mut());
        unsafe {
            if machine::LLVMTargetMachineEmitToMemoryBuffer(self.machine, module.raw, kind, &mut message, &mut buffer)
                != 0
            {
                return Err(take_message(message));
            }
            let start = core::LLVMGetBufferStart(buffer).cast();
            let bytes = std::slice::from_raw_parts(start, core::LLVMGetBufferSize(buffer)).to_vec();
            core::LLVMDisposeMemoryBuffer(buffer);
            Ok(bytes)
        }
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        unsafe { machine::LLVMDisposeTargetMachine(self.machine) }
    }
}
