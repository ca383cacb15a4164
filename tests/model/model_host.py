"""A model of one dest: what each of the product's steps, and each accident, does to it."""

from typing import NamedTuple

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import protocol, settlement
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover.protocol import Place, Role, State, Step

VOTER, OBSERVER = "voter", "observer"
FORM_AFTER = {settlement.PROMOTED: VOTER, settlement.UNDONE: OBSERVER}


class Violation(Exception):
    """A promise that the model saw broken."""


class History(NamedTuple):
    """All that other hosts, runs and the promises can depend on. Only `could_vote` is ever taken back."""

    place: Place
    told: tuple = ()
    entered: frozenset = frozenset()
    is_informed: bool = True  # it went on only once it had heard where the tail begins, and the whole mark
    # Its log was checked once its observer was dead. A standby's starts the tail, and any other reaches the mark.
    has_mark: bool = False
    could_vote: bool = False  # ever, or since it was announced as frozen
    could_vote_stale: bool = False  # a holder, with the data that it had as an observer
    was_emptied: bool = False  # though it was a standby, or had voted
    raised: bool = False  # its acceptedEpoch, as a voter
    reported_raised: bool = False
    went_back: bool = False  # to being an observer, or set out to
    proved: frozenset = frozenset()  # outcomes, by its own report alone
    halted: bool = False
    settled: str | None = None


