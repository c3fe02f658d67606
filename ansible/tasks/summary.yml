- name: Keep each result private
  ansible.builtin.file:
    path: "{{ sapwood_fetched.dest }}"
    mode: "0600"
  delegate_to: localhost
  vars: {ansible_become: false}

- name: Say what arrived
  ansible.builtin.debug:
    msg: >-
      {{ ansible_play_hosts | length }} of {{ ansible_play_hosts_all | length }} hosts are in {{ hostvars.localhost.sapwood_folder }}.
      Missing: {{ ansible_play_hosts_all | difference(ansible_play_hosts) | sort | join(', ') or 'none' }}.
  run_once: true
