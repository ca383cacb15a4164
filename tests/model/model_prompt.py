"""Every execution of a model cutover in which messages are prompt, no run helps, and faults are few.

Prompt means that a guard decides on all that has been announced, and that two votes never cross on the wire.
Steps take any time. A fault is a killed guard, a reboot, a dead JVM or a failing step, at any step; or a
timer that fires. After one, any timer may fire at any time, and all do in the end. Logs reach the mark, and
voters load, at once. Other guards see only announcements, so the steps between two of them are taken in one move.
"""

from collections import Counter
from functools import cache

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import protocol
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover.protocol import Step
from model.model_faults import reachable
from model.model_host import ModelHost, Violation


def explore_prompt(places, faults):
    """Returns the number of states, and the hosts of each state in which nothing more need happen."""
    hosts, numbers, ends = [], {}, []

    def number(host):
        if host not in numbers:
            numbers[host] = len(hosts)
            hosts.append(host)
        return numbers[host]

    def mishaps(host):
        return host.without_guard(), host.rebooted(), host.after(Step.STOP)

    @cache
    def walks(host, may_fail):
        """Take steps up to the next announcement: where the host ends, and whether a fault struck."""
        found = set()
        while host.entering:
            if may_fail:
                for struck in host.failures():
                    found.add((number(struck), True))
            host = host.stepped()
            if may_fail:
                for struck in mishaps(host):
                    goes_on = struck.entering and struck.next_step is not Step.TELL
                    found |= {(n, True) for n, _ in walks(struck, False)} if goes_on else {(number(struck), True)}
            if host.entering and host.next_step is Step.TELL:
                break
        return found | {(number(host), False)}

    @cache
    def moves(own, heard, left):
        host = hosts[own]
        found = {(number(struck), True) for struck in mishaps(host)} if left else set()
        if host.entering:
            return found | walks(host, left > 0)
        for timer in (False, True) if host.is_deciding and faults else (False,) * host.is_deciding:
            alarm = timer or host.troubled
            state = protocol.decide(host.state, Counter(dict(heard)), host.place, may_go_on=True, alarm=alarm)
            is_fault = timer and left == faults
            if state is not host.state:
                walked = walks(host.entering_state(state, True), left - is_fault > 0)
                found |= {(following, is_fault or struck) for following, struck in walked}
        return found

    def successors(state):
        owns, left = state
        heard = frozenset(Counter(told for own in owns for told in hosts[own].history.told).items())
        possible = [(index, *move) for index, own in enumerate(owns) for move in moves(own, heard, left)]
        if all(is_fault for _, _, is_fault in possible):
            ends.append([hosts[own] for own in owns])
        for index, following, is_fault in possible:
            yield tuple(sorted((*owns[:index], following, *owns[index + 1 :]))), left - is_fault

    start = tuple(sorted(number(ModelHost.armed(place)) for place in places))
    return len(reachable([(start, faults)], successors)), ends


def require_service(ends):
    for hosts in ends:
        forms = Counter(host.serves_as for host in hosts if host.serves_as)
        if max(forms.values(), default=0) <= len(hosts) // 2:
            raise Violation(f"Liveness: no majority serves after {[host.history.told for host in hosts]}")