class ModelHost(NamedTuple):
    history: History
    # The guard
    guard: bool = True
    entering: State | None = State.ARMED
    step: int = 0
    troubled: bool = False
    zxid_is_final: bool = False
    # The machine
    config: str = OBSERVER
    myid: bool = True
    running: str | None = OBSERVER
    is_frozen: bool = False
    is_emptied: bool = False
    blocked: bool = False
    fenced: bool = False
    # The journal
    journalled: State = State.ARMED
    journalled_ready: bool = False
    epoch_above_journal: bool = False

    @classmethod
    def armed(cls, place):
        return cls(History(place)).witnessed()

    @property
    def place(self):
        return self.history.place

    @property
    def state(self):
        return self.history.told[-1] if self.history.told else State.ARMED

    @property
    def is_deciding(self):
        return self.guard and not self.entering and self.state not in protocol.FINAL

    @property
    def serves_as(self):
        """For a voter, provided that a majority does."""
        return None if self.blocked or (self.running == OBSERVER and self.fenced) else self.awake

    @property
    def awake(self):
        return None if self.is_frozen else self.running

    def report(self, round_=0, verdict=None):
        """As `Attempt.facts` derives it, while no voter serves."""
        is_voter = self.journalled_ready and self.config == VOTER
        return settlement.AttemptStatus(
            attempt=1,
            size=self.place.size,
            state=self.journalled.value,
            guard_running=self.guard,
            raised_epoch=is_voter and self.epoch_above_journal,
            round=round_,
            verdict=verdict and settlement.Verdict(round=verdict[0], outcome=verdict[1]),
            outcome=self.history.settled or (settlement.UNDONE if self.journalled is State.UNDONE else None),
            finished=False,
        )

    def noting(self, **facts):
        return self._replace(history=self.history._replace(**facts))

    def witnessed(self):
        """With its history brought up to date."""
        history, report = self.history, self.report()
        could_run = {self.awake, self.config if self.myid else None}
        is_past_drained = history.has_mark or State.READY in history.told or not self.guard
        is_undone = State.UNDONE in history.entered or history.settled == settlement.UNDONE
        is_stale = self.place.role is Role.HOLDER and not self.is_emptied
        return self.noting(
            could_vote=history.could_vote or VOTER in could_run,
            could_vote_stale=history.could_vote_stale or (VOTER in could_run and is_stale),
            went_back=history.went_back or is_undone or (is_past_drained and OBSERVER in could_run),
            reported_raised=history.reported_raised or report["raised_epoch"],
            proved=history.proved | ({settlement.proven_outcome([report])} - {None}),
        )

    def after(self, step):
        """As `Switch.take` and `Guard._take` do it."""
        match step:
            case Step.BLOCK_CLIENTS | Step.ADMIT_CLIENTS:
                return self._replace(blocked=step is Step.BLOCK_CLIENTS)
            case Step.SEVER | Step.RECONNECT:
                return self._replace(fenced=step is Step.SEVER)
            case Step.HIDE_MYID | Step.SHOW_MYID:
                return self._replace(myid=step is Step.SHOW_MYID)
            case Step.VOTER_CONFIG | Step.OBSERVER_CONFIG:
                return self._replace(config=VOTER if step is Step.VOTER_CONFIG else OBSERVER)
            case Step.STOP | Step.KILL:
                return self._replace(running=None, is_frozen=False)
            case Step.STOP_VOTER:
                return self.after(Step.STOP) if self.config == VOTER else self
            case Step.FREEZE | Step.THAW:
                return self._replace(is_frozen=step is Step.FREEZE and self.running is not None)
            case Step.SET_DATA_ASIDE if self.config == OBSERVER:
                is_loss = self.history.was_emptied or self.history.raised or self.place.role is not Role.HOLDER
                return self.after(Step.STOP)._replace(is_emptied=True).noting(was_emptied=is_loss)
            case Step.SET_DATA_ASIDE | Step.OPEN_ELECTION_PORT | Step.CHECK_FROZEN:
                return self
            case Step.START:
                return self._replace(running=self.running or (self.config if self.myid else None))
            case Step.READ_ZXID:
                return self._replace(zxid_is_final=self.blocked and State.DRAINED not in self.history.told)
            case Step.CHECK:
                is_telling = self.history.is_informed and self.zxid_is_final and not self.running
                return self.noting(has_mark=is_telling)
            case Step.TELL:
                could_vote = self.history.could_vote and self.entering is not State.FROZEN
                return self.noting(told=(*self.history.told, self.entering), could_vote=could_vote)
            case Step.RECORD if self.entering is State.READY:
                return self._replace(journalled=State.READY, journalled_ready=True, epoch_above_journal=False)
            case Step.RECORD:
                return self._replace(journalled=self.entering)
        raise NotImplementedError(f"The model does not know {step}.")

    def entering_state(self, state, is_informed):
        history = self.history
        return self._replace(entering=state, step=0).noting(
            entered=history.entered | {state},
            is_informed=history.is_informed and is_informed,
        )

    @property
    def steps(self):
        return protocol.STEPS[self.place.role][self.entering]

    @property
    def next_step(self):
        return self.steps[self.step]

    def stepped(self):
        host = self.after(self.next_step)
        is_last = self.step + 1 == len(self.steps)
        return host._replace(entering=None, step=0) if is_last else host._replace(step=self.step + 1)

    def failures(self):
        """The next step fails, before or after it took effect; the guard may still journal its state."""
        if self.next_step is Step.TELL:
            return
        for host in (self, self.after(self.next_step)):
            for ended in (host, host.after(Step.RECORD)) if self.state is self.entering else (host,):
                yield ended._replace(entering=None, step=0, troubled=True)

    def without_guard(self):
        return self._replace(guard=False, entering=None, step=0, troubled=False, zxid_is_final=False)

    def rebooted(self):
        return self.without_guard().after(Step.STOP)._replace(blocked=False, fenced=False).after(Step.START)

    def accidents(self):
        yield self.without_guard()
        yield self.rebooted()
        yield self.after(Step.STOP)  # The JVM dies,
        yield self.after(Step.START)  # or a supervisor starts it.
        if self.running == OBSERVER:  # The source holds an election.
            yield self._replace(epoch_above_journal=True)

    def with_raised_epoch(self):
        return self._replace(epoch_above_journal=True).noting(raised=True)

    def under_run(self, steps):
        """Where a run that dies can leave it, and where one that lives can. A supervisor may interfere."""
        hosts = {self.without_guard()}
        passed = set(hosts)
        for step in steps:
            hosts = {one.after(step) for host in hosts for one in (host, host.after(Step.START))}
            passed |= hosts
        return passed, hosts

    def carrying_out(self, outcome):
        return self.noting(settled=outcome).under_run(settlement.steps_to(outcome, self.place.role))
