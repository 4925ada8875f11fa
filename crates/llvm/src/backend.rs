//! The target machine and the pass pipelines.

use std::ffi::{CStr, CString};
use std::sync::Once;

use llvm_sys::target_machine::{self as machine, LLVMCodeGenFileType, LLVMCodeGenOptLevel};
use llvm_sys::transforms::pass_builder as passes;
use llvm_sys::{core, error, target};

use crate::Goal;
use crate::module::{Module, take_buffer, take_message};

const TRIPLE: &CStr = c"x86_64-unknown-linux-gnu";
/// The baseline of current Linux distributions. It adds `popcnt` and rounding instructions.
const PROCESSOR: &CStr = c"x86-64-v2";

/// Shorter lists save a tenth of the time, but cost up to a fifth in speed.
const SPEED_SIMPLIFICATION: &str = "thinlto-pre-link<O3>,elim-avail-extern,globaldce,constmerge";
const SIZE_SIMPLIFICATION: &str = "thinlto-pre-link<Os>,elim-avail-extern,globaldce,constmerge,mergefunc";

/// The passes that follow simplification and look at one function at a time: those of `default<O2>` that pay.
const SPEED_TUNING: &str = "function<eager-inv>(\
    loop(loop-rotate,loop-deletion),loop-vectorize,\
    simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops>,\
    slp-vectorizer,vector-combine,loop-unroll<O2>,instcombine<no-verify-fixpoint>,loop-mssa(licm),loop-sink,\
    div-rem-pairs,tailcallelim,simplifycfg<switch-range-to-icmp>)";
const SIZE_TUNING: &str = "function(instcombine<no-verify-fixpoint>,simplifycfg<switch-to-lookup>)";

pub struct Backend {
    machine: machine::LLVMTargetMachineRef,
    goal: Goal,
}

impl Backend {
    pub fn new(goal: Goal) -> Result<Backend, String> {
        crate::loader::load()?;
        static INITIALIZE: Once = Once::new();
        INITIALIZE.call_once(|| unsafe {
            target::LLVMInitializeX86TargetInfo();
            target::LLVMInitializeX86Target();
            target::LLVMInitializeX86TargetMC();
            target::LLVMInitializeX86AsmPrinter();
            target::LLVMInitializeX86AsmParser();
        });
        let (mut target, mut message) = (std::ptr::null_mut(), std::ptr::null_mut());
        if unsafe { machine::LLVMGetTargetFromTriple(TRIPLE.as_ptr(), &mut target, &mut message) } != 0 {
            return Err(take_message(message));
        }
        let level = match goal {
            Goal::BuildTime => LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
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
        Ok(Backend { machine, goal })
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
        let (simplification, tuning) = match self.goal {
            Goal::BuildTime => return Ok(()),
            Goal::Speed => (SPEED_SIMPLIFICATION, SPEED_TUNING),
            Goal::Size => (SIZE_SIMPLIFICATION, SIZE_TUNING),
        };
        self.run_passes(module, simplification)?;
        self.run_passes(module, tuning)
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
            Ok(take_buffer(buffer))
        }
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        unsafe { machine::LLVMDisposeTargetMachine(self.machine) }
    }
}
