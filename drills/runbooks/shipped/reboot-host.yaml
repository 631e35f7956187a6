format: 1
name: reboot-host
title: Reboot a sick host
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
    id: reboot
    operation: reboot
    title: "Reboot {targets}"
    instruction: "Save its logs and counters, and then reboot:\n{target_list}"
    expected_s: 1800
  - {kind: undo, of: isolate, title: "Put {targets} back"}
  - kind: check
    title: No error counter rises
    reading: port-errors
    instruction: "Check that no error counter rises on:\n{target_list}\n{success_measures}"
    proves: [counters]
  - {kind: wait-stable, title: Wait until throughput is stable}
