"""Every execution of a model cutover, with any number of faults, and the runs that settle it.

Abstractions, each of which can only add executions:

- Hosts in the same place are interchangeable, so a state is a sorted tuple.
- A host is known by its `History`, and may make any move that some host with that history could make.
  The moves come from all single hosts, with a crash, a reboot or a failure between any two steps.
- A guard may act on any part of what has been announced. That covers delay and loss. Its timer may fire at any
  time, and it may think at any time that its log has caught up, its voter has loaded or its tail is harmless.
- The firewall keeps nobody from serving. Only the mark relies on it, for the block on clients.
- A running voter may raise its epoch, each by itself, once a majority could have voted, at any time since
  it was frozen; the first to do so is the leader. Voters count as having served once a majority has ever raised it.
- An outcome that some run could have proved may be carried out on any host at any later time.

Two splits, which lose nothing:

- A run kills a guard before it touches its host, and guards hear only guards. So every guard's steps can be
  moved ahead of every run's: `explore_settling` goes on from all the states of `explore_guards`.
- A halted host stands still, so a run halts and records a verdict in one move, on any subsets.

Bounds and assumptions:

- One attempt, with a guard launched on every host. Runs do not overlap. Rounds are bounded by the caller.
- A unit that something else stops is dead at once, though systemd thaws it for the moment that its SIGTERM takes.
- Every report of a single host goes through `proven_outcome`. A set of hosts is judged by one report for each
  history, the least telling; a host that has journalled the outcome no longer reports a round or a verdict.
"""

from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, product

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import protocol, settlement
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover.protocol import Role, State
from model.model_host import FORM_AFTER, VOTER, ModelHost, Violation

ALONE, RAISE, HALT = "alone", "raise", "halt"


def reachable(starts, successors):
    seen = set(starts)
    stack = list(seen)
    while stack:
        for following in successors(stack.pop()):
            if following not in seen:
                seen.add(following)
                stack.append(following)
    return seen


class Histories:
    """The moves of a single host, as moves between numbered histories."""

    def __init__(self, starts, moves):
        self.numbers = {}
        self.hosts = defaultdict(list)
        self.moves = defaultdict(lambda: defaultdict(set))
        witnessed = cache(ModelHost.witnessed)

        def successors(host):
            number = self._number(host)
            self.hosts[number].append(host)
            for cause, moved in moves(host):
                following = witnessed(moved)
                if cause == HALT or following.history != host.history:
                    self.moves[number][cause].add(self._number(following))
                yield following

        reachable(starts, successors)
        self.all = list(self.numbers)

    def _number(self, host):
        return self.numbers.setdefault(host.history, len(self.numbers))


class _Unheard(Exception):
    pass


class _PartlyHeard(dict):
    def __missing__(self, state):
        raise _Unheard(state)


def _decisions(place, state, told):
    """All that a guard may decide on any part of what was `told`. Only the counts that it asks for are varied."""
    found, views = set(), [_PartlyHeard()]
    while views:
        heard = views.pop()
        try:
            for may_go_on, alarm in product((False, True), repeat=2):
                if (new := protocol.decide(state, heard, place, may_go_on=may_go_on, alarm=alarm)) is not state:
                    found.add((place, state, new, _is_informed(place, new, heard)))
        except _Unheard as asked:
            (unheard,) = asked.args
            views += [_PartlyHeard(heard | {unheard: count}) for count in range(dict(told).get(unheard, 0) + 1)]
    return found


def _is_informed(place, entered, heard):
    if place.role is not Role.STANDBY and entered is State.DRAINED:
        return heard[State.FROZEN] == place.standby_size
    return place.role is Role.STANDBY or entered is not State.READY or heard[State.DRAINED] == place.size


def explore_guards(places):
    """Returns the histories, and the states that the guards can reach, as tuples of their numbers."""
    everything, decisions = frozenset((state, len(places)) for state in State), cache(_decisions)

    def moves(host):
        yield from _unprompted_moves(host)
        if host.entering:
            yield from ((ALONE, moved) for moved in (host.stepped(), *host.failures()))
        elif host.is_deciding:
            for decision in decisions(host.place, host.state, everything):
                *_, state, is_informed = decision
                if not (host.troubled and state in host.history.entered):
                    entering = host.entering_state(state, is_informed)
                    yield from ((decision, moved) for moved in (entering.stepped(), *entering.failures()))

    starts = list(map(ModelHost.armed, places))
    histories = Histories(starts, moves)

    @cache
    def causes_after(announcements):
        told = frozenset(Counter(state for _, states in announcements for state in states).items())
        waiting = ((place, states[-1]) for place, states in announcements if states)
        return {ALONE}.union(*(decisions(place, state, told) for place, state in waiting))

    def successors(numbers):
        hosts = [histories.all[number] for number in numbers]
        announcements = tuple(sorted(((host.place, host.told) for host in hosts), key=hash))
        causes = causes_after(announcements) | _check(hosts, frozenset())[0]
        for index, number in enumerate(numbers):
            for cause, targets in histories.moves[number].items():
                if cause in causes:
                    yield from (_with(numbers, index, target) for target in targets)

    return histories, reachable([tuple(sorted(histories.numbers[start.history] for start in starts))], successors)


