format: 1
name: subnet-manager-failover
title: Subnet manager failover
description: Running jobs outlive a subnet manager, so flat throughput proves nothing. The target is the master's device.
purpose: drill
before:
  - kind: check
    title: There is exactly one master
    reading: sm-masters
    expect: "1"
    instruction: Check with sminfo that exactly one subnet manager is master, and note its GUID.
  - kind: check
    title: A standby answers
    reading: sm-standbys
    instruction: >-
      Find a standby with saquery SMIR that is not on {targets}. The master goes on listing one that has died,
      so ask it yourself with sminfo and its LID, and check that it answers SMINFO_STANDBY.
steps:
  - kind: action
    id: fault
    operation: stop-subnet-manager
    title: "Stop the subnet manager on {targets}"
    instruction: "Stop the subnet manager on:\n{target_list}"
    undo_instruction: "Start the subnet manager, and read its state back with sminfo, on:\n{target_list}"
  - kind: check
    title: The standby has taken over
    reading: sm-masters
    expect: "1"
    within_s: 120
    expected_s: 30
    instruction: Wait until sminfo shows exactly one master, with another GUID than before.
  - kind: check
    title: A new job starts
    reading: new-job
    within_s: 60
    instruction: Start a small job on two hosts, and check that its first collective ends.
  - {kind: watch, title: Watch throughput}
  - {kind: undo, of: fault, title: "Start the subnet manager on {targets}"}
  - {kind: wait-stable, title: Wait until throughput is stable}
  - kind: check
    title: There is exactly one master again
    reading: sm-masters
    expect: "1"
    within_s: 120
    instruction: Check with sminfo that exactly one subnet manager is master.
    proves: [routing]
