// The scheduler, in the runtime's `task` folder. Tasks, groups and records are its own structures.

internal typealias _TaskPointer = UnsafeMutableRawPointer

@_extern(c, "apus_task_current") internal func _currentTask() -> _TaskPointer?
@_extern(c, "apus_task_new")
internal func _runtimeNewTask(_ body: Builtin.RawPointer, _ flags: Int, _ priority: UInt8, _ preference: _Executor) -> _TaskPointer
@_extern(c, "apus_task_delete") internal func _runtimeDeleteTask(_ task: _TaskPointer)
@_extern(c, "apus_task_start")
internal func _runtimeStartTask(_ task: _TaskPointer, _ ramp: _TaskRamp, _ flags: Int, _ group: UnsafeMutableRawPointer?)
@_extern(c, "apus_task_run_main") internal func _runtimeRunMain(_ task: _TaskPointer, _ ramp: _TaskRamp)
@_extern(c, "apus_task_body") internal func _runtimeTaskBody(_ task: _TaskPointer) -> Builtin.RawPointer
@_extern(c, "apus_task_priority") internal func _runtimePriority(_ task: _TaskPointer, _ isBase: Bool) -> UInt8
@_extern(c, "apus_task_preference") internal func _runtimePreference(_ task: _TaskPointer) -> _Executor
@_extern(c, "apus_task_cancel") internal func _runtimeCancel(_ task: _TaskPointer)
@_extern(c, "apus_task_is_cancelled") internal func _runtimeIsCancelled(_ task: _TaskPointer) -> Bool
@_extern(c, "apus_task_escalate") internal func _runtimeEscalate(_ task: _TaskPointer, _ priority: UInt8)
@_extern(c, "apus_task_locals") internal func _runtimeLocals() -> Builtin.RawPointer
@_extern(c, "apus_task_unpark") internal func _runtimeUnpark(_ task: _TaskPointer)
@_extern(c, "apus_task_allocate") internal func _runtimeAllocateOnTask(_ task: _TaskPointer, _ size: Int) -> UnsafeMutableRawPointer
@_extern(c, "apus_task_free") internal func _runtimeFreeOnTask(_ task: _TaskPointer, _ memory: UnsafeMutableRawPointer)
@_extern(c, "apus_exit") internal func _runtimeExit()

/// Waits for the one matching `_runtimeUnpark`, which may come first.
@_extern(c, "apus_task_park") internal nonisolated(nonsending) func _runtimePark() async
@_extern(c, "apus_task_join") internal nonisolated(nonsending) func _runtimeJoin(_ task: _TaskPointer) async
@_extern(c, "apus_task_yield") internal nonisolated(nonsending) func _runtimeYield() async
@_extern(c, "apus_task_prefer") internal nonisolated(nonsending) func _runtimePrefer(_ executor: _Executor) async
/// Never resumes.
@_extern(c, "apus_task_finish") internal nonisolated(nonsending) func _runtimeFinish() async

/// The handler gets its context and the old and new priority, which are zero for cancellation.
@_extern(c, "apus_record_add")
internal func _runtimeAddRecord(
  _ handler: @convention(c) (UnsafeMutableRawPointer, UInt8, UInt8) -> Void, _ context: Builtin.RawPointer
) -> Builtin.RawPointer
@_extern(c, "apus_record_remove") internal func _runtimeRemoveRecord(_ record: Builtin.RawPointer)
/// A record that unparks the task at a time on the monotonic clock, or when it is cancelled.
@_extern(c, "apus_timer_start") internal func _runtimeStartTimer(_ deadline: Int) -> Builtin.RawPointer
@_extern(c, "apus_now") internal func _runtimeNow(_ clock: Int) -> Int

@_extern(c, "apus_group_new") internal func _runtimeNewGroup(_ isDiscarding: Bool) -> UnsafeMutableRawPointer
@_extern(c, "apus_group_delete") internal func _runtimeDeleteGroup(_ group: UnsafeMutableRawPointer)
/// Waits until a finished child is queued or none is running.
@_extern(c, "apus_group_wait") internal nonisolated(nonsending) func _runtimeWaitForGroup(_ group: UnsafeMutableRawPointer) async
/// A finished child's body, retained.
@_extern(c, "apus_group_take") internal func _runtimeTakeChild(_ group: UnsafeMutableRawPointer) -> UnsafeRawPointer?
@_extern(c, "apus_group_is_empty") internal func _runtimeGroupIsEmpty(_ group: UnsafeMutableRawPointer) -> Bool
@_extern(c, "apus_group_cancel") internal func _runtimeCancelGroup(_ group: UnsafeMutableRawPointer)
@_extern(c, "apus_group_is_cancelled") internal func _runtimeGroupIsCancelled(_ group: UnsafeMutableRawPointer) -> Bool

@_extern(c, "apus_executor_current") internal func _runtimeCurrentExecutor() -> _Executor
@_extern(c, "apus_executor_main") internal func _runtimeMainExecutor() -> _Executor
/// Whether an executor is being destroyed, so that nothing else can be running on it.
@_extern(c, "apus_executor_is_dying") internal func _runtimeIsDying(_ executor: _Executor) -> Bool
@_extern(c, "apus_executor_enter") internal nonisolated(nonsending) func _runtimeEnter(_ executor: _Executor) async
@_extern(c, "apus_executor_return") internal nonisolated(nonsending) func _runtimeReturn(_ executor: _Executor) async
@_extern(c, "apus_executor_set_enqueue")
internal func _runtimeSetEnqueue(_ enqueue: @convention(c) (UnsafeRawPointer, _TaskPointer) -> Void)
@_extern(c, "apus_job_run") internal func _runtimeRunJob(_ task: _TaskPointer)
@_extern(c, "apus_job_submit") internal func _runtimeSubmitJob(_ task: _TaskPointer)

/// Keeps an object's memory past the end of its `destroy`, until `_finishDeinit`.
@_extern(c, "apus_postpone_free") internal func _postponeFree(_ object: Builtin.RawPointer)
@_extern(c, "apus_finish_deinit") internal func _finishDeinit(_ object: Builtin.RawPointer)
