# Runs once, on the control node. A new folder for each run keeps an old file
# from standing in for a host that did not answer.
- name: Name the folder for the results
  ansible.builtin.set_fact:
    sapwood_folder: "{{ wanted if wanted is abs else lookup('env', 'PWD') ~ '/' ~ wanted }}"
  vars:
    wanted: "{{ sapwood_output | default(sapwood_job ~ '-' ~ now(utc=true, fmt='%Y%m%dT%H%M%SZ')) }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true

- name: Make it, for its owner alone
  ansible.builtin.command:
    argv: [mkdir, -p, -m, "0700", "{{ hostvars.localhost.sapwood_folder }}"]
    creates: "{{ hostvars.localhost.sapwood_folder }}"
  delegate_to: localhost
  run_once: true
  vars: {ansible_become: false}
