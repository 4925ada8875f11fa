//! The runtime functions that generated code calls. All have the C convention, and none unwinds. Those that only the
//! Swift library calls are declared there.

/// Symbols other than entry points.
pub mod symbol {
    /// The thread-local `ThreadState`.
    pub const THREAD: &str = "apus_thread";
    /// A byte that is nonzero until a second thread starts.
    pub const SINGLE_THREADED: &str = "__libc_single_threaded";
    /// The object of `Builtin.emptyStorage`.
    pub const EMPTY_STORAGE: &str = "apus_empty_storage";
    /// The `@_cdecl` name of the library's function for `Image::cast_container`.
    pub const CAST_CONTAINER: &str = "apus_cast_container";
    /// The only functions of the runtime through which a thread can start.
    pub const STARTS_THREADS: &[&str] =
        &["apus_task_start", "apus_timer_start", "apus_job_run", "apus_job_submit", "apus_blocking_work"];
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Scalar {
    Void,
    Pointer,
    Word,
    /// One bit, zero-extended.
    Bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effect {
    /// May run any Swift code.
    Any,
    /// The same arguments always give the same result, and nothing visible changes.
    Pure,
    /// Returns fresh memory and changes nothing else.
    Allocates,
    /// Never returns.
    Traps,
}

#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub symbol: &'static str,
    pub parameters: &'static [Scalar],
    pub result: Scalar,
    pub effect: Effect,
}

macro_rules! entries {
    ($($(#[$doc:meta])* $name:ident = $symbol:ident($($parameter:ident),*) -> $result:ident, $effect:ident;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Entry {
            $($(#[$doc])* $name,)*
        }

        impl Entry {
            pub const fn signature(self) -> Signature {
                match self {
                    $(Self::$name => Signature {
                        symbol: stringify!($symbol),
                        parameters: &[$(Scalar::$parameter),*],
                        result: Scalar::$result,
                        effect: Effect::$effect,
                    },)*
                }
            }
        }
    };
}

entries! {
    /// `(image, argc, argv)`: the first thing `main` does. Output is flushed when the process exits.
    Start = apus_start(Pointer, Word, Pointer) -> Void, Any;
    /// `()`: has backtraces read the executable's DWARF. Only a program that calls this links the reader.
    UseDebugInfo = apus_use_debug_info() -> Void, Any;
    /// `(site)`: reports the site's message and position.
    Trap = apus_trap(Pointer) -> Void, Traps;
    /// `(token, initializer)`: calls `initializer()` once. The token is a word that starts as 0 and is 1 when done.
    Once = apus_once(Pointer, Pointer) -> Void, Any;

    /// `(metadata, size)`: an object with its header set and a count of one.
    AllocateObject = apus_allocate_object(Pointer, Word) -> Pointer, Allocates;
    /// `(class)`: as `AllocateObject`, for a class whose size is not known.
    AllocateInstance = apus_allocate_instance(Pointer) -> Pointer, Allocates;
    /// `(class)`: the size of an instance with its header, not rounded up.
    InstanceSize = apus_instance_size(Pointer) -> Word, Pure;
    /// `(type)`: a box whose value is not yet set.
    AllocateBox = apus_allocate_box(Pointer) -> Pointer, Allocates;
    /// `(box)`: the `Type::destroy` of any box that has full metadata.
    DestroyBox = apus_destroy_box(Pointer) -> Void, Any;
    /// `(object)`: destroys and frees an object whose strong count has just become zero.
    DestroyObject = apus_destroy_object(Pointer) -> Void, Any;
    /// `(object)`: frees an object whose fields are destroyed or were never set.
    FreeObject = apus_free_object(Pointer) -> Void, Any;
    /// `(object, class)`: after a failed initializer, destroys the fields that subclasses of `class` declare, and frees.
    AbandonObject = apus_abandon_object(Pointer, Pointer) -> Void, Any;
    /// `(object)`: counts a reference. Like the next three, it ignores null, small and negative addresses.
    Retain = apus_retain(Pointer) -> Void, Any;
    /// `(object)`
    Release = apus_release(Pointer) -> Void, Any;
    /// `(object)`: counts a weak or unowned reference.
    WeakRetain = apus_weak_retain(Pointer) -> Void, Any;
    /// `(object)`
    WeakRelease = apus_weak_release(Pointer) -> Void, Any;
    /// `(object)`: a new strong reference, or null if the object is null or dead.
    WeakLoad = apus_weak_load(Pointer) -> Pointer, Any;
    /// `(object, site)`: a new strong reference, or null for null. Traps if the object is dead.
    UnownedLoad = apus_unowned_load(Pointer, Pointer) -> Pointer, Any;

    /// `(pattern, arguments)`: the metadata for a pattern, given an array of metadata for its parameters.
    Instantiate = apus_instantiate(Pointer, Pointer) -> Pointer, Any;
    /// `(type, protocol)`: the table of a conformance that is known to exist.
    WitnessTable = apus_witness_table(Pointer, Pointer) -> Pointer, Pure;
    /// `(class, descriptor)`: the class or its superclass with that descriptor, or null.
    Ancestor = apus_ancestor(Pointer, Pointer) -> Pointer, Pure;
    /// `(type, index)`: the offset of a field of a struct or tuple, or of one that this very class declares.
    FieldOffset = apus_field_offset(Pointer, Word) -> Word, Pure;
    /// `(value, type)`: what `type(of:)` gives for a value of a generic type: an object's class, else `type` itself.
    DynamicType = apus_dynamic_type(Pointer, Pointer) -> Pointer, Any;
    /// `(value, type)`: what `type(of:)` gives for an existential: the dynamic type of the value inside.
    OpenedType = apus_opened_type(Pointer, Pointer) -> Pointer, Any;
    /// `(type)`: the metadata of `type.Type`.
    Metatype = apus_metatype(Pointer) -> Pointer, Pure;

    /// `(pack, position)`: the same pack with that element selected.
    SelectPackElement = apus_select_pack_element(Pointer, Word) -> Pointer, Pure;
    /// `(addresses, tuple, pack)`: lists the address of each element, and returns the end of the list.
    SpreadPack = apus_spread_pack(Pointer, Pointer, Pointer) -> Pointer, Any;
    /// `(addresses, tuple, pack)`: copies the bits of each listed element into the tuple, and returns the end of the list.
    GatherPack = apus_gather_pack(Pointer, Pointer, Pointer) -> Pointer, Any;

    /// `(destination, source, type)`: initializes `destination` with a copy. Moving is `memcpy`.
    Copy = apus_copy(Pointer, Pointer, Pointer) -> Void, Any;
    /// `(value, type)`
    Destroy = apus_destroy(Pointer, Pointer) -> Void, Any;
    /// `(value, type)`: the case of an enum.
    EnumCase = apus_enum_case(Pointer, Pointer) -> Word, Any;
    /// `(value, case, type)`: makes an enum of `value`, which already holds the case's payload if it has one.
    SetEnumCase = apus_set_enum_case(Pointer, Word, Pointer) -> Void, Any;

    /// `(existential, type)`: sets the metadata of an opaque existential, boxes if need be, and returns where the value goes.
    AllocateExistential = apus_allocate_existential(Pointer, Pointer) -> Pointer, Any;
    /// `(existential)`: the address of the value in an opaque existential.
    ProjectExistential = apus_project_existential(Pointer) -> Pointer, Any;
    /// `(existential)`: the same, after making its box unique.
    ProjectExistentialMutable = apus_project_existential_mutable(Pointer) -> Pointer, Any;
    /// `(existential)`: turns a bitwise copy of an opaque existential into a real one.
    RetainExistential = apus_retain_existential(Pointer) -> Void, Any;
    /// `(existential)`: destroys an opaque existential.
    ReleaseExistential = apus_release_existential(Pointer) -> Void, Any;
    /// `(type, table)`: an `ErrorBox` whose value is not yet set.
    AllocateError = apus_allocate_error(Pointer, Pointer) -> Pointer, Allocates;

    /// `(result, value, value's type, result's type)`: `as?`. Borrows the value, and sets the result on success.
    Cast = apus_cast(Pointer, Pointer, Pointer, Pointer) -> Bool, Any;
    /// `(value, value's type, result's type, site)`: reports a failed `as!`.
    CastFailed = apus_cast_failed(Pointer, Pointer, Pointer, Pointer) -> Void, Traps;
    /// `(class, other)`: whether a class is `other` or inherits from it.
    IsSubclass = apus_is_subclass(Pointer, Pointer) -> Bool, Pure;

    /// `(task, size)`: memory for an async frame. It has the inline path too.
    TaskAllocate = apus_task_allocate(Pointer, Word) -> Pointer, Any;
    /// `(task, memory)`: frees a frame and all that came after it. It has the inline path too.
    TaskFree = apus_task_free(Pointer, Pointer) -> Void, Any;

    /// `()`: only in the runtime built with `statistics`, where counting and allocation must not be inline.
    CountDynamicCall = apus_count_dynamic_call() -> Void, Any;
    /// `(column)`: adds one to a `Tally` of the thread's current row.
    CountAtSite = apus_count_at_site(Word) -> Void, Any;
    /// `(task)`: remembers the thread's row for a task that may suspend.
    KeepTallyRow = apus_keep_tally_row(Pointer) -> Void, Any;
    /// `(task)`: gives the thread the row of a task that has resumed.
    RestoreTallyRow = apus_restore_tally_row(Pointer) -> Void, Any;

    /// `(access, address, modifies, site)`: traps on a conflict, and records the access until it ends.
    BeginAccess = apus_begin_access(Pointer, Pointer, Bool, Pointer) -> Void, Any;
    /// `(access)`: accesses may end in any order.
    EndAccess = apus_end_access(Pointer) -> Void, Any;
    /// `(address, modifies, site)`: checks an access during which no other can begin.
    CheckAccess = apus_check_access(Pointer, Bool, Pointer) -> Void, Any;
}
