//! Opens LLVM's shared library on first use. Loading it takes longer than many a debug build, which never needs it.
//!
//! `llvm-sys` only declares the functions. Each that this crate calls is defined here, as a jump to the real one.

use std::arch::naked_asm;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use libloading::Library;

const LIBRARY: &str = "libLLVM.so.22.1";

macro_rules! functions {
    ($($name:ident)*) => {
        const FUNCTIONS: &[(&str, &AtomicUsize)] = &[$({
            static ADDRESS: AtomicUsize = AtomicUsize::new(0);
            #[unsafe(naked)]
            #[unsafe(no_mangle)]
            extern "C" fn $name() {
                naked_asm!("jmp qword ptr [rip + {}]", sym ADDRESS)
            }
            (stringify!($name), &ADDRESS)
        }),*];
    };
}

functions! {
    LLVMAddAttributeAtIndex LLVMAddCallSiteAttribute LLVMAddCase LLVMAddFunction LLVMAddGlobal LLVMAddIncoming
    LLVMAddModuleFlag LLVMAppendBasicBlockInContext LLVMAppendModuleInlineAsm LLVMArrayType2 LLVMBuildAggregateRet
    LLVMBuildAlloca LLVMBuildArrayAlloca LLVMBuildBinOp LLVMBuildBr
    LLVMBuildCall2 LLVMBuildCast LLVMBuildCondBr LLVMBuildExtractValue LLVMBuildFCmp LLVMBuildFNeg LLVMBuildFPCast
    LLVMBuildGEP2 LLVMBuildICmp LLVMBuildInBoundsGEP2 LLVMBuildInsertElement LLVMBuildLoad2
    LLVMBuildMemCpy LLVMBuildMemMove LLVMBuildMemSet LLVMBuildPhi LLVMBuildRet LLVMBuildRetVoid LLVMBuildSelect
    LLVMBuildShuffleVector LLVMBuildStore LLVMBuildSwitch LLVMBuildUnreachable LLVMConstArray2 LLVMConstBitCast
    LLVMConstGEP2 LLVMConstInt LLVMConstIntOfArbitraryPrecision LLVMConstIntToPtr LLVMConstNull LLVMConstPtrToInt
    LLVMConstStringInContext2 LLVMConstStructInContext LLVMContextCreate LLVMContextDispose
    LLVMContextSetDiscardValueNames LLVMCreateBuilderInContext LLVMCreateDIBuilder LLVMCreateEnumAttribute
    LLVMCreatePassBuilderOptions LLVMCreateStringAttribute LLVMCreateTargetDataLayout LLVMCreateTargetMachine
    LLVMCreateTypeAttribute LLVMDIBuilderCreateArrayType LLVMDIBuilderCreateAutoVariable LLVMDIBuilderCreateBasicType
    LLVMDIBuilderCreateBitFieldMemberType LLVMDIBuilderCreateCompileUnit LLVMDIBuilderCreateDebugLocation
    LLVMDIBuilderCreateEnumerationType LLVMDIBuilderCreateEnumerator LLVMDIBuilderCreateExpression
    LLVMDIBuilderCreateFile LLVMDIBuilderCreateFunction LLVMDIBuilderCreateGlobalVariableExpression
    LLVMDIBuilderCreateLexicalBlock LLVMDIBuilderCreateLexicalBlockFile LLVMDIBuilderCreateMemberType
    LLVMDIBuilderCreateParameterVariable LLVMDIBuilderCreatePointerType LLVMDIBuilderCreateReplaceableCompositeType
    LLVMDIBuilderCreateStructType LLVMDIBuilderCreateSubroutineType LLVMDIBuilderFinalize
    LLVMDIBuilderGetOrCreateSubrange LLVMDIBuilderInsertDeclareRecordAtEnd LLVMDebugMetadataVersion LLVMDisposeBuilder
    LLVMDisposeDIBuilder LLVMDisposeErrorMessage LLVMDisposeMemoryBuffer LLVMDisposeMessage
    LLVMDisposePassBuilderOptions LLVMDisposeTargetData LLVMDisposeTargetMachine LLVMDoubleTypeInContext
    LLVMFloatTypeInContext LLVMFunctionType LLVMGetBufferSize LLVMGetBufferStart LLVMGetEnumAttributeKindForName
    LLVMGetErrorMessage LLVMGetIntrinsicDeclaration LLVMGetMDKindIDInContext LLVMGetParam LLVMGetTargetFromTriple
    LLVMGetUndef LLVMGlobalGetValueType LLVMGlobalSetMetadata LLVMHalfTypeInContext LLVMInitializeX86AsmParser
    LLVMInitializeX86AsmPrinter LLVMInitializeX86Target LLVMInitializeX86TargetInfo LLVMInitializeX86TargetMC
    LLVMIntTypeInContext LLVMLookupIntrinsicID LLVMMDNodeInContext2 LLVMMDStringInContext2 LLVMMetadataAsValue
    LLVMMetadataReplaceAllUsesWith LLVMModuleCreateWithNameInContext LLVMPassBuilderOptionsSetSLPVectorization
    LLVMPointerTypeInContext LLVMPositionBuilderAtEnd LLVMPrintModuleToString LLVMRunPasses LLVMSetAlignment
    LLVMSetCurrentDebugLocation2 LLVMSetFunctionCallConv LLVMSetGlobalConstant LLVMSetInitializer
    LLVMSetInstructionCallConv LLVMSetLinkage LLVMSetMetadata LLVMSetModuleDataLayout LLVMSetSection
    LLVMSetSubprogram LLVMSetTailCall LLVMSetTarget LLVMSetThreadLocalMode LLVMSetUnnamedAddress LLVMSetVisibility
    LLVMStructTypeInContext LLVMTargetMachineEmitToMemoryBuffer LLVMTypeOf LLVMValueAsMetadata LLVMVectorType
    LLVMVerifyModule LLVMVoidTypeInContext LLVMX86FP80TypeInContext
}

/// Must succeed before any other call of LLVM.
pub fn load() -> Result<(), String> {
    static LOADED: LazyLock<Result<Library, libloading::Error>> = LazyLock::new(|| unsafe {
        let library = Library::new(LIBRARY)?;
        for (name, address) in FUNCTIONS {
            address.store(*library.get::<usize>(name.as_bytes())?, Ordering::Relaxed);
        }
        Ok(library)
    });
    LOADED.as_ref().map(drop).map_err(|cause| format!("cannot load LLVM 22 (on Debian, install libllvm22): {cause}"))
}
