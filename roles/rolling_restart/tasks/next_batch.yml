---
# Nothing is left to do. Including this prints one line, where a skipped task would print one for each host.
[]