def explore_settling(size, guards, rounds):
    """Returns the states that runs can reach from where `explore_guards` ended."""
    histories, starts = _once_guards_are_gone(*guards)
    majorities = [some for n in range(size // 2 + 1, size + 1) for some in combinations(range(size), n)]

    # Here a host is its history's number, its round and its verdict, which is () until it has one.
    @cache
    def report(host):
        number, round_, verdict = host
        reports = [one.report(round_, verdict or None) for one in histories.hosts[number]]
        return min(reports, key=lambda one: (bool(settlement.proven_outcome([one])), one["raised_epoch"]))

    @cache
    def proven(hosts):
        return settlement.proven_outcome([report(host) for host in hosts])

    def haltings(hosts, round_):
        return product(*([(n, round_, v) for n in histories.moves[number][HALT]] for number, _, v in hosts))

    @cache
    def recordings(halted, round_):
        """The halted hosts, once the verdict has reached none of them, some, and lastly all."""
        verdict = None if proven(halted) else settlement.choose([report(host) for host in halted], round_)
        if not verdict:
            return [halted]
        recorded = (verdict["round"], verdict["outcome"])
        return list(product(*((host, (host[0], round_, recorded)) for host in halted)))

    @cache
    def runs_on(seen):
        """What a run that may die can leave of the hosts that it sees. One that lives must settle them."""
        if outcome := proven(seen):
            require_service(seen, outcome)
            return set()
        round_ = settlement.next_round([report(host) for host in seen])
        for halted in haltings(seen, round_):
            ended = recordings(halted, round_)[-1]
            require_service(ended, proven(ended))
        left = set()
        for reached in product((False, True), repeat=len(seen)) if round_ <= rounds else ():
            missed = [host for host, is_reached in zip(seen, reached, strict=True) if not is_reached]
            for halted in haltings([h for h, r in zip(seen, reached, strict=True) if r], round_):
                left.update(tuple(sorted((*ended, *missed))) for ended in recordings(halted, round_))
        return left

    def require_service(hosts, outcome):
        if not outcome or not all(serves_after(number, outcome) for number, _, _ in hosts):
            raise Violation(f"Liveness: a run leaves a majority without service: {list(map(report, hosts))}")

    @cache
    def serves_after(number, outcome):
        ends = (end for host in histories.hosts[number] for end in host.carrying_out(outcome)[1])
        return all(end.serves_as == FORM_AFTER[outcome] for end in ends)

    @cache
    def checked(numbers, outcomes):
        return _check([histories.all[number] for number in numbers], outcomes)

    @cache
    def provable(hosts):
        fewer = (provable(hosts[:i] + hosts[i + 1 :]) for i in range(len(hosts)) if len(hosts) > 1)
        return frozenset({proven(hosts)} - {None}).union(*fewer)

    def successors(state):
        hosts, earlier = state
        causes, outcomes = checked(tuple(host[0] for host in hosts), earlier | provable(hosts))
        for index, (number, *paxos) in enumerate(hosts):
            for cause, targets in histories.moves[number].items():
                if cause == ALONE or cause in causes or cause in outcomes:
                    kept = (0, ()) if cause in outcomes else paxos
                    yield from ((_with(hosts, index, (target, *kept)), outcomes) for target in targets)
        for some in majorities:
            if ends := runs_on(tuple(hosts[index] for index in some)):
                unseen = tuple(host for index, host in enumerate(hosts) if index not in some)
                yield from ((tuple(sorted(ended + unseen)), outcomes) for ended in ends)

    return reachable([(tuple((n, 0, ()) for n in numbers), frozenset()) for numbers in starts], successors)


def _once_guards_are_gone(histories, states):
    def moves(host):
        yield from _unprompted_moves(host)
        if not host.report()["outcome"]:
            passed, ends = host.under_run(settlement.HALT)
            yield from ((ALONE, stage) for stage in passed)
            yield from ((HALT, end.noting(halted=True)) for end in ends)
        for outcome in FORM_AFTER:
            yield from ((outcome, stage) for stage in host.carrying_out(outcome)[0])

    def as_runs_see(host):
        """What the guards said, and in which turn a standby loaded, no longer matters."""
        place = host.place._replace(turn=host.place.turn and 0)
        return host.noting(place=place, told=(), entered=frozenset(), is_informed=True)

    gone = {
        number: [as_runs_see(host) for host in histories.hosts[number] if not host.guard]
        for number in set().union(*states)
    }
    later = Histories([host for hosts in gone.values() for host in hosts], moves)
    renumbered = {number: later.numbers[hosts[0].history] for number, hosts in gone.items() if hosts}
    ends = (numbers for numbers in states if all(number in renumbered for number in numbers))
    return later, {tuple(sorted(renumbered[number] for number in numbers)) for numbers in ends}


def _unprompted_moves(host):
    yield from ((ALONE, moved) for moved in host.accidents())
    if host.awake == VOTER:
        yield RAISE, host.with_raised_epoch()


def _check(hosts, outcomes):
    """Check the promises. Returns what the voters may do next, and the outcomes that may have been proved."""
    half = len(hosts) // 2
    outcomes = outcomes.union(*(host.proved for host in hosts))
    voters = sum(host.could_vote for host in hosts)
    if voters > (half if hosts[0].place.standby_size else 0) and not all(host.has_mark for host in hosts):
        raise Violation(f"P2: voters, though not every disk reached the mark: {hosts}")
    if sum(host.could_vote and host.place.role is Role.HOLDER for host in hosts) > half:
        raise Violation(f"P2: the holders, which have no data, can elect one of themselves: {hosts}")
    if any(host.could_vote_stale or host.was_emptied for host in hosts):
        raise Violation(f"P2: a holder may vote with its old data, or data that counts is set aside: {hosts}")
    if sum(host.raised for host in hosts) > half:
        if any(host.went_back for host in hosts):
            raise Violation(f"P3: voters served, and a host is an observer or undone: {hosts}")
        outcomes |= {settlement.PROMOTED}  # One that is seen serving reports it.
    if len(outcomes) > 1:
        raise Violation(f"P3: runs can prove both outcomes: {hosts}")
    return {RAISE} if voters > half else set(), outcomes


def _with(hosts, index, host):
    return tuple(sorted((*hosts[:index], host, *hosts[index + 1 :])))
