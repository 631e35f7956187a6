format: 1
name: spine-firmware
title: Switch firmware
description: >-
  One wave of switches at a time. The image is written first, since an isolated switch that is managed in band cannot be
  reached. The reboot needs a written approval.
purpose: maintenance
kinds: [spine, core, leaf]
two_confirmations: true
plan:
  title: "Update the firmware of {targets}"
  change_class: firmware
  hypothesis: Each switch comes back on the new version with every link at its old speed, and no job is lost meanwhile.
  prechecks: No incident is open. The new image is the right one for these switches, and the old image is at hand.
  work: Write the new image, and verify it.
  success_measures: Each switch runs the new version, has the same links at the same speed, and counts no new errors.
  rollback_steps: Boot the old image, return the switch to service, and read its ports back.
before:
  - {kind: task, title: Prechecks, instruction: "Run the prechecks.\n{prechecks}"}
steps:
  - kind: task
    title: "Flash {targets}, and do not reboot"
    instruction: >-
      These still carry traffic: {targets}. Only write the new image and verify it. Do not activate it, and do not
      reset or reboot: that comes after they are isolated.

      {work}
    expected_s: 1200
  - {kind: action, id: isolate, operation: isolate, title: "Isolate {targets}"}
  - {kind: wait-stable, title: Wait until throughput has settled without them}
  - kind: check
    title: Traffic has gone
    instruction: >-
      Read the data counters twice, a few seconds apart, here or at the far ends of the cables, and check that they
      stand still:

      {target_list}
  - kind: action
    id: reboot
    operation: reboot
    title: "Reboot {targets}"
    instruction: "Reboot into the new image. Cycle the power of a switch that is managed in band.\n{target_list}"
  - kind: check
    title: They are still isolated, and run the new version
    instruction: >-
      Check that no traffic has come back to {targets}: a reboot ends an isolation that was set on the switch itself.
      Check the version on each that you can reach.
  - {kind: undo, of: isolate, title: "Restore {targets}"}
  - kind: check
    title: Every port is up
    reading: link-state
    within_s: 120
    instruction: "Check that every port is active on:\n{target_list}"
  - kind: check
    title: The version is the new one, and every port is at full speed
    instruction: >-
      Check the version, the speed and width of every port, and that no error counter rises, on {targets}.

      {success_measures}
    proves: [links, counters]
  - kind: check
    title: Every route is back
    reading: routes
    optional: true
    within_s: 120
    instruction: "Check that the routes are as they were, on:\n{target_list}"
    proves: [routing]
  - {kind: wait-stable, title: Wait until throughput is stable}
