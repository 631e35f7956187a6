# One wave on switches that run FRR. It gets `wave.devices`, and must set `evidence`.
- name: Move traffic away
  ansible.builtin.command: "{{ hostvars[item].vtysh | default('vtysh') }} -c configure -c 'bgp graceful-shutdown'"
  delegate_to: "{{ item }}"
  loop: "{{ wave.devices }}"

# Your own work goes here: wait until the counters stand still, and then flash and reboot.

- name: Take traffic again
  ansible.builtin.command: "{{ hostvars[item].vtysh | default('vtysh') }} -c configure -c 'no bgp graceful-shutdown'"
  delegate_to: "{{ item }}"
  loop: "{{ wave.devices }}"

- name: Wait until every BGP session is up
  ansible.builtin.command: "{{ hostvars[item].vtysh | default('vtysh') }} -c 'show bgp ipv4 unicast summary json'"
  delegate_to: "{{ item }}"
  loop: "{{ wave.devices }}"
  register: sessions
  until: sessions.rc == 0 and (sessions.stdout | from_json).failedPeers | default(1) == 0
  retries: 30
  delay: 2
  changed_when: false

- name: Keep that as evidence
  ansible.builtin.set_fact:
    evidence: |
      {% for each in sessions.results %}
      {{ each.item }}:
      {{ each.stdout }}
      {% endfor %}
