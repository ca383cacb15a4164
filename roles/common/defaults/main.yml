---
# As a default, so that an inventory can turn it off.
ansible_pipelining: true
