format: 1
name: replace-host
title: Replace a sick host or its adapter
description: Have the plan cordon and empty the hosts. It needs a written approval.
purpose: maintenance
kinds: [compute]
two_confirmations: true
steps:
  - kind: action
    id: isolate
    operation: isolate
    connector: manual
    title: "Take {targets} out of service"
    instruction: "Check that no job is left on this host. From now on its ports may go down.\n{target_list}"
    undo_instruction: "Check that the host is up, and that all its ports are active.\n{target_list}"
  - kind: action
    id: replace
    operation: replace
    title: "Replace the faulty part of {targets}"
    instruction: "Read the labels first. Replace the adapter, or the whole host:\n{target_list}"
    expected_s: 1800
  - {kind: undo, of: isolate, title: "Put {targets} back"}
  - kind: check
    title: No error counter rises
    reading: port-errors
    instruction: "Check that no error counter rises on:\n{target_list}\n{success_measures}"
    proves: [counters]
  - {kind: wait-stable, title: Wait until throughput is stable}
