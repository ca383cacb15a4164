---
# The prerun installs a copy of the collection, which goes stale.
prerun: false

dependency:
  name: galaxy
  enabled: false

ansible:
  cfg:
    defaults:
      collections_path: ${MOLECULE_PROJECT_DIRECTORY}/collections
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        # create.yml writes it.
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/.lab/inventory

verifier:
  name: testinfra
  options:
    ansible-inventory: ${MOLECULE_PROJECT_DIRECTORY}/.lab/inventory

scenario:
  test_sequence:
    - destroy
    - create
    - verify tests/start
    - converge
    - verify tests/moved
    - side_effect
    - verify tests/promoted
    # These set the lab up anew, each in its own way.
    - verify tests/anew
    - destroy
